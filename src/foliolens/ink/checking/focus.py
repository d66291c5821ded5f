"""Makes the visible and the infrared equally sharp.

A lens that is focused for one is soft in the other, which would make carbon strokes seem to fade.
"""

import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.planes import (
    NEGLIGIBLE_SHARE,
    TILE_PIXELS,
    Infill,
    Plane,
    blurred,
    densest_window,
    grown,
    resized,
    resized_mask,
)

# The blurs that are tried, in stroke widths: from too little to matter to more than can be read.
_BLURS = np.geomspace(0.12, 3, 11)
# A time budget: the frames are compared at the size where strokes are this many pixels wide.
_STROKE_PIXELS = 5
# The frames must come to correlate this well, and a blur must explain this share of what was left. Less comes
# from smoothing noise. Chosen on simulated captures.
_LEAST_CORRELATION, _LEAST_GAIN = 0.6, 0.06


def evening_blurs(
    visible: Plane, infrared: Plane, ink: Mask, bare: Mask, width: float
) -> tuple[float, float]:
    """The Gaussian blur for each picture, in pixels; one or both are 0. `width` is that of the strokes."""
    # A wider blur leaves only the lighting, in which any two frames agree.
    tried = _BLURS[_BLURS * width < 2 * NEGLIGIBLE_SHARE * np.sqrt(ink.size)]
    scale = min(1.0, _STROKE_PIXELS / width)
    shape = max(round(ink.shape[0] * scale), 1), max(round(ink.shape[1] * scale), 1)
    window = densest_window(resized_mask(ink, shape), 2 * TILE_PIXELS)
    ink, bare = (np.ascontiguousarray(resized_mask(mask, shape)[window]) for mask in (ink, bare))
    near = grown(ink, _STROKE_PIXELS) & (ink | grown(bare, _STROKE_PIXELS))
    if not bare.any() or not near.any():
        return 0, 0
    level = Infill(bare, 2 * _STROKE_PIXELS)
    pictures = [resized(picture, shape)[window] for picture in (visible, infrared)]

    def writing(side: int, blur: float) -> Plane:
        picture = blurred(pictures[side], blur * width * scale)
        contrast = (picture / level(picture))[near]
        contrast -= contrast.mean()
        return np.asarray(contrast / (np.linalg.norm(contrast) or 1))

    sharp = [writing(side, 0) for side in (0, 1)]
    plain = float(sharp[0] @ sharp[1])
    best, highest = (0.0, 0.0), max(_LEAST_CORRELATION, plain + _LEAST_GAIN * (1 - plain))
    for side in (0, 1):
        last = plain
        for blur in tried:
            now = float(writing(side, blur) @ sharp[1 - side])
            if now < last:
                break
            last = now
            if now > highest:
                best, highest = ((0.0, blur * width) if side else (blur * width, 0.0)), now
    return best

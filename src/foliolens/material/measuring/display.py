"""A patch of paper with its contrast raised until a person can see the laid lines."""

import cv2
import numpy as np

from foliolens.imaging.depth import to_rgb
from foliolens.imaging.picture import Pixels
from foliolens.material.evidence import LaidLines
from foliolens.material.measuring.patches import PATCH
from foliolens.material.measuring.relief import bare_part, bare_relief
from foliolens.material.sampling import Sampler

_ALONG, _ACROSS = 0.6, 0.12  # Blur, in laid spacings. Little enough that no line is made out of noise.
_GREY_LEVELS_A_DEVIATION = 50
_HIDDEN = np.array([196, 180, 150], np.uint8)
_STROKE_REACH = 8  # Pixels.


def enhanced_patch(sampler: Sampler, laid: LaidLines) -> Pixels:
    """RGB of `laid.patch`: the bare surface's relief in grey, and ink, holes and ground in buff."""
    scale = min(PATCH / max(laid.patch.w, laid.patch.h), 1.0)
    grey, spacing = sampler.grey(laid.patch, scale), laid.spacing_px * scale
    bare = bare_part(grey, sampler.fragment.mask(laid.patch, grey.shape), _STROKE_REACH)
    reach = round(2 * spacing)
    down, across = np.indices((2 * reach + 1,) * 2) - reach
    cos, sin = np.cos(np.radians(laid.degrees)), np.sin(np.radians(laid.degrees))
    offsets = (across * cos - down * sin) / _ALONG, (across * sin + down * cos) / _ACROSS
    relief = cv2.filter2D(
        bare_relief(grey, bare, reach), -1, np.exp(-0.5 * (np.hypot(*offsets) / spacing) ** 2)
    )
    deviation = max(float(relief[bare].std()) if bare.any() else 0, 1e-6)
    levels = np.clip(128 + _GREY_LEVELS_A_DEVIATION * relief / deviation, 0, 255).astype(np.uint8)
    return np.where(bare[..., None], to_rgb(levels), _HIDDEN)

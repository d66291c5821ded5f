"""Notices frames that are not what they are called, from which any answer would be wrong."""

from collections.abc import Iterable, Sequence
from itertools import product

import cv2
import numpy as np

from foliolens.ink.checking.reading import Frame
from foliolens.ink.planes import (
    EDGE_PIXELS,
    NEGLIGIBLE_SHARE,
    SURVEY_PIXELS,
    TILE_PIXELS,
    Plane,
    blurred,
    fitted_shape,
    resized,
)

# Mean blue over mean green. In white light supports are cream to brown (0.45-0.9 in the development
# captures); a colour camera's infrared frames are grey, pink or red (1.0-1.1), its ultraviolet ones over 4.
_MOST_BLUE_IN_WHITE_LIGHT, _LEAST_BLUE_IN_ULTRAVIOLET = 0.93, 2.5
# An unlit frame varies by more than this share of its level, and its neighbours correlate by less.
_NOISE_SHARE = 0.25
# The share of pixels whose grain goes the same way in two copies of a frame. Two real frames of the
# development captures reach 0.7.
_SAME_GRAIN = 0.95
# Two thumbnails differ by less than this share of their spread if one frame is the other saved again.
# Compressed or resized copies of the development captures reach 0.027, and real pairs have 0.35 or more.
_SAME_THUMBNAILS = 0.03
# A frame is far out of focus if its steepest edges are under this many times as steep at one pixel as at
# four. The development captures have 1.9 or more, and lose their writing to a blur at about 1.1.
_LEAST_SHARPNESS, _IN_FOCUS = 1.15, 1.9
_SHARPNESS_PIXELS = 250_000

_UNLIT = "the infrared band is black, or shows only noise: light the place, or raise the exposure"


def capture_fault(frames: Sequence[Frame], is_cube: bool) -> str | None:
    """What is wrong and how to put it right, or None. The frames are as photographed, before aligning."""
    visible, infrared = ([f for f in frames if f.light == light] for light in ("visible", "infrared"))
    if infrared and is_all_noise(infrared):
        return _UNLIT
    for frame in infrared:
        if _is_in_white_light(frame):
            advice = (
                "was it taken in white light?"
                if any(map(_is_in_white_light, visible))
                else "are the frames swapped?"
            )
            return f"{frame.name} has the colours of a white-light photograph: {advice}"
    for one, other in _possible_copies(visible, infrared, is_cube):
        if _shares_grain(one, other) or _is_saved_again(one, other):
            return f"{one.name} and {other.name} are the same picture: give a frame taken in the infrared"
    for frame in infrared + [frame for frame in visible if frame.channels[0].broad]:
        red, blue = frame.tint
        if blue > max(red, _LEAST_BLUE_IN_ULTRAVIOLET):
            return f"{frame.name} is purple, as in ultraviolet light: give that frame as UV"
    if _is_far_out_of_focus(infrared, visible):
        return "the infrared is so far out of focus that writing may be lost in it: focus it again"
    return None


def is_all_noise(frames: Sequence[Frame]) -> bool:
    return all(_is_unlit(frame.planes[0]) for frame in frames)


def roles_shown(frames: Sequence[Frame]) -> bool:
    """Whether the visible frame shows itself to be that: by its hue, or as the only one in colour."""
    grey_infrared = all(frame.tint == (1, 1) for frame in frames if frame.light == "infrared")
    coloured = [frame for frame in frames if frame.light == "visible" and frame.tint != (1, 1)]
    return any(grey_infrared or _is_in_white_light(frame) for frame in coloured)


def _possible_copies(
    visible: Sequence[Frame], infrared: Sequence[Frame], is_cube: bool
) -> Iterable[tuple[Frame, ...]]:
    """Of a cube, only its two ends: resampling or smoothing gives neighbouring bands the same grain."""
    if is_cube and visible and infrared:
        ordered = sorted([*visible, *infrared], key=lambda frame: frame.channels[0].nm)
        return [(ordered[0], ordered[-1])]
    return product(visible, infrared)


def _is_in_white_light(frame: Frame) -> bool:
    """Yellow to orange, but not the red of an unbalanced infrared frame."""
    red, blue = frame.tint
    return blue < _MOST_BLUE_IN_WHITE_LIGHT and red * blue**2 < 1


def _some_rows(plane: Plane) -> Plane:
    return plane[:: max(plane.size // SURVEY_PIXELS, 1)]


def _is_unlit(plane: Plane) -> bool:
    rows = _some_rows(plane)
    changes = rows - rows.mean()
    variance, shared = np.mean(changes**2), np.sum(changes[:, 1:] * changes[:, :-1]) / changes.size
    noisy = variance > (_NOISE_SHARE * rows.mean()) ** 2 and shared < _NOISE_SHARE * variance
    return bool(noisy or not plane.any())


def _is_far_out_of_focus(infrared: Sequence[Frame], visible: Sequence[Frame]) -> bool:
    """Glare and shadows are soft in both lights, so a visible frame must be far sharper."""
    soft = infrared and all(_sharpness(frame) < _LEAST_SHARPNESS for frame in infrared)
    return bool(soft) and any(_sharpness(frame) > _IN_FOCUS for frame in visible)


def _sharpness(frame: Frame) -> float:
    """Infinite where there are no strong edges to judge by, as in uneven light alone."""
    plane = resized(frame.planes[0], fitted_shape(frame.valid.shape, _SHARPNESS_PIXELS))
    if min(plane.shape) < TILE_PIXELS:
        return np.inf
    fine, broad = (np.quantile(np.hypot(*np.gradient(blurred(plane, blur))), 0.995) for blur in (1, 4))
    return float(fine / broad) if broad > NEGLIGIBLE_SHARE * plane.mean() else np.inf


def _shares_grain(visible: Frame, infrared: Frame) -> bool:
    """Two exposures never share their noise. The copy may be grey, and lighter or darker."""
    if visible.valid.shape != infrared.valid.shape:
        return False
    copy = _some_rows(infrared.planes[0])

    def is_original(rows: Plane) -> bool:
        both = np.diff(copy, 2) * np.diff(rows, 2)
        same_contrast = np.isclose(rows.std() * copy.mean(), copy.std() * rows.mean(), NEGLIGIBLE_SHARE, 0)
        return bool(same_contrast and np.sum(both > 0) > _SAME_GRAIN * np.count_nonzero(both))

    return any(map(is_original, _greys([_some_rows(plane) for plane in visible.planes])))


def _is_saved_again(visible: Frame, infrared: Frame) -> bool:
    """Compressing or resizing changes the grain, but not the levels. Stated wavelengths are trusted."""
    if not (visible.channels[0].broad or infrared.channels[0].broad):
        return False
    size = fitted_shape(visible.valid.shape, TILE_PIXELS**2)[::-1]
    copy, *colours = (
        blurred(np.asarray(cv2.resize(plane, size, interpolation=cv2.INTER_AREA), np.float32), EDGE_PIXELS)
        for plane in (*infrared.planes, *visible.planes)
    )
    greys = _greys(colours)[-2:]  # One colour alone may well match the infrared of a carbon ink.
    return any(np.abs(grey - copy).mean() < _SAME_THUMBNAILS * copy.std() for grey in greys)


def _greys(colours: list[Plane]) -> list[Plane]:
    """What programs make of a frame when they turn it grey: one colour, the mean or the luma."""
    if len(colours) == 1:
        return colours
    luma = np.asarray(cv2.cvtColor(np.dstack(colours), cv2.COLOR_RGB2GRAY), np.float32)
    return [*colours, np.mean(colours, axis=0), luma]

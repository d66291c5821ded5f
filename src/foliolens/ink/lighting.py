"""Notices an infrared band that was not lit in the infrared, from which any answer would be wrong."""

from collections.abc import Sequence

import numpy as np

from foliolens.ink.bands import Frame
from foliolens.ink.planes import Plane

# Blue and red, each over green. Infrared frames are grey, pink or deep red; supports are cream to brown.
_MOST_BLUE, _RED_RANGE = 0.93, (1.0, 1.35)
_NEUTRAL_BLUE = 0.98
_SAME_TINT = 0.03
_NOISE_SHARE, _NOISE_CORRELATION = 0.25, 0.2


def doubt_about_lights(frames: Sequence[Frame]) -> str | None:
    visible, infrared = (
        [f for f in frames if f.channels[0].light == light] for light in ("visible", "infrared")
    )
    if infrared and all(_is_unlit(frame.planes[0]) for frame in infrared):
        return "the infrared band is black, or shows only noise: light the place, or raise the exposure"
    if len(visible) != 1:
        return None
    for frame in filter(_looks_like_white_light, infrared):
        if np.allclose(frame.tint, visible[0].tint, rtol=0, atol=_SAME_TINT):
            return f"{frame.name} has the colours of {visible[0].name}: was it taken in white light?"
        if visible[0].tint[1] > _NEUTRAL_BLUE:
            return f"{frame.name} looks like white light and {visible[0].name} does not: are they swapped?"
    return None


def _looks_like_white_light(frame: Frame) -> bool:
    red, blue = frame.tint
    return blue < _MOST_BLUE and _RED_RANGE[0] < red < _RED_RANGE[1]


def _is_unlit(plane: Plane) -> bool:
    """All zero, or varying by much of its own level with no likeness between neighbours."""
    if not plane.any():
        return True
    rows = plane[:: max(len(plane) // 64, 1)]
    level = rows.mean()
    changes = rows - level
    variance, shared = np.mean(changes**2), np.sum(changes[:, 1:] * changes[:, :-1]) / changes.size
    return bool(variance > (_NOISE_SHARE * level) ** 2 and shared < _NOISE_CORRELATION * variance)

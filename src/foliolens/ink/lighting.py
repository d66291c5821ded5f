"""Notices an infrared band that is really a photograph in white light. Every ink would pass for carbon."""

from collections.abc import Sequence

import numpy as np

from foliolens.ink.bands import Frame

# Blue and red, each over green. Infrared frames are grey, pink or deep red; supports are cream to brown.
_MOST_BLUE, _RED_RANGE = 0.93, (1.0, 1.35)
_NEUTRAL_BLUE = 0.98
_SAME_TINT = 0.03


def doubt_about_lights(frames: Sequence[Frame]) -> str | None:
    visible = [frame for frame in frames if frame.channels[0].light == "visible"]
    if len(visible) != 1:
        return None
    for frame in frames:
        red, blue = frame.tint
        if (
            frame.channels[0].light == "infrared"
            and blue < _MOST_BLUE
            and _RED_RANGE[0] < red < _RED_RANGE[1]
        ):
            if np.allclose(frame.tint, visible[0].tint, rtol=0, atol=_SAME_TINT):
                return f"{frame.name} has the colours of {visible[0].name}: was it taken in white light?"
            if visible[0].tint[1] > _NEUTRAL_BLUE:
                return (
                    f"{frame.name} looks like white light and {visible[0].name} does not: are they swapped?"
                )
    return None

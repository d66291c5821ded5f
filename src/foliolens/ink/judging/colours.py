"""Names the colour of a paint or a coloured ink."""

import colorsys

import numpy as np

from foliolens.ink.channels import COLOUR_NM
from foliolens.ink.measuring.strokes import Strokes

# Where each name ends on the usual colour wheel, in degrees. Orange pigments, such as red lead, count as red.
_HUES = {35: "red", 75: "yellow", 170: "green", 255: "blue", 325: "violet", 360: "red"}


def colour_name(strokes: Strokes) -> str:
    """By its hue against the support, which takes out the colour of the light and of the support itself."""
    visible = sorted(
        (channel.nm, at) for at, channel in enumerate(strokes.channels) if channel.light == "visible"
    )
    nm, order = zip(*visible, strict=True)
    red, green, blue = np.exp(-np.interp(list(COLOUR_NM.values()), nm, strokes.typical()[list(order)]))
    hue = 360 * colorsys.rgb_to_hsv(red, green, blue)[0]
    return next(name for end, name in _HUES.items() if hue <= end)

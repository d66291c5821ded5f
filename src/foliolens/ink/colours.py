"""Tells paints and coloured inks from black and brown ones."""

import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import Floats, by_part
from foliolens.ink.strokes import Strokes


def is_coloured(density: Floats, strokes: Strokes) -> Mask:
    """For each row of densities in the channels of `strokes`.

    Black and brown inks lose density evenly from the blue to the infrared. A colour has a step or a hump in
    the visible, which takes two visible bands to see.
    """
    part = by_part(density, strokes.channels)
    blue, green, red = (part.get(name) for name in ("blue", "green", "red"))
    infrared = part.get("infrared", np.zeros(len(density)))
    coloured = np.zeros(len(density), np.bool_)
    if green is not None and red is not None:
        coloured |= _red(blue, green, red, infrared, "red" in strokes.clipped_parts())
    if blue is not None and green is not None:
        yellow = (blue > 0.5) & (green < 0.25 * blue)
        coloured |= yellow
    if red is not None and (shortest := blue if blue is not None else green) is not None:
        peak = red if green is None else np.maximum(red, green)
        # Fresh iron-gall is blue-black, and on a brown support any ink is fainter in the blue, hence a
        # deep dip; carbon on a dark support has one, but is densest in the infrared.
        blue_or_violet = (peak > 0.25) & (shortest < 0.38 * peak) & (infrared < 1.02 * peak)
        coloured |= blue_or_violet
    if blue is not None and green is not None and red is not None:
        verdant = (red > 0.3) & (green < 0.8 * np.minimum(blue, red))
        coloured |= verdant
    return coloured


def _red(blue: Floats | None, green: Floats, red: Floats, infrared: Floats, red_clipped: bool) -> Mask:
    """Most of the fading is over by the red."""
    step = (green > 0.2) & (red < 0.65 * green) & (green - red > 0.62 * (green - infrared))
    if blue is None:
        return np.asarray(step & (red < 0.3 * green))
    # Pale brown also falls steeply, but by the same factor from blue to green as from green to red.
    level_before = blue < (1.25 if red_clipped else 1.6) * green
    return np.asarray(step & level_before & (green * green > 1.5 * blue * red))

"""Moves the network's soft edge to where the colour changes."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.fragments.hinges import without_hinges
from foliolens.material.fragments.objects import Chances
from foliolens.material.fragments.survey import Survey

EDGE_REACH = 5
"""How far an edge may move outwards, in pixels of the overview: about two of the network's."""
SURE = 0.8
CERTAIN = 0.98
"""Keeps a dark piece that has the colour of its ground."""
SAME_COLOUR = 6
"""Grey levels. A broad area so near to the ground's colour is a hole, however certain the network is."""
BROADEST_STROKE = 11
COLOUR_BINS = 20
NETWORK_WEIGHT = 7.0
"""Log odds between the network's surest yes and its surest no."""
COLOUR_LIMIT = 5.0
"""The most log odds that colour can add or take."""
LIGHT_GROUND_CONTRAST = 70
"""Grey levels by which a ground must outshine the surface for its colour alone to show small holes."""
HOLE_TOLERANCE = 0.25
"""Share of that contrast by which a hole may differ from the ground, as it lies in shadow."""


def sharpened_surface(survey: Survey) -> Mask:
    rough = survey.surface > 0.5
    sure, ground = survey.surface > SURE, (survey.surface < 1 - SURE) & ~survey.furniture
    if not sure.any() or not ground.any():
        return rough
    chosen = _colour_odds(survey.pixels, sure, ground) + NETWORK_WEIGHT * (survey.surface - 0.5) > 0
    green = survey.pixels[..., 1]
    surface_level, ground_level = float(np.median(green[sure])), float(np.median(green[ground]))
    # Ink can have the colour of a dark ground, so inside a piece a dark hole must be broader than a stroke.
    colour = np.array(cv2.mean(survey.pixels, ground.astype(np.uint8))[:3])
    is_ground = cv2.inRange(survey.pixels, colour - SAME_COLOUR, colour + SAME_COLOUR) > 0
    gaps = (~chosen & ((survey.surface < CERTAIN) | is_ground)).astype(np.uint8)
    broad = cv2.morphologyEx(gaps, cv2.MORPH_OPEN, np.ones((BROADEST_STROKE,) * 2, np.uint8)) > 0
    chosen |= sure & (green <= surface_level) & ~broad
    if ground_level - surface_level > LIGHT_GROUND_CONTRAST:
        tolerance = HOLE_TOLERANCE * (ground_level - surface_level)
        chosen &= cv2.inRange(survey.pixels, colour - tolerance, colour + tolerance) == 0
    near = cv2.dilate(rough.astype(np.uint8), np.ones((2 * EDGE_REACH + 1,) * 2, np.uint8)) > 0
    surface = cv2.medianBlur((chosen & near & ~survey.furniture).astype(np.uint8), 3) > 0
    return without_hinges(surface, survey.pixels, ground)


def _colour_odds(pixels: Pixels, surface: Mask, ground: Mask) -> Chances:
    """How much more often each pixel's colour occurs on this photograph's surface than on its ground."""
    bins = cv2.convertScaleAbs(pixels, alpha=(COLOUR_BINS - 1) / 255).astype(np.uint16)
    colours = (bins[..., 0] * COLOUR_BINS + bins[..., 1]) * COLOUR_BINS + bins[..., 2]
    on_surface, on_ground = (
        np.bincount(colours[where], minlength=COLOUR_BINS**3) / np.count_nonzero(where) + 4e-5
        for where in (surface, ground)
    )
    odds = np.log(on_surface / on_ground).clip(-COLOUR_LIMIT, COLOUR_LIMIT).astype(np.float32)
    return np.asarray(odds[colours], np.float32)

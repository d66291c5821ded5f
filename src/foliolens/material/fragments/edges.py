"""Moves the network's soft edge to where the colour changes."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask
from foliolens.material.fragments.survey import Survey

EDGE_REACH = 5
"""How far an edge may move, in pixels of the overview: about two of the network's."""
COLOUR_BINS = 20
NETWORK_WEIGHT = 7.0
"""Log odds between the network's surest yes and its surest no."""
COLOUR_LIMIT = 5.0
"""The most log odds that colour can add or take."""


def sharpened_surface(survey: Survey) -> Mask:
    rough = (survey.surface > 0.5).astype(np.uint8)
    reach = np.ones((2 * EDGE_REACH + 1,) * 2, np.uint8)
    inner, near = cv2.erode(rough, reach) > 0, cv2.dilate(rough, reach) > 0
    ground = (survey.surface < 0.2) & ~survey.furniture
    if not inner.any() or not ground.any():
        return rough > 0
    bins = cv2.convertScaleAbs(survey.pixels, alpha=(COLOUR_BINS - 1) / 255).astype(np.uint16)
    colours = (bins[..., 0] * COLOUR_BINS + bins[..., 1]) * COLOUR_BINS + bins[..., 2]
    on_surface, on_ground = (
        np.bincount(colours[::2, ::2][where[::2, ::2]], minlength=COLOUR_BINS**3) / where.sum() + 1e-5
        for where in (survey.surface > 0.8, ground)
    )
    odds = np.log(on_surface / on_ground).clip(-COLOUR_LIMIT, COLOUR_LIMIT).astype(np.float32)
    chosen = odds[colours] + NETWORK_WEIGHT * (survey.surface - 0.5) > 0
    # Ink can have the colour of a dark ground, so inside a piece only a lighter colour makes a new hole.
    green = survey.pixels[..., 1]
    chosen |= (survey.surface > 0.8) & (green <= green[inner].mean())
    return np.asarray(cv2.medianBlur((chosen & near & ~survey.furniture).astype(np.uint8), 3) > 0)

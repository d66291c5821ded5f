"""Ink masks that users bring."""

from collections.abc import Iterable

import numpy as np

from foliolens.imaging.picture import Mask, Samples


def ink_side(mask: Mask, planes: Iterable[Samples]) -> Mask:
    """The mask or its inverse, whichever is the ink: data sets draw it both in black and in white.

    `planes` are bands of the mask's size. Ink is the smaller side, unless the sides are of like size,
    as under a microscope: then it is the darker.
    """
    share = float(mask.mean())
    if not 0.25 < share < 0.75:
        return mask if share < 0.5 else ~mask
    darkness = sum(
        float(np.mean(plane[~mask]) - np.mean(plane[mask])) / max(float(np.mean(plane)), 1e-12)
        for plane in planes
    )
    return mask if darkness >= 0 else ~mask

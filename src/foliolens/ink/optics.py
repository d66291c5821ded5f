"""How an ink's density changes with its thickness.

Density is minus the natural logarithm of the ink's brightness over that of the support beside it. A layer
sends back a little light from its surface however thick it is; the rest passes through it and falls off
exponentially. So the visible saturates first, and a ratio of two densities does not cancel thickness.
"""

import numpy as np

from foliolens.ink.channels import COLOUR_NM, Floats

SURFACE_REFLECTANCE = 0.035
"""Just under the darkest of the measured pigments, 0.037."""
MOST_DENSITY = float(-np.log(SURFACE_REFLECTANCE))
SMOOTH_NM = 135
"""The span over which the spectra of inks and supports change. From NTNU's spectra and simulated supports."""
MOST_TIMES = 8
"""How much thicker one passage may be. The shades of the measured iron-gall pigment differ five times."""
LAYER_ERROR = 0.05
"""The layer model's error, as a share of a density. From the same shades."""
LIKE_THICKNESS = 0.3
"""Within this, in the logarithm of thickness, two curves compare as they are. Chosen on simulated pairs."""


def layered(density: Floats, times: Floats | float, surface: Floats | float = SURFACE_REFLECTANCE) -> Floats:
    """The density of a layer `times` as thick."""
    through = np.maximum((np.exp(-density) - surface) / (1 - surface), 1e-3)
    # A power takes several times as long, and `times` is often a whole grid.
    return np.asarray(-np.log(surface + (1 - surface) * np.exp(times * np.log(through))))


def partly_covered(density: Floats, share: Floats | float) -> Floats:
    """The density of a pixel that the ink covers only in part, as at an edge or in a hairline."""
    return np.asarray(-np.log(1 - share * (1 - np.exp(-density))))


def veil(nm: Floats) -> Floats:
    """How far a browned support lowers an ink's opacity at each wavelength, relative to the blue.

    Such a support reflects little at short waves, so the light from the ink's own surface counts for more.
    """
    return np.asarray(np.minimum(np.exp((COLOUR_NM["blue"] - nm) / SMOOTH_NM), 1))


def weighted_quantile(values: Floats, weights: Floats, share: float) -> Floats:
    """Along the first axis; `share` is from 0 to 1. NumPy's own takes ten times as long at this size."""
    order = np.argsort(values, axis=0)
    reached = np.cumsum(weights[order], axis=0) >= share * weights.sum() * (1 - 1e-9)
    chosen = np.take_along_axis(order, reached.argmax(axis=0)[None], axis=0)
    return np.asarray(np.take_along_axis(values, chosen, axis=0)[0])

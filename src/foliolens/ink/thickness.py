"""How an ink's density changes with its thickness.

Density is minus the natural logarithm of the ink's brightness over that of the support beside it. A layer
sends back a little light from its surface however thick it is; the rest passes through it and falls off
exponentially. So the visible saturates first, and a ratio of two densities does not cancel thickness.
"""

import numpy as np

from foliolens.ink.channels import Floats

SURFACE_REFLECTANCE = 0.035
"""Just under the darkest of the measured pigments, 0.037."""
MOST_DENSITY = float(-np.log(SURFACE_REFLECTANCE))


def layered(density: Floats, times: Floats | float, surface: Floats | float = SURFACE_REFLECTANCE) -> Floats:
    """The density of a layer `times` as thick."""
    through = np.maximum((np.exp(-density) - surface) / (1 - surface), 1e-3)
    return np.asarray(-np.log(surface + (1 - surface) * through**times))


def partly_covered(density: Floats, share: Floats | float) -> Floats:
    """The density of a pixel that the ink covers only in part, as at an edge or in a hairline."""
    return np.asarray(-np.log(1 - share * (1 - np.exp(-density))))


def weighted_quantile(values: Floats, weights: Floats, share: float) -> Floats:
    """Along the first axis."""
    return np.asarray(np.quantile(values, share, axis=0, weights=weights, method="inverted_cdf"))

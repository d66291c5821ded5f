"""Whether two sets of strokes can be one ink at two thicknesses."""

from dataclasses import dataclass
from functools import cache, reduce

import numpy as np

from foliolens.ink.channels import Floats, pooling, reflectance_channels
from foliolens.ink.strokes import Strokes
from foliolens.ink.thickness import layered, partly_covered, weighted_quantile

DIFFERENT_ABOVE = 3.3
SAME_BELOW = 2.0
"""Misfits, in measurement errors."""

# The error of a passage's density that more strokes do not lessen: stray light, focus, the support's colour.
_ERROR_FLOOR = 0.008
_ERROR_SHARE = 0.01
_SCATTER_SHARE = 0.3
# As shares of the density that thickening adds. Ink that saturates follows the model least: the shades of the
# measured iron-gall pigment need the larger.
_MODEL_ERRORS, _SATURATING_DENSITIES = (0.06, 0.3), (2.0, 2.8)
_MOST_TIMES = 8
"""The darkest shade of the measured iron-gall pigment is five times as thick as the palest."""
_TIMES = np.geomspace(0.8, _MOST_TIMES, 95)[:, None, None, None]
# A dark support, stray light and a camera's tone curve all lighten the blackest that ink can be.
_SURFACES = np.array([0.0, 0.02, 0.035, 0.05, 0.07, 0.1, 0.14, 0.2, 0.26, 0.32, 0.38, 0.44])[:, None, None]
_COVERS = np.linspace(1, 0.3, 15)[:, None]
# The usual fits, as indexes of times, surfaces and covers: another thickness on a light support; or the same
# thickness, covering less.
_BROAD_STROKES, _COVER_ALONE = np.s_[:, :4, :6], np.s_[6:14, :4, :]


@dataclass(frozen=True)
class Misfit:
    """The widest gap between two curves that thickness does not explain, in measurement errors."""

    errors: float
    usual_errors: float
    """The same, among the usual fits only."""
    band: str
    times: float
    """How many times denser the darker of the two is."""


def misfit(first: Strokes, second: Strokes) -> Misfit:
    """Lays the paler ink on more thickly, in every way that the layer model allows; keeps the best fit."""
    sound = [i for i in reflectance_channels(first.channels) if not (first.clipped[i] or second.clipped[i])]
    used = sound if len(sound) > 1 else list(range(len(first.channels)))
    pool = pooling(np.array([first.channels[index].nm for index in used]))
    (pale, pale_error), (dark, dark_error) = sorted(
        (_curve(strokes.core[:, used] @ pool, strokes.pixels) for strokes in (first, second)),
        key=lambda curve: curve[0].mean(),
    )

    def thickened(density: Floats) -> Floats:
        return layered(partly_covered(density, np.minimum(1 / _COVERS, _fullest(density))), _TIMES, _SURFACES)

    predicted = thickened(pale)
    # Thickening magnifies the paler curve's error, except where the ink saturates.
    carried = np.maximum(np.abs(predicted - thickened(pale - pale_error)), pale_error)

    measuring, added = dark_error**2 + carried**2, (predicted - pale) ** 2
    missed = np.where(_TIMES / _COVERS > _MOST_TIMES, np.inf, np.abs(predicted - dark))

    @cache
    def gaps_allowing(model_error: float) -> tuple[Floats, Floats]:
        """In each band, and the widest."""
        gaps = missed / np.sqrt(measuring + model_error**2 * added)
        return gaps, reduce(np.maximum, np.moveaxis(gaps, -1, 0))  # `max` is slow along so short an axis.

    _, widest = gaps_allowing(_MODEL_ERRORS[0])
    usual = float(min(widest[_BROAD_STROKES].min(), widest[_COVER_ALONE].min()))
    gaps, widest = gaps_allowing(float(np.interp(dark.max(), _SATURATING_DENSITIES, _MODEL_ERRORS)))
    best = gaps.reshape(-1, len(dark))[widest.argmin()]
    band = first.channels[used[int(pool[:, best.argmax()].argmax())]].name
    return Misfit(float(best.max()), usual, band, float(dark.mean() / max(pale.mean(), 0.02)))


def _fullest(density: Floats) -> float:
    """By how much an ink's cover can grow before its darkest band is blacker than any ink."""
    return max(1.0, 0.97 / max(float(1 - np.exp(-density.max())), 1e-3))


def _curve(density: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean curve of the pieces of middling thickness, and its error."""
    thickness = density.mean(axis=1)
    low, high = (weighted_quantile(thickness, weights, share) for share in (0.25, 0.85))
    middling = (thickness >= low) & (thickness <= high)
    curve = np.average(density[middling], axis=0, weights=weights[middling])
    off_curve = density - np.outer(density @ curve / max(float(curve @ curve), 1e-9), curve)
    scatter = 1.48 * weighted_quantile(np.abs(off_curve), weights, 0.5)
    lasting = _ERROR_FLOOR + _ERROR_SHARE * np.abs(curve)
    return curve, np.sqrt(lasting**2 + scatter**2 * (_SCATTER_SHARE**2 + 1 / len(weights)))

"""Whether two density curves can be one ink at two thicknesses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.light import light_at
from foliolens.ink.channels import Floats, nominal_nm, pooling
from foliolens.ink.evidence import OpacityPoint
from foliolens.ink.measuring.strokes import ERROR_FLOOR, ERROR_SHARE, Strokes
from foliolens.ink.optics import (
    LAYER_ERROR,
    LIKE_THICKNESS,
    MOST_DENSITY,
    MOST_TIMES,
    SURFACE_REFLECTANCE,
    veil,
    weighted_quantile,
)

SAME_BELOW, DIFFERENT_ABOVE = 1.85, 3.3
"""Misfits, in standard errors: a normal error stays within them 94 and 99.9 times in a hundred."""
# Near saturation a density says more of the pen and of stray light than of the ink. This error at the
# greatest density falls off as the cube. Chosen on simulated pairs.
_SATURATED_ERROR = 0.25
# However thick, an ink is not wholly opaque: thin strokes do not fill their pixels, and tone curves, stray
# light and a brown support lighten it. These covers, and up to two steps of veil, are tried for each passage.
# Each step by which the passages differ costs a standard error. Chosen on simulated pairs.
_COVERS, _USUAL_CHANGE = np.linspace(1 - SURFACE_REFLECTANCE, 0.5, 7), 0.15
# The spread of the strokes that a result reports: the 10th to the 90th percentile.
_SPREAD = (0.1, 0.9)


@dataclass(frozen=True)
class Curve:
    """An ink's density outside the ultraviolet, from short waves to long, with close bands pooled."""

    bands: tuple[str, ...]
    nm: Floats
    density: Floats
    error: Floats
    """Infinite where the support is overexposed."""

    @staticmethod
    def of(points: Sequence[OpacityPoint]) -> "Curve | None":
        """None where there is no visible or infrared band."""
        placed = [(point.wavelength_nm or nominal_nm(point.band), point) for point in points]
        placed = [(nm, point) for nm, point in placed if light_at(nm) != "ultraviolet"]
        if not placed:
            return None
        nm, points = np.array([nm for nm, _ in placed]), [point for _, point in placed]
        # How much lighter than its support a paint is depends on the support, so that counts as none.
        density = -np.log(np.clip([1 - point.opacity for point in points], SURFACE_REFLECTANCE, 1))
        # Runs of version 0.1 kept no error; twice the part that lasts is usual.
        usual = 2 * (ERROR_FLOOR + ERROR_SHARE * density)
        error = np.array([point.error or guess for point, guess in zip(points, usual, strict=True)])
        pool = pooling(nm)
        clipped = np.array([point.clipped for point in points]) @ pool > 0
        bands = tuple(points[index].band for index in pool.argmax(axis=0))
        return Curve(bands, nm @ pool, density @ pool, np.where(clipped, np.inf, error @ pool))


class Misfits(NamedTuple):
    """One value of each for each pair of curves."""

    errors: Floats
    """What thickness does not explain, in standard errors."""
    band: NDArray[np.intp]
    """The index of the band with the widest gap."""


def opacity_points(strokes: Strokes) -> tuple[OpacityPoint, ...]:
    """An ink's curve as a result keeps it, from short waves to long."""
    densities = [weighted_quantile(strokes.core, strokes.pixels, share) for share in (0.5, *_SPREAD)]
    densities.append(weighted_quantile(strokes.edge, strokes.pixels, 0.5))
    rows = np.round(1 - np.exp(-np.transpose(densities)), 3).tolist()
    points = zip(strokes.channels, rows, strokes.clipped, strokes.errors().round(4).tolist(), strict=True)
    return tuple(
        OpacityPoint(channel.name, channel.stated_nm, median, low, high, edge, clipped, error)
        for channel, (median, low, high, edge), clipped, error in sorted(
            points, key=lambda point: point[0].nm
        )
    )


def strokes_misfit(first: Strokes, second: Strokes) -> float:
    """Of two sets of strokes in one capture."""
    one, other = (Curve.of(opacity_points(strokes)) for strokes in (first, second))
    return float(misfits([one], [other], one_support=True).errors[0]) if one and other else 0.0


def misfits(firsts: Sequence[Curve], seconds: Sequence[Curve], one_support: bool = False) -> Misfits:
    """Lays the paler ink of each pair on more thickly, by the layer model. All have the same bands.

    On `one_support`, a difference in browning is half as likely an excuse, and passages of like density
    share their stray light, which is half of the error near saturation.
    """
    pairs = [
        sorted(pair, key=lambda curve: curve.density.mean()) for pair in zip(firsts, seconds, strict=True)
    ]
    # Axes: the paler and the darker; pairs; guesses at the paler's ceiling, and the darker's; bands.
    density, error = (
        np.array([[getattr(curve, name) for curve in pair] for pair in pairs], np.float32).swapaxes(0, 1)
        for name in ("density", "error")
    )
    sound = np.isfinite(error[0] + error[1])[:, None, None]
    density, error = density[:, :, None, None], np.where(np.isfinite(error), error, 1)[:, :, None, None]
    saturation = np.float32(_SATURATED_ERROR) * (density / np.float32(MOST_DENSITY)) ** 3
    if one_support:
        unlike = np.abs(np.diff(np.log(density + ERROR_FLOOR), axis=0)).mean(axis=-1, keepdims=True)
        saturation *= 1 - np.exp(-((unlike / LIKE_THICKNESS) ** 2)) / 2
    error = np.hypot(error, saturation)
    covers, veils = np.array(list(product(_COVERS, np.arange(3) * _USUAL_CHANGE)), np.float32).T
    ceilings = (covers[:, None] * (1 - veils[:, None] * veil(firsts[0].nm))).astype(np.float32)
    pale_ceiling, dark_ceiling = ceilings[:, None], ceilings[None]
    pale, pale_error, too_dark = _absorption(density[0], error[0], pale_ceiling)
    dark, dark_error, _ = _absorption(density[1], error[1], dark_ceiling)

    model_error = LAYER_ERROR + saturation[1].max(axis=-1, keepdims=True)
    weights = sound * pale / (pale_error**2 + dark_error**2 + (model_error * (dark - pale)) ** 2)
    fitted = (weights * dark).sum(axis=-1) / np.maximum((weights * pale).sum(axis=-1), 1e-6)
    # Where the visible is saturated, the thickness is better read from the longest band alone.
    longest = dark[..., -1] / np.maximum(pale[..., -1], 1e-6)
    times = np.clip([fitted, longest], 1 / MOST_TIMES, MOST_TIMES)[..., None]
    through = np.exp(-np.maximum(times * pale, -1))
    brightness = 1 - dark_ceiling * (1 - through)
    predicted = -np.log(brightness)
    carried = times * pale_error * dark_ceiling * through / brightness
    variance = error[1] ** 2 + carried**2 + (model_error * (predicted - density[0])) ** 2
    gaps = sound * np.maximum((predicted - density[1]) ** 2 / variance, too_dark**2)

    changes = (
        np.subtract.outer(covers, covers) ** 2 + ((1 + one_support) * np.subtract.outer(veils, veils)) ** 2
    )
    # The greatest thickening stands for two standard errors, but is never enough to part two passages.
    thickening = np.minimum((2 * np.log(times[..., 0]) / np.log(MOST_TIMES)) ** 2, SAME_BELOW)
    unusual = changes / _USUAL_CHANGE**2 + thickening
    # Gaps in many bands add up. Neighbours share their errors, so they count half; and less with thickening,
    # whose error is common to all bands.
    together = gaps.sum(axis=-1) / (2 + (np.log(times[..., 0]) / LIKE_THICKNESS) ** 2)
    costs = (np.maximum(gaps.max(axis=-1), together) + unusual).swapaxes(0, 1).reshape(len(pairs), -1)
    rows, best = np.arange(len(pairs)), costs.argmin(axis=1)
    bands = gaps.swapaxes(0, 1).reshape(*costs.shape, -1)[rows, best].argmax(axis=1)
    return Misfits(np.sqrt(costs[rows, best]), bands)


def _absorption(density: Floats, error: Floats, ceiling: Floats) -> tuple[Floats, Floats, Floats]:
    """What grows in step with thickness, its error, and by how many errors the ink is above that ceiling."""
    brightness = np.exp(-density)
    through = np.maximum(brightness - (1 - ceiling), error * brightness)
    too_dark = np.maximum(density + np.log1p(-ceiling), 0) / error
    return -np.log(through / ceiling), error * brightness / through, too_dark

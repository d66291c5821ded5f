"""Posteriors over a library's inks, from all bands jointly and at the strokes' own thickness.

Thickness is a curve's mean density. At each thickness, an ink is a Student distribution over curves, made
from its references of about that thickness, each thinned or thickened the rest of the way by the layer model.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foliolens.ink.channels import Channel, Floats, pooling, reflectance_channels
from foliolens.ink.evidence import MOST_LISTED, NONE_OF_THESE, InkCandidate
from foliolens.ink.judging.library import Reference, covering
from foliolens.ink.measuring.strokes import ERROR_FLOOR, ERROR_SHARE, Strokes
from foliolens.ink.optics import (
    LAYER_ERROR,
    LIKE_THICKNESS,
    MOST_DENSITY,
    MOST_TIMES,
    SMOOTH_NM,
    layered,
    partly_covered,
    veil,
)

# The thicknesses that distributions are made for.
_THICKNESSES = np.geomspace(0.04, MOST_DENSITY, 48)
# The Student distribution's tails; and how far any ink, and a close relative, lie from a library's inks, as
# shares of the density. Chosen on the simulated eight inks.
_DEGREES_OF_FREEDOM, _ANY_INK, _RELATIVE_ERROR = 12, 0.45, 0.14
# How much a support like the references', a browned one, a dark one and a nearly black one veil the blue.
# From the simulated supports.
_VEILS = (0, 0.07, 0.17, 0.55)

_Bands = tuple[tuple[Channel, ...], bool]
"""A capture's channels, and whether its densities are against a support."""


@dataclass(frozen=True)
class _Distributions:
    """One for each of `_THICKNESSES`."""

    means: Floats
    spreads: Floats
    priors: Floats
    whitenings: Floats
    log_scales: Floats


class Library:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._references = references
        self.labels = (*sorted({reference.origin.label for reference in references}), NONE_OF_THESE)
        self._fitted: dict[_Bands, list[list[_Distributions]]] = {}
        self._inks: dict[str, dict[_Bands, list[_Distributions]]] = {label: {} for label in self.labels[:-1]}

    def without(self, groups: Collection[str]) -> "Library":
        """The inks that lose no reference are fitted only once for all such libraries."""
        rest = Library([reference for reference in self._references if reference.origin.group not in groups])
        if rest.labels == self.labels:  # Else each ink's prior changes.
            thinned = {r.origin.label for r in self._references if r.origin.group in groups}
            rest._inks |= {label: fits for label, fits in self._inks.items() if label not in thinned}
        return rest

    def check_covers(self, channels: Sequence[Channel], against_support: bool) -> None:
        covering(self._references, [channels[i] for i in reflectance_channels(channels)], against_support)

    def written_with(self, label: str, strokes: Strokes) -> Strokes:
        """One of the library's inks, as it would measure in the channels of these strokes."""
        own = [reference for reference in self._references if reference.origin.label == label]
        seen = [strokes.channels[index] for index in reflectance_channels(strokes.channels)]
        core = np.concatenate(
            [r.resampled(strokes.channels) for r in covering(own, seen, strokes.against_support)]
        )
        return replace(
            strokes, core=core, edge=core, pixels=np.ones(len(core)), centres=np.zeros((len(core), 2))
        )

    def rank(self, strokes: Strokes, ruled_out: Collection[str] = ()) -> tuple[InkCandidate, ...]:
        """Best first, with `NONE_OF_THESE` among them."""
        # The thirds share a pen, a support and a camera, so together they are one observation.
        logs = self.log_posteriors(strokes, strokes.by_thickness()).mean(axis=0)
        logs[[label in ruled_out for label in self.labels]] = -np.inf
        posteriors = np.exp(logs - np.logaddexp.reduce(logs))
        order = [i for at, i in enumerate(np.argsort(-logs)) if at < MOST_LISTED or i == len(logs) - 1]
        return tuple(InkCandidate(self.labels[i], round(float(posteriors[i]), 4)) for i in order)

    def log_posteriors(self, strokes: Strokes, curves: Floats) -> Floats:
        """(curves, labels), up to a constant in each row. The curves are in the channels of `strokes`."""
        every = reflectance_channels(strokes.channels) or list(range(len(strokes.channels)))
        sound = [index for index in every if not strokes.clipped[index]]
        used = sound if len(sound) > 1 else every
        channels = tuple(strokes.channels[index] for index in used)
        key = (channels, strokes.against_support)
        if key not in self._fitted:
            self._fitted[key] = self._fit(key)
        curves = curves[:, used] @ pooling(np.array([channel.nm for channel in channels]))
        thickness = np.maximum(curves.mean(axis=1), _THICKNESSES[0] / 2)
        at = np.abs(np.log(thickness[:, None] / _THICKNESSES)).argmin(axis=1)
        curves = curves * (_THICKNESSES[at] / thickness)[:, None]
        power = (_DEGREES_OF_FREEDOM + curves.shape[1] - 1) / 2

        def log_density(fitted: _Distributions) -> Floats:
            offsets = np.einsum("nij,nj->ni", fitted.whitenings[at], curves - fitted.means[at])
            falloff = power * np.log1p((offsets**2).sum(axis=1) / _DEGREES_OF_FREEDOM)
            return np.asarray(fitted.log_scales[at] - falloff)

        return np.transpose([np.logaddexp.reduce(list(map(log_density, ink))) for ink in self._fitted[key]])

    def _fit(self, key: _Bands) -> list[list[_Distributions]]:
        """For each ink, its distributions on each kind of support; and last, those of any other ink."""
        references, channels = covering(self._references, *key), key[0]
        nm = np.array([channel.nm for channel in channels])
        pool = pooling(nm)
        nm = nm @ pool
        smooth = np.exp(-0.5 * ((nm[:, None] - nm) / SMOOTH_NM) ** 2)
        for label, fits in self._inks.items():
            if key not in fits:
                own = [r.resampled(channels) @ pool for r in references if r.origin.label == label]
                # Each darker support is half as likely as the one before.
                fits[key] = [
                    _ink_on_support(own, smooth, veiling * veil(nm), 0.5**at / len(self._inks))
                    for at, veiling in enumerate(_VEILS, 1)
                ]
        fitted = [fits[key] for fits in self._inks.values()]
        centre = np.mean([ink[0].means for ink in fitted], axis=0)
        variation = _THICKNESSES[:, None, None] ** 2 * smooth
        # Any other ink counts as one more member, and each member's relatives as much as it does.
        anything = _distributions(centre, _ANY_INK**2 * variation, np.full(len(centre), 1 / len(self.labels)))
        relatives = [
            _distributions(one.means, one.spreads + _RELATIVE_ERROR**2 * variation, one.priors)
            for ink in fitted
            for one in ink
            if len(nm) > 2  # Two bands cannot show that an ink is only a relative.
        ]
        return [*fitted, [anything, *relatives]]


def _ink_on_support(
    references: Sequence[Floats], smooth: Floats, veiled: Floats, prior: float
) -> _Distributions:
    curves, clear = np.maximum(np.concatenate(references), 0), 1 - veiled
    worth = np.concatenate([np.full(len(rows), 1 / len(rows)) for rows in references])
    own_thickness = np.maximum(partly_covered(curves, clear).mean(axis=1), _THICKNESSES[0])
    # Heavy tails let the nearest references speak where none is near.
    distances = np.log(_THICKNESSES[:, None] / own_thickness) / LIKE_THICKNESS
    weights = worth * (1 + distances**2 / _DEGREES_OF_FREEDOM) ** (-(_DEGREES_OF_FREEDOM + 1) / 2)
    counts = weights.sum(axis=1)
    ways = _moved(curves, clear)
    shares = np.tile(weights / counts[:, None], len(ways)) / len(ways)
    moved = np.concatenate(ways, axis=1)
    means = np.einsum("tr,trb->tb", shares, moved)
    offsets = moved - means[:, None]
    seen = (shares[..., None] * offsets).transpose(0, 2, 1) @ offsets
    # How a curve varies from one capture to the next, until references outweigh that guess.
    guess = (LAYER_ERROR * _THICKNESSES[:, None, None] + ERROR_FLOOR) ** 2 * smooth
    guess_share = 1 / (1 + counts[:, None, None])
    # Supports of one kind differ by half their veil.
    browned = partly_covered(means, 1 - veiled / 2)
    browned = browned * (_THICKNESSES / np.maximum(browned.mean(axis=1), 1e-6))[:, None] - means
    spreads = seen + guess_share * guess + browned[:, :, None] * browned[:, None, :]
    return _distributions(means, spreads, prior * (1 + counts / counts.max()) / 2)


def _moved(curves: Floats, clear: Floats) -> list[Floats]:
    """Each curve at each of `_THICKNESSES`, (thicknesses, curves, bands), reached in three ways."""
    steps = np.geomspace(_THICKNESSES[0] / _THICKNESSES[-1], MOST_TIMES, len(_THICKNESSES))[:, None, None]
    moved = []
    for way in (layered(curves, steps), steps * curves, partly_covered(curves, np.minimum(steps, 1))):
        veiled = partly_covered(np.minimum(way, 2 * MOST_DENSITY), clear)
        reached = np.maximum(veiled.mean(axis=2), 1e-6)
        nearest = np.abs(np.log(reached.T.copy()) - np.log(_THICKNESSES)[:, None, None]).argmin(axis=2)
        own = np.arange(len(curves))
        moved.append(veiled[nearest, own] * (_THICKNESSES[:, None] / reached[nearest, own])[..., None])
    return moved


def _distributions(means: Floats, spreads: Floats, priors: Floats) -> _Distributions:
    bands = means.shape[1]
    noise = (ERROR_FLOOR + ERROR_SHARE * np.abs(means))[:, :, None] ** 2 * np.eye(bands)
    # Curves of one thickness differ only across the direction in which all bands grow alike.
    across = np.linalg.svd(np.ones((1, bands)))[2][1:]
    roots = np.linalg.cholesky(across @ (spreads + noise) @ across.T)
    log_scales = np.log(priors) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    return _Distributions(means, spreads, priors, np.linalg.inv(roots) @ across, log_scales)

"""Posteriors over a library's inks, from all bands jointly and at the strokes' own thickness.

Thickness is a curve's mean density. At each thickness, an ink is a Student distribution over curves, made
from its references of about that thickness, each thinned or thickened the rest of the way by the layer model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.evidence.ink import NONE_OF_THESE, InkCandidate
from foliolens.ink.channels import Channel, Floats, pooling, reflectance_channels
from foliolens.ink.library import Reference, covering, thickness_curves
from foliolens.ink.strokes import Strokes
from foliolens.ink.thickness import MOST_DENSITY, layered, partly_covered

_THICKNESSES = np.geomspace(0.04, MOST_DENSITY, 48)
_NEARBY = 0.2
"""The width, in the logarithm of thickness, over which references count as of one thickness."""
_DEGREES_OF_FREEDOM = 6
_NONE_PRIOR = 0.03
# How a curve varies, as a share of its density: from band to band; smoothly, from one capture to the next,
# until the library's own references outweigh that guess; and between inks at large.
_BAND_ERROR, _BAND_ERROR_FLOOR = 0.01, 0.01
_CAPTURE_ERROR, _GUESS_WORTH_REFERENCES = 0.05, 2
_ANY_INK = 0.45
_SMOOTH_NM = 120
# A browned support reflects less, so that the light from the ink's surface counts for more: the share that it
# adds at 450 and 950 nm.
_BROWNING_VEIL = ((450, 950), (0.1, 0.01))


@dataclass(frozen=True)
class _Distributions:
    """One for each of `_THICKNESSES`."""

    means: Floats
    whitenings: Floats
    log_scales: Floats


class Library:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._references = references
        self.labels = (*sorted({reference.origin.label for reference in references}), NONE_OF_THESE)
        self._fitted: dict[tuple[tuple[Channel, ...], bool], list[_Distributions]] = {}

    def check_covers(self, channels: Sequence[Channel], against_support: bool) -> None:
        covering(self._references, [channels[i] for i in reflectance_channels(channels)], against_support)

    def rank(self, strokes: Strokes) -> tuple[InkCandidate, ...]:
        """Best first, with `NONE_OF_THESE` among them."""
        # The thirds share a pen, a support and a camera, so together they are one observation.
        logs = self.log_posteriors(strokes, thickness_curves(strokes)).mean(axis=0)
        posteriors = np.exp(logs - np.logaddexp.reduce(logs))
        order = np.argsort(-logs)
        return tuple(InkCandidate(self.labels[i], round(float(posteriors[i]), 4)) for i in order)

    def log_posteriors(self, strokes: Strokes, curves: Floats) -> Floats:
        """(curves, labels), up to a constant in each row. The curves are in the channels of `strokes`."""
        every = reflectance_channels(strokes.channels) or list(range(len(strokes.channels)))
        sound = [index for index in every if not strokes.clipped[index]]
        used = sound if len(sound) > 1 else every
        channels = tuple(strokes.channels[index] for index in used)
        key = (channels, strokes.support is not None)
        if key not in self._fitted:
            self._fitted[key] = _fit(covering(self._references, *key), self.labels[:-1], channels)
        curves = curves[:, used] @ pooling(np.array([channel.nm for channel in channels]))
        thickness = np.maximum(curves.mean(axis=1), _THICKNESSES[0] / 2)
        at = np.abs(np.log(thickness[:, None] / _THICKNESSES)).argmin(axis=1)
        curves = curves * (_THICKNESSES[at] / thickness)[:, None]
        power = (_DEGREES_OF_FREEDOM + curves.shape[1] - 1) / 2
        columns = []
        for fitted in self._fitted[key]:
            offsets = np.einsum("nij,nj->ni", fitted.whitenings[at], curves - fitted.means[at])
            columns.append(
                fitted.log_scales[at] - power * np.log1p((offsets**2).sum(axis=1) / _DEGREES_OF_FREEDOM)
            )
        return np.transpose(columns)


def _fit(
    references: Sequence[Reference], labels: Sequence[str], channels: Sequence[Channel]
) -> list[_Distributions]:
    nm = np.array([channel.nm for channel in channels])
    pool = pooling(nm)
    nm = nm @ pool
    smooth = np.exp(-0.5 * ((nm[:, None] - nm) / _SMOOTH_NM) ** 2)
    fitted = []
    for label in labels:
        own = [r.resampled(channels) @ pool for r in references if r.origin.label == label]
        means, spreads, shares = _ink_at_each_thickness(own, nm, smooth)
        fitted.append(_distributions(means, spreads, shares * (1 - _NONE_PRIOR) / len(labels)))
    centre = np.mean([ink.means for ink in fitted], axis=0)
    anything = (_ANY_INK * _THICKNESSES[:, None, None]) ** 2 * (smooth + 0.01 * np.eye(len(nm)))
    return [*fitted, _distributions(centre, anything, np.full(len(_THICKNESSES), _NONE_PRIOR))]


def _ink_at_each_thickness(
    references: Sequence[Floats], nm: Floats, smooth: Floats
) -> tuple[Floats, Floats, Floats]:
    """Means, covariances, and how usual each thickness is for this ink."""
    curves = np.concatenate(references)
    worth = np.concatenate([np.full(len(rows), 1 / len(rows)) for rows in references])
    distance = np.log(_THICKNESSES[:, None] / np.maximum(curves.mean(axis=1), _THICKNESSES[0])) / _NEARBY
    # Heavy tails let the nearest references speak where none is near.
    weights = worth * (1 + distance**2 / 6) ** -3.5
    counts = weights.sum(axis=1)
    moved = _moved(curves)
    shares = np.tile(weights / counts[:, None], len(moved)) / len(moved)
    moved = np.concatenate(moved, axis=1)
    means = np.einsum("tr,trb->tb", shares, moved)
    offsets = moved - means[:, None]
    seen = np.einsum("tri,trj->tij", shares[..., None] * offsets, offsets)
    guess = (_CAPTURE_ERROR * _THICKNESSES[:, None, None] + _BAND_ERROR_FLOOR) ** 2 * smooth
    guess_share = (_GUESS_WORTH_REFERENCES / (_GUESS_WORTH_REFERENCES + counts))[:, None, None]
    veil = np.interp(nm, *_BROWNING_VEIL)
    browned = partly_covered(np.maximum(means, 0), 1 - veil)
    browned = browned * (_THICKNESSES / np.maximum(browned.mean(axis=1), 1e-6))[:, None] - means
    spreads = seen + guess_share * guess + browned[:, :, None] * browned[:, None, :]
    return means, spreads, 0.25 + 0.75 * counts / counts.max()


def _moved(curves: Floats) -> list[Floats]:
    """Each curve at each of `_THICKNESSES`, (thicknesses, curves, bands), reached in three ways."""
    steps = np.geomspace(0.004, 6, 50)[:, None, None]
    dense = np.maximum(curves, 0)
    ways = (layered(dense, steps), steps * dense, partly_covered(dense, np.minimum(steps, 1)))
    moved = []
    for way in ways:
        reached = np.maximum(way.mean(axis=2), 1e-6)
        nearest = np.abs(np.log(reached / _THICKNESSES[:, None, None])).argmin(axis=1)
        own = np.arange(len(curves))
        moved.append(way[nearest, own] * (_THICKNESSES[:, None] / reached[nearest, own])[..., None])
    return moved


def _distributions(means: Floats, spreads: Floats, priors: Floats) -> _Distributions:
    bands = means.shape[1]
    noise = (_BAND_ERROR_FLOOR + _BAND_ERROR * np.abs(means))[:, :, None] ** 2 * np.eye(bands)
    # Curves of one thickness differ only across the direction in which all bands grow alike.
    across = np.linalg.svd(np.ones((1, bands)))[2][1:]
    roots = np.linalg.cholesky(across @ (spreads + noise) @ across.T)
    log_scales = np.log(priors) - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    return _Distributions(means, np.linalg.inv(roots) @ across, log_scales)

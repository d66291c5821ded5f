"""Fits the classifier to described fragments. The network stays as it is, so this takes a second or two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from foliolens.learning.folds import group_folds
from foliolens.material.classifier import Calibration, Classifier, Head, KnownLooks, softmax
from foliolens.material.description import Description
from foliolens.material.surface import Floats

WANTED_PRECISION = 0.97
"""The share of answers that should be right; the least score is set to reach it."""
FAMILIAR_PERCENTILE = 98
PENALTY = 0.15
"""Of the ridge regression, on standardised features."""
TILE_SCATTER = 0.5
"""Tiles are drawn this far from their fragment's mean, since only their mean vote is ever judged."""
_FEATURES_FOR_EACH_IGNORED = 30
_MOVE_WEIGHT = 2
_GAINS = np.geomspace(0.5, 30, 60)
_LEAST_SCORES = (0.65, 0.7, 0.75, 0.8, 0.85, 0.9)
_RESAMPLES = 200
_FEW_FRAGMENTS = 50
_CLEARLY_APART = 0.9  # Share of the held-out fragments whose first label is right.
UNCALIBRATED = Calibration(gain=5.0, least_score=0.7, farthest=2.0)


@dataclass(frozen=True)
class Specimen:
    label: str
    group: str
    description: Description
    weight: float = 1.0
    """The pieces of one plate share a weight of 1."""


@dataclass(frozen=True)
class Trial:
    """What a classifier that never saw a fragment's group made of it."""

    truth: int
    vote: Floats
    strangeness: float


def fit_classifier(specimens: Sequence[Specimen]) -> Classifier:
    """Needs two labels. Scores and limits come from groups held out among these same specimens."""
    labels = tuple(sorted({specimen.label for specimen in specimens}))
    trials = list(_held_out_trials(specimens, labels))
    calibration = calibrate(trials, _farthest_familiar(trials)) if trials else UNCALIBRATED
    return replace(_fit(specimens, labels), calibration=calibration)


def known_looks(specimens: Sequence[Specimen], moves: Sequence[Floats] = ()) -> KnownLooks:
    """`moves` are changes of a whole look that should not count, beside those from tile to tile."""
    described = [one.description for one in specimens]
    looks = np.array([one.look for one in described])
    spread = _spread(np.vstack([one.textures for one in described]))
    between_tiles = [(one.textures - one.look) / len(one.textures) ** 0.5 for one in described]
    within = np.vstack([*between_tiles, *(_MOVE_WEIGHT * move for move in moves)]) / spread
    count = len(spread) // _FEATURES_FOR_EACH_IGNORED
    strongest = len(spread) - count, len(spread) - 1
    ignored = scipy.linalg.eigh(within.T @ within, subset_by_index=strongest)[1].T[::-1]
    mean = looks.mean(axis=0)
    return KnownLooks(mean, spread, (looks - mean) / spread, ignored)


def trial(specimen: Specimen, classifier: Classifier) -> Trial:
    truth, description = classifier.labels.index(specimen.label), specimen.description
    return Trial(truth, classifier.vote(description), classifier.strangeness(description))


def calibrate(trials: Sequence[Trial], farthest: float) -> Calibration:
    truth, votes = np.array([one.truth for one in trials]), np.array([one.vote for one in trials])
    gain = float(min(_GAINS, key=lambda gain: _log_loss(softmax(gain * votes), truth)))
    chances, familiar = softmax(gain * votes), [one.strangeness <= farthest for one in trials]
    right = chances.argmax(axis=1) == truth
    return Calibration(gain, _least_score(chances.max(axis=1)[familiar], right[familiar]), farthest)


def _farthest_familiar(trials: Sequence[Trial]) -> float:
    # A few fragments cannot show how far apart ordinary ones lie.
    allowance = max(_FEW_FRAGMENTS / len(trials), 1.0) ** 0.25
    return float(allowance * np.percentile([one.strangeness for one in trials], FAMILIAR_PERCENTILE))


def _fit(specimens: Sequence[Specimen], labels: tuple[str, ...]) -> Classifier:
    return Classifier(labels, _ridge(specimens, labels), known_looks(specimens), UNCALIBRATED)


def _ridge(specimens: Sequence[Specimen], labels: Sequence[str]) -> Head:
    """A fragment weighs the same however many tiles it has, and somewhat more where its label is rare."""
    totals = {label: sum(one.weight for one in specimens if one.label == label) for label in labels}
    fragments = [one.description.textures for one in specimens]
    sizes, scale = [len(tiles) for tiles in fragments], 1 / _spread(np.vstack(fragments))
    rows = np.vstack(
        [tiles.mean(axis=0) + TILE_SCATTER * (tiles - tiles.mean(axis=0)) for tiles in fragments]
    )
    weight = np.repeat(np.array([one.weight * totals[one.label] ** -0.5 for one in specimens]) / sizes, sizes)
    weight = (weight / weight.sum()).astype(np.float32)
    truth = np.repeat([labels.index(one.label) for one in specimens], sizes)
    mean, root = weight @ rows, np.sqrt(weight)[:, None]
    centred, targets = (rows - mean) * scale * root, np.eye(len(labels), dtype=np.float32)[truth] * root
    gram = centred.T @ centred + PENALTY * np.eye(rows.shape[1], dtype=np.float32)
    weights = (np.linalg.solve(gram, centred.T @ targets).T * scale).T.astype(np.float32)
    return Head(weights, -mean @ weights)


def _spread(rows: Floats) -> Floats:
    """Standard deviations, kept from vanishing where there are only a few rows."""
    deviations = rows.std(axis=0)
    return np.asarray(np.maximum(deviations, 0.05 * deviations.mean() + 1e-6), np.float32)


def _held_out_trials(specimens: Sequence[Specimen], labels: tuple[str, ...]) -> Iterator[Trial]:
    folds = group_folds([one.group for one in specimens], [one.label for one in specimens])
    for fold in np.unique(folds):
        others = [one for one, own in zip(specimens, folds, strict=True) if own != fold]
        if len({one.label for one in others}) == len(labels):
            classifier = _fit(others, labels)
            yield from (trial(specimens[at], classifier) for at in np.flatnonzero(folds == fold).tolist())


def _log_loss(chances: Floats, truth: NDArray[np.intp]) -> float:
    """With Platt's softened targets, so that a small, clean set does not make the model certain."""
    doubt = 1 / (len(truth) + 2)
    targets = np.eye(chances.shape[1])[truth] * (1 - doubt) + doubt / chances.shape[1]
    return float(-(targets * np.log(chances + 1e-12)).sum(axis=1).mean())


def _least_score(scores: Floats, right: NDArray[np.bool_]) -> float:
    """The mean over resamples, since among a few hundred answers one wrong one can move it far."""
    if len(scores) < _FEW_FRAGMENTS and right.mean() < _CLEARLY_APART:
        return _LEAST_SCORES[-1]  # So few cannot show where overlapping classes become safe.
    resamples = np.random.default_rng(0).integers(len(scores), size=(_RESAMPLES, len(scores)))
    return round(float(np.mean([_lowest_precise(scores[drawn], right[drawn]) for drawn in resamples])), 2)


def _lowest_precise(scores: Floats, right: NDArray[np.bool_]) -> float:
    """The lowest score at which enough of the held-out answers were right."""
    precise = (
        least
        for least in _LEAST_SCORES
        if right[scores >= least].sum() >= WANTED_PRECISION * (scores >= least).sum()
    )
    return next(precise, _LEAST_SCORES[-1])

"""Fits the classifier to described fragments. The network stays as it is, so this takes a second or two."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from foliolens.learning.folds import group_folds
from foliolens.material.classifier import Calibration, Classifier, Head, KnownLooks, Voters, Votes, softmax
from foliolens.material.description import Description
from foliolens.material.spectrum import SPECTRAL_FEATURES
from foliolens.material.surface import Floats

WANTED_PRECISION = 0.97
"""The share of answers that should be right; the least score is set to reach it."""
SURFACE_PENALTY, VIEW_PENALTY = 0.15, 0.3
"""Ridge penalties on standardised features. These and the next two were chosen on the benchmark's folds."""
SPECTRAL_WEIGHT = 3.0
SAMPLE_SCATTER = 0.5
"""Samples are drawn this far from their fragment's mean, since only their mean vote is ever judged."""
FAMILIAR_PERCENTILE = 98
_MOST_IGNORED = 32
_CHANGES_FOR_EACH_IGNORED = 8
_GAINS = np.geomspace(1, 30, 36)
_VIEW_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # Of the surface's gain.
_LEAST_SCORES = (0.65, 0.7, 0.75, 0.8, 0.85, 0.9)
_FEW_FRAGMENTS = 50
_UNCALIBRATED = Calibration(surface_gain=5.0, view_gain=0.0, least_score=0.7, farthest=2.0)


@dataclass(frozen=True)
class Specimen:
    label: str
    group: str
    plain: Description
    disguised: Description | None = None

    @property
    def descriptions(self) -> list[Description]:
        return [self.plain, self.disguised] if self.disguised else [self.plain]


def fit_classifier(specimens: Sequence[Specimen]) -> Classifier:
    """Needs two labels. Scores and limits come from groups held out among these same specimens."""
    labels = tuple(sorted({specimen.label for specimen in specimens}))
    held_out = list(_held_out_votes(specimens, labels))
    calibration = _calibrate(*zip(*held_out, strict=True)) if held_out else _UNCALIBRATED
    return Classifier(labels, _fit_voters(specimens, labels), calibration)


def _fit_voters(specimens: Sequence[Specimen], labels: Sequence[str]) -> Voters:
    truth = [labels.index(specimen.label) for specimen in specimens]
    textures = [np.vstack([one.textures for one in specimen.descriptions]) for specimen in specimens]
    shares = [np.hstack([one.shares for one in specimen.descriptions]) for specimen in specimens]
    views = [np.vstack([one.views for one in specimen.descriptions]) for specimen in specimens]
    emphasis = np.ones(textures[0].shape[1], np.float32)
    emphasis[-SPECTRAL_FEATURES:] = SPECTRAL_WEIGHT
    return Voters(
        _ridge(textures, shares, truth, SURFACE_PENALTY, emphasis),
        _ridge(views, [np.ones(len(rows), np.float32) for rows in views], truth, VIEW_PENALTY),
        _known_looks(specimens),
    )


def _known_looks(specimens: Sequence[Specimen]) -> KnownLooks:
    looks = np.array([one.plain.look for one in specimens])
    mean, spread = looks.mean(axis=0), _spread(np.vstack([one.plain.looks for one in specimens]))
    changes = [
        (look - one.plain.look) / spread
        for one in specimens
        if one.disguised
        for look in one.disguised.looks[:-1]
    ]
    count = min(len(changes) // _CHANGES_FOR_EACH_IGNORED, _MOST_IGNORED)
    ignored = np.linalg.svd(changes, full_matrices=False).Vh[:count] if count else looks[:0]
    return KnownLooks(mean, spread, (looks - mean) / spread, ignored)


def _ridge(
    fragments: Sequence[Floats],
    shares: Sequence[Floats],
    truth: Sequence[int],
    penalty: float,
    emphasis: Floats | float = 1.0,
) -> Head:
    """A fragment weighs the same however many rows it has, and somewhat more where its label is rare."""
    counts = Counter(truth)
    scale = emphasis / _spread(np.vstack(fragments))
    drawn_in, row_weights = [], []
    for samples, share, label in zip(fragments, shares, truth, strict=True):
        centre = np.average(samples, axis=0, weights=share)
        drawn_in.append(centre + SAMPLE_SCATTER * (samples - centre))
        row_weights.append(share / (share.sum() * counts[label] ** 0.5))
    rows, weight = np.vstack(drawn_in), np.hstack(row_weights)
    weight /= weight.sum()
    targets = np.eye(len(counts), dtype=np.float32)[np.repeat(truth, [len(share) for share in shares])]
    mean, root = weight @ rows, np.sqrt(weight)[:, None]
    centred = (rows - mean) * scale * root
    gram = centred.T @ centred + penalty * np.eye(rows.shape[1], dtype=np.float32)
    weights = (np.linalg.solve(gram, centred.T @ (targets * root)).T * scale).T.astype(np.float32)
    return Head(weights, -mean @ weights)


def _spread(rows: Floats) -> Floats:
    """Standard deviations, kept from vanishing where there are only a few rows."""
    deviations = rows.std(axis=0)
    return np.asarray(np.maximum(deviations, 0.05 * deviations.mean() + 1e-6), np.float32)


def _held_out_votes(specimens: Sequence[Specimen], labels: Sequence[str]) -> Iterator[tuple[int, Votes]]:
    folds = group_folds([one.group for one in specimens], [one.label for one in specimens])
    for fold in np.unique(folds):
        others = [one for one, own in zip(specimens, folds, strict=True) if own != fold]
        if len({one.label for one in others}) == len(labels):
            voters = _fit_voters(others, labels)
            for index in np.flatnonzero(folds == fold).tolist():
                yield labels.index(specimens[index].label), voters(specimens[index].plain)


def _calibrate(labelled: Sequence[int], votes: Sequence[Votes]) -> Calibration:
    distances = np.array([one.distance for one in votes])
    # A few fragments cannot show how far apart ordinary ones lie.
    allowance = max(_FEW_FRAGMENTS / len(votes), 1.0) ** 0.25
    farthest = float(allowance * np.percentile(distances, FAMILIAR_PERCENTILE))
    truth = np.array(labelled)
    surface, view = np.array([one.surface for one in votes]), np.array([one.view for one in votes])
    gain, share = min(
        product(_GAINS, _VIEW_SHARES),
        key=lambda pair: _log_loss(softmax(pair[0] * (surface + pair[1] * view)), truth),
    )
    calibration = Calibration(float(gain), float(gain * share), 0.0, farthest)
    chances = calibration.chances(surface, view)
    offered = [
        one.distance <= farthest and calibration.surface_agrees(one.surface, one.view) for one in votes
    ]
    right = chances.argmax(axis=1) == truth
    return replace(calibration, least_score=_least_score(chances.max(axis=1)[offered], right[offered]))


def _log_loss(chances: Floats, truth: NDArray[np.intp]) -> float:
    """With Platt's softened targets, so that a small, clean set does not make the model certain."""
    doubt = 1 / (len(truth) + 2)
    targets = np.eye(chances.shape[1])[truth] * (1 - doubt) + doubt / chances.shape[1]
    return float(-(targets * np.log(chances + 1e-12)).sum(axis=1).mean())


def _least_score(scores: Floats, right: NDArray[np.bool_]) -> float:
    """The lowest at which enough of the held-out answers were right."""
    precise = (
        least
        for least in _LEAST_SCORES
        if right[scores >= least].sum() >= WANTED_PRECISION * (scores >= least).sum()
    )
    return next(precise, _LEAST_SCORES[-1])

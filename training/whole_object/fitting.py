"""Fits the tests in closed form. Scores come from collections that were left out."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from datasets.material.photographs import core, infrared_scrolls
from foliolens.learning.folds import group_folds
from foliolens.material.classifier import Classifier
from foliolens.material.evaluation import NO_SUPPORT
from foliolens.material.surface import Floats
from foliolens.material.whole_object import PAPER, SHEETS, WholeObjectTests, clues_of, features_of
from training.whole_object.studies import (
    AS_IT_IS,
    AS_USERS_GIVE,
    GREY,
    MOUNTED,
    OVERWRITTEN,
    SYNTHETIC,
    TORN_OUT,
    Fold,
    Study,
)

PENALTY = 5e-4
"""Of the ridge regressions, where each part of the features has a variance of about a half in all."""
PAPER_WEIGHTS = dict.fromkeys(AS_USERS_GIVE, 1.0) | {
    GREY: 0.3,
    OVERWRITTEN: 1.0,
    MOUNTED: 0.5,
    SYNTHETIC: 1.0,
}
SUPPORT_WEIGHTS = {AS_IT_IS: 1.0, GREY: 0.5, OVERWRITTEN: 0.3, TORN_OUT: 1.0, SYNTHETIC: 0.3}
"""Of each kind of copy that a test learns from."""
PAPER_PARTS, SUPPORT_PARTS, MOUNT_PARTS = (0.5, 0.5, 2, 1, 0, 1.5), (0, 0, 0, 2, 0, 0), (0, 0, 1, 1, 0, 0)
"""Of the tiles' mean and variety, and of the whole view and the grain after an earlier and a later block."""
LEAST_SCORE = 0.8
"""An answer that is wrong one time in five is never given."""
_PRIOR_SPREADS = np.array([10, 10, 1, 0.25])
"""Of the clues' weights. Few skins show false laid lines, and without a prior none would seem to."""
_FOLDS = 10
_SPREAD_FLOOR = 0.3  # Of a network's mean spread; keeps a feature that seldom fires from being amplified.

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Ridge:
    weights: Floats
    """On `features_of`."""
    held_out: Floats
    """For each study, the value from weights that never saw its collection."""


def fit_ridge(
    studies: Sequence[Study], fold: Fold, truth: Flags, by_copy: dict[str, float], by_part: Sequence[float]
) -> Ridge:
    """Towards 1 where `truth` holds and -1 elsewhere."""
    described = [study.descriptions[fold] for study in studies]
    rows = np.array([features_of(one)[:-1] for one in described], np.float64)
    of_tiles, of_whole = np.split(rows.std(axis=0), [2 * len(described[0].look)])
    parts = zip([*np.split(of_tiles, 2), *np.split(of_whole, 4)], by_part, strict=True)
    scale = np.concatenate(
        [(share / 2 / len(one)) ** 0.5 / (one + _SPREAD_FLOOR * one.mean()) for one, share in parts]
    )
    mean, groups = rows.mean(axis=0), [study.example.group for study in studies]
    rows = np.column_stack([(rows - mean) * scale, np.ones(len(rows))])
    weight = _weights(studies, truth, [by_copy[study.copy] for study in studies])
    kernel, targets = rows @ rows.T + np.diag(PENALTY / weight), np.where(truth, 1.0, -1.0)
    inverse = np.linalg.inv(kernel)
    duals, held_out, folds = (
        inverse @ targets,
        targets.copy(),
        group_folds(groups, truth.astype(str), count=_FOLDS),
    )
    for own in (folds == number for number in np.unique(folds)):
        # What refitting without these rows would predict for them.
        held_out[own] -= np.linalg.solve(inverse[np.ix_(own, own)], duals[own])
    *slopes, bias = duals @ rows
    return Ridge(np.append(slopes * scale, bias - mean @ (slopes * scale)), held_out)


def _weights(studies: Sequence[Study], truth: Flags, factors: Sequence[float] | Flags) -> NDArray[np.float64]:
    """Each side sums to a half. A collection weighs as the root of its size, as its photographs are alike."""
    keys = [(study.example.group, side) for study, side in zip(studies, truth, strict=True)]
    sizes = Counter(key for key, factor in zip(keys, factors, strict=True) if factor)
    weight = np.array([max(sizes[key], 1) ** -0.5 for key in keys]) * factors
    return weight / (2 * np.where(truth, weight[truth].sum(), weight[~truth].sum()))


def with_whole_tests(classifier: Classifier, studies: Sequence[Study], fold: Fold) -> Classifier:
    """`classifier` is that of the tile network which never saw `fold`."""
    sheets = [study for study in studies if study.example.label in SHEETS]
    paper, log_odds = _fit_paper(sheets, fold)
    no_support = _fit_no_support([study for study in studies if study.copy in SUPPORT_WEIGHTS], fold)
    mount = _fit_mount([study for study in studies if study.example.label != NO_SUPPORT], fold)
    tests = WholeObjectTests(no_support, mount, paper, log_odds)
    return replace(
        classifier, whole=tests, calibration=replace(classifier.calibration, least_score=LEAST_SCORE)
    )


def _fit_no_support(studies: Sequence[Study], fold: Fold) -> Floats:
    is_other = np.array([study.example.label == NO_SUPPORT for study in studies])
    return fit_ridge(studies, fold, is_other, SUPPORT_WEIGHTS, SUPPORT_PARTS).weights.astype(np.float32)


def _fit_mount(studies: Sequence[Study], fold: Fold) -> Floats:
    is_mounted = np.array([study.copy == MOUNTED for study in studies])
    alike = dict.fromkeys(PAPER_WEIGHTS, 1.0)
    return fit_ridge(studies, fold, is_mounted, alike, MOUNT_PARTS).weights.astype(np.float32)


def _fit_paper(studies: Sequence[Study], fold: Fold) -> tuple[Floats, Floats]:
    """The weights of the features, and those of the clues."""
    is_paper = np.array([study.example.label == PAPER for study in studies])
    ridge, fair = fit_ridge(studies, fold, is_paper, PAPER_WEIGHTS, PAPER_PARTS), _are_fair_trials(studies)
    described = (study.descriptions[fold] for study in studies)
    clues = np.array(list(map(clues_of, described, ridge.held_out)))[fair, :-1] * _PRIOR_SPREADS
    truth = is_paper[fair]
    weight = _weights(studies, is_paper, fair)[fair] * len(truth)
    odds = LogisticRegression().fit(clues, truth, weight)
    log_odds = np.append(odds.coef_[0] * _PRIOR_SPREADS, odds.intercept_).astype(np.float32)
    return ridge.weights.astype(np.float32), log_odds


def _are_fair_trials(studies: Sequence[Study]) -> Flags:
    """Photographs as users give them, neither infrared nor among those from which the tile network learnt."""
    learnt = {example.ref.location for example in core() + infrared_scrolls()}
    return np.array(
        [study.copy in AS_USERS_GIVE and study.example.ref.location not in learnt for study in studies]
    )

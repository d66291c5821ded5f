"""Turns trained networks into the shipped model and its five fold models, by fitting their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.labelled import fingerprints
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import Model
from foliolens.sources.tables.examples import Example
from foliolens.verse.candidates import Candidate
from foliolens.verse.evaluation import is_known_wrong
from foliolens.verse.finder import SCORER_NAMES, TEXT_WEIGHTS, VerseFinder
from foliolens.verse.maps import CONTEXT_CELL, map_verse
from foliolens.verse.prosody import CUE_NAMES
from foliolens.verse.scoring import Scorer, likeliest_change
from foliolens.verse.training import ExaminedPage, examine

THRESHOLD = 0.5
"""A finding is reported where it is likelier right than wrong."""
_PRIOR_WEIGHTS = np.array([0.0, 1.0, 0.0, 0.0, -1.5])
"""For the constant and the cues, before any labels: believe the second look, and doubt under four lines."""
_TEXT_PRIOR = dict.fromkeys(("figures", "short", "dangling ends", "numbered"), -3.0) | {
    "no words": -6.0,
    "too short": -7.0,
    "sentences": -7.0,
    "chosen breaks": 3.0,
    "rhyme": 3.0,
}
"""The labelled pages hold too few notices, lists, puzzles and faint poems to teach these weights."""
_PRIOR_SPREAD, _TEXT_SPREAD = 1.0, 2.0
_WORTH_JUDGING = 0.04
_LOOKS = "first", "second"

Graphs = Mapping[str, NDArray[np.uint8]]
"""`gauge`, and each look as `first-FOLD` and `second-FOLD`; the fold of the shipped ones is `None`."""


class Judged(NamedTuple):
    candidate: Candidate
    is_poem: bool
    """Whether its box fits one."""
    is_misfit: bool
    """Whether it holds verse in a wrong box. Its words then teach nothing."""
    fold: int | None


def graphs_of(shipped: Model, folds: Model) -> Graphs:
    own = {f"{name}-None": shipped.arrays[name] for name in _LOOKS}
    return {**folds.arrays, **own, "gauge": shipped.arrays["gauge"]}


def examine_out_of_fold(graphs: Graphs, examples: Sequence[Example]) -> list[ExaminedPage]:
    """With the text of every candidate that the second look favours at all."""

    @cache
    def finder_without(fold: int | None) -> VerseFinder:
        arrays = {name: graphs[f"{name}-{fold}"] for name in _LOOKS} | {"gauge": graphs["gauge"]}
        features = _feature_count(graphs[f"second-{fold}"])
        prior = np.concatenate([_PRIOR_WEIGHTS, np.zeros(features)]), np.zeros(features), np.ones(features)
        arrays |= dict(zip(SCORER_NAMES, prior, strict=True))
        return VerseFinder(Model("verse", "default", {}, arrays), _WORTH_JUDGING)

    return [examine(finder_without(example.fold), example) for example in examples]


def _feature_count(second: NDArray[np.uint8]) -> int:
    return len(map_verse(np.zeros((CONTEXT_CELL, CONTEXT_CELL), np.uint8), Network(second)).features)


def judged_candidates(pages: Sequence[ExaminedPage]) -> list[Judged]:
    """Those that the labels settle: as the layout gave them, and again where their text was read."""
    judged = []
    for page in pages:
        judged += _judged(page.unread, page.example)
        judged += [
            item for item in _judged(page.candidates, page.example) if item.candidate.text_cues is not None
        ]
    return judged


def _judged(candidates: Sequence[Candidate], example: Example) -> list[Judged]:
    poems = example.boxes or ()
    matched = dict(match_boxes([found.box for found in candidates], poems))

    def is_on_verse(box: Box) -> bool:
        return 2 * sum(box.intersection(poem).area for poem in poems) > box.area

    return [
        Judged(found, index in matched, index not in matched and is_on_verse(found.box), example.fold)
        for index, found in enumerate(candidates)
        if index in matched or is_known_wrong(found.box, example)
    ]


def assemble(graphs: Graphs, judged: Sequence[Judged], trained_on: Sequence[Example]) -> tuple[Model, Model]:
    """Each fold model's score is fitted to the other folds' candidates."""

    def arrays_without(fold: int | None) -> dict[str, NDArray[np.generic]]:
        scorer = calibrated([item for item in judged if item.fold != fold])
        networks = {name: graphs[f"{name}-{fold}"] for name in _LOOKS}
        return networks | {name: getattr(scorer, name) for name in (*SCORER_NAMES, TEXT_WEIGHTS)}

    fold_of = {fingerprints([example])[0]: example.fold for example in trained_on}
    metadata = {"threshold": THRESHOLD, "fold_of": fold_of}
    by_fold = {
        f"{name}-{fold}": array
        for fold in sorted(set(fold_of.values()))
        for name, array in arrays_without(fold).items()
    }
    shipped = Model("verse", "default", metadata, {"gauge": graphs["gauge"], **arrays_without(None)})
    return shipped, Model("verse", "default-folds", {}, by_fold)


def calibrated(judged: Sequence[Judged]) -> Scorer:
    """First on the layout's cues, which must do without text, and then on the text's.

    The features' weights stay 0 until a user's labels move them.
    """
    laid_out = [item for item in judged if item.candidate.text_cues is None]
    unread = [item.candidate for item in laid_out]
    features = np.array([candidate.features for candidate in unread], np.float64)
    unused = np.zeros(features.shape[1])
    prior = Scorer(
        np.concatenate([_PRIOR_WEIGHTS, unused]), features.mean(axis=0), features.std(axis=0) + 1e-3
    )
    spreads = np.concatenate([np.full(len(_PRIOR_WEIGHTS), _PRIOR_SPREAD), unused])
    layout = prior.refitted(unread, [item.is_poem for item in laid_out], spreads)
    read = [item for item in judged if item.candidate.text_cues is not None and not item.is_misfit]
    cues = np.array([item.candidate.text_cues for item in read])
    expected = np.array([_TEXT_PRIOR.get(name, 0.0) for name in CUE_NAMES])
    start = np.array([layout.log_odds(item.candidate) for item in read]) + cues @ expected
    weights = likeliest_change(
        start, cues, [item.is_poem for item in read], np.full(cues.shape[1], _TEXT_SPREAD)
    )
    return replace(layout, text_weights=expected + weights)

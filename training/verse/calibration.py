"""Turns trained networks into the shipped model and its five fold models."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.labelled import fingerprints
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import Model
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.candidates import Candidate, Networks
from foliolens.verse.finder import SCORER_NAMES, examine_page
from foliolens.verse.scoring import Scorer

THRESHOLD = 0.5
"""A finding is reported where it is likelier right than wrong."""
_PRIOR_WEIGHTS = np.array([0.0, 1.0, 0.0, 0.0, -1.5])
"""For the constant and the cues, before any labels: believe the second look, and doubt under four lines."""
_PRIOR_SPREAD = 1.0

Graphs = Mapping[str, NDArray[np.uint8]]
Judged = tuple[Candidate, bool, int | None]
"""A candidate, whether it matches a labelled poem, and its fold."""


def judge_out_of_fold(graphs: Graphs, examples: Sequence[Example]) -> list[Judged]:
    judged = []
    for fold in sorted({example.fold for example in examples}):
        networks = Networks(*(Network(graphs[name]) for name in ("gauge", f"first-{fold}", f"second-{fold}")))
        for example in (example for example in examples if example.fold == fold):
            candidates = examine_page(open_page(example.ref), networks).candidates
            matched = dict(match_boxes([candidate.box for candidate in candidates], example.boxes or ()))
            judged += [(candidate, index in matched, fold) for index, candidate in enumerate(candidates)]
    return judged


def assemble(graphs: Graphs, judged: Sequence[Judged], examples: Sequence[Example]) -> tuple[Model, Model]:
    """Each fold model's score is calibrated on the other folds' candidates."""

    def arrays_without(fold: int | None) -> dict[str, NDArray[np.generic]]:
        scorer = _calibrated([item for item in judged if item[2] != fold])
        networks = {name: graphs[f"{name}-{fold}"] for name in ("first", "second")}
        return networks | {name: getattr(scorer, name) for name in SCORER_NAMES}

    fold_of = {fingerprints([example])[0]: example.fold for example in examples}
    metadata = {"threshold": THRESHOLD, "fold_of": fold_of}
    by_fold = {
        f"{name}-{fold}": array
        for fold in sorted(set(fold_of.values()))
        for name, array in arrays_without(fold).items()
    }
    shipped = Model("verse", "default", metadata, {"gauge": graphs["gauge"], **arrays_without(None)})
    return shipped, Model("verse", "default-folds", {}, by_fold)


def _calibrated(judged: Sequence[Judged]) -> Scorer:
    """On the cues alone. The features' weights stay 0 until a user's labels move them."""
    candidates, matches, _ = zip(*judged, strict=True)
    features = np.array([candidate.features for candidate in candidates], np.float64)
    unused = np.zeros(features.shape[1])
    prior = Scorer(
        np.concatenate([_PRIOR_WEIGHTS, unused]), features.mean(axis=0), features.std(axis=0) + 1e-3
    )
    return prior.refitted(
        candidates, matches, np.concatenate([np.full(len(_PRIOR_WEIGHTS), _PRIOR_SPREAD), unused])
    )

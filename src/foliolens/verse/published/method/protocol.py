"""The paper's own measurement (its Tables 1 and 2), and the same with titles kept apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.labelled import folds_of
from foliolens.learning.metrics import Estimate, proportion
from foliolens.learning.reports import Cell, Table
from foliolens.verse.published.classifiers import CLASSIFIERS
from foliolens.verse.published.detector import Variant
from foliolens.verse.published.method.pages import DescribedPage, known_snippets

PAPER_FOLDS = 10
# The paper's network answers true or false, on a set with about as many poems as not.
_THRESHOLD = 0.5


@dataclass(frozen=True)
class Outcome:
    """Snippet counts: a row per truth and a column per answer, verse first."""

    counts: NDArray[np.int64]

    @property
    def precision(self) -> Estimate:
        return proportion(self.counts[0, 0], self.counts[:, 0].sum())

    @property
    def recall(self) -> Estimate:
        return proportion(self.counts[0, 0], self.counts[0].sum())


def cross_validate(pages: Sequence[DescribedPage], variant: Variant) -> dict[str, Outcome]:
    """On equally many snippets with and without verse. Empty where there are too few for ten folds."""
    features, is_verse = known_snippets(pages, variant.preparation)
    each = int(min(is_verse.sum(), (~is_verse).sum()))
    if each < PAPER_FOLDS:
        return {}
    random = np.random.default_rng(0)
    drawn = np.concatenate([random.permutation(np.flatnonzero(is_verse == side))[:each] for side in (1, 0)])
    features, is_verse = features[drawn], is_verse[drawn]
    by_title = np.repeat(folds_of([page.example for page in pages]), [len(page.is_verse) for page in pages])

    outcomes = {}
    for name, folds in (("10-fold", np.arange(len(drawn)) % PAPER_FOLDS), ("by title", by_title[drawn])):
        tests = [folds == fold for fold in np.unique(folds)]
        if all(len(np.unique(is_verse[~test])) == 2 for test in tests):
            fitted = [CLASSIFIERS[variant.classifier].fit(features[~test], is_verse[~test]) for test in tests]
            cells = np.array([2 * ~is_verse + (one.score(features) < _THRESHOLD) for one in fitted])
            # A snippet is in several training sets, so those counts are averaged to one pass.
            outcomes[f"{name}, training"] = _outcome(cells[~np.array(tests)], passes=len(tests) - 1)
            outcomes[f"{name}, test"] = _outcome(cells[np.array(tests)], passes=1)
    return outcomes


def _outcome(cells: NDArray[np.int64], passes: int) -> Outcome:
    return Outcome(np.rint(np.bincount(cells, minlength=4).reshape(2, 2) / passes).astype(np.int64))


def protocol_tables(outcomes: dict[str, Outcome]) -> list[Table]:
    matrices: list[list[Cell]] = [
        [name, truth, *(f"{count / row.sum():.1%} ({count})" for count in row)]
        for name, outcome in outcomes.items()
        for truth, row in zip(("verse", "other"), outcome.counts, strict=True)
    ]
    measures: list[list[Cell]] = [[name, one.precision, one.recall] for name, one in outcomes.items()]
    tables = [
        Table("Snippets: confusion matrices", ("folds", "is", "called verse", "called other"), matrices),
        Table("Snippets: precision and recall", ("folds", "precision", "recall"), measures),
    ]
    return tables if outcomes else []

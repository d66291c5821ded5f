"""The measures of a material method, from its answers on labelled photographs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED, Finding
from foliolens.learning.metrics import Estimate, balanced_accuracy, confusion, proportion
from foliolens.learning.reports import Cell, Report, Table
from foliolens.material.evidence import MaterialEvidence

Answer = Finding[MaterialEvidence] | None
"""A photograph's largest finding; None where it has none."""

NO_SUPPORT = "none"
"""The label of a photograph that shows no writing support. Any answer on it is wrong."""
SURE = 0.9
TWO_SUPPORTS = ("parchment", "papyrus")
THREE_SUPPORTS = (*TWO_SUPPORTS, "paper")


def score_answers(
    title: str,
    truth: Sequence[str],
    answers: Sequence[Answer],
    notes: Sequence[str] = (),
    failures: Sequence[str] = (),
) -> Report:
    labels = [label_of(answer) for answer in answers]
    return Report(title, measure(truth, answers), (_by_class(truth, labels),), notes, failures)


def measure(truth: Sequence[str], answers: Sequence[Answer]) -> dict[str, Estimate]:
    """`undetermined` counts as wrong, except among the answered.

    Photographs of no support are no class of the balanced accuracies, and any answer on one is wrong.
    """
    truth, labels = _spelt(truth), _spelt([label_of(answer) for answer in answers])
    supports = sorted(set(truth) - {NO_SUPPORT})
    figures = {"balanced accuracy": _among(supports, truth, labels)}
    if set(THREE_SUPPORTS) < set(supports):
        figures["parchment, papyrus and paper"] = _among(THREE_SUPPORTS, truth, labels)
    if set(TWO_SUPPORTS) <= set(supports):
        higher = [_higher_of(TWO_SUPPORTS, answer) for answer in answers]
        figures["parchment against papyrus"] = _among(TWO_SUPPORTS, truth, higher)
    right, other = np.equal(truth, labels), np.equal(truth, NO_SUPPORT)
    # A user's model may have learnt `none` as a class, and then refuses by that name.
    given = ~np.isin(labels, (UNDETERMINED, NO_SUPPORT))
    sure = given & [bool(answer and answer.score >= SURE) for answer in answers]
    figures["right among the answered"] = _share(right[given])
    figures[f"right at a score of {SURE} or more"] = _share(right[sure])
    figures["share answered"] = _share(given[~other])
    if other.any():
        figures["refused among things that are no support"] = _share(~given[other])
    return figures


def _share(hits: NDArray[np.bool_]) -> Estimate:
    return proportion(int(hits.sum()), len(hits))


def _spelt(labels: Sequence[str]) -> list[str]:
    return [NO_SUPPORT if label.casefold() == NO_SUPPORT else label for label in labels]


def label_of(answer: Answer) -> str:
    return UNDETERMINED if answer is None else answer.label


def _higher_of(supports: Sequence[str], answer: Answer) -> str:
    ranking = () if answer is None else answer.evidence.ranking
    return next((candidate.label for candidate in ranking if candidate.label in supports), label_of(answer))


def _among(supports: Sequence[str], truth: Sequence[str], labels: Sequence[str]) -> Estimate:
    kept = [index for index, expected in enumerate(truth) if expected in supports]
    return balanced_accuracy([truth[index] for index in kept], [labels[index] for index in kept])


def _by_class(truth: Sequence[str], labels: Sequence[str]) -> Table:
    truth, labels = _spelt(truth), _spelt(labels)
    names = [*sorted({*truth, *labels} - {UNDETERMINED}), UNDETERMINED]
    counts = confusion(truth, labels, names)
    right = counts.diagonal() + counts[:, -1] * np.equal(names, NO_SUPPORT)
    rows: list[list[Cell]] = [
        [name, *counts[index].tolist(), proportion(right[index], counts[index].sum())]
        for index, name in enumerate(names)
        if counts[index].any()
    ]
    return Table("Answers for each true class", ("true class", *names, "right"), rows)

"""The measures of a material method, from its answers on labelled photographs."""

from collections.abc import Sequence

from foliolens.findings import UNDETERMINED, Finding
from foliolens.learning.metrics import Estimate, balanced_accuracy, confusion, proportion
from foliolens.learning.reports import Cell, Report, Table
from foliolens.material.evidence import MaterialEvidence

Answer = Finding[MaterialEvidence] | None
"""A photograph's largest finding; None where it has none."""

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
    """`undetermined` counts as wrong, except among the answered."""
    labels = [label_of(answer) for answer in answers]
    figures = {"balanced accuracy": balanced_accuracy(truth, labels)}
    if set(THREE_SUPPORTS) < set(truth):
        figures["parchment, papyrus and paper"] = _among(THREE_SUPPORTS, truth, labels)
    if set(TWO_SUPPORTS) <= set(truth):
        higher = [_higher_of(TWO_SUPPORTS, answer) for answer in answers]
        figures["parchment against papyrus"] = _among(TWO_SUPPORTS, truth, higher)
    given = [
        label == expected for expected, label in zip(truth, labels, strict=True) if label != UNDETERMINED
    ]
    figures["right among the answered"] = proportion(sum(given), len(given))
    figures["share answered"] = proportion(len(given), len(truth))
    return figures


def label_of(answer: Answer) -> str:
    return UNDETERMINED if answer is None else answer.label


def _higher_of(supports: Sequence[str], answer: Answer) -> str:
    ranking = () if answer is None else answer.evidence.ranking
    return next((candidate.label for candidate in ranking if candidate.label in supports), label_of(answer))


def _among(supports: Sequence[str], truth: Sequence[str], labels: Sequence[str]) -> Estimate:
    kept = [index for index, expected in enumerate(truth) if expected in supports]
    return balanced_accuracy([truth[index] for index in kept], [labels[index] for index in kept])


def _by_class(truth: Sequence[str], labels: Sequence[str]) -> Table:
    names = [*sorted({*truth, *labels} - {UNDETERMINED}), UNDETERMINED]
    counts = confusion(truth, labels, names)
    rows: list[list[Cell]] = [
        [name, *counts[index].tolist(), proportion(counts[index, index], counts[index].sum())]
        for index, name in enumerate(names)
        if counts[index].any()
    ]
    return Table("Answers for each true class", ("true class", *names, "right"), rows)

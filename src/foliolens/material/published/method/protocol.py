"""The paper's own measurement (its Tables II-VI and VIII-X), and the same with collections kept apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED, Finding
from foliolens.labelled import folds_of
from foliolens.learning.metrics import Estimate, confusion, proportion
from foliolens.learning.reports import Cell, Table
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.options import FeatureVector
from foliolens.material.published.method.photographs import LabelledFragment, build_dictionary, sampled
from foliolens.material.published.spectra import FEATURE_VECTORS

LEAVE_ONE_OUT, BY_COLLECTION = "leave one out", "by collection"

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Outcome:
    """Confusion matrices: a row for each true material, and a column for each and for `undetermined`."""

    folds: str
    vector: FeatureVector
    materials: list[str]
    fragments: Counts
    samples: Counts


def held_out_findings(
    fragments: Sequence[LabelledFragment], folds: NDArray[np.int64], vector: FeatureVector
) -> list[Finding[MaterialEvidence]] | None:
    """Each fragment against a dictionary of the other folds; None where one of those lacks two materials."""
    findings = {}
    for fold in np.unique(folds):
        others = sampled([fragments[index] for index in np.flatnonzero(folds != fold).tolist()])
        if len({fragment.label for fragment in others}) < 2:
            return None
        dictionary = build_dictionary(others, vector)
        for index in np.flatnonzero(folds == fold).tolist():
            findings[index] = fragments[index].description.classify(vector, dictionary)
    return [findings[index] for index in range(len(fragments))]


def cross_validate(fragments: Sequence[LabelledFragment]) -> Iterator[Outcome]:
    """For all five feature vectors. As in the paper, only fragments that could be sampled take part."""
    if not (fragments := sampled(fragments)):
        return
    truth = [fragment.label for fragment in fragments]
    materials = sorted(set(truth))
    answers = [*materials, UNDETERMINED]
    by_collection = folds_of([fragment.example for fragment in fragments])
    for name, folds in ((LEAVE_ONE_OUT, np.arange(len(fragments))), (BY_COLLECTION, by_collection)):
        for vector in FEATURE_VECTORS:
            if findings := held_out_findings(fragments, folds, vector):
                votes = [sample.label for finding in findings for sample in finding.evidence.samples]
                each_sample = np.repeat(truth, len(votes) // len(truth)).tolist()
                by_fragment = confusion(truth, [finding.label for finding in findings], answers)
                yield Outcome(
                    name, vector, materials, by_fragment[:-1], confusion(each_sample, votes, answers)[:-1]
                )


def success(counts: Counts) -> Estimate:
    return proportion(np.trace(counts), counts.sum())


def protocol_tables(outcomes: Sequence[Outcome]) -> list[Table]:
    if not outcomes:
        return []
    key, materials = ("folds", "feature vector"), outcomes[0].materials
    successes: list[list[Cell]] = [[one.folds, one.vector, success(one.fragments)] for one in outcomes]
    matrices: list[list[Cell]] = [
        [one.folds, one.vector, material, *(f"{count / row.sum():.1%} ({count})" for count in row)]
        for one in outcomes
        for material, row in zip(materials, one.fragments, strict=True)
    ]
    measures = (*key, "material", "precision", "recall", "F1")
    return [
        Table("Classification success (the paper's Table II)", (*key, "fragments right"), successes),
        Table(
            "Confusion matrices (Tables III, IV and VIII-X)", (*key, "is", *materials, UNDETERMINED), matrices
        ),
        Table(
            "Fragment level (Table V)",
            measures,
            [row for one in outcomes for row in _measures(one, one.fragments)],
        ),
        Table(
            "Sample level (Table VI)",
            measures,
            [row for one in outcomes for row in _measures(one, one.samples)],
        ),
    ]


def _measures(outcome: Outcome, counts: Counts) -> Iterator[list[Cell]]:
    for index, material in enumerate(outcome.materials):
        hits, called, present = counts[index, index], counts[:, index].sum(), counts[index].sum()
        f1 = round(float(2 * hits / (called + present)), 2)
        yield [
            outcome.folds,
            outcome.vector,
            material,
            proportion(hits, called),
            proportion(hits, present),
            f1,
        ]

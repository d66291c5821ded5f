"""Trains the published verse method, and measures it on labelled pages."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from foliolens.errors import UsageError
from foliolens.labelled import (
    describe_each,
    fingerprints,
    folds_of,
    left_out_note,
    unseen_by,
)
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Table, Training, silent
from foliolens.sources.tables.examples import Example
from foliolens.verse.evaluation import (
    CURVE_THRESHOLDS,
    CURVE_TITLE,
    ReadPage,
    per_page,
    per_poem,
    verse_report,
)
from foliolens.verse.options import VerseOptions
from foliolens.verse.published.classifiers import CLASSIFIERS
from foliolens.verse.published.detector import Detector, Variant, from_model, rules_of, to_model
from foliolens.verse.published.method.pages import DescribedPage, describe_page, known_snippets
from foliolens.verse.published.method.protocol import cross_validate, protocol_tables
from foliolens.verse.published.method.reading import SHIPPED

_BY_FOLD = (
    "Refitted for each fold, so no page is read by a model that saw its group. Each fold chose its own "
    "threshold; the one named here is the lowest."
)
_PROTOCOL = (
    "The snippet tables follow the paper: a classifier is fitted afresh on equally many snippets with and "
    "without verse, and answers at 0.5. Its ten random folds put overlapping snippets of one poem on both "
    "sides, so the folds by title are the fairer test."
)
_TOO_FEW_GROUPS = "each fold needs snippets with and without verse among the other groups"


def train(examples: Sequence[Example], options: VerseOptions, progress: Progress = silent) -> Training:
    """The model holds both classifiers; `options` say which is used unless another is asked for."""
    variant = Variant().overridden_by(options)
    pages, failures = describe_each(
        examples, partial(describe_page, preparations=[variant.preparation]), progress
    )
    others = [replace(variant, classifier=name) for name in CLASSIFIERS if name != variant.classifier]
    model = fit_model(pages, [variant, *others], options.threshold)
    unmeasured = Report(_title(variant), notes=[f"Not measured: {_TOO_FEW_GROUPS}."])
    report = report_by_fold(pages, variant, options.threshold) or unmeasured
    return Training(model, _completed(report, pages, model, options, failures))


def evaluate(
    examples: Sequence[Example], model: Model | None, options: VerseOptions, progress: Progress = silent
) -> Report:
    model = model or shipped_model(SHIPPED)
    detector, unseen = from_model(model, options), unseen_by(model, examples)
    describe = partial(describe_page, preparations=[detector.variant.preparation])
    pages, failures = describe_each(examples if unseen is None else unseen, describe, progress)
    if unseen is not None:
        report = _report([(page, detector) for page in pages], left_out_note(examples, unseen))
    elif by_fold := report_by_fold(pages, detector.variant, options.threshold):
        report = by_fold
    else:
        raise UsageError(f"the model was trained on these files, and to refit it {_TOO_FEW_GROUPS}")
    return _completed(report, pages, model, options, failures)


def fit_model(pages: Sequence[DescribedPage], variants: Sequence[Variant], threshold: float | None) -> Model:
    if not _has_both(pages):
        raise UsageError(
            "training needs snippets with and without verse: give the boxes of the poems on pages, "
            "or pictures cut from one column"
        )
    detectors = [_fit(pages, variant, threshold) for variant in variants]
    return to_model(detectors, trained_on=fingerprints([page.example for page in pages]))


def report_by_fold(
    pages: Sequence[DescribedPage], variant: Variant, threshold: float | None
) -> Report | None:
    """None where the groups are too few."""
    folds = folds_of([page.example for page in pages])
    detectors = {}
    for held_out in np.unique(folds):
        others = [page for page, fold in zip(pages, folds, strict=True) if fold != held_out]
        if not _has_both(others):
            return None
        detectors[held_out] = _fit(others, variant, threshold)
    return _report([(page, detectors[fold]) for page, fold in zip(pages, folds, strict=True)], _BY_FOLD)


def _has_both(pages: Sequence[DescribedPage]) -> bool:
    return any(page.is_verse.any() for page in pages) and not all(page.is_verse.all() for page in pages)


def _fit(pages: Sequence[DescribedPage], variant: Variant, threshold: float | None) -> Detector:
    detector = Detector.fit(variant, *known_snippets(pages, variant.preparation))
    return detector if threshold is None else replace(detector, threshold=threshold)


def _title(variant: Variant) -> str:
    return f"Verse, published method ({variant})"


def _report(read_by: Sequence[tuple[DescribedPage, Detector]], how: str) -> Report:
    lowest = min(detector.threshold for _, detector in read_by)
    report = verse_report(_title(read_by[0][1].variant), [_read(*pair) for pair in read_by], lowest, [how])
    tables = [_curve(table, read_by) if table.title == CURVE_TITLE else table for table in report.tables]
    return replace(report, tables=tables)


def _read(page: DescribedPage, detector: Detector) -> ReadPage:
    return ReadPage(page.example, detector.find(page.places, page.features[detector.variant.preparation]))


def _curve(table: Table, read_by: Sequence[tuple[DescribedPage, Detector]]) -> Table:
    """Boxes grow and join as the threshold falls, so snippets are merged afresh for each point."""
    measure = per_poem if any(page.example.boxes for page, _ in read_by) else per_page
    rows = []
    for threshold in CURVE_THRESHOLDS:
        read = [_read(page, replace(detector, threshold=threshold)) for page, detector in read_by]
        precision, recall = measure(read, threshold)
        if precision.count and recall.count:
            rows.append((threshold, precision.value, recall.value))
    return replace(table, rows=rows)


def _completed(
    report: Report, pages: Sequence[DescribedPage], model: Model, options: VerseOptions, failures: list[str]
) -> Report:
    """With the paper's tables and, for a tree, its rules."""
    variant = from_model(model, options).variant
    tables = protocol_tables(cross_validate(pages, variant))
    notes = [*report.notes, _PROTOCOL] if tables else report.notes
    if variant.classifier == "tree":
        rules = [[line] for line in rules_of(model, options).splitlines()]
        tables.append(Table("The model's decision tree", ("rule",), rules))
    return replace(report, tables=[*report.tables, *tables], notes=notes, failures=failures)

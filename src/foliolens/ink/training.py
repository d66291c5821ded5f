"""Builds a library from labelled inks, and scores the default method."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import UNDETERMINED
from foliolens.ink.evidence import MOST_LISTED
from foliolens.ink.identify import library_ranking, library_verdict
from foliolens.ink.inputs.examples import Measured, measure_examples
from foliolens.ink.judging.families import FAMILIES
from foliolens.ink.judging.library import Reference, library_model, references_in
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.measuring.writing import RoleClues
from foliolens.ink.options import InkOptions
from foliolens.learning.folds import group_folds
from foliolens.learning.metrics import confusion, proportion
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Table, Training
from foliolens.sources.tables.examples import Example

_NO_INK = "no ink found"


@dataclass(frozen=True)
class _Answer:
    measured: Measured
    label: str
    top: str | None = None
    """A library's first candidate, however weak."""


def train(examples: Sequence[Example], options: InkOptions, progress: Progress) -> Training:
    inks = [example for example in examples if example.label != UNDETERMINED]
    measured, failures = measure_examples(inks, options, progress, every_mask=True)
    references = _references(measured)
    failures += [f"{one.name}: {_unusable(one)}" for one in measured if _unusable(one)]
    if not references:
        raise UsageError(f"there is nothing to build a library from; {failures[0]}")
    rows = []
    for label in sorted({reference.origin.label for reference in references}):
        own = [reference for reference in references if reference.origin.label == label]
        spans = {f"{r.wavelengths_nm[0]:.0f}-{r.wavelengths_nm[-1]:.0f} nm" for r in own}
        rows.append((label, len(own), len({r.origin.group for r in own}), ", ".join(sorted(spans))))
    table = Table("Inks", ("ink", "references", "groups", "bands"), rows)
    notes = ["`foliolens evaluate ink` on the same labels tests the library with each group left out."]
    report = Report("Ink library", {}, [table], notes, failures)
    return Training(library_model(references), report)


def evaluate(
    examples: Sequence[Example], model: Model | None, options: InkOptions, progress: Progress
) -> Report:
    inks = [example for example in examples if example.label != UNDETERMINED]
    by_family = model is None and all(example.label in ("", *FAMILIES) for example in inks)
    measured, failures = measure_examples(inks, options, progress, every_mask=not by_family)
    notes: list[str] = []
    if model is not None:
        answers = _by_library(measured, references_in(model), notes)
    else:
        answers = _by_families([one for one in measured if one.origin.label in FAMILIES], notes)
        answers += _by_folds([one for one in measured if one.origin.label not in FAMILIES], notes)
    return _report(answers, notes, failures)


def _unusable(one: Measured) -> str | None:
    if one.strokes is None:
        return f"{_NO_INK}; give it a `mask` or `boxes`"
    if all(channel.light == "ultraviolet" for channel in one.strokes.channels):
        return "it has no visible or infrared band"
    return one.fault


def _references(measured: Sequence[Measured]) -> list[Reference]:
    return [Reference.of(one.origin, one.strokes) for one in measured if one.strokes and not _unusable(one)]


def _by_families(measured: Sequence[Measured], notes: list[str]) -> list[_Answer]:
    """The spectra that the shipped model was fitted to are left out, as they would flatter it."""
    sources = shipped_model("ink-default").metadata["trained_on"]
    unseen = [one for one in measured if one.origin.digest.partition("#")[0] not in sources]
    if unseen:
        notes.append(
            "Each capture's first finding, with no references; a mask only where a capture has two labels."
        )
    if known := len(measured) - len(unseen):
        notes.append(f"{known} spectra were left out, as the shipped model was fitted to their file.")
    return [_Answer(one, one.family or _NO_INK) for one in unseen]


def _by_folds(measured: Sequence[Measured], notes: list[str]) -> list[_Answer]:
    if not measured:
        return []
    origins = [one.origin for one in measured]
    folds = group_folds(
        [o.group for o in origins], [o.label for o in origins], [m.example.fold for m in measured]
    )
    answers, refusals = [], Counter[str]()
    for fold in np.unique(folds):
        others = _references([one for one, own in zip(measured, folds, strict=True) if own != fold])
        answers += _matched(
            [one for one, own in zip(measured, folds, strict=True) if own == fold], Library(others), refusals
        )
    notes.append("Each of your own inks met a library built from the other folds; no group is split.")
    notes += [f"{count} not scored: {reason}." for reason, count in refusals.items()]
    return answers


def _by_library(
    measured: Sequence[Measured], references: Sequence[Reference], notes: list[str]
) -> list[_Answer]:
    """A file that the library was built from meets it without the references of its group."""
    groups_with: dict[str, set[str]] = {}
    for reference in references:
        groups_with.setdefault(reference.origin.digest, set()).add(reference.origin.group)
    by_left_out: dict[frozenset[str], list[Measured]] = {}
    for one in measured:
        by_left_out.setdefault(frozenset(groups_with.get(one.origin.digest, ())), []).append(one)
    library, answers, refusals = Library(references), [], Counter[str]()
    for left_out, tested in by_left_out.items():
        answers += _matched(tested, library.without(left_out), refusals)
    if seen := sum(len(tested) for left_out, tested in by_left_out.items() if left_out):
        notes.append(f"The library was built from {seen} of these: each met it without its own group.")
    notes += [f"{count} not scored: {reason}." for reason, count in refusals.items()]
    return answers


def _matched(tested: Sequence[Measured], library: Library, refusals: Counter[str]) -> list[_Answer]:
    answers = []
    for one in tested:
        if one.origin.label not in library.labels:
            refusals["the library has no other group of that ink"] += 1
        elif one.strokes is None or one.fault:
            answers.append(_Answer(one, UNDETERMINED if one.fault else _NO_INK, ""))
        else:
            try:
                ranking = library_ranking(library, one.strokes, RoleClues())
                answers.append(_Answer(one, library_verdict(ranking).label, ranking[0].label))
            except UnreadableError as error:
                refusals[str(error)] += 1
    return answers


def _report(answers: Sequence[_Answer], notes: Sequence[str], failures: Sequence[str]) -> Report:
    truth, given = [a.measured.origin.label for a in answers], [answer.label for answer in answers]
    right = sum(expected == label for expected, label in zip(truth, given, strict=True))
    withheld, missed = given.count(UNDETERMINED), given.count(_NO_INK)
    figures = {
        "right": proportion(right, len(answers)),
        "undetermined": proportion(withheld, len(answers)),
        "wrong": proportion(len(answers) - right - withheld - missed, len(answers)),
    }
    if missed:
        figures[_NO_INK] = proportion(missed, len(answers))
    if ranked := [answer for answer in answers if answer.top is not None]:
        figures["first in the ranking"] = proportion(
            sum(a.top == a.measured.origin.label for a in ranked), len(ranked)
        )
    labels = [*sorted(set(truth)), *sorted(set(given) - set(truth))]
    counts = confusion(truth, given, labels).tolist()
    rows = [(label, *row) for label, row in zip(labels, counts, strict=True) if label in truth]
    tables = [Table("Answers for each label", ("label", *labels), rows)] if rows else []
    others = [
        (a.measured.name, a.measured.origin.label, a.label)
        for a in answers
        if a.label != a.measured.origin.label
    ]
    if others:
        title = "Not right" + (f" (the first {MOST_LISTED})" if len(others) > MOST_LISTED else "")
        tables.append(Table(title, ("capture", "label", "answer"), others[:MOST_LISTED]))
    return Report("Ink", figures, tables, notes, failures)

"""Evaluating the default verse model, and adapting it to a user's labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from foliolens.errors import UsageError
from foliolens.labelled import describe_each, fingerprint, fingerprints, folds_of, left_out_note, not_seen
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import Model
from foliolens.learning.reports import Progress, Report, Table, Training, silent
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.candidates import Candidate
from foliolens.verse.evaluation import (
    ReadPage,
    errors_on,
    has_boxes,
    has_verse,
    is_known_wrong,
    measures,
    unchecked_boxes,
    verse_report,
)
from foliolens.verse.finder import VerseFinder, as_findings, examine_page
from foliolens.verse.options import VerseOptions
from foliolens.verse.scoring import Scorer

_LEAST_GAIN = 2
"""Errors that a refitted score has to save. One is within the luck of the folds."""
_KEPT = "The model keeps the shipped score."


@dataclass(frozen=True)
class ExaminedPage:
    example: Example
    candidates: Sequence[Candidate]
    scorer: Scorer
    warnings: tuple[str, ...] = ()
    unread: Sequence[Candidate] = ()
    """The candidates as the layout alone gave them."""

    def read(self, scorer: Scorer | None = None) -> ReadPage:
        return ReadPage(self.example, as_findings(self.candidates, scorer or self.scorer))


@dataclass(frozen=True)
class _Trial:
    """The same pages under the shipped score, and under scores that were refitted without each."""

    before: Sequence[ReadPage]
    after: Sequence[ReadPage]
    threshold: float
    folds: str
    """How many there were, and of what."""

    @cached_property
    def errors(self) -> tuple[int, int]:
        """Before and after. A new finding that nobody has checked counts against the new score."""
        before, after = (
            sum(errors_on(page, self.threshold) for page in own) for own in (self.before, self.after)
        )
        unchecked = sum(
            len(unchecked_boxes(new, self.threshold) - unchecked_boxes(old, self.threshold))
            for old, new in zip(self.before, self.after, strict=True)
        )
        return before, after + unchecked

    @property
    def gains(self) -> bool:
        before, after = self.errors
        return before - after >= _LEAST_GAIN


def examine(finder: VerseFinder, example: Example) -> ExaminedPage:
    page = open_page(example.ref)
    examined = examine_page(page, finder.networks)
    candidates = [candidate for candidate, _ in finder.blocks(page, examined)]
    return ExaminedPage(example, candidates, finder.scorer, examined.warnings, examined.candidates)


def measure(model: Model, examples: Sequence[Example], options: VerseOptions, progress: Progress) -> Report:
    finder = VerseFinder(model, options.threshold, options.text == "auto")
    unseen = not_seen({*model.metadata.get("adapted_on", ()), *model.metadata["fold_of"]}, examples)
    pages, failures = describe_each(unseen, partial(examine, finder), progress)
    notes = [*([left_out_note(examples, unseen)] if len(unseen) < len(examples) else []), *_notes(pages)]
    read = [page.read() for page in pages]
    return verse_report("Verse, default method", read, finder.threshold, notes, failures)


def adapt(
    start: Model, examples: Sequence[Example], options: VerseOptions, progress: Progress = silent
) -> Training:
    """Refits the score, if cross-validation shows a gain. The networks, and so the boxes, stay."""
    finder = VerseFinder(start, options.threshold, options.text == "auto")
    pages, failures = describe_each(examples, partial(examine, finder), progress)
    candidates, verdicts = settled_candidates(pages)
    if not candidates:
        raise UsageError(
            "the model sees nothing like verse at the labelled places, so it has nothing to learn from"
        )
    learned = (
        f"The labels settle {sum(verdicts)} poems and {verdicts.count(False)} places that look like verse."
    )
    # The networks' own training pages would flatter both scores.
    unseen = [page for page in pages if fingerprint(page.example) not in start.metadata["fold_of"]]
    trial = _cross_validated(unseen, finder.threshold)
    metadata = {
        **start.metadata,
        "threshold": finder.threshold,
        "adapted_on": fingerprints([page.example for page in pages]),
    }
    scorer = finder.scorer.adapted(candidates, verdicts) if trial and trial.gains else finder.scorer
    report = _before_and_after(trial, [learned, *_notes(pages)], failures)
    return Training(
        replace(start, metadata=metadata, arrays={**start.arrays, "weights": scorer.weights}), report
    )


def settled_candidates(pages: Sequence[ExaminedPage]) -> tuple[list[Candidate], list[bool]]:
    """The candidates that the labels settle, and whether each is verse."""
    settled = [
        (page.candidates[index], verdict) for page in pages for index, verdict in _verdicts(page).items()
    ]
    return [candidate for candidate, _ in settled], [verdict for _, verdict in settled]


def _verdicts(page: ExaminedPage) -> dict[int, bool]:
    example, boxes = page.example, [candidate.box for candidate in page.candidates]
    if has_verse(example) and not has_boxes(example):
        scores = page.scorer.scores(page.candidates)
        return {scores.index(max(scores)): True} if scores else {}
    poems = example.boxes or ()
    # A bad box on a real poem teaches nothing about what verse looks like.
    wrong = {
        index: False
        for index, box in enumerate(boxes)
        if is_known_wrong(box, example) and all(2 * box.intersection(poem).area < box.area for poem in poems)
    }
    return wrong | {index: True for index, _ in match_boxes(boxes, poems)}


def _cross_validated(pages: Sequence[ExaminedPage], threshold: float) -> _Trial | None:
    """None where there are too few pages."""
    examples = [page.example for page in pages]
    folds, how = folds_of(examples), "folds that keep each group whole"
    if len(set(folds)) < 2:
        folds = folds_of([replace(example, group=example.ref.key, fold=None) for example in examples])
        how = "folds of pages; they are all of one group, so a gain may not hold for other titles"
    if len(set(folds)) < 2:
        return None
    scorers = {
        fold: pages[0].scorer.adapted(
            *settled_candidates([page for page, other in zip(pages, folds, strict=True) if other != fold])
        )
        for fold in set(folds)
    }
    after = [page.read(scorers[fold]) for page, fold in zip(pages, folds, strict=True)]
    return _Trial([page.read() for page in pages], after, threshold, f"{len(scorers)} {how}")


def _before_and_after(trial: _Trial | None, notes: Sequence[str], failures: Sequence[str]) -> Report:
    if trial is None:
        untested = f"{_KEPT} It takes two pages that the shipped model never saw to test a new one."
        return Report("Verse, adapted", notes=[untested, *notes], failures=failures)
    before, after = trial.errors
    counts = f"Cross-validated in {trial.folds}, the errors go from {before} to {after}"
    verdict = f"{counts}, so the score was refitted." if trial.gains else f"{_KEPT} {counts}: no clear gain."
    kept = trial.after if trial.gains else trial.before
    report = verse_report("Verse, adapted", kept, trial.threshold, [verdict, *notes], failures)
    shipped, refitted = (measures(pages, trial.threshold) for pages in (trial.before, trial.after))
    rows = [(name, shipped[name], refitted[name]) for name in report.figures]
    table = Table("Before and after", ("measure", "before", "after"), rows)
    return replace(report, tables=[table, *report.tables])


def _notes(pages: Sequence[ExaminedPage]) -> list[str]:
    notes = []
    if count := sum(bool(page.warnings) for page in pages):
        notes.append(
            f"Pages with a warning, such as print too small to judge, are counted; there were {count}."
        )
    return notes

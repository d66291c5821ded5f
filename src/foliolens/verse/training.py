"""Evaluating the default verse model, and adapting it to a user's labels."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial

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
    has_boxes,
    has_verse,
    is_known_wrong,
    measures,
    verse_report,
)
from foliolens.verse.finder import VerseFinder, as_findings, examine_page
from foliolens.verse.options import VerseOptions
from foliolens.verse.scoring import Scorer


@dataclass(frozen=True)
class ExaminedPage:
    example: Example
    candidates: Sequence[Candidate]
    scorer: Scorer
    warnings: tuple[str, ...] = ()

    def read(self, scorer: Scorer | None = None) -> ReadPage:
        return ReadPage(self.example, as_findings(self.candidates, scorer or self.scorer))


def examine(finder: VerseFinder, example: Example) -> ExaminedPage:
    page = open_page(example.ref)
    examined = examine_page(page, finder.networks)
    candidates = [candidate for candidate, _ in finder.blocks(page, examined)]
    return ExaminedPage(example, candidates, finder.scorer, examined.warnings)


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
    """Refits how candidates are scored. The networks, and so the candidates and their boxes, stay."""
    finder = VerseFinder(start, options.threshold, options.text == "auto")
    pages, failures = describe_each(examples, partial(examine, finder), progress)
    candidates, verdicts = settled_candidates(pages)
    if not candidates:
        raise UsageError(
            "the model sees nothing like verse at the labelled places, so it has nothing to learn from"
        )
    metadata = {
        **start.metadata,
        "threshold": finder.threshold,
        "adapted_on": fingerprints([page.example for page in pages]),
    }
    arrays = {**start.arrays, "weights": finder.scorer.adapted(candidates, verdicts).weights}
    learned = f"Learned from {sum(verdicts)} poems and {verdicts.count(False)} places that look like verse."
    report = _before_and_after(
        pages, start.metadata["fold_of"], finder.threshold, [learned, *_notes(pages)], failures
    )
    return Training(replace(start, metadata=metadata, arrays=arrays), report)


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


def _before_and_after(
    pages: Sequence[ExaminedPage],
    seen: Container[str],
    threshold: float,
    notes: Sequence[str],
    failures: Sequence[str],
) -> Report:
    """On the pages whose fingerprints are not among those `seen` by the networks."""
    pages = [page for page in pages if fingerprint(page.example) not in seen]
    if not pages:
        unmeasured = "Not measured: the shipped networks were trained on all these files."
        return Report("Verse, adapted", notes=[*notes, unmeasured], failures=failures)
    examples = [page.example for page in pages]
    folds, how = folds_of(examples), "folds that keep each group whole"
    if len(set(folds)) < 2:
        folds = folds_of([replace(example, group=example.ref.key, fold=None) for example in examples])
        how = "folds of pages; they are all of one group, so the gain may not hold for other titles"
    if len(set(folds)) < 2:
        return Report(
            "Verse, adapted", notes=[*notes, "One page is too few to cross-validate."], failures=failures
        )
    after = []
    for fold in sorted(set(folds)):
        settled = settled_candidates(
            [page for page, other in zip(pages, folds, strict=True) if other != fold]
        )
        held_out = [page for page, other in zip(pages, folds, strict=True) if other == fold]
        adapted = pages[0].scorer.adapted(*settled)
        after += [page.read(adapted) for page in held_out]
    notes = [f"The adapted model is cross-validated in {len(set(folds))} {how}.", *notes]
    report = verse_report("Verse, adapted", after, threshold, notes, failures)
    before = measures([page.read() for page in pages], threshold)
    rows = [(name, before[name], figure) for name, figure in report.figures.items()]
    return replace(
        report, tables=[Table("Before and after", ("measure", "before", "after"), rows), *report.tables]
    )


def _notes(pages: Sequence[ExaminedPage]) -> list[str]:
    notes = []
    if count := sum(bool(page.warnings) for page in pages):
        notes.append(
            f"Pages with a warning, such as print too small to judge, are counted; there were {count}."
        )
    return notes

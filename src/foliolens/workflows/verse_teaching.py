"""Evaluating the default verse model, and adapting it to a user's labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from foliolens.errors import UsageError
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import Model, shipped_model
from foliolens.learning.reports import Progress, Report, Table, Training, silent
from foliolens.sources.examples import Example
from foliolens.sources.opening import open_page
from foliolens.verse.candidates import Candidate
from foliolens.verse.finder import SHIPPED, VerseFinder, as_findings, examine_page
from foliolens.verse.scoring import Scorer
from foliolens.workflows.labelled_pages import describe_each, fingerprint, fingerprints, folds_of
from foliolens.workflows.verse_scoring import (
    ReadPage,
    has_boxes,
    has_verse,
    is_known_wrong,
    measures,
    verse_report,
)

SHIPPED_FOLDS = f"{SHIPPED}-folds"


@dataclass(frozen=True)
class ExaminedPage:
    example: Example
    candidates: Sequence[Candidate]
    scorer: Scorer
    by_fold: bool
    """Whether one of the shipped fold models stood in, because the shipped model was trained on the page."""
    warnings: tuple[str, ...] = ()

    def read(self, scorer: Scorer | None = None) -> ReadPage:
        return ReadPage(self.example, as_findings(self.candidates, scorer or self.scorer))


def model_without(fold: int) -> Model:
    """The shipped model as its recipe trains it without one fold of the training titles."""
    shipped, folds = shipped_model(SHIPPED), shipped_model(SHIPPED_FOLDS)
    suffix = f"-{fold}"
    own = {name.removesuffix(suffix): array for name, array in folds.arrays.items() if name.endswith(suffix)}
    seen = {file: other for file, other in shipped.metadata["fold_of"].items() if other != fold}
    return replace(shipped, metadata={**shipped.metadata, "fold_of": seen}, arrays={**shipped.arrays, **own})


def examine_unseen(
    model: Model, examples: Sequence[Example], progress: Progress = silent
) -> tuple[list[ExaminedPage], list[str]]:
    """Each page's candidates from networks that were not trained on its title, and the pages that failed."""
    finders: dict[int | None, VerseFinder] = {None: VerseFinder(model)}

    def examine(example: Example) -> ExaminedPage:
        fold = model.metadata["fold_of"].get(fingerprint(example))
        if fold not in finders:
            finders[fold] = VerseFinder(model_without(fold))
        examined = examine_page(open_page(example.ref), finders[fold].networks)
        return ExaminedPage(
            example, examined.candidates, finders[fold].scorer, fold is not None, examined.warnings
        )

    return describe_each(examples, examine, progress)


def measure(model: Model, examples: Sequence[Example], threshold: float | None, progress: Progress) -> Report:
    threshold = VerseFinder(model, threshold).threshold
    notes = []
    if adapted_on := model.metadata.get("adapted_on"):
        seen = {*adapted_on, *model.metadata["fold_of"]}
        unseen = [example for example in examples if fingerprint(example) not in seen]
        if not unseen:
            raise UsageError(
                "the model was trained on all these files, so a score on them would mislead; "
                "`foliolens train` prints cross-validated figures for them"
            )
        if len(unseen) < len(examples):
            notes.append(
                f"{len(examples) - len(unseen)} rows were left out: the model was trained on their files."
            )
        examples = unseen
    pages, failures = examine_unseen(model, examples, progress)
    read = [page.read() for page in pages]
    return verse_report("Verse, default method", read, threshold, [*notes, *_notes(pages)], failures)


def adapt(
    start: Model, examples: Sequence[Example], threshold: float | None = None, progress: Progress = silent
) -> Training:
    """Refits how candidates are scored. The networks, and so the candidates and their boxes, stay."""
    finder = VerseFinder(start, threshold)
    pages, failures = examine_unseen(start, examples, progress)
    candidates, verdicts = lessons(pages)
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
    report = _before_and_after(pages, finder.threshold, [learned, *_notes(pages)], failures)
    return Training(replace(start, metadata=metadata, arrays=arrays), report)


def lessons(pages: Sequence[ExaminedPage]) -> tuple[list[Candidate], list[bool]]:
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
    pages: Sequence[ExaminedPage], threshold: float, notes: Sequence[str], failures: Sequence[str]
) -> Report:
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
        taught = lessons([page for page, other in zip(pages, folds, strict=True) if other != fold])
        held_out = [page for page, other in zip(pages, folds, strict=True) if other == fold]
        scorers = {id(page.scorer): page.scorer for page in held_out}
        adapted = {key: scorer.adapted(*taught) for key, scorer in scorers.items()}
        after += [page.read(adapted[id(page.scorer)]) for page in held_out]
    notes = [f"The adapted model is cross-validated in {len(set(folds))} {how}.", *notes]
    report = verse_report("Verse, adapted", after, threshold, notes, failures)
    before = measures([page.read() for page in pages], threshold)
    rows = [(name, before[name], figure) for name, figure in report.figures.items()]
    return replace(
        report, tables=[Table("Before and after", ("measure", "before", "after"), rows), *report.tables]
    )


def _notes(pages: Sequence[ExaminedPage]) -> list[str]:
    notes = []
    if count := sum(page.by_fold for page in pages):
        notes.append(
            f"The shipped model was trained on {count} of these files, so each of those was read by a model "
            "from the same recipe that never saw its title."
        )
    if count := sum(bool(page.warnings) for page in pages):
        notes.append(
            f"Pages with a warning, such as print too small to judge, are counted; there were {count}."
        )
    return notes

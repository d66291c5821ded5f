"""Precision and recall of verse findings against labels, per poem and per page, for either method."""

from collections.abc import Sequence
from dataclasses import dataclass

from foliolens.findings import Box, Finding
from foliolens.learning.metrics import MATCH_IOU, Estimate, match_boxes, proportion
from foliolens.learning.reports import Report, Table
from foliolens.sources.tables.examples import Example
from foliolens.verse.evidence import VERSE, VerseEvidence

CURVE_TITLE = "Precision and recall by threshold"
CURVE_THRESHOLDS = tuple(step / 20 for step in range(1, 20))


@dataclass(frozen=True)
class ReadPage:
    """A labelled page or snippet, and what a method found on it, at any score."""

    example: Example
    findings: Sequence[Finding[VerseEvidence]]

    def boxes(self, threshold: float) -> list[Box]:
        return [finding.box for finding in self.findings if finding.score >= threshold]


def has_verse(example: Example) -> bool:
    return bool(example.boxes) or example.label.strip().lower() == VERSE


def has_boxes(example: Example) -> bool:
    """Whether the label says where the poems are. A page marked `verse` with no box does not."""
    return example.boxes is not None and (bool(example.boxes) or not has_verse(example))


def is_known_wrong(box: Box, example: Example) -> bool:
    """For a box that matches no poem. On a partly checked page, only rejected places are known."""
    return not example.partial or any(box.iou(place) >= MATCH_IOU for place in example.rejected)


def per_poem(pages: Sequence[ReadPage], threshold: float) -> tuple[Estimate, Estimate]:
    """Precision and recall, with findings and labelled boxes matched one to one."""
    right = wrong = poems = 0
    for page in pages:
        if has_boxes(page.example):
            found, labelled = page.boxes(threshold), page.example.boxes or ()
            matched = dict(match_boxes(found, labelled))
            right += len(matched)
            wrong += sum(is_known_wrong(box, page.example) for i, box in enumerate(found) if i not in matched)
            poems += len(labelled)
    return proportion(right, right + wrong), proportion(right, poems)


def per_page(pages: Sequence[ReadPage], threshold: float) -> tuple[Estimate, Estimate]:
    """Precision and recall of "this page or snippet holds verse"."""
    known = [page for page in pages if has_verse(page.example) or not page.example.partial]
    flagged = [page for page in known if page.boxes(threshold)]
    right = sum(has_verse(page.example) for page in flagged)
    return proportion(right, len(flagged)), proportion(right, sum(has_verse(page.example) for page in known))


def errors_on(page: ReadPage, threshold: float) -> int:
    """Its missed poems and false findings. A snippet without boxes is right or wrong as a whole."""
    shares = (per_poem if has_boxes(page.example) else per_page)([page], threshold)
    return sum(share.count - (share.hits or 0) for share in shares)


def unchecked_boxes(page: ReadPage, threshold: float) -> set[Box]:
    """The findings on a partly checked page that its labels say nothing of."""
    boxes = page.boxes(threshold)
    matched = dict(match_boxes(boxes, page.example.boxes or ()))
    return {
        box for at, box in enumerate(boxes) if at not in matched and not is_known_wrong(box, page.example)
    }


def measures(pages: Sequence[ReadPage], threshold: float) -> dict[str, Estimate]:
    names = ("precision per poem", "recall per poem", "precision per page", "recall per page")
    return dict(zip(names, (*per_poem(pages, threshold), *per_page(pages, threshold)), strict=True))


def verse_report(
    title: str,
    pages: Sequence[ReadPage],
    threshold: float,
    notes: Sequence[str] = (),
    failures: Sequence[str] = (),
) -> Report:
    """The figures at `threshold`, the same for each value of the table's `set` column, and the curve."""
    boxed = any(has_boxes(page.example) and page.example.boxes for page in pages)
    figures = {name: value for name, value in measures(pages, threshold).items() if boxed or "page" in name}
    tables = [*_by_set(pages, threshold, list(figures)), _curve(pages, boxed)]
    how = f"Findings that score {threshold:g} or more count."
    if boxed:
        how += (
            f" They are matched one to one with labelled boxes, at an overlap (IoU) of {MATCH_IOU} or more."
        )
    else:
        how += " No row has boxes, so the figures and the curve are per page or snippet."
    return Report(title, figures, tables, [how, *notes], failures)


def _by_set(pages: Sequence[ReadPage], threshold: float, names: Sequence[str]) -> list[Table]:
    sets: dict[str, list[ReadPage]] = {}
    for page in pages:
        sets.setdefault(page.example.ref.record.get("set", ""), []).append(page)
    rows = [
        (name, len(members), *map(measures(members, threshold).get, names))
        for name, members in sorted(sets.items())
    ]
    return [Table("By set", ("set", "pages", *names), rows)] if len(sets) > 1 else []


def _curve(pages: Sequence[ReadPage], boxed: bool) -> Table:
    points = [(step, *(per_poem if boxed else per_page)(pages, step)) for step in CURVE_THRESHOLDS]
    rows = [
        (step, precision.value, recall.value)
        for step, precision, recall in points
        if precision.value is not None and recall.value is not None
    ]
    return Table(CURVE_TITLE, ("threshold", "precision", "recall"), rows)

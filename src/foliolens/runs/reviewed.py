"""A run with its review decisions applied: for exports, for training and for `status`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from foliolens.analysis import ReviewedPage, ReviewedRun
from foliolens.errors import UnreadableError
from foliolens.findings import UNDETERMINED, Box
from foliolens.jsonlines import to_json
from foliolens.runs.decisions import DecisionLog, PageDecisions, has_decisions
from foliolens.runs.items import ReviewItem, review_items, share_inside, with_decisions
from foliolens.runs.store import Run, StoredPage
from foliolens.sources.tables.examples import OTHER, Example

CLEAR_SHARE = 0.1
"""A rejected box with more than this inside kept ones was a bad box, not a place with nothing to find."""


def reviewed_pages(run: Run) -> Iterator[StoredPage]:
    """Every page, streamed: without its rejected findings, and with those that were changed or drawn."""
    if not has_decisions(run):
        yield from run.pages()
        return
    with DecisionLog(run) as log:
        decided = log.latest_steps()
        for page in run.pages():
            if page.id in decided:
                items = review_items(page.result, log.on_page(page))
                page = replace(page, result=with_decisions(page.result, items))
            yield page


def reviewed_run(
    run: Run, groups_of: Callable[[StoredPage], Sequence[tuple[str | None, str | None]]] | None = None
) -> ReviewedRun[Any, Any, Any]:
    """The run as an analysis's own code sees it. `groups_of` gives a page's `groups`."""

    def pages() -> Iterator[ReviewedPage[Any, Any]]:
        for page in reviewed_pages(run):
            groups = groups_of(page) if groups_of and page.result.findings else ()
            yield ReviewedPage(page.ref, page.result, partial(run.open, page), page.identity, groups)

    return ReviewedRun(run.settings.options, pages, tuple(run.notices()))


def reviewed_examples(run: Run) -> list[Example]:
    """Only what a person decided; a finding that nobody looked at teaches nothing."""
    examples: list[Example] = []
    with DecisionLog(run) as log:
        for page, decided in _decided_pages(run, log).values():
            page, items = _at_its_image(run, page), review_items(page.result, decided)
            if sought := run.settings.analysis.sought:
                examples += _searched_page(page, items, decided.checked, sought)
            else:
                examples += _labelled_regions(page, items)
    return examples


def decision_counts(run: Run) -> dict[str, int]:
    """By review state, then `pages checked` and `not applied`. What does not occur is left out."""
    counts: Counter[str] = Counter()
    with DecisionLog(run) as log:
        applied = _decided_pages(run, log)
        for page, decided in applied.values():
            counts.update(item.state for item in review_items(page.result, decided))
        del counts["unreviewed"]
        counts["pages checked"] = sum(decided.checked for _, decided in applied.values())
        decided_again = {
            image.id for page, now in applied.values() if now.decisions for image in log.replaced_images(page)
        }
        counts["not applied"] = sum(
            len(log.on_image(image).decisions)
            for image in log.images()
            if image.id not in applied and image.id not in decided_again
        )
    return dict(+counts)


def _decided_pages(run: Run, log: DecisionLog) -> dict[int, tuple[StoredPage, PageDecisions]]:
    """By the id of each one's image, in the order of all exports."""
    pages = run.pages("id IN (SELECT value FROM json_each(?))", (to_json(list(log.latest_steps())).decode(),))
    return {image.id: (page, log.on_image(image)) for page in pages if (image := log.image_of(page))}


def _at_its_image(run: Run, page: StoredPage) -> StoredPage:
    """So that nothing is learnt from an image other than the one that was decided on."""
    try:
        return replace(page, ref=run.located(page))
    except UnreadableError as error:
        return replace(page, ref=replace(page.ref, error=str(error)))


def _group(page: StoredPage) -> str:
    return page.ref.record.get("group") or page.ref.record.get("title") or page.ref.location


def _searched_page(page: StoredPage, items: list[ReviewItem], checked: bool, sought: str) -> list[Example]:
    kept = tuple(item.box for item in items if item.kept and item.label != OTHER)
    refused = [item.box for item in items if item.state == "rejected" or (item.kept and item.label == OTHER)]
    rejected = tuple(box for box in refused if share_inside(box, kept) <= CLEAR_SHARE)
    if not (kept or rejected or checked):
        return []
    label = sought if kept else OTHER
    return [Example(page.ref, label, _group(page), boxes=kept, partial=not checked, rejected=rejected)]


def _labelled_regions(page: StoredPage, items: list[ReviewItem]) -> list[Example]:
    boxes: dict[str, list[Box]] = defaultdict(list)
    for item in items:
        if item.kept and item.label != UNDETERMINED:
            boxes[item.label].append(item.box)
    return [Example(page.ref, label, _group(page), boxes=tuple(found)) for label, found in boxes.items()]

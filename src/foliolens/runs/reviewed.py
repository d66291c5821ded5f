"""A run with its review decisions applied: for exports, for training and for `status`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from foliolens.findings import UNDETERMINED, Box
from foliolens.runs.decisions import DecisionLog, PageDecisions, has_decisions
from foliolens.runs.places import Place, places_on, share_inside, with_decisions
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
                places = places_on(page.result, log.on_page(page))
                page = replace(page, result=with_decisions(page.result, places))
            yield page


def reviewed_examples(run: Run) -> list[Example]:
    """Only what a person decided; a finding that nobody looked at teaches nothing."""
    examples: list[Example] = []
    with DecisionLog(run) as log:
        for page, decided in _decided_pages(run, log).values():
            places = places_on(page.result, decided)
            if sought := run.settings.analysis.sought:
                examples += _searched_page(page, places, decided.checked, sought)
            else:
                examples += _labelled_regions(page, places)
    return examples


def decision_counts(run: Run) -> dict[str, int]:
    """By review state, then `pages checked` and `not applied`. What does not occur is left out."""
    counts: Counter[str] = Counter()
    with DecisionLog(run) as log:
        applied = _decided_pages(run, log)
        for page, decided in applied.values():
            counts.update(place.state for place in places_on(page.result, decided))
        del counts["unreviewed"]
        counts["pages checked"] = sum(decided.checked for _, decided in applied.values())
        decided_again = {
            (page.ref.location, page.ref.page) for page, now in applied.values() if now.decisions
        }
        counts["not applied"] = sum(
            len(log.on_image(image).decisions)
            for image in log.images()
            if image.id not in applied and (image.location, image.page) not in decided_again
        )
    return dict(+counts)


def _decided_pages(run: Run, log: DecisionLog) -> dict[int, tuple[StoredPage, PageDecisions]]:
    """By image, so that one which the run holds under an old and a new path counts once."""
    pages = filter(None, map(run.page, sorted(log.latest_steps())))
    return {image.id: (page, log.on_image(image)) for page in pages if (image := log.image_of(page))}


def _group(page: StoredPage) -> str:
    return page.ref.record.get("group") or page.ref.record.get("title") or page.ref.location


def _searched_page(page: StoredPage, places: list[Place], checked: bool, sought: str) -> list[Example]:
    kept = tuple(place.box for place in places if place.kept and place.label != OTHER)
    refused = [
        place.box for place in places if place.state == "rejected" or (place.kept and place.label == OTHER)
    ]
    rejected = tuple(box for box in refused if share_inside(box, kept) <= CLEAR_SHARE)
    if not (kept or rejected or checked):
        return []
    label = sought if kept else OTHER
    return [Example(page.ref, label, _group(page), boxes=kept, partial=not checked, rejected=rejected)]


def _labelled_regions(page: StoredPage, places: list[Place]) -> list[Example]:
    boxes: dict[str, list[Box]] = defaultdict(list)
    for place in places:
        if place.kept and place.label != UNDETERMINED:
            boxes[place.label].append(place.box)
    return [Example(page.ref, label, _group(page), boxes=tuple(found)) for label, found in boxes.items()]

"""Names a run's findings, and recognises them again after a move, a new scan or an adjusted box."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import NamedTuple, TypeVar

from foliolens.analysis import AnyAnalysis
from foliolens.findings import Box
from foliolens.jsonlines import to_json
from foliolens.learning.metrics import MATCH_IOU
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.items import review_items, with_decisions
from foliolens.runs.store import Run, StoredPage

Found = TypeVar("Found")


def member_id(page_id: int, key: str) -> str:
    """`key` names the finding on its page, as the review app does."""
    return f"{page_id}-{key}"


def group_id(seed: object) -> str:
    """The same for the same plain value. It opens with a letter, so that spreadsheets keep it as text."""
    return "g" + blake2b(to_json(seed), digest_size=6).hexdigest()


def image_of(page: StoredPage) -> str:
    return page.identity


class Anchor(NamedTuple):
    """Where a finding was, and what."""

    page_id: int
    key: str
    image: str
    """The page's identity, which outlasts its id and its path."""
    label: str
    box: Box

    def match(self, analysis: AnyAnalysis, others: Iterable[tuple["Anchor", Found]]) -> Found | None:
        """What goes with the one of `others` that is this same finding, if any is."""
        ranked = [
            (
                (other.page_id == self.page_id, other.label == self.label, overlap, other.key == self.key),
                found,
            )
            for other, found in others
            if other.image == self.image
            and (overlap := other.box.iou(self.box)) >= MATCH_IOU
            and analysis.may_be_same(self.label, self.label, True, other.label)
        ]
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


@dataclass(frozen=True)
class AnchoredPage:
    machine: StoredPage
    reviewed: StoredPage
    anchors: list[Anchor]
    """One for each reviewed finding."""


def anchors_on(page: StoredPage, keys: Iterable[object] | None = None) -> list[Anchor]:
    findings = page.result.findings
    return [
        Anchor(page.id, str(key), image_of(page), finding.label, finding.box)
        for key, finding in zip(range(len(findings)) if keys is None else keys, findings, strict=True)
    ]


def anchored(page: StoredPage, log: DecisionLog | None) -> AnchoredPage:
    """`log` may be None for a page that has no decisions."""
    if log is None:
        return AnchoredPage(page, page, anchors_on(page))
    places = review_items(page.result, log.on_page(page))
    reviewed = replace(page, result=with_decisions(page.result, places))
    return AnchoredPage(page, reviewed, anchors_on(reviewed, (place.key for place in places if place.stands)))


def findings_stamp(run: Run, log: DecisionLog) -> str:
    """Changes when a page is added or read again, or review changes what would be grouped."""
    stamp = blake2b(digest_size=12)
    for row in run.connection.execute(
        "SELECT id, identity, inputs, setup, found FROM pages WHERE found ORDER BY id"
    ):
        stamp.update(to_json(row))
    for page in filter(None, map(run.page, sorted(log.latest_steps()))):
        before, after = (
            [(finding.label, finding.box, finding.evidence) for finding in version.result.findings]
            for version in (page, anchored(page, log).reviewed)
        )
        if before != after:
            stamp.update(to_json((page.id, after)))
    return stamp.hexdigest()

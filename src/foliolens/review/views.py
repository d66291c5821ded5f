"""What the browser is told about pages and findings."""

import hashlib
import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from foliolens.findings import Box, Finding
from foliolens.imaging.reader import JPEG_2000_SUFFIXES
from foliolens.jsonlines import to_json
from foliolens.registry import analysis_named
from foliolens.review.windows import card_window
from foliolens.runs.decisions import PageDecisions
from foliolens.runs.items import PERSONS_SCORE, ReviewItem, State, review_items, with_decisions
from foliolens.runs.store import StoredPage
from foliolens.sources.locations import scheme_of

Cursor = tuple[float | str, int, int]

CARD_PIXELS = 560
"""Longer side of a card's picture: sharp on a screen with two pixels to the point."""


@dataclass(frozen=True)
class PageView:
    id: int
    version: str
    """Changes with the answer, so that a tab left open over a rerun cannot decide on another finding."""
    path: str
    page: int
    width: int | None
    height: int | None
    error: str | None
    warnings: tuple[str, ...]
    record: dict[str, str]
    model: str
    card_sizes: tuple[int, ...]
    """A card shows its picture at each of these in turn."""


@dataclass(frozen=True)
class Answer:
    label: str
    score: float
    reason: str | None


@dataclass(frozen=True)
class FindingView:
    """A place on a page: a finding, a decision, or both."""

    key: str
    revision: str
    """Changes with the decision, so that one tab cannot overwrite another's unseen."""
    state: State
    label: str
    box: Box
    outline: tuple[tuple[int, int], ...] | None
    note: str
    evidence: Any
    """With the corrections, as it would be exported."""
    facts: list[tuple[str, str]]
    text: dict[str, str | None]
    machine: Answer | None
    """None for a drawn box."""
    position: int | None
    """Among the machine's findings; None where the present model finds nothing here."""
    index: int | None
    """Among the page's reviewed findings, to which `evidence` may refer; None where it is left out."""
    window: Box
    """The part of the page that its card shows."""
    crop: Box
    """The whole finding with its surroundings."""
    turn: int
    """Anticlockwise, in degrees, to set those two upright."""
    map_colour: str | None
    spotlight: int | None
    """Its position, where it shares its box with others and its card must pick it out."""


@dataclass(frozen=True)
class FindingCard:
    page: PageView
    place: FindingView
    cursor: Cursor


@dataclass(frozen=True)
class PageCard:
    page: PageView
    places: list[FindingView]
    checked: bool
    revision: str
    cursor: Cursor | None = None


def digest(value: object) -> str:
    return hashlib.sha256(to_json(value)).hexdigest()[:16]


def version_of(page: StoredPage) -> str:
    """A file that has only moved keeps its version."""
    result = page.result
    return digest((page.identity, result.width, result.height, result.error, result.findings))


def revision_of(item: ReviewItem) -> str:
    return digest(item.decision) if item.decision else ""


def shown_path(source: str, run_folder: Path) -> str:
    """A source as it was given, but without the folders that it shares with the run."""
    shared = next((folder for folder in _folders_above(run_folder) if source.startswith(folder)), "")
    return source.removeprefix(shared)


@cache
def _folders_above(path: Path) -> list[str]:
    """Nearest first, and without the root."""
    return [f"{folder}{os.sep}" for folder in path.parents[:-1]]


def page_card(page: StoredPage, decided: PageDecisions, run_folder: Path) -> PageCard:
    """`run_folder` is absolute."""
    result = page.result
    items = review_items(result, decided)
    reviewed = enumerate(with_decisions(result, items).findings)
    places = [
        _finding_view(page, item, *(next(reviewed) if item.stands else (None, _left_out(item))))
        for item in items
    ]
    view = PageView(
        page.id,
        version_of(page),
        shown_path(result.source, run_folder),
        result.page,
        result.width,
        result.height,
        result.error,
        result.warnings,
        result.record,
        result.model,
        _card_sizes(page),
    )
    return PageCard(
        view, places, decided.checked, digest((decided.checked, [one.revision for one in places]))
    )


def _card_sizes(page: StoredPage) -> tuple[int, ...]:
    """Half the size takes JPEG 2000 a third of the time. Other sources would only be read twice."""
    location = page.ref.location
    is_local_jpeg_2000 = location.lower().endswith(JPEG_2000_SUFFIXES) and not scheme_of(location)
    quick = is_local_jpeg_2000 and analysis_named(page.result.analysis).subject != "capture"
    return (CARD_PIXELS // 2, CARD_PIXELS) if quick else (CARD_PIXELS,)


def _left_out(item: ReviewItem) -> Finding[Any]:
    """What a rejected or overruled item would be, were it kept."""
    evidence = item.contents or item.analysis.evidence_type()
    if item.machine is None:
        return Finding(item.label, PERSONS_SCORE, item.box, evidence, reason="set in review")
    outline = None if item.redrawn else item.machine.outline
    return replace(item.machine, box=item.box, evidence=evidence, outline=outline)


def _finding_view(
    page: StoredPage, item: ReviewItem, index: int | None, finding: Finding[Any]
) -> FindingView:
    analysis, machine, position = item.analysis, item.machine, item.position
    size = page.result.width or 1, page.result.height or 1
    turn, colours = analysis.turn_degrees(finding.evidence), analysis.map_colours
    crop = analysis.crop_box(finding).clipped(*size)
    return FindingView(
        key=item.key,
        revision=revision_of(item),
        state=item.state,
        label=item.label,
        box=item.box,
        outline=finding.outline,
        note=item.note,
        evidence=finding.evidence,
        facts=analysis.facts(finding),
        text=analysis.text(finding.evidence)._asdict(),
        machine=Answer(machine.label, machine.score, machine.reason) if machine else None,
        position=position,
        index=index,
        window=card_window(analysis, crop, size, turn),
        crop=crop,
        turn=turn,
        map_colour=colours[position % len(colours)] if colours and position is not None else None,
        spotlight=position if colours and len(page.result.findings) > 1 else None,
    )

"""What the browser is told about pages and findings."""

import hashlib
from dataclasses import dataclass
from typing import Any

from foliolens.analysis import AnyAnalysis
from foliolens.findings import Box, Finding
from foliolens.imaging.reader import JPEG_2000_SUFFIXES
from foliolens.jsonlines import to_json
from foliolens.registry import analysis_named
from foliolens.runs.items import ReviewItem, State
from foliolens.runs.store import StoredPage
from foliolens.sources.locations import scheme_of

Cursor = tuple[float, int, int]

CARD_PIXELS = 560
"""Longer side of a card's picture: sharp on a screen with two pixels to the point."""
CARD_MARGIN = 0.08


@dataclass(frozen=True)
class PageView:
    id: int
    version: str
    """Changes with the answer, so that a tab left open over a rerun cannot decide on another page."""
    source: str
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
class PlaceView:
    key: str
    state: State
    label: str
    box: Box
    note: str
    contents: Any
    """The evidence for what lies inside `box`, where that can differ from the machine's."""
    machine: Finding[Any] | None
    position: int | None
    """Among the machine's findings; None where the present model finds nothing here."""
    window: Box
    """The part of the page that its card shows."""
    spotlight: int | None
    """Its position, where it is one of several inks and its card must pick it out from the others."""


@dataclass(frozen=True)
class FindingCard:
    page: PageView
    place: PlaceView
    cursor: Cursor


@dataclass(frozen=True)
class PageCard:
    page: PageView
    places: list[PlaceView]
    checked: bool
    cursor: Cursor


def version_of(page: StoredPage) -> str:
    return hashlib.sha256(to_json((page.ref, page.result))).hexdigest()[:16]


def finding_card(page: StoredPage, place: ReviewItem, cursor: Cursor) -> FindingCard:
    return FindingCard(_page_view(page), _place_view(page, place), cursor)


def page_card(page: StoredPage, places: list[ReviewItem], checked: bool) -> PageCard:
    return PageCard(
        _page_view(page), [_place_view(page, place) for place in places], checked, (0, page.id, 0)
    )


def _page_view(page: StoredPage) -> PageView:
    result = page.result
    return PageView(
        page.id,
        version_of(page),
        result.source,
        result.page,
        result.width,
        result.height,
        result.error,
        result.warnings,
        result.record,
        result.model,
        _card_sizes(page),
    )


def _card_sizes(page: StoredPage) -> tuple[int, ...]:
    """Half the size takes JPEG 2000 a third of the time. Other sources would only be read twice."""
    location = page.ref.location
    is_local_jpeg_2000 = location.lower().endswith(JPEG_2000_SUFFIXES) and not scheme_of(location)
    quick = is_local_jpeg_2000 and analysis_named(page.result.analysis).subject != "capture"
    return (CARD_PIXELS // 2, CARD_PIXELS) if quick else (CARD_PIXELS,)


def _place_view(page: StoredPage, place: ReviewItem) -> PlaceView:
    among_inks = place.analysis.subject == "capture" and len(page.result.findings) > 1
    return PlaceView(
        place.key,
        place.state,
        place.label,
        place.box,
        place.note,
        place.contents if place.analysis.sought else None,
        place.machine,
        place.position,
        _card_window(place.analysis, page, place.box),
        place.position if among_inks else None,
    )


def _card_window(analysis: AnyAnalysis, page: StoredPage, box: Box) -> Box:
    """The box with its surroundings, in the card's shape and moved to lie on the page."""
    page_width, page_height = page.result.width or 1, page.result.height or 1
    shape = analysis.card_shape
    shown = min(box.h, max(box.w, 1) * analysis.tallest_card)
    across = max(box.w, shown / shape, 1) * (1 + 2 * CARD_MARGIN)
    width, height = min(across, page_width), min(across * shape, page_height)
    left = min(max(box.x + (box.w - width) / 2, 0), page_width - width)
    top = min(max(box.y + (shown - height) / 2, 0), page_height - height)
    return Box.from_edges(left, top, left + width, top + height)

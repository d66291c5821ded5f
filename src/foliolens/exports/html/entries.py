"""Each object of a report with its records and pictures, within a size that a browser can open."""

import math
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from foliolens.analysis import AnyAnalysis, Record, ReviewedPage
from foliolens.descriptions import Curve, Exhibit
from foliolens.errors import UnreadableError
from foliolens.exports.html.curves import Plot, plot_of
from foliolens.exports.html.overview import Row, first_finding
from foliolens.exports.pictures import on_copy, with_margin
from foliolens.findings import Box, Finding, PageResult
from foliolens.imaging.picture import Picture, Pixels
from foliolens.imaging.resizing import crop_within
from foliolens.output.pictures import encoded

PICTURE_BYTES = 40_000_000
"""Browsers stall on much more. Later records have no pictures."""
_COLUMN_PIXELS, _OBJECT_PIXELS, _PLAN_PIXELS = (520, 1600), (640, 640), (900, 700)
"""The largest width and height of what is sought on a page, of an object, and of a whole plate."""
_LARGEST_VIEW = 4096  # Pixels.


class Illustration(NamedTuple):
    caption: str
    address: str = ""
    """The picture, as a data URL."""
    box: Box | None = None
    """The part of the page that it shows, where outlines can be drawn over it."""
    plot: Plot | None = None
    """In place of a picture."""


class Item(NamedTuple):
    number: int
    record: Record[Any, Any]
    finding: Finding[Any]
    crops: Sequence[Illustration] = ()
    exhibits: Sequence[Illustration] = ()


@dataclass(frozen=True)
class Entry:
    """A page, with the records that begin on it."""

    result: PageResult[Any]
    items: list[Item]
    plan: Illustration | None = None
    """The whole page, where it holds several outlined pieces."""
    no_pictures: str | None = None
    """Why it has none."""


class _OpenPage(NamedTuple):
    subject: Any
    views: dict[str, Picture]
    """By caption."""


class Entries:
    """Yields an `Entry` for each page of the rows that are described, opening one page at a time."""

    def __init__(self, analysis: AnyAnalysis, options: Any, rows: Sequence[Row]) -> None:
        self._analysis, self._options, self._rows = analysis, options, rows
        self._largest = _COLUMN_PIXELS if analysis.sought else _OBJECT_PIXELS
        self._bytes_left = PICTURE_BYTES
        self._opened: dict[str, _OpenPage] = {}
        self.failures: list[str] = []

    def __iter__(self) -> Iterator[Entry]:
        numbered = enumerate((row.record for row in self._rows), 1)
        described = (Item(number, record, first_finding(record)) for number, record in numbered if record)
        for _, on_page in groupby(described, lambda item: item.record.parts[0][0].identity):
            items = list(on_page)
            page = items[0].record.parts[0][0]
            if self._bytes_left <= 0:
                yield Entry(page.result, items, no_pictures="the report has reached its size limit")
                continue
            try:
                entry = self._illustrated(page, items)
            except UnreadableError as error:
                self.failures.append(f"the pictures of {page.ref.source}: {error}")
                entry = Entry(page.result, items, no_pictures=str(error))
            self._opened.clear()
            yield entry

    def _illustrated(self, page: ReviewedPage[Any, Any], items: list[Item]) -> Entry:
        exhibits = self._analysis.exhibits(page.result, self._open(page).subject, self._options)
        illustrated = [
            item._replace(
                crops=[crop for part in item.record.parts for crop in self._crops(*part)],
                exhibits=[self._shown(exhibit) for exhibit in exhibits[item.record.parts[0][1]]],
            )
            for item in items
        ]
        is_plate = sum(item.finding.outline is not None for item in items) > 1
        return Entry(page.result, illustrated, self._plan(page) if is_plate else None)

    def _open(self, page: ReviewedPage[Any, Any]) -> _OpenPage:
        if page.identity not in self._opened:
            subject, analysis = page.open(), self._analysis
            shortest = min(max(finding.box.w, finding.box.h) for finding in page.result.findings)
            enlargement = max(subject.width, subject.height) / max(shortest, 1)
            side = min(math.ceil(max(self._largest) * enlargement), _LARGEST_VIEW)
            views = (analysis.view(page.result, subject, name, side) for name in analysis.card_views)
            self._opened[page.identity] = _OpenPage(subject, dict(views))
        return self._opened[page.identity]

    def _crops(self, page: ReviewedPage[Any, Any], index: int) -> Iterator[Illustration]:
        (subject, views), finding = self._open(page), page.result.findings[index]
        box = with_margin(self._analysis, finding, subject)
        turns = self._analysis.turn_degrees(finding.evidence) // 90
        limits = self._largest[::-1] if turns % 2 else self._largest
        for caption, view in views.items():
            part = on_copy(box, (subject.width, subject.height), (view.width, view.height))
            upright = np.rot90(crop_within(view, part, *limits), turns)
            yield Illustration(caption, self._inline(upright), None if turns else box)

    def _plan(self, page: ReviewedPage[Any, Any]) -> Illustration:
        subject, views = self._open(page)
        caption, view = next(iter(views.items()))
        pixels = crop_within(view, Box(0, 0, view.width, view.height), *_PLAN_PIXELS)
        return Illustration(caption, self._inline(pixels), Box(0, 0, subject.width, subject.height))

    def _shown(self, exhibit: Exhibit) -> Illustration:
        if isinstance(exhibit.shown, Curve):
            return Illustration(exhibit.caption, plot=plot_of(exhibit.shown))
        return Illustration(exhibit.caption, self._inline(exhibit.shown))

    def _inline(self, pixels: Pixels) -> str:
        address = "data:image/jpeg;base64," + b64encode(encoded(pixels, "JPEG")).decode()
        self._bytes_left -= len(address)
        return address

"""Each object of a report with its records and pictures, within a size that a browser can open."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np

from foliolens.analysis import AnyAnalysis, Record, ReviewedPage, ReviewedRun
from foliolens.errors import UnreadableError
from foliolens.exports.html.overview import first_finding
from foliolens.exports.pictures import on_copy, with_margin
from foliolens.figures import save
from foliolens.findings import Finding, PageResult
from foliolens.imaging.picture import Picture
from foliolens.imaging.resizing import crop_within
from foliolens.output.pictures import encoded
from foliolens.registry import draw

DESCRIBED_RECORDS = 3_000
PICTURE_BYTES = 40_000_000
"""Browsers stall on much more than these two. Later records are only listed, or have no pictures."""
_CROP_WIDTH, _CROP_HEIGHT = 520, 1600
_FIGURE_PIXELS, _VIEW_PIXELS = 1100, 4096


class Crop(NamedTuple):
    caption: str
    address: str


class Item(NamedTuple):
    number: int
    record: Record[Any, Any]
    finding: Finding[Any]
    crops: list[Crop]


@dataclass(frozen=True)
class Entry:
    """A page, with the records that begin on it."""

    result: PageResult[Any]
    items: list[Item]
    figure: str | None = None
    no_pictures: str | None = None
    """Why it has none."""


class _OpenPage(NamedTuple):
    subject: Any
    views: dict[str, Picture]


class Entries:
    def __init__(self, analysis: AnyAnalysis, run: ReviewedRun[Any, Any, Any]) -> None:
        self._analysis, self._run, self._bytes_left = analysis, run, PICTURE_BYTES
        self._opened: dict[str, _OpenPage] = {}
        self.failures: list[str] = []

    def __iter__(self) -> Iterator[Entry]:
        numbered = enumerate(islice(self._analysis.records(self._run), DESCRIBED_RECORDS), 1)
        for _, on_page in groupby(numbered, lambda item: item[1].parts[0][0].identity):
            items = [Item(number, record, first_finding(record), []) for number, record in on_page]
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
        items = [
            item._replace(crops=[crop for part in item.record.parts for crop in self._crops(*part)])
            for item in items
        ]
        if self._analysis.sought:  # What is sought is plain to see in its crop.
            return Entry(page.result, items)
        figure, file = draw(page.result, self._open(page).subject, self._run.options), BytesIO()
        save(figure, file, format="jpeg", dpi=_FIGURE_PIXELS / max(figure.get_size_inches()))
        return Entry(page.result, items, self._inline(file.getvalue()))

    def _open(self, page: ReviewedPage[Any, Any]) -> _OpenPage:
        if page.identity not in self._opened:
            subject, analysis = page.open(), self._analysis
            views = (analysis.view(page.result, subject, name, _VIEW_PIXELS) for name in analysis.card_views)
            self._opened[page.identity] = _OpenPage(subject, dict(views))
        return self._opened[page.identity]

    def _crops(self, page: ReviewedPage[Any, Any], index: int) -> Iterator[Crop]:
        (subject, views), finding = self._open(page), page.result.findings[index]
        box = with_margin(self._analysis, finding, subject)
        turns = self._analysis.turn_degrees(finding.evidence) // 90
        limits = (_CROP_HEIGHT, _CROP_WIDTH) if turns % 2 else (_CROP_WIDTH, _CROP_HEIGHT)
        for caption, view in views.items():
            part = on_copy(box, (subject.width, subject.height), (view.width, view.height))
            upright = np.rot90(crop_within(view, part, *limits), turns)
            yield Crop(caption, self._inline(encoded(upright, "JPEG")))

    def _inline(self, jpeg: bytes) -> str:
        address = "data:image/jpeg;base64," + b64encode(jpeg).decode()
        self._bytes_left -= len(address)
        return address

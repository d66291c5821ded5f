"""The pixels that the browser shows: parts of pages, bands, maps of findings, close-ups and figures."""

import io
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

import cv2
import numpy as np

from foliolens.errors import UsageError
from foliolens.exports.pictures import on_copy
from foliolens.figures import save
from foliolens.findings import Box, PageResult
from foliolens.imaging.capture import Capture
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.resizing import crop_within, resized
from foliolens.output.pictures import encoded
from foliolens.registry import draw
from foliolens.review.views import CARD_PIXELS, version_of
from foliolens.runs.store import Run, StoredPage

Value = TypeVar("Value")

LARGEST_PIXELS, LARGEST_BAND_PIXELS = 4096, 8192
KEPT_CARDS, KEPT_PAGES, KEPT_MAPS = 1000, 4, 16
SPOTLIGHT_REACH_PIXELS, PALING = 2.0, 0.85


class _Recent(Generic[Value]):
    """The latest values. Each is made once, however many threads ask for it at the same time."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._values: OrderedDict[Hashable, Future[Value]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        mine: Future[Value] = Future()
        with self._lock:
            value = self._values.setdefault(key, mine)
            self._values.move_to_end(key)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
        if value is mine:
            try:
                mine.set_result(make())
            except Exception as error:
                with self._lock:
                    self._values.pop(key, None)
                mine.set_exception(error)
        return value.result()


class Pictures:
    def __init__(self, run: Run) -> None:
        self._run, self._analysis = run, run.settings.analysis
        self._cards: _Recent[bytes] = _Recent(KEPT_CARDS)
        self._captions: _Recent[str] = _Recent(KEPT_CARDS)
        self._open: _Recent[tuple[Picture, threading.Lock]] = _Recent(KEPT_PAGES)
        self._maps: _Recent[Pixels] = _Recent(KEPT_MAPS)
        self._close_ups: _Recent[tuple[Callable[[int, Box], Pixels], threading.Lock]] = _Recent(KEPT_PAGES)
        self._drawing = threading.Lock()

    def part(
        self, page: StoredPage, box: Box, size: int, band: str = "", spotlight: int | None = None
    ) -> bytes:
        """JPEG, at most `size` pixels on its longer side.

        `band` is a band's index or one of the analysis's card views. `spotlight` pales all but the finding
        at that position.
        """

        def render() -> bytes:
            pixels = self._pixels(page, box, size, band)
            if spotlight is not None:
                pixels = _paled_around(pixels, _part_of(self._map(page), page, box) == spotlight + 1)
            return encoded(pixels, "JPEG")

        key = version_of(page), box, size, band, spotlight
        return self._cards.get(key, render) if size <= CARD_PIXELS else render()

    def _pixels(self, page: StoredPage, box: Box, size: int, band: str = "") -> Pixels:
        box = box.clipped(page.result.width or 1, page.result.height or 1)
        if not box.area:
            raise UsageError("that box is off the page")
        picture, in_use = self._opened(page, band)
        with in_use:
            pixels = crop_within(picture, _on_copy(box, page, picture.width, picture.height), size, size)
        if not pixels.size:
            raise UsageError("that box is too small to show")
        if picture.pixel_aspect == 1:
            return pixels
        scale = min(size / max(box.w, box.h), 1.0)  # Boxes are drawn in the page's proportions.
        return resized(pixels, box.w * scale, box.h * scale)

    def _opened(self, page: StoredPage, band: str) -> tuple[Picture, threading.Lock]:
        return self._open.get((version_of(page), page.ref.location, band), lambda: self._picture(page, band))

    def _picture(self, page: StoredPage, band: str) -> tuple[Picture, threading.Lock]:
        name = band or self._analysis.card_views[0]
        caption, picture = self._view(page, name)
        self._captions.get((version_of(page), name), lambda: caption)
        return picture, threading.Lock()

    def _view(self, page: StoredPage, name: str) -> tuple[str, Picture]:
        return self._analysis.view(page.result, self._run.open(page), name, LARGEST_BAND_PIXELS)

    def caption(self, page: StoredPage, name: str) -> str:
        """What one of the card views really shows, such as its band. Known at once after its picture."""
        return self._captions.get((version_of(page), name), lambda: self._view(page, name)[0])

    def _reopened(self, page: StoredPage) -> tuple[PageResult[Any], Any, Any]:
        """The result, its picture or capture, and the options that it was read with."""
        return page.result, self._run.open(page), self._run.settings_of(page).options

    def band_names(self, page: StoredPage) -> list[str]:
        return [band.name for band in self._capture(page).bands]

    def finding_map(self, page: StoredPage) -> bytes:
        """PNG over the whole capture: grey level k where the k-th finding lies, and 0 elsewhere."""
        return encoded(self._map(page), "PNG")

    def _map(self, page: StoredPage) -> Pixels:
        def find() -> Pixels:
            return self._analysis.finding_map(*self._reopened(page))

        return self._maps.get(version_of(page), find)

    def _capture(self, page: StoredPage) -> Capture:
        subject = self._run.open(page)
        if not isinstance(subject, Capture):
            raise UsageError("this page has no bands")
        return subject

    def close_up(self, page: StoredPage, position: int, box: Box) -> bytes:
        """PNG of what the analysis shows for a box in a finding's evidence."""

        def prepare() -> tuple[Callable[[int, Box], Pixels], threading.Lock]:
            # With its own copy of the page, so that the viewer need not wait.
            close_ups = self._analysis.close_ups(*self._reopened(page))
            return close_ups, threading.Lock()

        close_up, in_use = self._close_ups.get(version_of(page), prepare)
        with in_use:
            return encoded(close_up(position, box), "PNG")

    def figure(self, page: StoredPage) -> bytes:
        """PNG of the figure that `--figures` saves."""
        png = io.BytesIO()
        with self._drawing:  # Matplotlib's fonts are shared between threads.
            save(draw(*self._reopened(page)), png, format="png")
        return png.getvalue()


def _on_copy(box: Box, page: StoredPage, width: int, height: int) -> Box:
    return on_copy(box, (page.result.width or 1, page.result.height or 1), (width, height))


def _part_of(whole: Pixels, page: StoredPage, box: Box) -> Pixels:
    return whole[_on_copy(box, page, whole.shape[1], whole.shape[0]).slices]


def _paled_around(pixels: Pixels, shown: Mask) -> Pixels:
    cover = resized(shown.astype(np.float32), *pixels.shape[1::-1])
    near = np.clip(4 * cv2.GaussianBlur(cover, (0, 0), SPOTLIGHT_REACH_PIXELS), 0, 1)[..., None]
    ground = np.median(pixels.reshape(-1, 3), axis=0)
    return np.asarray(pixels + (ground - pixels) * PALING * (1 - near), np.uint8)

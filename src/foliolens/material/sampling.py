"""Where a fragment's surface is read: windows of several sizes, spread over the whole piece."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels, Raster
from foliolens.imaging.resizing import resized
from foliolens.learning.inkmask import find_ink
from foliolens.material.fragments import Fragment

TILE = 168
"""Side in pixels of what the network sees."""
CLOSE, WIDE, FAR = 1, 2, 4
"""Spans: the side of a window, in tiles. There are several, as a photograph's own scale is seldom known."""
LARGEST_WORKING_SIDE = 2400
"""Pixels. A larger fragment is read at a half or a quarter: its finest detail is mostly noise."""
_MAP_SIDE = 96
_LLOYD_STEPS = 6
_GOOD_COVER = 0.93
_RIM = 0.04  # Of the fragment's shorter side: edges are handled, shadowed or repaired.


@dataclass(frozen=True)
class Sample:
    box: Box
    """In page pixels."""
    span: int
    grey: Pixels
    """At the working scale; smaller than `span` tiles where the fragment is."""
    surface: Mask
    """False on the ground and in holes."""
    ink: Mask


@dataclass(frozen=True)
class Sampler:
    """A fragment in its photograph, read at a working scale."""

    page: Raster
    """Grey, at the working scale or above."""
    fragment: Fragment
    scale: float
    ink: Mask | None = None
    """A user's mask, of the page's full size."""

    @property
    def side(self) -> float:
        """Of a square as large as the fragment, in pixels at the working scale."""
        return math.sqrt(self.fragment.area) * self.scale

    def windows(self, span: int, count: int) -> list[Box]:
        """Up to `count` boxes in page pixels, each `span` tiles wide at the working scale."""
        return place_windows(self.fragment, round(span * TILE / self.scale), count)

    def cut(self, box: Box, span: int) -> Sample:
        grey = self.grey(box, self.scale)
        ink = find_ink(grey) if self.ink is None else self.given_ink(box, grey.shape)
        return Sample(box, span, grey, self.fragment.mask(box, grey.shape), ink)

    def given_ink(self, box: Box, shape: tuple[int, ...]) -> Mask:
        """The user's mask over a box of the page, at this number of rows and columns."""
        if self.ink is None:
            return np.zeros(shape, np.bool_)
        return resized(self.ink[box.slices] * np.uint8(255), shape[1], shape[0]) > 0

    def grey(self, box: Box, scale: float) -> Pixels:
        """A box of the page, at `scale` of its full size."""
        x, y, w, h = self.page.from_page(box)
        rows, columns = self.page.pixels.shape
        x, y = min(x, columns - 1), min(y, rows - 1)
        return resized(self.page.pixels[y : y + max(h, 1), x : x + max(w, 1)], box.w * scale, box.h * scale)


def working_scale(fragment: Fragment) -> float:
    """The power of a half that brings the fragment to `LARGEST_WORKING_SIDE` or less."""
    excess = math.sqrt(max(fragment.area, 1)) / LARGEST_WORKING_SIDE
    return 0.5 ** max(math.ceil(math.log2(excess)), 0)


def place_windows(fragment: Fragment, side: int, count: int) -> list[Box]:
    """Each window stands in the middle of its own part of the fragment, as clear of edges as that allows."""
    rim = round(_RIM * min(fragment.box.w, fragment.box.h))
    box = fragment.box.widened(-rim)
    cell = max(max(box.w, box.h) / _MAP_SIDE, 1.0)
    surface = fragment.mask(box, (math.ceil(box.h / cell), math.ceil(box.w / cell)))
    if not surface.any():
        return []
    reach = (max(round((side + 2 * rim) / cell), 1),) * 2
    cover = cv2.blur(surface.astype(np.float32), reach, borderType=cv2.BORDER_CONSTANT)
    places = np.argwhere(cover >= _GOOD_COVER * cover.max())
    width, height = min(side, box.w), min(side, box.h)
    count = min(count, math.ceil(2 * fragment.area / (width * height)))
    windows = []
    for centre in _even_centres(np.argwhere(surface), count):
        row, column = (places[np.square(places - centre).sum(axis=1).argmin()] + 0.5) * cell
        x, y = np.clip(column - width / 2, 0, box.w - width), np.clip(row - height / 2, 0, box.h - height)
        windows.append(Box(box.x + int(x), box.y + int(y), width, height))
    return list(dict.fromkeys(windows))


def _even_centres(points: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    """Lloyd's k-means from a farthest-point start, so the same outline always gives the same centres."""
    rows, columns = points.T.astype(np.float64)
    nearness, starts = np.hypot(rows - rows.mean(), columns - columns.mean()), []
    for _ in range(count):
        starts.append(points[nearness.argmax()])
        nearness = np.minimum(nearness, np.hypot(rows - starts[-1][0], columns - starts[-1][1]))
    centres, places = np.array(starts, np.float64), np.stack([rows, columns])
    for _ in range(_LLOYD_STEPS):
        nearest = (np.square(centres).sum(axis=1)[:, None] - 2 * centres @ places).argmin(axis=0)
        sizes = np.bincount(nearest)
        centres = (
            np.column_stack([np.bincount(nearest, axis)[sizes > 0] for axis in places])
            / sizes[sizes > 0, None]
        )
    return centres

"""Pages that were scanned upside down or on their side."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Picture, Pixels, Raster, Samples
from foliolens.verse.contrast import even_ink_at
from foliolens.verse.maps import FIRST_PITCH
from foliolens.verse.scaling import Scan

_TILE_WIDTH, _TILE_HEIGHT = 4 * FIRST_PITCH, 6 * FIRST_PITCH
_FILE_TILE = 1024
"""Pixels. JPEG 2000 pages mostly have tiles of this side, and are cheapest to crop along them."""
_VOTING_PITCH = 6.0
_PAPER_LEVEL = 10
_LINED_SHARE = 0.25
"""Tiles vote if their rows vary by this share of the page's liveliest."""
_UPSIDE_DOWN_BELOW = -3.0
"""In standard errors. The least of 499 upright pages and snippets was -2.4."""


def quarter_turns(ink: Pixels, sideways: bool) -> int:
    """How often to turn the page anticlockwise. `ink` is from `even_ink`, at `FIRST_PITCH`."""
    if sideways:
        return 1 if uprightness(np.ascontiguousarray(np.rot90(ink))) >= 0 else 3
    return 2 if uprightness(ink) < _UPSIDE_DOWN_BELOW else 0


def sharper_uprightness(scan: Scan, pitch: float) -> Iterator[float]:
    """`uprightness` of ever more of a page's middle, decoded larger: ascenders fade at 4 pixels a line."""
    page = scan.picture
    left, top = (max(round(side / 2 / _FILE_TILE) - 1, 0) * _FILE_TILE for side in (page.width, page.height))
    votes = np.zeros(0)
    for x, y in product((left, left + _FILE_TILE), (top, top + _FILE_TILE)):
        tile = Box(x, y, _FILE_TILE, _FILE_TILE).clipped(page.width, page.height)
        window = scan.raster.from_page(tile).widened(-2)
        if min(window.w, window.h) > _TILE_HEIGHT:
            grey = scan.sharper(window, pitch, _VOTING_PITCH)
            votes = np.append(votes, _votes(even_ink_at(grey, pitch * len(grey) / window.h, FIRST_PITCH)))
            yield _majority(votes)


def uprightness(ink: Pixels) -> float:
    """Latin print has more ascenders than descenders, so down a line its ink sets in slowly and ends at once.

    Tiles vote on that. The answer is their majority for upright, in standard errors of a tossed coin.
    """
    return _majority(_votes(ink))


def _majority(votes: Samples) -> float:
    return float(votes.sum() / np.sqrt(max(len(votes), 1)))


def _votes(ink: Pixels) -> Samples:
    """For each tile with lines in it, 1 for upright or -1."""
    height, columns = len(ink) // _TILE_HEIGHT * _TILE_HEIGHT, ink.shape[1] // _TILE_WIDTH
    if not height or not columns:
        return np.zeros(0)
    whole_tiles = ink[:height, : columns * _TILE_WIDTH]
    rows = cv2.resize(whole_tiles, (columns, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    falls = -np.diff(np.log(rows + _PAPER_LEVEL).reshape(-1, _TILE_HEIGHT, columns), axis=1)
    squares = falls * falls
    liveliness = squares.sum(axis=1)
    is_lined = liveliness > _LINED_SHARE * np.percentile(liveliness, 90)
    return np.asarray(np.sign((squares * falls).sum(axis=1))[is_lined])


def turned_box(box: Box, turns: int, page: Picture) -> Box:
    """Where a box of `page` lies once that is turned anticlockwise."""
    width, height = page.width, page.height
    for _ in range(turns % 4):
        box, width, height = Box(box.y, width - box.right, box.h, box.w), height, width
    return box


class TurnedPicture(Picture):
    def __init__(self, page: Picture, turns: int) -> None:
        self._page, self._turns = page, turns
        self.decodes_parts = page.decodes_parts
        self.width, self.height = (page.height, page.width) if turns % 2 else (page.width, page.height)

    def samples(self) -> Samples:
        return self._turned(self._page.samples())

    def grey(self, scale: float = 1.0, *, draft: bool = False) -> Raster:
        pixels = self._turned(self._page.grey(scale, draft=draft).pixels)
        return Raster(pixels, pixels.shape[1] / self.width, pixels.shape[0] / self.height)

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        return self._turned(self._page._decode_box(turned_box(box, -self._turns, self), scale, colour, draft))

    def _turned(self, samples: Samples) -> Samples:
        return np.ascontiguousarray(np.rot90(samples, self._turns))

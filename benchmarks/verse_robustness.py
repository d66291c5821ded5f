"""The real newspaper pages with verse, spoiled in turn, and searched by models that never saw them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import cv2
import numpy as np

from datasets import DATA
from datasets.held_out import verse_model_without
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture, Pixels
from foliolens.learning.metrics import match_boxes
from foliolens.sources.opening import open_page
from foliolens.training import read_examples
from foliolens.verse.contrast import rescale
from foliolens.verse.finder import VerseFinder
from foliolens.verse.scaling import read_print
from foliolens.verse.turning import turned_box

_PITCH = 14
"""Pixels a line at which the pages are spoiled."""
_BORDER = 250

Poems = Sequence[Box]
Views = Iterator[tuple[Pixels, Poems]]


def toned(change: Callable[[Pixels], np.ndarray]) -> Callable[[Pixels, Poems], Views]:
    return lambda grey, poems: iter([(change(grey).astype(np.uint8), poems)])


def at_pitch(pitch: float, grey: Pixels, poems: Poems) -> Views:
    factor = pitch / _PITCH
    yield rescale(grey, factor), [Box(*(round(value * factor) for value in poem)) for poem in poems]


def turned(degrees: float, grey: Pixels, poems: Poems) -> Views:
    grey = np.pad(grey, _BORDER // 2, mode="edge")
    matrix = cv2.getRotationMatrix2D((grey.shape[1] / 2, grey.shape[0] / 2), degrees, 1)
    corners = ([(b.x, b.y), (b.right, b.y), (b.x, b.bottom), (b.right, b.bottom)] for b in poems)
    moved = (cv2.transform(np.float32([points]) + _BORDER // 2, matrix) for points in corners)
    yield cv2.warpAffine(grey, matrix, grey.shape[::-1]), [Box(*cv2.boundingRect(points)) for points in moved]


def quarter_turned(turns: int, grey: Pixels, poems: Poems) -> Views:
    yield np.rot90(grey, turns), [turned_box(poem, turns, ArrayPicture(grey)) for poem in poems]


def two_in_a_black_frame(grey: Pixels, poems: Poems) -> Views:
    lefts = (_BORDER, _BORDER + grey.shape[1])
    moved = [poem._replace(x=poem.x + left, y=poem.y + _BORDER) for left in lefts for poem in poems]
    yield np.pad(np.hstack([grey, grey]), _BORDER), moved


def clippings(grey: Pixels, poems: Poems) -> Views:
    for poem in poems:
        edges = poem.x - _PITCH, poem.y - 2 * _PITCH, poem.right + _PITCH, poem.bottom + _PITCH
        cut = Box.from_edges(*edges).clipped(*grey.shape[::-1])
        yield grey[cut.slices], [poem._replace(x=poem.x - cut.x, y=poem.y - cut.y)]


def upside_down_clippings(grey: Pixels, poems: Poems) -> Views:
    for clipping, poem in clippings(grey, poems):
        yield from quarter_turned(2, clipping, poem)


CONDITIONS = {
    "unspoiled": toned(lambda grey: grey),
    "negative": toned(lambda grey: 255 - grey),
    "bleed-through of 35%": toned(lambda grey: grey * (0.65 + 0.35 / 255 * cv2.blur(grey[:, ::-1], (3, 3)))),
    "exposure falling to 30%": toned(lambda grey: grey * np.linspace(0.3, 1, grey.shape[1])),
    "skew of +3 degrees": partial(turned, 3),
    **{f"turned by {90 * turns} degrees": partial(quarter_turned, turns) for turns in (1, 2)},
    "two pages in a black frame": two_in_a_black_frame,
    "a clipping of each poem": clippings,
    "each clipping upside down": upside_down_clippings,
    **{f"{pitch} pixels a line": partial(at_pitch, pitch) for pitch in (8, 5, 4, 3)},
}


def main() -> None:
    cv2.setNumThreads(0)
    finder_for = cache(lambda fold: VerseFinder(verse_model_without(fold), reads=False))
    tallies = {name: Counter[str]() for name in CONDITIONS}
    for example in read_examples(DATA / "verse" / "labels.csv", "verse"):
        if not example.boxes or example.ref.record["set"] != "newspaper":
            continue
        finder = finder_for(example.fold)
        scan = read_print(open_page(example.ref), finder.networks.gauge, _PITCH)
        factor = _PITCH / scan.print.pitch
        grey = rescale(scan.raster.pixels, factor)
        poems = [
            Box(*(round(value * factor) for value in scan.raster.from_page(box))) for box in example.boxes
        ]
        for name, spoil in CONDITIONS.items():
            for pixels, labelled in spoil(grey, poems):
                reading = finder.analyse(ArrayPicture(pixels))
                found = [finding.box for finding in reading.findings]
                right, warned = len(match_boxes(found, labelled)), bool(reading.warnings)
                tallies[name].update(
                    poems=len(labelled), found=right, false=len(found) - right, warned=warned, images=1
                )
    for name, tally in tallies.items():
        print(
            f"{name}: found {tally['found']}/{tally['poems']}, false findings {tally['false']}, "
            f"warnings on {tally['warned']}/{tally['images']}"
        )


if __name__ == "__main__":
    main()

"""From a map of verse to the boxes of its blocks."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import PRINT_LEVEL
from foliolens.verse.gutters import find_gutters
from foliolens.verse.maps import CELL_HEIGHT, CELL_WIDTH

_LEAST_LINES, _LEAST_WIDTH_LINES = 2.0, 4.0
_EDGE_SHARE = 0.5
"""A block ends where the chance of verse falls to this share of the chance at its core."""
_CORE_PERCENTILE = 80
_ROW_SHARE, _COLUMN_SHARE = 0.35, 0.2
"""Rows and columns that a block fills less than this, against its fullest, are spill."""
_WIDEST_BREAK_LINES, NUMERAL_LINES = 3.0, 2.5
_JOINING_LOGIT, _TITLE_CHANCE = -1.0, 0.05


def chance_of(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def find_blocks(logits: NDArray[np.float32], ink: Pixels, pitch: float, least_chance: float) -> list[Box]:
    """In the pixels of `ink`, which the map was made from."""
    chances = chance_of(logits)
    for area, inside in _patches(chances > least_chance, pitch):
        _cut_gutters(chances, area, inside, ink, pitch)
    blocks = []
    for area, inside in _patches(chances > least_chance, pitch):
        own = chances[area.slices] * inside
        # Relative, so that a faint block is boxed as tightly as a sure one.
        edge = _EDGE_SHARE * float(np.percentile(own[inside], _CORE_PERCENTILE))
        for part, filled in _patches(own > edge, pitch):
            top, bottom = _span(filled.sum(axis=1), _ROW_SHARE)
            left, right = _span(filled[top:bottom].sum(axis=0), _COLUMN_SHARE)
            cells = Box(area.x + part.x + left, area.y + part.y + top, right - left, bottom - top)
            blocks.append(_in_pixels(cells).clipped(ink.shape[1], ink.shape[0]))
    return [block for block in blocks if block.area]


def join_blocks(blocks: list[Box], belong: Callable[[Box, Box], bool]) -> list[Box]:
    """Joins each block to one above it in its column, where `belong(upper, lower)`."""
    joined: list[Box] = []
    for block in sorted(blocks, key=lambda box: box.y):
        for index, upper in enumerate(joined):
            if share_a_column(upper, block) and belong(upper, block):
                joined[index] = Box.around([upper, block])
                break
        else:
            joined.append(block)
    return joined


def share_a_column(one: Box, other: Box) -> bool:
    return min(one.right, other.right) - max(one.x, other.x) > min(one.w, other.w) / 2


def is_one_poem(upper: Box, lower: Box, logits: NDArray[np.float32], ink: Pixels, pitch: float) -> bool:
    """The networks rule out verse on a title almost wholly, and only doubt it on a refrain or a long line."""
    both_verse = min(pooled_logit(logits, upper), pooled_logit(logits, lower)) > _JOINING_LOGIT
    if not both_verse or lower.y - upper.bottom > _WIDEST_BREAK_LINES * pitch:
        return False
    left, right = max(upper.x, lower.x), min(upper.right, lower.right)
    between = Box.from_edges(left, min(upper.bottom, lower.y) - CELL_HEIGHT, right, lower.y + CELL_HEIGHT)
    doubtful = chance_of(logits[cells_under(between)]).mean(axis=1).min() > _TITLE_CHANCE
    return doubtful or _is_stanza_break(upper, lower, ink, pitch)


def pooled_logit(logits: NDArray[np.float32], box: Box) -> float:
    """The log odds of the mean chance of verse in a box."""
    inside = logits[cells_under(box)]
    chance = float(np.clip(chance_of(inside).mean(), 0.01, 0.99)) if inside.size else 0.01
    return float(np.log(chance / (1 - chance)))


def _is_stanza_break(upper: Box, lower: Box, ink: Pixels, pitch: float) -> bool:
    """Whether nothing but paper or a stanza's number lies between two blocks: no title, rule or name."""
    both, trim = Box.around([upper, lower]), round(pitch / 4)
    marked = (
        ink[upper.bottom + trim : max(lower.y - trim, 0), both.x + trim : both.right - trim] > PRINT_LEVEL
    )
    rows, columns = (int((marked.sum(axis=axis) > 1).sum()) for axis in (1, 0))
    if marked.sum() < pitch**2 / 16:
        return True
    return rows > 0.35 * pitch and columns < NUMERAL_LINES * pitch


def cells_under(
    box: Box, cell_width: int = CELL_WIDTH, cell_height: int = CELL_HEIGHT
) -> tuple[slice, slice]:
    """The index of a box in a map: at least one cell."""
    top, left = max(box.y, 0) // cell_height, max(box.x, 0) // cell_width
    bottom, right = round(box.bottom / cell_height), round(box.right / cell_width)
    return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))


def _patches(mask: NDArray[np.bool_], pitch: float) -> list[tuple[Box, NDArray[np.bool_]]]:
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    boxes = {label: Box(*map(int, stats[label, :4])) for label in range(1, count)}
    return [
        (box, labels[box.slices] == label)
        for label, box in boxes.items()
        if box.h * CELL_HEIGHT >= _LEAST_LINES * pitch and box.w * CELL_WIDTH >= _LEAST_WIDTH_LINES * pitch
    ]


def _in_pixels(cells: Box) -> Box:
    return Box(cells.x * CELL_WIDTH, cells.y * CELL_HEIGHT, cells.w * CELL_WIDTH, cells.h * CELL_HEIGHT)


def _cut_gutters(
    chances: NDArray[np.floating], area: Box, inside: NDArray[np.bool_], ink: Pixels, pitch: float
) -> None:
    window = _in_pixels(area)
    shown = ink[window.slices]
    verse = np.repeat(np.repeat(inside, CELL_HEIGHT, axis=0), CELL_WIDTH, axis=1)[
        : len(shown), : shown.shape[1]
    ]
    cut_off = window.x < 2 * pitch, window.right > ink.shape[1] - 2 * pitch
    for gutter in find_gutters(shown, verse, pitch, cut_off):
        columns = np.clip(gutter[::CELL_HEIGHT] // CELL_WIDTH, 0, area.w - 1).astype(np.intp)
        chances[area.slices][np.arange(len(columns)), columns] = 0


def _span(counts: NDArray[np.integer], share: float) -> tuple[int, int]:
    kept = np.flatnonzero(counts >= share * counts.max())
    return int(kept[0]), int(kept[-1]) + 1

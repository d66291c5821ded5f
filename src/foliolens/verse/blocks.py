"""From a map of verse to the boxes of its blocks."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.verse.maps import CELL_HEIGHT, CELL_WIDTH

_LEAST_LINES, _LEAST_WIDTH_LINES = 2.0, 4.0
_EDGE_SHARE = 0.5
"""A block ends where the chance of verse falls to this share of the chance at its core."""
_CORE_PERCENTILE = 80
_ROW_SHARE, _COLUMN_SHARE = 0.35, 0.2
"""Rows and columns that a block fills less than this, against its fullest, are spill."""


def chance_of(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def find_blocks(logits: NDArray[np.float32], pitch: float, least_chance: float) -> list[Box]:
    """In the pixels that the map was made from. A faint block is boxed as tightly as a sure one."""
    chances = chance_of(logits)
    blocks = []
    for area, inside in _patches(chances > least_chance, pitch):
        own = chances[area.slices] * inside
        edge = _EDGE_SHARE * float(np.percentile(own[inside], _CORE_PERCENTILE))
        for part, filled in _patches(own > edge, pitch):
            top, bottom = _span(filled.sum(axis=1), _ROW_SHARE)
            left, right = _span(filled[top:bottom].sum(axis=0), _COLUMN_SHARE)
            x, y = area.x + part.x + left, area.y + part.y + top
            blocks.append(
                Box(
                    x * CELL_WIDTH, y * CELL_HEIGHT, (right - left) * CELL_WIDTH, (bottom - top) * CELL_HEIGHT
                )
            )
    return blocks


def cells_under(
    box: Box, cell_width: int = CELL_WIDTH, cell_height: int = CELL_HEIGHT
) -> tuple[slice, slice]:
    """The index of a box in a map: at least one cell."""
    top, left = box.y // cell_height, box.x // cell_width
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


def _span(counts: NDArray[np.integer], share: float) -> tuple[int, int]:
    kept = np.flatnonzero(counts >= share * counts.max())
    return int(kept[0]), int(kept[-1]) + 1

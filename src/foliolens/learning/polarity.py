"""Whether writing is darker or lighter than its support."""

import cv2
import numpy as np

from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Pixels

LONGEST_STEP = 4
"""Pixels between those that are looked at. A small image gets shorter steps, to have enough cells."""
LEAST_CELLS = 5
"""Along the shorter side."""
CELL = 15
"""In steps. The median of a window this wide is the support, and each such cell has a vote."""
MARKED_SHARE = 0.04
"""Of a cell: its lightest pixels, and its darkest, that stand for its marks."""
LEAST_MARK = 14
"""Grey levels."""
DOMINANCE = 2.0
"""By which a cell's light marks must exceed its dark ones for it to vote for light."""
MAJORITY = 3
"""Light votes for each dark one. The holes in a written papyrus get fewer."""
LEAST_LIGHT_CELLS = 0.3
"""Share of all cells."""


def is_written_in_light(pixels: Pixels) -> bool:
    """True for gold on purple, say, or for a negative. The pixels are 8-bit grey or RGB."""
    step = int(np.clip(min(pixels.shape[:2]) // (LEAST_CELLS * CELL), 1, LONGEST_STEP))
    grey = to_grey(np.ascontiguousarray(pixels[::step, ::step]))
    rows, columns = grey.shape[0] // CELL, grey.shape[1] // CELL
    if not rows or not columns:
        return False
    marks = (grey.astype(np.int16) - cv2.medianBlur(grey, CELL))[: rows * CELL, : columns * CELL]
    cells = np.sort(marks.reshape(rows, CELL, columns, CELL).swapaxes(1, 2).reshape(-1, CELL**2))
    rank = round(MARKED_SHARE * CELL**2)
    darker, lighter = -cells[:, rank], cells[:, -1 - rank]
    light = np.mean(lighter > np.maximum(DOMINANCE * darker, LEAST_MARK))
    dark = np.mean(darker > np.maximum(lighter, LEAST_MARK))
    return bool(light > max(MAJORITY * dark, LEAST_LIGHT_CELLS))

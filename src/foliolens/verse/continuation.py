"""Links a block of verse to the block in the next column where the same poem runs on."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.blocks import NUMERAL_LINES
from foliolens.verse.contrast import PRINT_LEVEL

_REACH_LINES = 3
"""How far above and below a block its neighbours are sought."""
_LEAST_STROKES = 5
"""A row of type crosses this many strokes; a rule or a speck does not."""
_TYPE_LINES, _RUNNING_HEAD_LINES = 0.3, 1.3
"""Rows of type, in lines: the least that is print, and the most that is only a running head."""
_GAP_SHARE = 0.9
"""Of a block's width: a wider gap may hold a whole column."""
_FOOT_SHARE, _HEAD_SHARE = 0.75, 0.35
_LEVEL_LINES, _OFF_CENTRE_SHARE, _RULE_SHARE = 1.5, 0.15, 0.6


def find_continuations(ink: Pixels, blocks: Sequence[Box], pitch: float) -> dict[int, int]:
    """From the index of each block that runs on, to the index of the block where it does."""
    links: dict[int, int] = {}
    from_the_top = sorted(enumerate(blocks), key=lambda item: item[1].y)
    for index, block in enumerate(blocks):
        for other, following in from_the_top:
            next_column = -pitch < following.x - block.right < _GAP_SHARE * max(block.w, following.w)
            if next_column and other not in links.values() and _runs_on(ink, block, following, pitch):
                links[index] = other
                break
    return links


def _runs_on(ink: Pixels, block: Box, following: Box, pitch: float) -> bool:
    reach = round(_REACH_LINES * pitch)
    over = ink[max(following.y - reach, 0) : following.y, following.x : following.right]
    above = _rows_of_type(_under_the_rule(over))
    below = _rows_of_type(ink[block.bottom : block.bottom + reach, block.x : block.right])
    if len(above) > _TYPE_LINES * pitch and _is_title(above[-round(pitch / 2) :], pitch):
        return False
    side_by_side = abs(following.y - block.y) < _LEVEL_LINES * pitch and following.h < block.h + reach
    at_foot = block.bottom > _FOOT_SHARE * len(ink) and len(below) < _TYPE_LINES * pitch
    at_head = following.y < max(_HEAD_SHARE * len(ink), block.y) and len(above) < _RUNNING_HEAD_LINES * pitch
    return side_by_side or (at_foot and at_head)


def _rows_of_type(strip: Pixels) -> NDArray[np.bool_]:
    marked = strip > PRINT_LEVEL
    strokes = (marked[:, 1:] & ~marked[:, :-1]).sum(axis=1)
    rows: NDArray[np.bool_] = marked[strokes >= _LEAST_STROKES]
    return rows


def _under_the_rule(strip: Pixels) -> Pixels:
    """What stands over a rule across the column belongs to the page's head."""
    if not strip.size:
        return strip
    thickened = cv2.dilate(strip, np.ones((3, 1), np.uint8))
    length = np.ones((1, max(round(_RULE_SHARE * strip.shape[1]), 1)), np.uint8)
    ruled = np.flatnonzero(cv2.erode(thickened, length, borderValue=0).max(axis=1) > PRINT_LEVEL / 2)
    return strip[ruled[-1] + 1 :] if len(ruled) else strip


def _is_title(rows: NDArray[np.bool_], pitch: float) -> bool:
    """Centred, and wider than a stanza's number. A title over two columns runs off one side."""
    width = rows.shape[1]
    left, right = np.percentile(np.nonzero(rows)[1], (2, 98))
    centred = abs((left + right - width) / 2) < _OFF_CENTRE_SHARE * width
    return bool(centred and NUMERAL_LINES * pitch < right - left < 0.9 * width)

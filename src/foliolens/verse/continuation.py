"""Links a poem that reaches the foot of a column to the block at the head of the next."""

from collections.abc import Sequence

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels

_CLEAR_LINES = 5
"""So much bare paper ends a column."""
_PRINT_LEVEL, _RULE_SHARE = 110, 0.92
_TYPE_SHARE, _TYPE_LINES = 0.07, 0.35
"""A line of type inks this share of a block's width, over this many lines of height."""
_FOOT_SHARE = 0.8
_LEVEL_LINES = 1.5


def find_continuations(ink: Pixels, blocks: Sequence[Box], pitch: float) -> dict[int, int]:
    """From the index of each block that runs on, to the index of the block where it does."""
    links: dict[int, int] = {}
    for index, block in enumerate(blocks):
        at_foot = block.bottom > _FOOT_SHARE * len(ink)
        for other, following in sorted(enumerate(blocks), key=lambda item: item[1].y):
            gap = following.x - block.right
            if other in links.values() or not -pitch < gap < max(block.w, following.w):
                continue
            in_two_columns = abs(following.y - block.y) < _LEVEL_LINES * pitch and (
                abs(following.bottom - block.bottom) < 2 * _LEVEL_LINES * pitch
            )
            over_the_column = at_foot and following.y < block.bottom and following.y < len(ink) / 2
            below = ink[block.bottom :, block.x : block.right]
            above = ink[: following.y, following.x : following.right][::-1]
            if (in_two_columns or over_the_column) and _is_clear(below, pitch) and _is_clear(above, pitch):
                links[index] = other
                break
    return links


def _is_clear(strip: Pixels, pitch: float) -> bool:
    """Whether no type, such as a title or a signature, comes before a rule, bare paper or the page's edge."""
    marked = strip[: round(_CLEAR_LINES * pitch)] > _PRINT_LEVEL
    if not marked.size:
        return True
    # A rule is seldom level, so it is sought over half a line of rows.
    rows = max(round(pitch / 2), 1)
    typed = 0
    for top in range(len(marked)):
        if marked[top : top + rows].any(axis=0).mean() > _RULE_SHARE:
            return True
        typed += int(np.mean(marked[top]) > _TYPE_SHARE)
        if typed > _TYPE_LINES * pitch:
            return False
    return True

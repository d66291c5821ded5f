"""Links a block of verse to the block in the next column where the same poem runs on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box, Finding
from foliolens.imaging.picture import Pixels
from foliolens.verse.blocks import NUMERAL_LINES
from foliolens.verse.contrast import PRINT_LEVEL
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.prosody import same_metre

_REACH_LINES = 3
"""How far above and below a block its neighbours are sought."""
_LEAST_STROKES = 5
"""A row of type crosses this many strokes; a rule or a speck does not."""
_TYPE_LINES, _RUNNING_HEAD_LINES = 0.3, 1.3
"""Rows of type, in lines: the least that is print, and the most that is only a running head."""
_GAP_SHARE = 0.9
"""Of a block's width: a wider gap may hold a whole column."""
_FOOT_SHARE, _HEAD_SHARE, _TOP_SHARE = 0.75, 0.35, 0.1
"""Of the page's height, from its top."""
_LEVEL_LINES, _OFF_CENTRE_SHARE, _RULE_SHARE = 1.5, 0.15, 0.6


def reading_order(boxes: Sequence[Box]) -> list[int]:
    """Indexes of the boxes of an upright page, column by column."""
    columns: list[list[int]] = []
    for index, box in sorted(enumerate(boxes), key=lambda item: item[1].x):
        if columns and box.x + box.w / 2 < boxes[columns[-1][0]].right:
            columns[-1].append(index)
        else:
            columns.append([index])
    return [index for column in columns for index in sorted(column, key=lambda index: boxes[index].y)]


def with_layout_links(
    findings: Sequence[Finding[VerseEvidence]], blocks: Sequence[Box], ink: Pixels, pitch: float
) -> list[Finding[VerseEvidence]]:
    """Says which findings run on, and which open or close the page. `blocks` are their boxes in `ink`."""

    placed = [
        replace(
            found,
            evidence=replace(
                found.evidence,
                opens_page=_at_head(ink, block, pitch)
                and _is_bare(ink[block.y :, : block.x], block.w, pitch),
                closes_page=_at_foot(ink, block, pitch)
                and _is_bare(ink[: block.bottom, block.right :], block.w, pitch),
            ),
        )
        for found, block in zip(findings, blocks, strict=True)
    ]
    return with_links(placed, find_continuations(ink, blocks, pitch, [found.evidence for found in findings]))


def with_links(
    findings: Sequence[Finding[VerseEvidence]], onward: Mapping[int, int]
) -> list[Finding[VerseEvidence]]:
    """`onward` leads from the index of each finding that runs on, to that of the next."""
    back = {later: earlier for earlier, later in onward.items()}
    return [
        replace(
            found, evidence=replace(found.evidence, continues_in=onward.get(at), continued_from=back.get(at))
        )
        for at, found in enumerate(findings)
    ]


def may_continue(earlier: VerseEvidence, later: VerseEvidence) -> bool:
    """Whether their text allows it: a title or a signature parts two poems, and so does another metre."""
    signed = earlier.signature and (earlier.author or earlier.credit)
    headed = later.heading and (later.poem_title or later.author or later.credit)
    return not signed and not headed and same_metre(earlier.text, later.text)


def find_continuations(
    ink: Pixels, blocks: Sequence[Box], pitch: float, read: Sequence[VerseEvidence]
) -> dict[int, int]:
    """From the index of each block that runs on, to the index of the block where it does."""
    links: dict[int, int] = {}
    from_the_top = sorted(enumerate(blocks), key=lambda item: item[1].y)
    for index, block in reversed(from_the_top):
        for other, following in from_the_top:
            next_column = -pitch < following.x - block.right < _GAP_SHARE * max(block.w, following.w)
            free = next_column and other != index and other not in links.values()
            if (
                free
                and may_continue(read[index], read[other])
                and _runs_on(ink, block, following, pitch, read[index])
            ):
                links[index] = other
                break
    return links


def _runs_on(ink: Pixels, block: Box, following: Box, pitch: float, read: VerseEvidence) -> bool:
    """`read` is of `block`. One with a title is no mere quotation, so less is asked of the layout."""
    above = _type_over(ink, following, pitch)
    if len(above) > _TYPE_LINES * pitch and _is_title(above[-round(pitch / 2) :], pitch):
        return False
    level = abs(following.y - block.y) < _LEVEL_LINES * pitch
    if level and following.h < block.h + _REACH_LINES * pitch:
        return True
    unfinished = re.search(r"[\w,;:]$", read.text or "") and following.y < block.bottom
    if read.poem_title and (
        unfinished or (following.y < _TOP_SHARE * len(ink) and len(above) < _TYPE_LINES * pitch)
    ):
        return True
    ends_level = abs(following.bottom - block.bottom) < _LEVEL_LINES * pitch
    higher = following.y < max(_HEAD_SHARE * len(ink), block.y)
    return len(above) < _RUNNING_HEAD_LINES * pitch and (
        ends_level or (higher and _at_foot(ink, block, pitch))
    )


def _type_over(ink: Pixels, block: Box, pitch: float) -> NDArray[np.bool_]:
    over = ink[max(block.y - round(_REACH_LINES * pitch), 0) : block.y, block.x : block.right]
    return _rows_of_type(_under_the_rule(over))


def may_run_on(ink: Pixels, block: Box, pitch: float, read: VerseEvidence) -> bool:
    """Whether a block stands at the head or the foot of its column, and nothing opens or closes it there."""
    text = (read.text or "").strip()
    opened, closed = read.poem_title or text.startswith('"'), read.signature or text.endswith('"')
    return (not opened and _at_head(ink, block, pitch)) or (not closed and _at_foot(ink, block, pitch))


def _at_head(ink: Pixels, block: Box, pitch: float) -> bool:
    return (
        block.y < _HEAD_SHARE * len(ink) and len(_type_over(ink, block, pitch)) < _RUNNING_HEAD_LINES * pitch
    )


def _at_foot(ink: Pixels, block: Box, pitch: float) -> bool:
    below = ink[block.bottom : block.bottom + round(_REACH_LINES * pitch), block.x : block.right]
    return block.bottom > _FOOT_SHARE * len(ink) and len(_rows_of_type(below)) < _TYPE_LINES * pitch


def _is_bare(beside: Pixels, width: int, pitch: float) -> bool:
    """Whether there is no room for another column of print `width` wide in a strip beside a block."""
    if not beside.size:
        return True
    strokes = np.abs(np.diff((beside > PRINT_LEVEL).astype(np.int8), axis=0)).sum(axis=0)
    return bool((strokes > len(beside) / pitch / 4).sum() < _GAP_SHARE * width / 1.5)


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

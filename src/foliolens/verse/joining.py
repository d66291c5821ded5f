"""Joins the blocks of one poem that a chorus, a stanza's number, a picture or a few odd lines have parted."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from foliolens.findings import Box
from foliolens.imaging.picture import Picture
from foliolens.verse.blocks import share_a_column
from foliolens.verse.candidates import Candidate
from foliolens.verse.reading.blocks import upright_view
from foliolens.verse.reading.breaks import heads_a_section
from foliolens.verse.reading.extent import NEXT_LINE, is_byline, is_centred, is_inset
from foliolens.verse.reading.further import are_verse
from foliolens.verse.reading.headings import is_display
from foliolens.verse.reading.names import is_capitals, is_label, opens_chorus
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.picture import read_passage
from foliolens.verse.reading.recogniser import shipped_recogniser
from foliolens.verse.reading.signatures import is_signature
from foliolens.verse.turning import turned_box

_WIDEST_GAP_LINES, _MOST_HEADING_LINES = 8, 2
_LEAST_SPACED_LINES = 3
"""Fewer lines than this, with a space beside them, may be a title or a word of introduction."""


def joined_over_gaps(
    page: Picture, turns: int, candidates: Sequence[Candidate], is_likely: Callable[[Candidate], bool]
) -> list[Candidate]:
    """`candidates` are in reading order, and the page is upright after `turns` quarter turns."""
    view = upright_view(page, turns)
    joined: list[Candidate] = []
    for lower in candidates:
        upper = joined[-1] if joined else None
        if upper and is_likely(upper) and is_likely(lower):
            boxes = [turned_box(one.box, turns, page) for one in (upper, lower)]
            pitch = (boxes[0].h + boxes[1].h) / max(upper.lines + lower.lines, 1)
            if _is_one_poem(view, boxes[0], boxes[1], pitch):
                joined[-1] = upper.joined(lower, round((boxes[1].y - boxes[0].bottom) / pitch))
                continue
        joined.append(lower)
    return joined


def _is_one_poem(page: Picture, upper: Box, lower: Box, pitch: float) -> bool:
    """Whether there are lines between two blocks, and they are a poem's."""
    if not share_a_column(upper, lower) or not pitch / 2 < lower.y - upper.bottom < _WIDEST_GAP_LINES * pitch:
        return False
    both = Box.around([upper, lower])
    around = Box.from_edges(both.x, upper.bottom - 3 * pitch, both.right, lower.y + 3 * pitch)
    passage = read_passage(page, around.intersection(both), pitch, shipped_recogniser())
    lines = [line for line in passage.body if upper.bottom < line.box.y + line.box.h / 2 < lower.y]
    if not lines:
        return False
    # A poem that begins with its number I is a new one.
    if all(is_label(line.text) for line in lines):
        return not any(line.text.strip(". ") in ("I", "1") for line in lines)
    before = passage.body[max(passage.body.index(lines[0]) - 1, 0)]
    is_heading = len(lines) <= _MOST_HEADING_LINES and all(is_inset(line, passage) for line in lines)
    if is_heading and is_display(lines[-1], passage) and heads_a_section(before, lines[0]):
        return not any(is_byline(line, passage) for line in lines)
    if opens_chorus(lines[0].text):
        return not any(line.text.isupper() for line in lines[1:])
    widest = max((b.middle - a.middle for a, b in pairwise(passage.body)), default=0)
    is_unbroken = widest < NEXT_LINE * passage.pitch or len(lines) >= _LEAST_SPACED_LINES
    turned_end = [before] if lines[0].text[0].islower() else []
    return (
        is_unbroken
        and are_verse([*turned_end, *lines], passage)
        and not any(_is_name(line, passage) for line in lines)
    )


def _is_name(line: Line, verse: Passage) -> bool:
    """Whether a line is set as a title or a signature is."""
    stands_out = is_inset(line, verse) or (is_centred(line, verse) and is_capitals(line.text))
    return is_signature(line, verse) or (stands_out and is_display(line, verse))

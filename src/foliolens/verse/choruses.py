"""Joins the blocks of a song that a "Chorus" line or a stanza's number has parted."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from foliolens.findings import Box
from foliolens.imaging.picture import Picture
from foliolens.verse.blocks import share_a_column
from foliolens.verse.candidates import Candidate
from foliolens.verse.reading.blocks import upright_view
from foliolens.verse.reading.names import is_label, opens_chorus
from foliolens.verse.reading.picture import read_passage
from foliolens.verse.reading.recogniser import shipped_recogniser
from foliolens.verse.turning import turned_box

_WIDEST_GAP_LINES = 6


def joined_over_choruses(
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
            if between := _label_lines(view, boxes[0], boxes[1], pitch):
                joined[-1] = replace(
                    max(upper, lower, key=lambda one: one.lines),
                    box=Box.around([upper.box, lower.box]),
                    lines=upper.lines + between + lower.lines,
                    stanzas=upper.stanzas + lower.stanzas,
                )
                continue
        joined.append(lower)
    return joined


def _label_lines(page: Picture, upper: Box, lower: Box, pitch: float) -> int:
    """How many lines lie between two blocks, if they belong to the song; otherwise 0."""
    if not share_a_column(upper, lower) or not pitch / 2 < lower.y - upper.bottom < _WIDEST_GAP_LINES * pitch:
        return 0
    both = Box.around([upper, lower])
    gap = Box.from_edges(both.x, upper.bottom, both.right, lower.y)
    lines = [line.text for line in read_passage(page, gap, pitch, shipped_recogniser()).body]
    # A poem that begins with its number I is a new one.
    labels = all(is_label(line) and line.strip(". ") not in ("I", "1") for line in lines)
    return (
        len(lines)
        if lines and (labels or (opens_chorus(lines[0]) and not any(map(str.isupper, lines[1:]))))
        else 0
    )

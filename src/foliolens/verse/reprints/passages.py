"""Counts what two texts share, and how they differ: evenly, as by misreading, or in whole words and lines."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.compiling import compiled
from foliolens.verse.reprints.alignment import AGREES, MISREAD, OWN, REPLACED, Places, Scores, align
from foliolens.verse.reprints.letters import KNOWN, LETTER, LINE_START, WORD_START, Letters

Counts = NDArray[np.float32]

GRADES = 4
_SHORTEST_WORD, _FIRM_PASSAGE, _CLEAN_RUN = 3, 20, 10
"""In letters."""


class OfText(IntEnum):
    """Columns that count the letters of one text. The first six are each split into `GRADES` columns."""

    FATES = 0
    WORDS = 4
    """In the words of shared passages, by how much of the word agrees."""
    LINES = 8
    """By how much of their line agrees."""
    AGREEING = 12
    """By the length of their run: to 3, 7, 15, and beyond."""
    DIFFERING = 16
    """Within shared passages, by the length of their run: 1, to 3, to 7, and beyond."""
    KNOWN_WORDS = 20
    """By their fate."""
    WHOLE_WORDS = 24
    """In differing runs that begin and end with a word."""
    AMID_CLEAN = 25
    """In differing runs of three or more, weighted by the agreeing runs on each side."""
    BETWEEN = 26
    """Unshared, between two passages."""
    SHARED_LINES = 27
    """This one counts lines: those of which most agrees."""


LONGER = len(OfText) + 6 * (GRADES - 1)
"""Where the columns of the longer text begin. Those of the shorter come first."""


class OfPair(IntEnum):
    """Columns that describe the pair."""

    BITS = 2 * LONGER
    """The evidence that the passages are no coincidence."""
    PASSAGES = BITS + 1
    WEAK = BITS + 2
    """Agreeing letters in passages so short that they may be stock phrases."""
    LONGEST = BITS + 3
    BACKWARD = BITS + 4
    """Agreeing letters in passages that come in another order."""
    HEAD = BITS + 5
    """Unshared letters that both texts have before the first passage."""
    TAIL = BITS + 6
    FACING = BITS + 7
    """Likewise between passages."""
    MID_LINE = BITS + 8
    """Those of the last three that are in a line which is partly shared."""
    LIKENESS = BITS + 9
    """Of the misread letters to their originals."""
    SLIPS = BITS + 10
    """Stray and lost letters."""
    DRIFT = BITS + 11
    """Letters by which replaced stretches differ in length."""


COLUMNS = 2 * LONGER + len(OfPair)


@compiled
def count_pairs(
    joined: Letters,
    starts: NDArray[np.int64],
    shorter: NDArray[np.intp],
    longer: NDArray[np.intp],
    likeness: Scores,
    strictness: float,
    room: Scores,
    latest: Places,
) -> Counts:
    """Shape (pairs, COLUMNS); all 0 for a pair that shares nothing. The last four are as for `align`."""
    counts = np.zeros((len(shorter), COLUMNS), np.float32)
    for pair in range(len(shorter)):
        a = joined[starts[shorter[pair]] : starts[shorter[pair] + 1]]
        b = joined[starts[longer[pair]] : starts[longer[pair] + 1]]
        fates, other_fates, places, bits = align(a, b, likeness, strictness, room, latest)
        if bits:
            row = counts[pair]
            row[OfPair.BITS] = bits
            _count_text(a, fates, row[:LONGER])
            _count_text(b, other_fates, row[LONGER:])
            _count_passages(a, b, fates, other_fates, places, likeness, row)
    return counts


@compiled
def _count_text(text: Letters, fates: Letters, counts: Counts) -> None:
    word = line = word_agreeing = line_agreeing = last_shared = run = clean = unsettled = 0
    for at in range(len(text)):
        is_last = at + 1 == len(text)
        fate, agrees, next_fate = fates[at], fates[at] == AGREES, OWN if is_last else fates[at + 1]
        next_marks = WORD_START | LINE_START if is_last else text[at + 1]
        counts[OfText.FATES + fate] += 1
        counts[OfText.KNOWN_WORDS + fate] += text[at] >= KNOWN
        word, word_agreeing, line, line_agreeing = (
            word + 1,
            word_agreeing + agrees,
            line + 1,
            line_agreeing + agrees,
        )
        if next_marks & WORD_START:
            if word >= _SHORTEST_WORD and fate != OWN and fates[at + 1 - word] != OWN:
                counts[OfText.WORDS + (GRADES - 1) * word_agreeing // word] += word
            word = word_agreeing = 0
        if next_marks & LINE_START:
            counts[OfText.LINES + min(GRADES * line_agreeing // line, GRADES - 1)] += line
            counts[OfText.SHARED_LINES] += 2 * line_agreeing > line
            line = line_agreeing = 0
        if fate == OWN:
            continue
        counts[OfText.BETWEEN] += at - last_shared if last_shared else 0
        last_shared, run = at + 1, run + 1
        if next_fate != OWN and agrees == (next_fate == AGREES):
            continue
        if agrees:
            counts[OfText.AGREEING + (run > 3) + (run > 7) + (run > 15)] += run
            counts[OfText.AMID_CLEAN] += unsettled * min(run, clean, _CLEAN_RUN) / _CLEAN_RUN
            clean, unsettled = run, 0
        else:
            counts[OfText.DIFFERING + (run > 1) + (run > 3) + (run > 7)] += run
            counts[OfText.WHOLE_WORDS] += run if next_marks & text[at + 1 - run] & WORD_START else 0
            unsettled = run if run >= _SHORTEST_WORD else 0
        run = 0


@compiled
def _count_passages(
    a: Letters,
    b: Letters,
    fates: Letters,
    other_fates: Letters,
    places: Places,
    likeness: Scores,
    counts: Counts,
) -> None:
    start = agreeing = reached = 0
    for at in range(len(a)):
        if fates[at] == OWN:
            start = at + 1
            continue
        agreeing += fates[at] == AGREES
        if fates[at] == MISREAD:
            counts[OfPair.LIKENESS] += likeness[a[at] & LETTER, b[places[at]] & LETTER]
        if at + 1 < len(a) and 0 <= places[at + 1] - places[at] <= 2:
            if places[at + 1] - places[at] != 1:
                counts[OfPair.DRIFT if fates[at + 1] == REPLACED else OfPair.SLIPS] += 1
            continue
        counts[OfPair.PASSAGES] += 1
        counts[OfPair.WEAK] += agreeing if agreeing < _FIRM_PASSAGE else 0
        counts[OfPair.LONGEST] = max(counts[OfPair.LONGEST], agreeing)
        counts[OfPair.BACKWARD] += agreeing if places[at] < reached else 0
        for end, step, edge in ((start, -1, OfPair.HEAD), (at, 1, OfPair.TAIL)):
            own, in_line, to_edge = _own_letters(a, fates, end, step)
            other_own, other_in_line, _ = _own_letters(b, other_fates, int(places[end]), step)
            counts[edge if to_edge else OfPair.FACING] += min(own, other_own)
            counts[OfPair.MID_LINE] += min(in_line, other_in_line)
        start, agreeing, reached = at + 1, 0, places[at]


@compiled
def _own_letters(text: Letters, fates: Letters, origin: int, step: int) -> tuple[int, int, bool]:
    """How many unshared letters lie next to `origin` in one direction; how many of them are in its line; and
    whether they reach the edge of the text."""
    at, own, in_line, same_line = origin + step, 0, 0, True
    while 0 <= at < len(text) and fates[at] == OWN:
        same_line &= not text[at + (step < 0)] & LINE_START
        at, own, in_line = at + step, own + 1, in_line + same_line
    return own, in_line, not 0 <= at < len(text)

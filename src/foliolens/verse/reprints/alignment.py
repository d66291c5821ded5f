"""Reads one text as a copy of parts of another, and says what became of each letter of both.

This is Viterbi's algorithm for a pair hidden Markov model (Durbin and others, *Biological Sequence Analysis*,
1998). At each letter the shorter text is in one of three states: copying the other, with misreadings; keeping
step with it in other letters; or on its own, from where it may start copying anywhere. So lines may be
lost, added or reordered. Every step takes one letter of the shorter text, which lets a row be vectorised.
"""

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.compiling import compiled
from foliolens.verse.reprints.letters import LETTER, Letters

Scores = NDArray[np.int16]
Places = NDArray[np.int32]

OWN, REPLACED, MISREAD, AGREES = range(4)
"""The fates of a letter. A replaced one lies within a shared passage, and was rewritten or garbled."""

STEPS_PER_BIT = 8
"""Scores are log odds against chance, kept as 16-bit integers in these steps."""
MISREAD_COST, SLIP_COST, REPLACING_COST, DRIFT_COST, REPLACED_COST = 22, 32, 52, 8, 2
"""In steps, for texts that differ in about a fifth of their letters: a wrong letter; a stray or lost one; the
start of a replaced stretch; each letter by which its lengths differ; and each of its letters."""
SURPRISE_SHARE = 0.75
"""A letter that agrees scores this share of its surprise, since its neighbours partly foretell it."""
ENTRY_BITS = 9
"""What it costs to start copying, beyond naming the place."""
BLOCK, WINDOW = 512, 1536
"""In letters. Each block of the shorter text is aligned with the likeliest window of the longer."""
ANCHOR_TRIPLES, LETTERS_PER_TRIPLE, TRIPLE_DECAY = 7.5, 32, 0.08
"""A block is not aligned unless so many runs of three letters agree along one diagonal, or one for so many of
its letters. Each letter between two of them takes the last figure off their count."""
_BAND_BITS = 3
_MOST_TRIED, _LETTERS_PER_TRY = 32, 2000
"""Places tried for one run of three letters, and one more for so many letters of the longer text. It bounds
the time for texts that repeat themselves."""
_MARGIN = 2
_IMPOSSIBLE = -20_000
_COPYING, _REPLACING, _APART = range(3)


def workspace() -> tuple[Scores, Places]:
    """Room for `align` to work in, which serves any number of pairs in turn."""
    return np.empty(2 * (BLOCK + 1) * (WINDOW + _MARGIN), np.int16), np.full(1 << 15, -1, np.int32)


@compiled
def align(
    short: Letters, long: Letters, likeness: Scores, strictness: float, room: Scores, latest: Places
) -> tuple[Letters, Letters, Places, float]:
    """The fate of each letter of `short` and of `long`; where each of `short` lies in `long`, or -1; and the
    bits of evidence that their passages are no coincidence.

    `likeness[x, y]` is taken off the cost of misreading letter x as y. `strictness` multiplies the agreement
    that a block needs to be aligned at all. The rest is from `workspace`.
    """
    fates, other_fates = np.zeros(len(short), np.uint8), np.zeros(len(long), np.uint8)
    places, steps = np.full(len(short), -1, np.int32), 0
    entry = int(STEPS_PER_BIT * (np.log2(len(long)) + ENTRY_BITS))
    blocks = (len(short) + BLOCK - 1) // BLOCK
    anchors = _anchors(short, long, blocks, strictness, latest)
    for block in range(blocks):
        if anchors[block] < 0:
            continue
        start, end = len(short) * block // blocks, len(short) * (block + 1) // blocks
        first = max(min(anchors[block] - WINDOW // 2, len(long) - WINDOW), 0)
        a, b = short[start:end], long[first : first + WINDOW]
        shape = len(a) + 1, 2, len(b) + _MARGIN
        table, gains = room[: shape[0] * shape[1] * shape[2]].reshape(shape), _gains(b, likeness)
        apart = _fill(a, gains, entry, table)
        steps += apart[-1]
        own = fates[start:end], other_fates[first : first + WINDOW], places[start:end]
        _trace(a, b, gains, table, apart, *own, first)
    return fates, other_fates, places, steps / STEPS_PER_BIT


@compiled
def _triple(text: Letters, at: int) -> int:
    return int((text[at] & LETTER) << 10 | (text[at + 1] & LETTER) << 5 | text[at + 2] & LETTER)


@compiled
def _anchors(short: Letters, long: Letters, blocks: int, strictness: float, latest: Places) -> Places:
    """For each block, the place in `long` where it agrees best, or -1. `latest` is left as it came."""
    earlier = np.empty(len(long), np.int32)
    for j in range(len(long) - 2):
        triple = _triple(long, j)
        earlier[j], latest[triple] = latest[triple], j
    anchors, most_tried = np.full(blocks, -1, np.int32), _MOST_TRIED + len(long) // _LETTERS_PER_TRY
    for block in range(blocks):
        start, end = len(short) * block // blocks, len(short) * (block + 1) // blocks
        best = strictness * min(ANCHOR_TRIPLES, (end - start) / LETTERS_PER_TRIPLE)
        bands = np.zeros(((len(long) + end - start) >> _BAND_BITS) + 2)
        for i in range(end - start - 2):
            j, tried, decay = latest[_triple(short, start + i)], 0, TRIPLE_DECAY * i
            while j >= 0 and tried < most_tried:
                band = (j - i + end - start) >> _BAND_BITS
                for near in (band, band + 1):
                    bands[near] = max(bands[near], decay) + 1
                    if bands[near] - decay > best:
                        best, anchors[block] = bands[near] - decay, j
                j, tried = earlier[j], tried + 1
    for j in range(len(long) - 2):
        latest[_triple(long, j)] = -1
    return anchors


@compiled
def _gains(b: Letters, likeness: Scores) -> Scores:
    """Shape (32, letters of `b`): the score for each letter that may stand in each place."""
    counts = np.ones(LETTER + 1)
    for letter in b:
        counts[letter & LETTER] += 1
    scores = np.empty((LETTER + 1, LETTER + 1), np.int16)
    for x in range(LETTER + 1):
        for y in range(LETTER + 1):
            scores[x, y] = likeness[x, y] - MISREAD_COST
        scores[x, x] = STEPS_PER_BIT * SURPRISE_SHARE * np.log2((len(b) + LETTER + 1) / counts[x])
    gains = np.empty((LETTER + 1, len(b)), np.int16)
    for x in range(LETTER + 1):
        for j in range(len(b)):
            gains[x, j] = scores[x, b[j] & LETTER]
    return gains


@compiled
def _fill(a: Letters, gains: Scores, entry: int, table: Scores) -> Scores:
    """Fills `table[letters of a taken, state, place in b]`, and gives the best scores for being apart."""
    apart, narrow = np.zeros(len(a) + 1, np.int16), np.int16
    for j in range(table.shape[2]):
        table[0, _COPYING, j] = table[0, _REPLACING, j] = _IMPOSSIBLE
    for i in range(len(a)):
        gain, best, entering = gains[a[i] & LETTER], apart[i], narrow(apart[i] - entry)
        copied, replaced = table[i, _COPYING], table[i, _REPLACING]
        copying, replacing = table[i + 1, _COPYING], table[i + 1, _REPLACING]
        for j in range(_MARGIN):
            copying[j] = replacing[j] = _IMPOSSIBLE
        # Narrowing each sum keeps the compiler to 16-bit lanes, which is four times as fast.
        for j in range(len(gain)):
            before = max(copied[j + 1], replaced[j + 1], narrow(copied[j] - SLIP_COST), entering)
            score = max(narrow(before + gain[j]), narrow(copied[j + 2] - SLIP_COST))
            copying[j + 2], best = score, max(best, score)
        for j in range(len(gain)):
            drifting = narrow(max(replaced[j], replaced[j + 2]) - DRIFT_COST)
            before = max(replaced[j + 1], drifting, narrow(copied[j + 1] - REPLACING_COST))
            replacing[j + 2] = before - REPLACED_COST
        apart[i + 1] = best
    return apart


@compiled
def _trace(
    a: Letters,
    b: Letters,
    gains: Scores,
    table: Scores,
    apart: Scores,
    fates: Letters,
    other_fates: Letters,
    places: Places,
    offset: int,
) -> None:
    """Follows the best path back, and writes the fates and places along it."""
    state, column = _APART, 0
    for i in range(len(a) - 1, -1, -1):
        if state == _APART:
            if apart[i + 1] == apart[i]:
                continue
            state, column = _COPYING, 0
            while table[i + 1, _COPYING, column] != apart[i + 1]:
                column += 1
        j, score = column - _MARGIN, table[i + 1, state, column]
        copied, replaced = table[i, _COPYING], table[i, _REPLACING]
        if state == _REPLACING:
            fate, score, moved = REPLACED, score + REPLACED_COST, 1
            if score == copied[column - 1] - REPLACING_COST:
                state = _COPYING
            elif score != replaced[column - 1]:
                moved = 0 if score == replaced[column] - DRIFT_COST else 2
        elif score == copied[column] - SLIP_COST:
            fate, moved = MISREAD, 0
        else:
            fate = AGREES if a[i] & LETTER == b[j] & LETTER else MISREAD
            score, moved = score - gains[a[i] & LETTER, j], 1
            if score == replaced[column - 1]:
                state = _REPLACING
            elif score == copied[column - 2] - SLIP_COST:
                moved = 2
            elif score != copied[column - 1]:
                state = _APART
        fates[i], places[i], other_fates[j] = fate, offset + j, max(other_fates[j], fate)
        if moved == 2:
            other_fates[j - 1] = max(other_fates[j - 1], min(fate, MISREAD))
        column -= moved

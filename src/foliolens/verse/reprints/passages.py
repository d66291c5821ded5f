"""Finds the passages that two texts share, in any order and through misread letters.

Runs of letters that agree exactly are chained where they follow closely in both texts. A chain that chance
would not give is a passage. What lies between its runs was either misread or rewritten.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.compiling import compiled
from foliolens.verse.reprints.letters import DOUBTFUL

Letters = NDArray[np.uint8]
Counts = NDArray[np.int32]

SHORTEST_RUN = 3
"""In letters. Runs of two found no more reprints, and took far longer."""
WIDEST_GAP, WIDEST_SHIFT = 24, 5
"""In letters: between two runs of a passage, and the most by which the texts differ in that."""
LETTER_BITS, JOINT_BITS, GAP_BITS, SHIFT_BITS = 3.0, 3.0, 0.35, 1.0
"""Evidence against chance: what a letter that agrees adds, and what a joint between two runs takes off, in
itself and for each letter of its gap and of its shift."""
SPARE_BITS = 5.0
"""A passage has this much evidence beyond the best chance match of two such texts."""
FEWEST_EDITS, EDITED_SHARE, KNOWN_SHARE = 3, 0.6, 0.7
"""A gap was rewritten where it takes so many edits, in such a share of its letters, and such a share of it
is known words in both texts."""
_FEWEST_BITS = 14.0
"""Weaker chains are not looked at."""
_MOST_TRIED = 48
"""Places tried for one run's opening. It bounds the time for texts that repeat themselves."""
_START_A, _START_B, _LENGTH, _BEFORE = range(4)
"""The columns of a table of runs; the last is the row of the run before, in its chain."""


class Shared(NamedTuple):
    """One value of each for each pair of texts. All but `bits` count letters."""

    letters: Counts
    """In shared passages. A letter of either text counts once."""
    rewritten: Counts
    """Within those passages, where one text has known words and the other has different ones."""
    apart: Counts
    """Of known words outside those passages, in the text that has fewer."""
    bits: Counts
    """The evidence that the passages are no coincidence."""


def shared_passages(
    joined: Letters, starts: NDArray[np.int64], first: NDArray[np.intp], second: NDArray[np.intp]
) -> Shared:
    """Compares signatures `first[i]` and `second[i]`. The k-th is `joined[starts[k] : starts[k + 1]]`."""
    counts = np.zeros((len(first), len(Shared._fields)), np.int32)
    _compare_all(joined, starts, np.minimum(first, second), np.maximum(first, second), counts)
    return Shared(*counts.T)


@compiled
def known_letters(letters: Letters) -> int:
    """How many belong to known words."""
    count = 0
    for letter in letters:
        count += not letter & DOUBTFUL
    return count


@compiled
def _compare_all(
    joined: Letters,
    starts: NDArray[np.int64],
    first: NDArray[np.intp],
    second: NDArray[np.intp],
    counts: Counts,
) -> None:
    latest = np.full(1 << 15, -1, np.int16)
    for pair in range(len(first)):
        a = joined[starts[first[pair]] : starts[first[pair] + 1]]
        b = joined[starts[second[pair]] : starts[second[pair] + 1]]
        runs = _exact_runs(a, b, latest)
        _count_passages(a, b, runs, _chain(runs, len(a), len(b)), counts[pair])


@compiled
def _agree(one: int, other: int) -> bool:
    return one | DOUBTFUL == other | DOUBTFUL


@compiled
def _opening(text: Letters, at: int) -> int:
    """A number of 15 bits for the three letters from `at`."""
    return int((text[at] & 31) << 10 | (text[at + 1] & 31) << 5 | text[at + 2] & 31)


@compiled
def _exact_runs(a: Letters, b: Letters, latest: NDArray[np.int16]) -> Counts:
    """A row for each run that cannot be lengthened, in `a`'s order. `latest` is left as it came, all -1."""
    earlier = np.empty(len(b), np.int16)
    for j in range(len(b) - 2):
        earlier[j], latest[_opening(b, j)] = latest[_opening(b, j)], j
    runs, count = np.empty((len(a) * min(_MOST_TRIED, len(b) // 64 + 4), 4), np.int32), 0
    for i in range(len(a) - 2):
        j, tried = latest[_opening(a, i)], 0
        while j >= 0 and tried < _MOST_TRIED and count < len(runs):
            if i == 0 or j == 0 or not _agree(a[i - 1], b[j - 1]):
                length = 0
                while i + length < len(a) and j + length < len(b) and _agree(a[i + length], b[j + length]):
                    length += 1
                runs[count, _START_A], runs[count, _START_B], runs[count, _LENGTH] = i, j, length
                count += length >= SHORTEST_RUN
            j, tried = earlier[j], tried + 1
    for j in range(len(b) - 2):
        latest[_opening(b, j)] = -1
    return runs[:count]


@compiled
def _chain(runs: Counts, length_a: int, length_b: int) -> NDArray[np.float32]:
    """Gives each run its best forerunner, and returns the evidence of the chain that ends in each."""
    bits = np.empty(len(runs), np.float32)
    on_diagonal = np.empty(length_a + length_b + 2 * WIDEST_SHIFT, np.int32)
    ends = np.full(len(on_diagonal), -2 * WIDEST_GAP, np.int32)
    for run in range(len(runs)):
        i, j, length = runs[run, _START_A], runs[run, _START_B], runs[run, _LENGTH]
        diagonal, inherited, before = j - i + length_a + WIDEST_SHIFT, 0.0, -1
        for shift in range(-WIDEST_SHIFT, WIDEST_SHIFT + 1):
            gap = i - ends[diagonal - shift] + min(shift, 0)
            if -length < gap <= WIDEST_GAP:
                # Where runs overlap, the letters of the overlap must not count twice.
                cost = JOINT_BITS + SHIFT_BITS * abs(shift) + max(GAP_BITS * gap, -LETTER_BITS * gap)
                other = on_diagonal[diagonal - shift]
                if bits[other] - cost > inherited:
                    inherited, before = bits[other] - cost, other
        bits[run], runs[run, _BEFORE] = inherited + LETTER_BITS * length, before
        on_diagonal[diagonal], ends[diagonal] = run, i + length
    return bits


@compiled
def _count_passages(a: Letters, b: Letters, runs: Counts, bits: NDArray[np.float32], counts: Counts) -> None:
    """Fills `counts` with the fields of `Shared`, taking the strongest chains first."""
    taken_a, taken_b = np.zeros(len(a), np.uint8), np.zeros(len(b), np.uint8)
    used, row = np.zeros(len(runs), np.uint8), np.empty(WIDEST_GAP + WIDEST_SHIFT + 1, np.int32)
    letters, rewritten, evidence = 0, 0, 0
    chance = np.log2(len(a) * len(b))
    ends = np.flatnonzero(bits > _FEWEST_BITS)
    for last in ends[np.argsort(-bits[ends])]:
        if used[last] or bits[last] < chance + SPARE_BITS:
            continue
        run, before, own_rewritten = last, runs[last, _BEFORE], 0
        used[run] = True
        while before >= 0 and not used[before]:
            gap_a = a[runs[before, _START_A] + runs[before, _LENGTH] : runs[run, _START_A]]
            gap_b = b[runs[before, _START_B] + runs[before, _LENGTH] : runs[run, _START_B]]
            own_rewritten += _rewritten(gap_a, gap_b, row)
            used[before] = True
            run, before = before, runs[before, _BEFORE]
        own_bits = bits[last] - (bits[before] if before >= 0 else 0.0) - chance
        span_a = taken_a[runs[run, _START_A] : runs[last, _START_A] + runs[last, _LENGTH]]
        span_b = taken_b[runs[run, _START_B] : runs[last, _START_B] + runs[last, _LENGTH]]
        fresh = min(len(span_a) - np.count_nonzero(span_a), len(span_b) - np.count_nonzero(span_b))
        if own_bits >= SPARE_BITS and 2 * fresh > min(len(span_a), len(span_b)):
            span_a[:], span_b[:] = DOUBTFUL, DOUBTFUL
            letters, rewritten, evidence = (
                letters + int(fresh),
                rewritten + own_rewritten,
                evidence + int(own_bits),
            )
            chance = np.log2((len(a) - letters + 1) * (len(b) - letters + 1))
    apart = min(known_letters(a | taken_a), known_letters(b | taken_b))
    counts[0], counts[1], counts[2], counts[3] = letters, rewritten, apart, evidence


@compiled
def _rewritten(gap_a: Letters, gap_b: Letters, row: Counts) -> int:
    """How many letters of a gap are other words."""
    if min(len(gap_a), len(gap_b)) < 2:
        return 0
    if known_letters(gap_a) < KNOWN_SHARE * len(gap_a) or known_letters(gap_b) < KNOWN_SHARE * len(gap_b):
        return 0
    edits = _edit_distance(gap_a, gap_b, row)
    return edits if edits >= max(FEWEST_EDITS, EDITED_SHARE * max(len(gap_a), len(gap_b))) else 0


@compiled
def _edit_distance(a: Letters, b: Letters, row: Counts) -> int:
    """Levenshtein's. `row` is room to work in, longer than `b`."""
    for j in range(len(b) + 1):
        row[j] = j
    for i in range(len(a)):
        diagonal, row[0] = row[0], i + 1
        for j in range(len(b)):
            replaced = diagonal + (not _agree(a[i], b[j]))
            diagonal, row[j + 1] = row[j + 1], min(replaced, row[j] + 1, row[j + 1] + 1)
    return int(row[len(b)])

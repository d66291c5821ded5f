"""Finds, for each string, the others with which it shares the most rare runs of symbols.

Every place in every string is sorted by the symbols that follow it, as in a suffix array. Neighbours in that
order share the longest run that the collection offers, so the length that counts as rare grows with the
collection by itself. Each place gives its neighbour's string a vote.

MinHash misses many badly read copies, which share as little as a twentieth of their runs:
`python -m benchmarks.reprint_candidates` compares them.
"""

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import Strings
from foliolens.imaging.compiling import compiled
from foliolens.learning.reports import Progress

SYMBOL_BITS = 5
SHORTEST_RUN, LONGEST_RUN = 5, 12
"""In symbols. The longest fills a 64-bit key."""
PLACES_PER_STRING, SYMBOLS_PER_PLACE = 256, 8
"""About as many as vote. A longer string is sampled, but not so thinly that an excerpt of it is missed."""
_PASSES = 16
"""Places are sorted a share at a time, which bounds the memory."""
_LOTS = 1 << 16
_LENGTH_BITS = 4
_SYMBOL_MASK = (1 << SYMBOL_BITS) - 1
_KEY_MASK = (1 << SYMBOL_BITS * LONGEST_RUN) - 1
_GOLDEN_RATIO = 0x9E3779B1
"""Knuth's multiplier for hashing to 32 bits."""

Integers = NDArray[np.int64]


def nearest_strings(
    strings: Strings, members: NDArray[np.intp], count: int, progress: Progress
) -> NDArray[np.int32]:
    """Shape (members, count): positions in `members`; -1 where there are too few."""
    starts, ends = strings.starts[members], strings.starts[members + 1]
    # A ballot holds a string and the length of the run shared with it. A sample may exceed its mean.
    voters = np.maximum(PLACES_PER_STRING, (ends - starts) // SYMBOLS_PER_PLACE)
    rooms = np.concatenate([[0], np.cumsum(np.minimum(ends - starts, voters * 5 // 4))])
    ballots, filled = np.empty(rooms[-1], np.uint32), rooms[:-1].copy()
    for share in progress(range(_PASSES), "Finding candidates"):
        keys, owners = _places(strings.joined, starts, ends, voters, share, 2 * rooms[-1] // _PASSES)
        order = np.argsort(keys)
        _vote(keys[order], owners[order], ballots, rooms, filled)
    return _most_voted(ballots, rooms, filled, count)


@compiled
def _places(
    joined: NDArray[np.uint8], starts: Integers, ends: Integers, voters: Integers, share: int, most: int
) -> tuple[Integers, NDArray[np.int32]]:
    """The keys of one pass's places, and the string that each is in."""
    keys, owners, count = np.empty(most + 1, np.int64), np.empty(most + 1, np.int32), 0
    for owner in range(len(starts)):
        start, end = starts[owner], ends[owner]
        sampled, key = _LOTS * voters[owner] // (end - start), 0
        for place in range(start, end + LONGEST_RUN - SHORTEST_RUN):
            key = (key << SYMBOL_BITS | (joined[place] & _SYMBOL_MASK if place < end else 0)) & _KEY_MASK
            # The lot goes by the opening symbols, so that copies of one text draw the same places.
            lot = (key >> SYMBOL_BITS * (LONGEST_RUN - SHORTEST_RUN)) * _GOLDEN_RATIO >> 16 & _LOTS - 1
            keys[count], owners[count] = key, owner
            count += (
                (lot % _PASSES == share)
                & (lot < sampled)
                & (place - start >= LONGEST_RUN - 1)
                & (count < most)
            )
    return keys[:count], owners[:count]


@compiled
def _vote(
    keys: Integers, owners: NDArray[np.int32], ballots: NDArray[np.uint32], rooms: Integers, filled: Integers
) -> None:
    """Each place votes for whichever of its two neighbours shares the longer run with it."""
    before = 0
    for place in range(len(keys)):
        owner, after = owners[place], 0
        if place + 1 < len(keys) and owners[place + 1] != owner:
            after, differing = LONGEST_RUN, keys[place] ^ keys[place + 1]
            while differing:
                after, differing = after - 1, differing >> SYMBOL_BITS
        length, neighbour = (before, place - 1) if before > after else (after, place + 1)
        if length >= SHORTEST_RUN and filled[owner] < rooms[owner + 1]:
            ballots[filled[owner]] = owners[neighbour] << _LENGTH_BITS | length
            filled[owner] += 1
        before = after


@compiled
def _most_voted(
    ballots: NDArray[np.uint32], rooms: Integers, filled: Integers, count: int
) -> NDArray[np.int32]:
    nearest = np.full((len(filled), count), -1, np.int32)
    votes = np.zeros(len(filled), np.int32)
    for owner in range(len(filled)):
        own, best = ballots[rooms[owner] : filled[owner]], np.zeros(count, np.int32)
        for ballot in own:
            votes[ballot >> _LENGTH_BITS] += (ballot & (1 << _LENGTH_BITS) - 1) - SHORTEST_RUN + 1
        for ballot in own:
            other = ballot >> _LENGTH_BITS
            weakest = np.argmin(best)
            if votes[other] > best[weakest]:
                best[weakest], nearest[owner, weakest] = votes[other], other
            votes[other] = 0
    return nearest

"""Finds the few pairs that are worth judging, in time that grows about linearly."""

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import Points, Strings
from foliolens.learning.neighbours import nearest_points
from foliolens.learning.reports import Progress

Indexes = NDArray[np.intp]

ALL_PAIRS_UP_TO = 200
"""So few signatures have at most 20,000 pairs, which take under a second to judge."""
NEAREST_POINTS = 10
FEWEST_STRINGS, MOST_STRINGS, STRING_PAIRS = 6, 40, 60_000
"""Candidates for each string. A small collection can afford more, up to so many pairs in all."""


def candidate_pairs(space: Points | Strings, among: Indexes, progress: Progress) -> tuple[Indexes, Indexes]:
    """Pairs of the signatures `among`, which ascend. Each pair comes once, with its lower index first."""
    found = [np.empty(0, np.int64)]
    for members in _comparable(space, among):
        if len(members) <= ALL_PAIRS_UP_TO:
            first, second = np.triu_indices(len(members), 1)
        else:
            nearest = _nearest(space, members, progress)
            first, rank = np.nonzero((nearest >= 0) & (nearest != np.arange(len(members))[:, None]))
            second = nearest[first, rank].astype(np.intp)
        found.append(members[np.minimum(first, second)] << 32 | members[np.maximum(first, second)])
    codes = np.sort(np.concatenate(found))
    codes = codes[np.diff(codes, prepend=-1) > 0]
    return codes >> 32, codes & 0xFFFFFFFF


def _comparable(space: Points | Strings, among: Indexes) -> list[Indexes]:
    if isinstance(space, Strings) or space.kinds is None:
        return [among]
    by_kind = among[np.argsort(space.kinds[among], kind="stable")]
    return np.split(by_kind, np.flatnonzero(np.diff(space.kinds[by_kind])) + 1)


def _nearest(space: Points | Strings, members: Indexes, progress: Progress) -> NDArray[np.integer]:
    """A row for each member, of positions in `members`; -1 where there are too few."""
    if isinstance(space, Points):
        if space.nearest is not None and len(members) == len(space.vectors):
            return space.nearest
        return nearest_points(space.vectors[members], NEAREST_POINTS + 1, progress)[1]
    from foliolens.groups.shared_runs import nearest_strings

    count = min(max(STRING_PAIRS // len(members), FEWEST_STRINGS), MOST_STRINGS)
    return nearest_strings(space, members, count, progress)

"""Forms groups from judged pairs, the surest first, without letting a chain of pairs join unlike things."""

from collections.abc import Mapping

import numpy as np

from foliolens.grouping import Judge, Verdict
from foliolens.groups.candidates import Indexes

ALIKE_SHARE = 1 / 2
"""More than this share of the pairs between two groups must be alike."""
EXCERPT_SHARE, EXCERPTS_SHARE = 1 / 8, 0.3
"""The same where a `WITHIN` pair links them: for one or two members, and for more. The second is higher, so
that one text which holds two poems does not join the reprints of both."""
CHECKED_PAIRS_IN_ALL = 1_000_000
FEWEST_CHECKED, MOST_CHECKED = 12, 4096
"""Pairs judged before two groups merge: every one in a small collection, a sample in a large one."""


class Partition:
    """Signatures in groups. Each starts alone, and a group is known by its leader, one of its members."""

    def __init__(self, count: int, judge: Judge, names: Mapping[int, str]) -> None:
        """Signatures that have different `names` never share a group."""
        self.leaders = list(range(count))
        self._judge = judge
        self._members: dict[int, list[int]] = {}
        self._names, self._known = dict(names), frozenset(names)
        self._refused: set[tuple[float | None, ...]] = set()
        self._checked = min(max(CHECKED_PAIRS_IN_ALL // max(count, 1), FEWEST_CHECKED), MOST_CHECKED)
        self._chance = np.random.default_rng(0)

    def group_leaders(self) -> Indexes:
        """Of the groups of two or more, ascending."""
        return np.array(sorted(self._members), np.intp)

    def link(self, first: int, second: int, verdict: int) -> None:
        """Merges the groups of a pair that was judged the same, if their other members agree."""
        kept, merged = self.leaders[first], self.leaders[second]
        if kept == merged:
            return
        larger, smaller = self._members.get(kept, [kept]), self._members.get(merged, [merged])
        if (len(larger), merged) < (len(smaller), kept):
            kept, merged, larger, smaller = merged, kept, smaller, larger
        share: float | None = ALIKE_SHARE
        if verdict == Verdict.WITHIN:
            share = EXCERPT_SHARE if len(smaller) <= 2 else EXCERPTS_SHARE
            if len(smaller) <= 2 and kept in self._names and self._known & {first, second}:
                share = None  # A known text is surely one whole, however little its excerpts share.
        attempt = kept, merged, len(larger), len(smaller), share
        names = {self._names[leader] for leader in (kept, merged) if leader in self._names}
        if len(names) > 1 or attempt in self._refused:
            return
        if len(larger) > 1 and not self._agree(larger, smaller, share):
            self._refused.add(attempt)
            return
        for member in smaller:
            self.leaders[member] = kept
        larger += smaller
        self._members[kept] = larger
        self._members.pop(merged, None)
        if names:
            self._names[kept] = names.pop()

    def _agree(self, larger: list[int], smaller: list[int], share: float | None) -> bool:
        """Whether nothing speaks against a merger, and more than `share` of the pairs are alike."""
        count = len(larger) * len(smaller)
        picks = (
            range(count)
            if count <= self._checked
            else self._chance.choice(count, self._checked, False).tolist()
        )
        first = np.array([larger[pick % len(larger)] for pick in picks], np.intp)
        second = np.array([smaller[pick // len(larger)] for pick in picks], np.intp)
        _, verdicts, support = self._judge(first, second)
        if verdicts.min() == Verdict.DIFFERENT or (support is not None and support.sum() < 0):
            return False
        return share is None or bool(np.count_nonzero(verdicts >= Verdict.ALIKE) > share * len(verdicts))

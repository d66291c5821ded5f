"""From signatures to groups and lists of similar ones. It knows nothing of runs or tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import Grouping, Judge, Judgements, Verdict
from foliolens.groups.candidates import Indexes, candidate_pairs
from foliolens.groups.forming import Partition
from foliolens.learning.reports import Progress, silent

MOST_SIMILAR = 10
SIMILAR = np.dtype([("index", "<i4"), ("score", "<f4")])
ALONE = -1
_PAIRS_PER_BATCH = 20_000


@dataclass(frozen=True)
class Outcome:
    firsts: Indexes
    """For each signature, the lowest index in its group; `ALONE` where it has no group."""
    names: dict[int, str]
    """By the lowest index in a group, or by the index of a signature that stands alone."""
    suggestions: NDArray[np.void]
    """Of the type `SIMILAR`: each signature's list, end to end."""
    starts: Indexes

    def name(self, index: int) -> str | None:
        """From the known signatures."""
        return self.names.get(index if self.firsts[index] == ALONE else int(self.firsts[index]))

    def similar(self, index: int) -> NDArray[np.void]:
        """The nearest others, best first."""
        return self.suggestions[self.starts[index] : self.starts[index + 1]]


def find_groups(
    grouping: Grouping,
    signatures: Sequence[bytes],
    labels: Sequence[str],
    known: Mapping[bytes, str] = MappingProxyType({}),
    progress: Progress = silent,
) -> Outcome:
    """Groups the signatures, of which the empty ones stand alone.

    `known` gives names by signature. These take part in forming groups and name them, but are no members.
    """
    signed = np.flatnonzero([len(signature) for signature in signatures])
    firsts = np.full(len(signatures), ALONE, np.intp)
    if not len(signed):
        return Outcome(firsts, {}, np.empty(0, SIMILAR), np.zeros(len(signatures) + 1, np.intp))
    judge = grouping.judge(
        [*(signatures[index] for index in signed.tolist()), *known],
        [*(labels[index] for index in signed.tolist()), *[""] * len(known)],
        progress,
    )
    count, names = len(signed) + len(known), dict(enumerate(known.values(), len(signed)))
    partition = Partition(count, judge, names)
    first, second, scores = _link(partition, judge, np.arange(count), progress)
    # Close copies can fill one another's lists of candidates, and so hide the rest of their group.
    _link(partition, judge, partition.group_leaders(), progress)

    leaders, lowest, group, sizes = np.unique(
        partition.leaders[: len(signed)], return_index=True, return_inverse=True, return_counts=True
    )
    firsts[signed] = np.where(sizes[group] > 1, signed[lowest[group]], ALONE)
    named = {partition.leaders[index]: name for index, name in names.items()}
    group_names = {
        index: named[leader]
        for leader, index in zip(leaders.tolist(), signed[lowest].tolist(), strict=True)
        if leader in named
    }
    listed = (second < len(signed)) & (scores > 0)
    ranked = _ranked(signed[first[listed]], signed[second[listed]], scores[listed], len(signatures))
    return Outcome(firsts, group_names, *ranked)


def _link(
    partition: Partition, judge: Judge, among: Indexes, progress: Progress
) -> tuple[Indexes, Indexes, NDArray[np.float32]]:
    """Merges groups on the candidate pairs `among` some signatures. Gives those pairs and their scores."""
    first, second = candidate_pairs(judge.space, among, progress)
    scores, verdicts, _ = _judged(judge, first, second, progress)
    same = np.flatnonzero(verdicts >= Verdict.SAME)
    same = same[np.argsort(-scores[same], kind="stable")]
    for batch in progress(_batches(len(same)), "Forming groups"):
        for pair in zip(*(each[same[batch]].tolist() for each in (first, second, verdicts)), strict=True):
            partition.link(*pair)
    return first, second, scores


def _judged(judge: Judge, first: Indexes, second: Indexes, progress: Progress) -> Judgements:
    scores, verdicts = np.empty(len(first), np.float32), np.empty(len(first), np.int8)
    for batch in progress(_batches(len(first)), "Judging pairs"):
        scores[batch], verdicts[batch], _ = judge(first[batch], second[batch])
    return Judgements(scores, verdicts)


def _batches(count: int) -> list[slice]:
    return [slice(start, start + _PAIRS_PER_BATCH) for start in range(0, count, _PAIRS_PER_BATCH)]


def _ranked(
    first: Indexes, second: Indexes, scores: NDArray[np.float32], count: int
) -> tuple[NDArray[np.void], Indexes]:
    """The `suggestions` and `starts` of an `Outcome`."""
    owners = np.concatenate([first, second], dtype=np.int32)
    suggestions = np.empty(len(owners), SIMILAR)
    suggestions["index"], suggestions["score"] = np.concatenate([second, first]), np.tile(scores, 2)
    order = np.lexsort((-suggestions["score"], owners))
    sizes = np.bincount(owners, minlength=count)
    ranks = np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    starts = np.concatenate([[0], np.cumsum(np.minimum(sizes, MOST_SIMILAR))])
    return suggestions[order[ranks < MOST_SIMILAR]], starts


def scored(suggestions: NDArray[np.void]) -> list[tuple[int, float]]:
    """Indexes with their scores, rounded as they are shown."""
    return [(index, round(score, 4)) for index, score in suggestions.tolist()]

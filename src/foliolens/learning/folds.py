"""Cross-validation folds that never split a group."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError


def group_folds(
    groups: Sequence[str], labels: Sequence[str], given: Sequence[int | None] = (), count: int = 5
) -> NDArray[np.int64]:
    """A fold for each item: the table's own where every row has one, else up to `count` balanced ones."""
    if len(given) and None not in given:
        fold_of: dict[str, int | None] = {}
        for group, fold in zip(groups, given, strict=True):
            if fold_of.setdefault(group, fold) != fold:
                raise UsageError(f"the group {group!r} lies in two folds; give all its rows one fold")
        return np.array(given, np.int64)
    members: dict[str, Counter[str]] = {}
    for group, label in zip(groups, labels, strict=True):
        members.setdefault(group, Counter())[label] += 1
    folds: list[Counter[str]] = [Counter() for _ in range(min(count, len(members)))]
    chosen: dict[str, int] = {}
    for group, held in sorted(members.items(), key=lambda item: (-item[1].total(), item[0])):
        loads = [(sum(fold[label] * held[label] for label in held), fold.total()) for fold in folds]
        chosen[group] = loads.index(min(loads))
        folds[chosen[group]].update(held)
    return np.array([chosen[group] for group in groups], np.int64)

"""Measures of groups, over pairs."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np


def pair_counts(truth: Sequence[Hashable], groups: Sequence[Hashable | None]) -> dict[Hashable, np.ndarray]:
    """For each true group: its pairs that are grouped, those plus half its pairs with strangers, and all."""
    sizes = Counter(groups)
    counts = {name: np.array([0, 0, size * (size - 1) / 2]) for name, size in Counter(truth).items()}
    for (name, group), size in Counter(zip(truth, groups, strict=True)).items():
        if group is not None:
            counts[name] += size * (size - 1) / 2, size * (sizes[group] - 1) / 2, 0
    return counts


def precision_and_recall(counts: Iterable[np.ndarray]) -> str:
    """With counts, and 95% intervals from resampling the true groups."""
    table = np.array(list(counts))
    chance = np.random.default_rng(0)
    samples = np.array([table[chance.integers(len(table), size=len(table))].sum(axis=0) for _ in range(1000)])
    totals, words = table.sum(axis=0), []
    for name, column in (("precision", 1), ("recall", 2)):
        low, high = np.percentile(samples[:, 0] / np.maximum(samples[:, column], 1), (2.5, 97.5))
        share = totals[0] / max(totals[column], 1)
        words.append(f"{name} {share:.3f} ({totals[0]:,.0f} of {totals[column]:,.0f}; {low:.2f}-{high:.2f})")
    return ", ".join(words)

"""Scores with their uncertainty."""

from collections.abc import Sequence

import numpy as np


def mean_with_interval(scores: Sequence[float]) -> str:
    """With the count and a 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(scores, (4000, len(scores))).mean(axis=1)
    low, high = np.percentile(means, (2.5, 97.5))
    return f"{np.mean(scores):.1f} (n={len(scores)}; {low:.1f}-{high:.1f})"

"""The segmenting networks that never saw a fold. The recipes write them beside this file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from foliolens.imaging.networks import Network
from foliolens.learning.models import load_model


def held_out_path(name: str, fold: int) -> Path:
    return Path(__file__).with_name("held-out") / f"{name}-without-{fold}.npz"


@cache
def held_out_network(name: str, fold: int) -> Network:
    return Network(load_model(held_out_path(name, fold)).arrays["graph"])


def mean_with_interval(scores: Sequence[float]) -> str:
    """With the count and a 95% bootstrap interval."""
    means = np.random.default_rng(0).choice(scores, (4000, len(scores))).mean(axis=1)
    low, high = np.percentile(means, (2.5, 97.5))
    return f"{np.mean(scores):.1f} (n={len(scores)}; {low:.1f}-{high:.1f})"

"""Counts with their intervals, and the measures built on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box

Z_95 = 1.959964
MATCH_IOU = 0.5
_BOOTSTRAP_DRAWS = 4000


@dataclass(frozen=True)
class Estimate:
    """A share with its 95% interval. `value` is None where there was nothing to count."""

    value: float | None
    low: float
    high: float
    count: int
    hits: int | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "n/a (0 cases)"
        counted = f"n={self.count}" if self.hits is None else f"{self.hits}/{self.count}"
        return f"{self.value:.1%} ({counted}; {self.low:.0%}-{self.high:.0%})"


def proportion(hits: int, count: int) -> Estimate:
    """With Wilson's interval."""
    hits, count = int(hits), int(count)
    if count == 0:
        return Estimate(None, 0.0, 1.0, 0, 0)
    centre = (hits + Z_95**2 / 2) / (count + Z_95**2)
    half = Z_95 * math.sqrt(hits * (count - hits) / count + Z_95**2 / 4) / (count + Z_95**2)
    return Estimate(hits / count, max(centre - half, 0.0), min(centre + half, 1.0), count, hits)


def balanced_accuracy(truth: Sequence[str], answers: Sequence[str]) -> Estimate:
    """Mean recall over the true classes. The interval is from each recall's Jeffreys posterior."""
    if len(truth) == 0:
        return proportion(0, 0)
    expected, right = np.asarray(truth), np.asarray(truth) == np.asarray(answers)
    classes = sorted(set(truth))
    hits = np.array([right[expected == label].sum() for label in classes])
    counts = np.array([(expected == label).sum() for label in classes])
    draws = np.random.default_rng(0).beta(hits + 0.5, counts - hits + 0.5, (_BOOTSTRAP_DRAWS, len(classes)))
    low, high = np.percentile(draws.mean(axis=1), (2.5, 97.5))
    value = float((hits / counts).mean())
    return Estimate(value, min(float(low), value), max(float(high), value), len(truth))


def confusion(truth: Sequence[str], answers: Sequence[str], labels: Sequence[str]) -> NDArray[np.int64]:
    """Counts with a row per true label and a column per answer."""
    counts = np.zeros((len(labels), len(labels)), np.int64)
    for expected, answer in zip(truth, answers, strict=True):
        counts[labels.index(expected), labels.index(answer)] += 1
    return counts


def match_boxes(found: Sequence[Box], labelled: Sequence[Box]) -> list[tuple[int, int]]:
    """One-to-one pairs (index in found, index in labelled) at `MATCH_IOU` or more, best overlap first."""
    overlaps = sorted(
        ((a.iou(b), i, j) for i, a in enumerate(found) for j, b in enumerate(labelled)), reverse=True
    )
    pairs: dict[int, int] = {}
    for overlap, i, j in overlaps:
        if overlap >= MATCH_IOU and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return list(pairs.items())

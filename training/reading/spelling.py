"""Counts runs of letters in books, for the model of spelling."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from foliolens.verse.reading.spelling import BASE, COST_STEP, ORDER, SPACE, symbol_of

_DISCOUNT = 0.85
_LEAST_COUNTS = 1, 1, 1, 1, 1, 2
"""How often a run of each length has to occur to be kept."""


def spelling_arrays(texts: Iterable[str]) -> dict[str, NDArray[np.generic]]:
    """Interpolated absolute discounting. Runs are stored as steps from one to the next, which pack well."""
    symbols = np.fromiter(map(symbol_of, " ".join(texts)), np.int64)
    symbols = symbols[(symbols != SPACE) | (np.roll(symbols, 1) != SPACE)]
    kept_runs, kept_chances = [], []
    ending, shorter, shorter_chances = np.zeros_like(symbols), np.zeros(1, np.int64), np.array([1 / BASE])
    for length in range(ORDER):
        ending = ending + np.roll(symbols, length) * BASE**length
        runs, counts = np.unique(ending, return_counts=True)
        _, context, kinds = np.unique(runs // BASE, return_inverse=True, return_counts=True)
        lower = shorter_chances[shorter.searchsorted(runs % BASE**length)]
        chances = (counts - _DISCOUNT + _DISCOUNT * kinds[context] * lower) / np.bincount(context, counts)[
            context
        ]
        kept = counts >= _LEAST_COUNTS[length]
        kept_runs.append(runs[kept])
        kept_chances.append(chances[kept])
        shorter, shorter_chances = runs, chances
    costs = np.maximum(np.rint(-np.log(np.concatenate(kept_chances)) / COST_STEP), 1)
    return {
        "run_steps": np.diff(np.concatenate(kept_runs), prepend=0).astype(np.uint32),
        "costs": costs.astype(np.uint8),
    }

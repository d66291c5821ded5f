"""A recipe's training samples, drawn apart for each fold so that none mixes two."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from training.segmenting.sources import EVERY_FOLD, Pixels, Source

FOLDS = (0, 1)


def draw_samples(
    draw: Callable[[Generator, list[Source]], Pixels], sources: list[Source], count: int
) -> dict[int, list[Pixels]]:
    """`count` samples of each fold, and as many that show only what belongs to `EVERY_FOLD`."""
    samples = {}
    for seed, fold in enumerate((EVERY_FOLD, *FOLDS)):
        allowed = [source for source in sources if source.fold in (fold, EVERY_FOLD)]
        samples[fold] = [draw(np.random.default_rng((seed, index)), allowed) for index in range(count)]
    return samples

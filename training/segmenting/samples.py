"""A recipe's training samples, drawn apart for each fold so that none mixes two."""

import os
from collections.abc import Callable
from multiprocessing import Pool

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import EVERY_FOLD, Pixels, Source

FOLDS = (0, 1)
_worker: dict[str, Callable[[Generator], Pixels]] = {}

Draw = Callable[[Generator, list[Source]], Pixels]


def draw_samples(draw: Draw, sources: list[Source], count: int) -> dict[int, list[Pixels]]:
    """`count` samples of each fold, and as many that show only what belongs to `EVERY_FOLD`."""
    samples = {}
    for seed, fold in enumerate((EVERY_FOLD, *FOLDS)):
        allowed = [source for source in sources if source.fold in (fold, EVERY_FOLD)]
        with Pool(int(os.environ.get("OMP_NUM_THREADS", 0)) or None, _set_up, (draw, allowed)) as pool:
            samples[fold] = pool.map(_draw_one, [(seed, index) for index in range(count)], chunksize=20)
    return samples


def _set_up(draw: Draw, sources: list[Source]) -> None:
    """Hands a worker its sources once, not with every task."""
    cv2.setNumThreads(0)
    _worker["draw"] = lambda rng: draw(rng, sources)


def _draw_one(seed: tuple[int, int]) -> Pixels:
    return _worker["draw"](np.random.default_rng(seed))

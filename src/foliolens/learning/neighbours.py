"""Nearest neighbours among many points."""

import numpy as np
from numpy.typing import NDArray

from foliolens.learning.reports import Progress, silent

POINTS_PER_CELL, CELLS_SEARCHED = 400, 10
"""Points are sorted into cells, and the nearest cells are searched. So the search is exact up to 4,000."""
_POINTS_PER_BATCH = 4096


def nearest_points(
    vectors: NDArray[np.float32], count: int, progress: Progress = silent
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Squared distances and indexes of the `count` points nearest to each, itself included, nearest first.

    Both have the shape (points, count). An index is -1 where there are too few points.
    """
    import faiss

    faiss.omp_set_num_threads(1)
    vectors = np.ascontiguousarray(vectors, np.float32)
    cells = len(vectors) // POINTS_PER_CELL
    index = faiss.index_factory(vectors.shape[1], f"IVF{cells},Flat" if cells > CELLS_SEARCHED else "Flat")
    if not index.is_trained:
        faiss.extract_index_ivf(index).nprobe = CELLS_SEARCHED
        index.train(vectors)
    index.add(vectors)
    batches = progress(range(0, len(vectors), _POINTS_PER_BATCH), "Finding neighbours")
    distances, indexes = zip(
        *(index.search(vectors[at : at + _POINTS_PER_BATCH], count) for at in batches), strict=True
    )
    return np.vstack(distances), np.vstack(indexes)

"""The look of the hand: which directions of edge occur together around the strokes.

Each patch is described as in RootSIFT (Arandjelović and Zisserman, 2012), and a fragment by the logarithm
of its patches' second moments (Carreira and others, 2012).
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels
from foliolens.material.relatives.area import Area

Floats = NDArray[np.float32]

PATCH_SIDE, CELLS, DIRECTIONS = 20, 4, 8
"""A patch is so many pixels wide, in so many cells each way, each of which counts edges by direction."""
PATCHES, PLACES_TRIED = 600, 5000
EDGE_SHARE, STRONGEST_PERCENTILE = 0.35, 98
"""A patch is centred on an edge that has this share of the strength of the fragment's strongest."""
_DIRECTION_WIDTH = np.float32(0.7)
"""The cosine of the 45 degrees between directions: an edge counts for the two that it lies between."""
_BATCHES = 20
"""So that a batch's edges stay in the processor's cache."""
_FLOOR = 0.1
"""Added to the moments of whitened patches, so that the logarithm does not magnify noise."""

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_HEADINGS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)
_IN_CELLS = (np.arange(PATCH_SIDE)[:, None] + 0.5) * CELLS / PATCH_SIDE - 0.5
_TENTS = np.maximum(1 - np.abs(_IN_CELLS - np.arange(CELLS)), 0)
_POOLING = np.kron(_TENTS, _TENTS).astype(np.float32)


def edge_patches(grey: Pixels, reduction: int, area: Area) -> Floats:
    """Shape (patches, 128), from a fragment's grey pixels at 1/`reduction` of their size."""
    side, middle = PATCH_SIDE + 2, PATCH_SIDE // 2 + 1
    top, left = (corner // reduction for corner in area.places(PLACES_TRIED, side * reduction))
    if not len(top):
        return np.empty((0, DIRECTIONS * CELLS**2), np.float32)
    y, x = top + middle, left + middle
    strength = np.hypot(
        grey[y, x + 1] - grey[y, x - 1].astype(float), grey[y + 1, x] - grey[y - 1, x].astype(float)
    )
    chosen = np.flatnonzero(strength > EDGE_SHARE * np.percentile(strength, STRONGEST_PERCENTILE))[:PATCHES]
    patches = sliding_window_view(grey, (side, side))[top[chosen], left[chosen]].astype(np.float32)
    return np.vstack([_edge_counts(batch) for batch in np.array_split(patches, _BATCHES)])


def _edge_counts(patches: Floats) -> Floats:
    across = (patches[:, 1:-1, 2:] - patches[:, 1:-1, :-2]).ravel()
    down = (patches[:, 2:, 1:-1] - patches[:, :-2, 1:-1]).ravel()
    edges = _HEADINGS @ np.stack([across, down])
    edges -= _DIRECTION_WIDTH * np.sqrt(across * across + down * down)
    pooled = np.maximum(edges, 0, out=edges).reshape(DIRECTIONS, -1, PATCH_SIDE**2) @ _POOLING
    counts = pooled.transpose(1, 0, 2).reshape(-1, DIRECTIONS * CELLS**2)
    return np.asarray(np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 1e-3)), np.float32)


def patch_moments(patches: Floats, centre: Floats, whitening: Floats) -> Floats:
    """The mean and second moments of whitened patches, as one vector."""
    whitened = (patches - centre) @ whitening
    count, size = whitened.shape
    values, axes = np.linalg.eigh(whitened.T @ whitened / count + _FLOOR * np.eye(size))
    logarithm = (axes * np.log(values)) @ axes.T
    return np.concatenate([whitened.mean(axis=0), logarithm[np.triu_indices(size)]], dtype=np.float32)

"""The look of the hand: which directions of edge occur together around the strokes.

Each patch is described as in RootSIFT (Arandjelović and Zisserman, 2012), and a fragment by the logarithm
of its patches' second moments (Carreira and others, 2012).
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foliolens.material.relatives.area import Area, Floats
from foliolens.material.relatives.tiles import TILE_SIDE, Tiles

CELL_SIDE, CELLS, DIRECTIONS = 5, 4, 8
"""A patch has so many cells each way, of so many pixels, each of which counts edges by direction."""
PATCH_LENGTH = CELLS**2 * DIRECTIONS
EDGE_SHARE, STRONGEST_PERCENTILE = 0.35, 95
"""A patch is centred on edges that have this share of the strength of the fragment's strongest."""
FEWEST_PATCHES = 40
"""With fewer, their moments are mostly chance."""
_DIRECTION_WIDTH = 0.7
"""The cosine of the 45 degrees between directions: an edge counts for the two that it lies between."""
_FLOOR = np.float32(0.05)
"""Added to the moments of whitened patches, so that the logarithm does not magnify noise."""

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_HEADINGS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), [-_DIRECTION_WIDTH] * DIRECTIONS]).astype(
    np.float32
)
_SIDE = TILE_SIDE - 2
_TILE_CELLS = _SIDE // CELL_SIDE
_IN_CELLS = (np.arange(_SIDE)[:, None] + 0.5) / CELL_SIDE - 0.5
_TENTS = np.maximum(1 - np.abs(_IN_CELLS - np.arange(_TILE_CELLS)), 0).astype(np.float32)
_STEPS = (np.arange(_TILE_CELLS - CELLS + 1, dtype=np.float32) - (_TILE_CELLS - CELLS) / 2) * CELL_SIDE
_PATCH_CENTRES = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1)
_PATCH_REACH = CELLS * CELL_SIDE / 2 + 1


def edge_patches(tiles: Tiles, area: Area) -> Floats:
    """Shape (patches, `PATCH_LENGTH`), in order from one corner of the fragment to the opposite one."""
    centres = tiles.centres[:, None, None] + _PATCH_CENTRES @ tiles.axes
    inside = area.clearance_at(centres) > _PATCH_REACH * tiles.reduction
    if not inside.any():
        return np.empty((0, PATCH_LENGTH), np.float32)
    cells = np.array([_edge_counts(tile) for tile in tiles.pixels])
    edges = cells.sum(axis=1)
    pairs = edges[:, 1:-2] + edges[:, 2:-1]
    strength = pairs[..., 1:-2] + pairs[..., 2:-1]
    chosen = inside & (strength > EDGE_SHARE * np.percentile(strength[inside], STRONGEST_PERCENTILE))
    places = np.argwhere(chosen)[np.argsort(centres[chosen] @ np.ones(2))]
    roots = np.sqrt(np.ascontiguousarray(cells.transpose(0, 2, 3, 1)))
    windows = sliding_window_view(roots, (CELLS, CELLS, DIRECTIONS), (1, 2, 3))
    patches = windows[tuple(places.T)].reshape(-1, PATCH_LENGTH)
    patches /= np.sqrt(np.einsum("ij,ij->i", patches, patches) + 1e-3)[:, None]
    return np.asarray(patches, np.float32)


def _edge_counts(tile: Floats) -> Floats:
    """Shape (`DIRECTIONS`, cells down, cells across). One tile at a time stays in the processor's cache."""
    flat, slopes = tile.ravel(), np.empty((3, _SIDE * TILE_SIDE), np.float32)
    np.subtract(flat[TILE_SIDE + 1 : 1 - TILE_SIDE], flat[TILE_SIDE - 1 : -1 - TILE_SIDE], out=slopes[0])
    np.subtract(flat[2 * TILE_SIDE :], flat[: -2 * TILE_SIDE], out=slopes[1])
    np.sqrt(slopes[0] ** 2 + slopes[1] ** 2, out=slopes[2])
    edges = cv2.threshold(_HEADINGS @ slopes, 0, 0, cv2.THRESH_TOZERO)[1]
    rows = _TENTS.T @ edges.reshape(DIRECTIONS, _SIDE, TILE_SIDE)
    return np.asarray(rows[..., 1:-1] @ _TENTS, np.float32)


def upside_down(patches: Floats) -> Floats:
    """What `edge_patches` would give for the same places, turned through 180 degrees."""
    cells = patches.reshape(-1, CELLS**2, DIRECTIONS)[:, ::-1]
    return np.roll(cells, DIRECTIONS // 2, axis=2).reshape(patches.shape)


def patch_moments(patches: Floats, centre: Floats, whitening: Floats) -> Floats:
    """The mean and second moments of whitened patches, in three rows: of all, and of each half of them.

    All NaN where there are too few patches.
    """
    size = whitening.shape[1]
    upper = np.triu_indices(size)
    if len(patches) < FEWEST_PATCHES:
        return np.full((3, size + len(upper[0])), np.nan, np.float32)
    halves = np.array_split(patches @ whitening - centre @ whitening, 2)
    means = np.array([np.ones(len(half), np.float32) @ half / len(half) for half in halves])
    moments = np.array([half.T @ half / len(half) for half in halves])
    values, axes = np.linalg.eigh(_with_whole(moments))
    logarithms = (axes * np.log(values + _FLOOR)[:, None]) @ axes.transpose(0, 2, 1)
    return np.hstack([_with_whole(means), logarithms[:, upper[0], upper[1]]], dtype=np.float32)


def _with_whole(halves: Floats) -> Floats:
    return np.concatenate([halves.mean(axis=0, keepdims=True), halves])

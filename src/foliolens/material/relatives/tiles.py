"""Square tiles of a fragment's writing, level with its lines, at any size."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from foliolens.material.relatives.area import Area, Floats, values_at
from foliolens.material.relatives.lines import Lines

TILE_SIDE = 82
_STRIDE = 65.37
"""Tiles overlap by about a patch. With the fraction, level tiles are as much interpolated as tilted ones."""
_UNCOVERED = 22  # A rim narrower than this holds no patch, and needs no further row of tiles.
_WRITTEN_SHARE, _WRITTEN_PERCENTILE = 0.5, 80  # A written tile has this share of a well-written one's ink.


class Tiles(NamedTuple):
    pixels: Floats
    """Grey, of the shape (tiles, `TILE_SIDE`, `TILE_SIDE`)."""
    centres: Floats
    """Shape (tiles, 2): x and y in the fragment's pixels."""
    axes: Floats
    """Its two rows are a step across a tile and a step down it, in the fragment's pixels."""
    reduction: float


def cut_tiles(area: Area, lines: Lines, reduction: float, most: int) -> Tiles:
    """Up to `most`, at 1/`reduction` of the fragment's size. Tiles may reach over its edge."""
    cosine, sine = math.cos(math.radians(lines.degrees)), math.sin(math.radians(lines.degrees))
    axes = np.array([[cosine, -sine], [sine, cosine]], np.float32) * np.float32(reduction)
    centres = _written(_grid(area, axes), area, lines.ink, TILE_SIDE * reduction, most)
    halvings = max(math.floor(math.log2(reduction) + 0.25), 0)
    source, flags = area.halved(halvings), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    pixels = np.empty((len(centres), TILE_SIDE, TILE_SIDE), np.float32)
    for tile, corner in zip(pixels, centres - axes.sum(axis=0) * (TILE_SIDE - 1) / 2, strict=True):
        warp = np.column_stack([axes.T / 2**halvings, corner / 2**halvings - 0.5])
        tile[:] = cv2.warpAffine(source, warp, tile.shape, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return Tiles(pixels, centres, axes, reduction)


def _grid(area: Area, axes: Floats) -> Floats:
    """Centres of tiles that cover the fragment's box."""
    size = np.array(area.grey.shape[::-1])
    counts = np.ceil((size @ np.abs(np.linalg.inv(axes)) - _UNCOVERED) / _STRIDE).clip(1)
    steps = np.stack(np.meshgrid(*(np.arange(count) - (count - 1) / 2 for count in counts)), axis=-1)
    return np.asarray(size / 2 + _STRIDE * steps.reshape(-1, 2) @ axes, np.float32)


def _written(centres: Floats, area: Area, ink: Floats, side: float, most: int) -> Floats:
    """Up to `most` of the centres, by lot among those of tiles that bear writing."""
    scale = max(ink.shape) / max(area.grey.shape)
    window = (math.ceil(side * scale),) * 2
    inked = np.asarray(cv2.blur(ink, window, borderType=cv2.BORDER_CONSTANT), np.float32)
    shares = values_at(inked, centres * np.float32(scale))
    centres, shares = centres[shares > 0], shares[shares > 0]
    if len(centres) <= most:
        return centres
    least = min(_WRITTEN_SHARE * np.percentile(shares, _WRITTEN_PERCENTILE), np.sort(shares)[-most])
    return np.random.default_rng(0).permutation(centres[shares >= least])[:most]

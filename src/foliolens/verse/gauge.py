"""Measures the print: how far apart its lines are, and whether it is a negative or lies on its side.

A small network judges tiles at several sizes, and the tiles vote. Autocorrelation of the whole page locks on
to multiples of the pitch where type sizes are mixed.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import rescale

TILE = 64
PITCHES = 2.5 * 2 ** (np.arange(20) / 6)
"""The network's classes, in pixels a line. Three outputs follow: no lines, negative, sideways."""
NO_LINES, NEGATIVE, SIDEWAYS = range(len(PITCHES), len(PITCHES) + 3)

_LEVEL_STEP = 4
_LEVEL_PITCHES = (4.4, 18.5)
"""What each size of the page votes on; the full size votes on smaller pitches too."""
_FLAT_LEVELS = 2.0
"""A tile whose grey levels spread less than this is blank."""
_SURE = 0.6
_SETTLED_SHARE = 0.45
"""Once lines are seen on this much of the area, smaller sizes of it could not outvote them."""
_STRAY_SHARE = 0.06
"""Where fewer of the tiles than this show lines, they are taken for chance."""


@dataclass(frozen=True)
class Print:
    pitch: float
    """Pixels from one line of the body type to the next."""
    negative: bool
    sideways: bool


def standardise(tiles: Pixels) -> NDArray[np.float32]:
    """(count, TILE, TILE) grey levels to the network's input."""
    values = tiles[:, None].astype(np.float32)
    values -= values.mean(axis=(2, 3), keepdims=True)
    values /= values.std(axis=(2, 3), keepdims=True) + np.float32(_FLAT_LEVELS)
    return values


def measure_print(grey: Pixels, gauge: Network, most_tiles: int = 32) -> Print | None:
    """Of 8-bit grey pixels, from up to `most_tiles` tiles at each size. None where no lines are seen."""
    votes, reduction = [_votes(grey, gauge, 1, most_tiles)], 1
    settled_area = _SETTLED_SHARE * grey.size
    while min(grey.shape) >= _LEVEL_STEP * 3 * _LEVEL_PITCHES[0] and votes[-1][:, 1].sum() < settled_area:
        grey, reduction = rescale(grey, 1 / _LEVEL_STEP), reduction * _LEVEL_STEP
        votes.append(_votes(grey, gauge, reduction, most_tiles))
    ballot = np.concatenate(votes)
    pitches, areas, negative, sideways = ballot[np.argsort(ballot[:, 0])].T
    if not len(ballot):
        return None
    median = pitches[np.cumsum(areas).searchsorted(areas.sum() / 2)]
    return Print(float(median), bool(areas @ negative > 0), bool(areas @ sideways > 0))


def _votes(grey: Pixels, gauge: Network, reduction: int, most_tiles: int) -> NDArray[np.float64]:
    """A row for each tile with lines: their pitch, the area that it stands for, and two leanings in -1..1."""
    tiles, area = _sample_tiles(grey, most_tiles)
    if not len(tiles):
        return np.zeros((0, 4))
    [logits] = gauge(standardise(tiles))
    odds = np.exp(logits[:, :NEGATIVE] - logits[:, :NEGATIVE].max(axis=1, keepdims=True))
    chances = (odds / odds.sum(axis=1, keepdims=True))[:, :NO_LINES]
    near_peak = chances * (np.abs(np.arange(NO_LINES) - chances.argmax(axis=1)[:, None]) <= 2)
    sureness = near_peak.sum(axis=1)
    pitches = np.exp(near_peak @ np.log(PITCHES) / np.maximum(sureness, 1e-9))
    smallest, largest = _LEVEL_PITCHES
    counted = (sureness > _SURE) & (pitches < largest) & (pitches >= (smallest if reduction > 1 else 0))
    counted &= counted.mean() > _STRAY_SHARE
    leanings = np.tanh(logits[:, NEGATIVE:] / 2)
    rows = np.column_stack([pitches * reduction, sureness * area * reduction**2, leanings])
    return np.asarray(rows[counted])


def _sample_tiles(grey: Pixels, most: int) -> tuple[Pixels, float]:
    """Tiles spread over all that is not blank, and the area that each stands for."""
    area = grey.size
    short_rows, short_columns = (max(TILE - side, 0) for side in grey.shape)
    if short_rows or short_columns:
        grey = np.asarray(cv2.copyMakeBorder(grey, 0, short_rows, 0, short_columns, cv2.BORDER_REPLICATE))
    tops, lefts = (np.linspace(0, side - TILE, -(-side // TILE)).astype(np.intp) for side in grey.shape)
    windows = np.lib.stride_tricks.sliding_window_view(grey, (TILE, TILE))
    tops, lefts = (places.ravel() for places in np.meshgrid(tops, lefts, indexing="ij"))
    glimpses = windows[:, :, ::7, ::7][tops, lefts].reshape(len(tops), -1)
    marked = np.flatnonzero(glimpses.std(axis=1, dtype=np.float32) > _FLAT_LEVELS)
    chosen = np.random.default_rng(0).permutation(marked)[:most]
    return windows[tops[chosen], lefts[chosen]], area * len(marked) / len(tops) / max(len(chosen), 1)

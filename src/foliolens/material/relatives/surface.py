"""What a fragment shows beside the shapes of letters: its grain, its line spacing and the tone of its ink.

Each is a ratio within the fragment, so exposure and white balance cancel.
"""

from functools import lru_cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from foliolens.imaging.picture import Pixels
from foliolens.material.relatives.area import Area
from foliolens.material.relatives.hand import Floats

TILE_SIDE, TILES = 64, 32
RINGS, SECTORS = 8, 6
"""A tile's spectrum is summed by frequency, in rings of about half an octave, and by direction."""
BARE_PERCENTILE = 60
"""Of a tile's brightness. Raising darker pixels to this takes out the writing."""
SPACINGS = np.geomspace(16, 320, 40)
"""Distances between lines that are tried, in the photograph's pixels."""
SPACING_TOLERANCE = 0.06
TONE_STEPS = np.array([0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.55, 0.8, 0.98])
"""Shares of the pixels, from the darkest. The second step is solid ink, and the last but one bare surface."""
_TONE_SAMPLES = 8000
_STRIP_WIDTH = 64
_SPECTRUM_SIZE = 4096


def _bins() -> Floats:
    down, across = np.meshgrid(np.fft.fftfreq(TILE_SIDE), np.fft.rfftfreq(TILE_SIDE), indexing="ij")
    cycles = np.hypot(down, across).ravel() * TILE_SIDE
    ring = np.digitize(cycles, np.geomspace(2.2, 22, RINGS - 1))
    sector = np.rint(np.arctan2(down, across).ravel() / np.pi * SECTORS).astype(int) % SECTORS
    members = np.eye(RINGS * SECTORS)[ring * SECTORS + sector] * (cycles > 0)[:, None]
    return np.asarray(members / members.sum(axis=0).clip(1), np.float32)


_BINS = _bins()
_WINDOW = np.outer(np.hanning(TILE_SIDE), np.hanning(TILE_SIDE)).astype(np.float32)


def grain(grey: Pixels, reduction: int, area: Area) -> Floats:
    """Log power by frequency and direction, with the writing and without; laid lines and fibres show here.

    Takes grey pixels at 1/`reduction` of their size. All NaN where the fragment is too small for a tile.
    """
    top, left = (corner // reduction for corner in area.places(TILES, TILE_SIDE * reduction))
    if not len(top):
        return np.full(2 * RINGS * SECTORS, np.nan, np.float32)
    tiles = sliding_window_view(grey, (TILE_SIDE, TILE_SIDE))[top, left].astype(np.float32)
    tiles /= tiles.mean(axis=(1, 2), keepdims=True) + 1
    bare = np.percentile(tiles[:, ::3, ::3], BARE_PERCENTILE, axis=(1, 2), keepdims=True)
    both = np.stack([tiles, np.maximum(tiles, bare, dtype=np.float32)])
    spectra = np.abs(np.fft.rfft2((both - both.mean(axis=(2, 3), keepdims=True)) * _WINDOW)) ** 2
    power = spectra.reshape(2, len(tiles), -1) @ _BINS
    return np.asarray(np.median(np.log(power + 1e-4), axis=1).ravel(), np.float32)


def line_rhythm(grey: Pixels, reduction: int, area: Area) -> Floats:
    """How strongly the fragment repeats downwards at each of `SPACINGS`, as a unit vector."""
    rows, columns = grey.shape
    size = max(columns // _STRIP_WIDTH, 1), rows
    strips = cv2.resize(grey, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    inside = cv2.resize(
        area.inside.astype(np.float32), (size[0], len(area.inside)), interpolation=cv2.INTER_AREA
    )
    # Fading out towards the fragment's edge keeps the edge itself from passing for a line.
    weights = (
        cv2.blur(cv2.resize(np.float32(1) * (inside > 0.99), size), (1, _STRIP_WIDTH), None, (-1, -1), 0) ** 4
    )
    means = (strips * weights).sum(axis=0) / (weights.sum(axis=0) + 1e-6)
    length = max(_SPECTRUM_SIZE, rows)
    power = (np.abs(np.fft.rfft((strips - means) * weights, length, axis=0)) ** 2).mean(axis=1)[1:]
    strength = power @ _spacing_bins(length, reduction)
    return np.asarray(np.sqrt(strength / (strength.sum() + 1e-9)), np.float32)


@lru_cache(maxsize=2)
def _spacing_bins(length: int, reduction: int) -> Floats:
    """What each frequency of a profile of `length` pixels adds to each of `SPACINGS`."""
    periods = reduction * length / np.arange(1, length // 2 + 1)[:, None]
    nearness = np.exp(-0.5 * (np.log(periods / SPACINGS) / SPACING_TOLERANCE) ** 2)
    return np.asarray(nearness / nearness.sum(axis=0) / periods, np.float32)


def ink_tone(area: Area) -> Floats:
    """The density and hue of each of `TONE_STEPS` against the bare surface, in units of the solid ink's.

    The last value is the logarithm of that unit.
    """
    logarithms = np.log(area.colours_at(*area.places(_TONE_SAMPLES, 1)) + np.float32(4))
    ranked = logarithms[np.argsort(logarithms.sum(axis=1))]
    edges = (TONE_STEPS * len(ranked)).astype(int)
    steps = np.array([step.mean(axis=0) for step in np.split(ranked, edges)[1:-1]])
    densities = np.delete(steps[-2] - steps, -2, axis=0)
    solid = densities[1].mean() + 0.02
    red, green, blue = (densities / solid).clip(-3, 3).T
    return np.concatenate([green, red - green, blue - green, [np.log(solid)]], dtype=np.float32)

"""What a fragment shows beside the shapes of letters: its grain, and the tone of its ink.

Each is a ratio within the fragment, so exposure and white balance cancel.
"""

import numpy as np

from foliolens.material.relatives.area import Area, Floats
from foliolens.material.relatives.tiles import TILE_SIDE, Tiles

RINGS, SECTORS = 8, 6
"""A tile's spectrum is summed by frequency, in rings of about half an octave, and by direction."""
BARE_PERCENTILE = 60
"""Of a tile's brightness. Raising darker pixels to this takes out the writing."""
TONE_STEPS = np.array([0, 0.01, 0.04, 0.1, 0.2, 0.35, 0.55, 0.8, 0.98])
"""Shares of the pixels, from the darkest. The second step is solid ink, and the last but one bare surface."""
_TONE_SAMPLES = 6000
_WINDOW_SIDE, _WINDOWS = 64, 12
_MIDDLE = slice((TILE_SIDE - _WINDOW_SIDE) // 2, (TILE_SIDE + _WINDOW_SIDE) // 2)


def _bins() -> Floats:
    down, across = np.meshgrid(np.fft.fftfreq(_WINDOW_SIDE), np.fft.rfftfreq(_WINDOW_SIDE), indexing="ij")
    cycles = np.hypot(down, across).ravel() * _WINDOW_SIDE
    ring = np.digitize(cycles, np.geomspace(2.2, 22, RINGS - 1))
    sector = np.rint(np.arctan2(down, across).ravel() / np.pi * SECTORS).astype(int) % SECTORS
    members = np.eye(RINGS * SECTORS)[ring * SECTORS + sector] * (cycles > 0)[:, None]
    return np.asarray(members / members.sum(axis=0).clip(1), np.float32)


_BINS = _bins()
_WINDOW = np.outer(np.hanning(_WINDOW_SIDE), np.hanning(_WINDOW_SIDE)).astype(np.float32)


def grain(tiles: Tiles, area: Area) -> Floats:
    """Log power by frequency and direction, with the writing and without; laid lines and fibres show here.

    All NaN where no tile lies on the fragment.
    """
    inside = area.clearance_at(tiles.centres) > _WINDOW_SIDE / 2 * tiles.reduction
    windows = tiles.pixels[inside, _MIDDLE, _MIDDLE][:_WINDOWS]
    if not len(windows):
        return np.full(2 * RINGS * SECTORS, np.nan, np.float32)
    windows /= windows.mean(axis=(1, 2), keepdims=True) + 1
    bare = np.percentile(windows[:, ::3, ::3], BARE_PERCENTILE, axis=(1, 2), keepdims=True)
    both = np.stack([windows, np.maximum(windows, bare, dtype=np.float32)])
    spectra = np.abs(np.fft.rfft2((both - both.mean(axis=(2, 3), keepdims=True)) * _WINDOW)) ** 2
    power = spectra.reshape(2, len(windows), -1) @ _BINS
    return np.asarray(np.median(np.log(power + 1e-4), axis=1).ravel(), np.float32)


def ink_tone(area: Area) -> Floats:
    """The density and hue of each of `TONE_STEPS` against the bare surface, in units of the solid ink's.

    The last value is the logarithm of that unit.
    """
    logarithms = np.log(area.sample_colours(_TONE_SAMPLES) + np.float32(4))
    ranked = logarithms[np.argsort(logarithms.sum(axis=1))]
    edges = (TONE_STEPS * len(ranked)).astype(int)
    steps = np.array([step.mean(axis=0) for step in np.split(ranked, edges)[1:-1]])
    densities = np.delete(steps[-2] - steps, -2, axis=0)
    solid = densities[1].mean() + 0.02
    red, green, blue = (densities / solid).clip(-3, 3).T
    return np.concatenate([green, red - green, blue - green, [np.log(solid)]], dtype=np.float32)

"""How strong a bare surface's texture is at each fineness and in each direction."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from foliolens.material.sampling import TILE
from foliolens.material.surface import Floats

RING_EDGES = (1.5, 4, 8, 16, 28, 44, 64, 84)
"""Cycles to a tile."""
FIBRE_RINGS = (8, 56)
"""Cycles to a tile: fibres 3 to 21 pixels apart. Lines of writing lie below, JPEG artefacts above."""
_DIRECTION_SIGMA = 3  # Degrees.
_FLOOR = 1e-9


def power_spectrum(relief: Floats) -> Floats:
    """Zero frequency in the middle. Windowed, or the tile's own edges would pass for fibres."""
    taper = np.hanning(TILE).astype(np.float32)
    spectrum = np.fft.fftshift(np.fft.fft2(relief * taper * taper[:, None], norm="ortho"))
    return np.square(np.abs(spectrum)).astype(np.float32) + np.float32(_FLOOR)


def spectral_features(power: Floats) -> Floats:
    """For each ring: log amplitude, and how far it favours one direction, or two crossed ones."""
    radius, angle = _polar()
    ring, amplitude = np.digitize(radius, RING_EDGES).ravel(), np.sqrt(power).ravel()

    def by_ring(values: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.asarray(np.bincount(ring, values.ravel())[1:-1], np.float64)

    total = by_ring(amplitude)
    moments = [
        np.hypot(*(by_ring(amplitude * wave(order * angle).ravel()) for wave in (np.cos, np.sin))) / total
        for order in (2, 4)
    ]
    return np.concatenate([np.log(total), *moments]).astype(np.float32)


def strength_by_direction(power: Floats) -> Floats:
    """For streaks at each whole degree from 0 to 179, anticlockwise from horizontal; the mean is 1."""
    radius, angle = _polar()
    band = (radius >= FIBRE_RINGS[0]) & (radius < FIBRE_RINGS[1])
    # Streaks lie across their frequency, and rows count downwards.
    streak_degrees = 90 - np.degrees(angle[band])
    degree = np.rint(streak_degrees).astype(np.intp) % 180
    offset = (np.arange(180) - np.arange(180)[:, None] + 90) % 180 - 90
    nearness = np.exp(-0.5 * np.square(offset / _DIRECTION_SIGMA))
    totals, counts = (
        np.bincount(degree, values, 180) for values in (np.sqrt(power[band]) * radius[band], None)
    )
    strength = (nearness @ totals) / (nearness @ counts)
    return np.asarray(strength / strength.mean(), np.float32)


@cache
def _polar() -> tuple[Floats, Floats]:
    """The radius and angle of each frequency of a spectrum."""
    down, across = np.indices((TILE, TILE), np.float32) - TILE // 2
    return np.hypot(down, across), np.arctan2(down, across)

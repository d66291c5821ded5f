"""How strong a bare surface's texture is at each fineness and in each direction."""

from functools import cache

import numpy as np

from foliolens.material.sampling import TILE, WIDE, Sampler
from foliolens.material.surface import Floats, bare_surface

FIBRE_RINGS = (8, 56)
"""Cycles to a tile: fibres 3 to 21 pixels apart. Lines of writing lie below, JPEG artefacts above."""
_DIRECTION_SIGMA = 3  # Degrees.
_FLOOR = 1e-9
_FIBRE_WINDOWS = 4


def fibre_degrees(sampler: Sampler) -> float | None:
    """The strongest direction of the bare surface's streaks; None where none of it shows."""
    surfaces = (bare_surface(sampler.cut(box, WIDE)) for box in sampler.windows(WIDE, _FIBRE_WINDOWS))
    spectra = [power_spectrum(surface.relief) for surface in surfaces if surface]
    return float(strength_by_direction(np.mean(spectra, axis=0)).argmax()) if spectra else None


def power_spectrum(relief: Floats) -> Floats:
    """Zero frequency in the middle. Windowed, or the tile's own edges would pass for fibres."""
    taper = np.hanning(TILE).astype(np.float32)
    spectrum = np.fft.fftshift(np.fft.fft2(relief * taper * taper[:, None], norm="ortho"))
    return np.square(np.abs(spectrum)).astype(np.float32) + np.float32(_FLOOR)


def strength_by_direction(power: Floats) -> Floats:
    """For streaks at each whole degree from 0 to 179, anticlockwise from horizontal; the mean is 1."""
    radius, angle = polar_grid()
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
def polar_grid() -> tuple[Floats, Floats]:
    """The radius and angle of each frequency of a spectrum."""
    down, across = np.indices((TILE, TILE), np.float32) - TILE // 2
    return np.hypot(down, across), np.arctan2(down, across)

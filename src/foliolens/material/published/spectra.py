"""From samples of surface to the paper's five feature vectors.

Every function takes one sample or a stack of them: the last two axes are rows and columns.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels
from foliolens.material.options import FeatureVector

FEATURE_VECTORS: tuple[FeatureVector, ...] = get_args(FeatureVector)
# From the paper.
RINGS = 6
PHASE_BINS = 19
# The outer ring's radius over half the spectrum's side, which the paper leaves open.
RING_REACH = 1.0

Floats = NDArray[np.float32]
Spectrum = NDArray[np.complex64]


def saturation(rgb: Pixels) -> Floats:
    """The S of HSV, from 0 to 1. Takes (..., rows, columns, RGB)."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    brightest, darkest = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    return np.asarray((brightest - darkest) / np.maximum(brightest, 1).astype(np.float32))


def centred_spectrum(samples: Floats) -> Spectrum:
    """The two-dimensional Fourier transform, with its DC component in the middle."""
    return np.fft.fftshift(np.fft.fft2(samples), axes=(-2, -1)).astype(np.complex64, copy=False)


def log_spectrum(spectrum: Spectrum) -> Floats:
    """The paper's log2DFT."""
    return np.log1p(np.abs(spectrum))


def grid_means(log_magnitude: Floats, grid: int) -> Floats:
    """The paper's MFV."""
    return np.stack([cell.mean(axis=(-2, -1)) for cell in _cells(log_magnitude, grid)], axis=-1)


def grid_deviations(log_magnitude: Floats, grid: int) -> Floats:
    """The paper's SDFV."""
    return np.stack([cell.std(axis=(-2, -1)) for cell in _cells(log_magnitude, grid)], axis=-1)


def ring_means(log_magnitude: Floats) -> Floats:
    return np.stack([ring.mean(axis=-1) for ring in _rings(log_magnitude)], axis=-1)


def ring_deviations(log_magnitude: Floats) -> Floats:
    return np.stack([ring.std(axis=-1) for ring in _rings(log_magnitude)], axis=-1)


def phase_bins(spectrum: Spectrum) -> Floats:
    """Each frequency votes for the bin of its phase angle, with its log magnitude. The bins sum to 1."""
    flat = spectrum.reshape(-1, spectrum.shape[-2] * spectrum.shape[-1])
    bins = np.floor(np.angle(flat) * np.float32(PHASE_BINS / (2 * np.pi))).astype(np.int8) % PHASE_BINS
    votes = np.array(
        [np.bincount(*sample, PHASE_BINS) for sample in zip(bins, log_spectrum(flat), strict=True)]
    )
    shares = votes / np.maximum(votes.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    return np.asarray(shares, np.float32).reshape(*spectrum.shape[:-2], PHASE_BINS)


def feature_vectors(
    samples: Pixels, grid: int, wanted: Sequence[FeatureVector] = FEATURE_VECTORS
) -> dict[FeatureVector, Floats]:
    """For RGB samples."""
    spectrum = centred_spectrum(saturation(samples))
    log_magnitude = log_spectrum(spectrum)
    measures: dict[FeatureVector, Callable[[], Floats]] = {
        "grid-mean": lambda: grid_means(log_magnitude, grid),
        "grid-deviation": lambda: grid_deviations(log_magnitude, grid),
        "ring-mean": lambda: ring_means(log_magnitude),
        "ring-deviation": lambda: ring_deviations(log_magnitude),
        "phase-bins": lambda: phase_bins(spectrum),
    }
    return {name: measures[name]() for name in wanted}


def _cells(log_magnitude: Floats, grid: int) -> list[Floats]:
    """Row by row. Their sides differ by a pixel where the grid does not divide the sample."""
    spans = [
        slice(*ends)
        for ends in pairwise(np.linspace(0, log_magnitude.shape[-1], grid + 1).round().astype(int))
    ]
    return [log_magnitude[..., rows, columns] for rows in spans for columns in spans]


def _rings(log_magnitude: Floats) -> list[Floats]:
    """Equally wide, from the centre to the nearest edge; the corners lie in none."""
    side = log_magnitude.shape[-1]
    from_centre = np.arange(side) - side // 2
    ring_of = (np.hypot(from_centre[:, None], from_centre) * RINGS / (RING_REACH * side / 2)).astype(int)
    return [log_magnitude[..., ring_of == ring] for ring in range(RINGS)]

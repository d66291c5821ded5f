"""Changes of exposure, lighting and alignment that must not change an ink's answer."""

from collections.abc import Callable, Mapping

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.imaging.picture import Samples

Bands = Mapping[str, Samples]

GRADIENT = 0.3
SHIFT_PIXELS = 20


def exposed(bands: Bands, rng: Generator) -> Bands:
    """Bands at a quarter and at four times in turn, or as near to that as stops short of clipping."""
    start = rng.integers(2)

    def scaled(band: Samples, factor: float) -> Samples:
        return np.rint(band * min(factor, np.iinfo(band.dtype).max / float(band.max()))).astype(band.dtype)

    return {
        name: scaled(band, (0.25, 4.0)[(start + at) % 2]) for at, (name, band) in enumerate(bands.items())
    }


def unevenly_lit(bands: Bands, rng: Generator) -> Bands:
    """Each band is lit from a side of its own."""

    def lit(band: Samples) -> Samples:
        angle = rng.uniform(0, 2 * np.pi)
        ramp = np.add.outer(
            np.arange(band.shape[0]) * np.sin(angle), np.arange(band.shape[1]) * np.cos(angle)
        )
        light = 1 - GRADIENT * (ramp - ramp.min()) / np.ptp(ramp)
        return np.rint(band * (light if band.ndim == 2 else light[..., None])).astype(band.dtype)

    return {name: lit(band) for name, band in bands.items()}


def shifted(bands: Bands, rng: Generator) -> Bands:
    """Every band but the first moves in a direction of its own, leaving a black margin."""

    def moved(band: Samples) -> Samples:
        angle = rng.uniform(0, 2 * np.pi)
        x, y = np.rint(SHIFT_PIXELS * np.array([np.cos(angle), np.sin(angle)]))
        return np.asarray(cv2.warpAffine(band, np.array([[1, 0, x], [0, 1, y]]), band.shape[1::-1]))

    return {name: moved(band) if at else band for at, (name, band) in enumerate(bands.items())}


def all_three(bands: Bands, rng: Generator) -> Bands:
    return shifted(exposed(unevenly_lit(bands, rng), rng), rng)


PERTURBATIONS: dict[str, Callable[[Bands, Generator], Bands]] = {
    "exposure": exposed,
    "gradient": unevenly_lit,
    "shift": shifted,
    "all three": all_three,
}

"""Random cameras: their bands, tone curves and black levels."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.random import Generator

from datasets.inks.spectra import NM, Floats, log_uniform
from foliolens.imaging.picture import Mask

PARTS = BLUE, GREEN, RED, FAR_RED, NEAR_INFRARED, INFRARED = range(6)
LIGHT_OF_PART = np.array([0, 0, 0, 0, 1, 1])
"""0 for the visible and 1 for the infrared."""
_INFRARED_NM = (780, 800, 850, 850, 870, 900, 924, 924, 940, 940, 940, 950, 1000, 1050, 1100)


@dataclass(frozen=True)
class Cameras:
    """A row for each camera, and a column for each part of the spectrum or for each of the two lights."""

    present: Mask
    nm: Floats
    """As stated or, for a broad band, as foliolens takes it to be."""
    response: Floats
    """(cameras, parts, wavelengths), summing to 1."""
    broad: Mask
    eight_bit: Mask
    gamma: Floats
    black: Floats
    """Stray light and the sensor's offset, as a reflectance."""
    saturation: Floats
    """What the colour processing multiplies differences between the colours by."""

    def __getitem__(self, row: int) -> "Cameras":
        return Cameras(*(getattr(self, field.name)[row] for field in fields(self)))

    @property
    def colour(self) -> Mask:
        return np.asarray(self.broad[..., 0] & self.present[..., BLUE])


def draw_cameras(rng: Generator, count: int) -> Cameras:
    layout = rng.choice(["colour", "grey", "pair", "several"], (count, 1), p=(0.4, 0.1, 0.22, 0.28))
    part = np.array(PARTS)
    one = part == rng.choice(4, (count, 1), p=(0.45, 0.35, 0.17, 0.03))
    several = (rng.random((count, 6)) < 0.8) | one
    present = np.select(
        [layout == "colour", layout == "grey", layout == "pair"], [part <= RED, part == GREEN, one], several
    )
    present[:, INFRARED] = (rng.random(count) < 0.92) | (present[:, :4].sum(axis=1) == 1)
    broad_visible = np.isin(layout[:, 0], ("colour", "grey"))
    broad = np.stack([broad_visible, broad_visible & (rng.random(count) < 0.75)], axis=1)

    nm = rng.uniform((410, 495, 595, 695, 0, 0), (485, 585, 685, 745, 1, 1), (count, 6))
    infrared = rng.choice(_INFRARED_NM, count) + rng.uniform(-10, 10, count)
    nm[:, NEAR_INFRARED] = 750 + nm[:, NEAR_INFRARED] * np.clip(infrared - 800, 0, 130)
    present[:, NEAR_INFRARED] &= present[:, INFRARED] & (infrared > 810)
    nm[:, INFRARED] = np.where(broad[:, 1], 940, infrared)
    nm[broad_visible, :3] = (460, 540, 605)
    nm[layout[:, 0] == "grey", GREEN] = 550
    wide = broad[:, LIGHT_OF_PART]
    centre = nm + wide * rng.normal((0, 0, 0, 0, 0, -15), (8, 8, 8, 0, 0, 40), (count, 6))
    width = np.where(wide, np.where((layout == "grey") & (part == GREEN), 70, 32), 14)
    response = np.exp(-0.5 * ((NM - centre[..., None]) / width[..., None]) ** 2, dtype=np.float32)
    saturation = np.where(layout[:, 0] == "colour", log_uniform(rng, 0.85, 1.8, count), 1)
    response /= response.sum(axis=2, keepdims=True)
    return Cameras(present, nm, response, broad, *_tones(rng, broad_visible), saturation)


def _tones(rng: Generator, broad: Mask) -> tuple[Mask, Floats, Floats]:
    """For each light: whether the file has 8 bits, the tone curve's exponent, and the black level."""
    count = len(broad)

    def for_both(values: Floats, apart: Mask) -> Floats:
        return np.where(apart, values, values[:, :1])

    two_cameras = rng.random((count, 1)) < np.where(broad, 0.08, 0.02)[:, None]
    eight_bit = for_both(rng.random((count, 2)), two_cameras) < np.where(broad, 0.85, 0.5)[:, None]
    curves = np.where(rng.random((count, 2)) < 0.5, 1 / 2.2, log_uniform(rng, 0.25, 1.1, (count, 2)))
    encoded = for_both(rng.random((count, 2)), two_cameras) < np.where(eight_bit, 0.88, 0.12)
    # A camera's curve is no pure power, so frames of different exposure differ in contrast.
    gamma = np.where(encoded, for_both(curves, two_cameras) * rng.lognormal(0, 0.085, (count, 2)), 1)
    # An infrared camera beside a colour one is often a linear one, or has its contrast raised.
    gamma[:, 1] *= np.where(broad & (rng.random(count) < 0.08), rng.uniform(1.1, 1.8, count), 1)
    black = log_uniform(rng, 0.002, 0.04, (count, 1)) * rng.lognormal(0, 0.3, (count, 2))
    offset = (rng.random((count, 1)) < 0.06) & (rng.random((count, 2)) < (0.55, 0.8))
    return eight_bit, gamma, black + offset * log_uniform(rng, 0.04, 0.7, (count, 1))

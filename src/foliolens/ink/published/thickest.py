"""The paper's first step: the grey levels where the ink lies thickest, found by a Fourier band-pass."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.capture import Band, Capture
from foliolens.imaging.light import Light
from foliolens.imaging.picture import Mask, Samples
from foliolens.ink.channels import band_for
from foliolens.ink.planes import Plane, resized_mask

LIGHTS: tuple[Light, ...] = ("visible", "infrared")

# The paper gives no values; these were chosen on the simulated model images (docs/published/ink.md).
SHORTEST_PERIOD_PIXELS = 4.0
LONGEST_PERIOD_SHARE = 0.5
"""Of the image's shorter side."""
SHORTEST_PERIOD_WIDTHS, LONGEST_PERIOD_WIDTHS = 0.5, 16
"""The same in stroke widths, which count where they are longer: else a broad stroke passes only its rims."""
THICKEST_SHARE = 0.6
"""Of the deepest response."""
_DEEPEST_QUANTILE = 0.005
WORKING_PIXELS = 2_000_000
MOST_LEVELS = 400

Levels = NDArray[np.float64]


@dataclass(frozen=True)
class ThickInk:
    """What one band shows of the ink."""

    band: str
    grey: Plane
    """The window that was searched, on a scale of 0 to 255 whatever the depth."""
    mask: Mask
    contrast: float
    """The deepest band-pass response over the mean brightness."""

    @property
    def levels(self) -> Levels:
        """The ink's grey levels; of many, `MOST_LEVELS` evenly spaced in rank."""
        levels = np.sort(self.grey[self.mask]).astype(np.float64)
        count = min(len(levels), MOST_LEVELS)
        return np.take(levels, (2 * np.arange(count) + 1) * len(levels) // max(2 * count, 1))


def isolate_ink(
    capture: Capture, window: Box, within: Mask | None = None, stroke_width: float = 0
) -> dict[Light, ThickInk]:
    """The thickest ink of the visible and of the infrared band.

    `within` is a mask of the whole capture, and `stroke_width` is in its pixels.
    """
    isolated = {}
    for light, band in paper_bands(capture).items():
        grey = grey_levels(read_window(capture, band, window))
        allowed = np.isfinite(grey)
        if within is not None:
            allowed &= resized_mask(np.ascontiguousarray(within[window.slices]), grey.shape)
        if allowed.any():
            grey = np.where(np.isfinite(grey), grey, np.median(grey[np.isfinite(grey)]))
            response = band_pass(grey, stroke_width=stroke_width * grey.shape[1] / window.w)
            mask, deepest = thickest_ink(response, allowed)
            isolated[light] = ThickInk(band.name, grey, mask, deepest / max(float(grey.mean()), 1e-9))
    return isolated


def paper_bands(capture: Capture) -> dict[Light, Band]:
    """The paper takes one image in each light: of many bands, those nearest to 550 and to 940 nm."""
    nearest = {light: capture.bands[band_for(capture, light)] for light in LIGHTS}
    return {light: band for light, band in nearest.items() if band.light == light}


def read_window(capture: Capture, band: Band, window: Box) -> Samples:
    """Large bands are thinned and not averaged, which would change the distribution of their levels."""
    x, y = band.width / capture.width, band.height / capture.height
    own = Box(int(window.x * x), int(window.y * y), max(round(window.w * x), 1), max(round(window.h * y), 1))
    return band.read(own, int(np.ceil(np.sqrt(own.area / WORKING_PIXELS))))


def grey_levels(samples: Samples) -> Plane:
    """Raw brightness from 0 to 255. Whole numbers span their type's range, and floats 0 to 1."""
    full_scale = np.iinfo(samples.dtype).max if samples.dtype.kind in "iu" else 1
    grey = samples.astype(np.float32) * np.float32(255 / full_scale)
    return grey if grey.ndim == 2 else np.asarray(cv2.cvtColor(grey, cv2.COLOR_RGB2GRAY), np.float32)


def band_pass(
    grey: Plane,
    shortest: float = SHORTEST_PERIOD_PIXELS,
    longest_share: float = LONGEST_PERIOD_SHARE,
    stroke_width: float = 0,
) -> Plane:
    """Keeps periods between the grain's and the lighting's. Gaussian edges keep strokes from ringing."""
    rows, columns = grey.shape
    shortest = max(shortest, SHORTEST_PERIOD_WIDTHS * stroke_width)
    longest = max(longest_share * min(rows, columns), 4 * shortest, LONGEST_PERIOD_WIDTHS * stroke_width)
    # Mirrored, since the transform joins opposite edges.
    margin = int(min(longest, rows, columns) / 2)
    size = [cv2.getOptimalDFTSize(side + 2 * margin) for side in grey.shape]
    padding = [(margin, whole - side - margin) for whole, side in zip(size, grey.shape, strict=True)]
    squared = np.add.outer(np.fft.fftfreq(size[0]) ** 2, np.fft.rfftfreq(size[1]) ** 2).astype(np.float32)
    gain = np.exp(-squared * shortest**2 / 2) - np.exp(-squared * longest**2 / 2)
    filtered = np.fft.irfft2(np.fft.rfft2(np.pad(grey, padding, "symmetric")) * gain, size)
    return np.asarray(filtered[margin : margin + rows, margin : margin + columns], np.float32)


def thickest_ink(response: Plane, allowed: Mask, share: float = THICKEST_SHARE) -> tuple[Mask, float]:
    """The allowed pixels whose response is near the deepest, and that depth."""
    deepest = -float(np.quantile(response[allowed], _DEEPEST_QUANTILE, method="higher"))
    return allowed & (response <= max(-share * deepest, -deepest)), deepest

"""A colour picture made from spectral bands."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.capture import Band, Capture
from foliolens.imaging.light import INFRARED_FROM_NM, VISIBLE_FROM_NM
from foliolens.imaging.picture import Picture, Pixels, Samples
from foliolens.imaging.profiles import to_srgb

# Nanometres: where red, green and blue each begin, are best represented, and end.
CHANNELS_NM = ((585, 620, INFRARED_FROM_NM), (495, 545, 585), (VISIBLE_FROM_NM, 460, 495))
# More bands than these to a channel cost a decode each, and change little.
BANDS_PER_CHANNEL = 3
FALSE_COLOUR = "the bands lack red, green or blue light, so the composite is in false colour"
_WHITE_PERCENTILE = 99.9
_SURVEY_PIXELS = 1_000_000
_DISPLAY_GAMMA = 2.2
_MATCHED_PIXELS = 250_000  # Bands are matched at this size, which places them to a tenth of its pixels.
_MATCHING_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-3)
_LEAST_CORRELATION = 0.3  # Of two bands' edges, for their match to count.
_NEGLIGIBLE_PIXELS = 0.5  # Resampling for a smaller move would only blur.
_ORDER_OF_LIGHT = ("ultraviolet", "visible", "infrared")


def colour_composite(capture: Capture) -> Picture:
    """A colour picture of the capture's size. Its bands are decoded on request, and aligned on the first."""
    return _Composite(capture)


class _Composite(Picture):
    def __init__(self, capture: Capture) -> None:
        self.width, self.height, self._bands = capture.width, capture.height, capture.bands
        self._photograph = next(
            (band for band in self._bands if band.light == "visible" and band.wavelength_nm is None), None
        )
        self._channels = [_bands_for(self._bands, *channel) for channel in CHANNELS_NM]
        self._capture, self.warnings = capture, capture.warnings
        if not all(self._channels) and self._photograph is None:
            self._channels = _false_colour(self._bands)
            self.warnings += (FALSE_COLOUR,)

    def samples(self) -> Pixels:
        pixels = self._pixels
        self._warn(self._capture.warnings)
        return pixels

    @cached_property
    def _pixels(self) -> Pixels:
        if self._photograph is not None and not all(self._channels):
            pixels = to_srgb(self._photograph.read(None, 1), self._photograph.profile)
            return np.asarray(cv2.resize(pixels, (self.width, self.height)))
        light, is_linear = np.zeros((self.height, self.width, 3), np.float32), False
        fixed = None
        for band in (band for band in self._bands if any(band in bands for bands in self._channels)):
            samples = band.read(None, 1)
            # Deep bands hold the sensor's linear counts; 8-bit ones are already encoded for display.
            is_linear |= samples.dtype != np.uint8
            plane = (
                samples.mean(axis=2, dtype=np.float32) if samples.ndim == 3 else samples.astype(np.float32)
            )
            plane = np.nan_to_num(plane, copy=False, posinf=0.0, neginf=0.0)
            plane = cv2.resize(plane, (self.width, self.height))
            if fixed is None:
                fixed = _edges(plane)
            else:
                plane = _aligned(plane, fixed)
            for channel, bands in enumerate(self._channels):
                if band in bands:
                    light[..., channel] += plane / len(bands)
        return _for_display(light) if is_linear else light.clip(0, 255).round().astype(np.uint8)


def _edges(plane: Samples) -> Samples:
    """Their strength in a reduced copy. Unlike brightness, it is alike in all bands."""
    scale = min((_MATCHED_PIXELS / plane.size) ** 0.5, 1)
    size = max(round(plane.shape[1] * scale), 1), max(round(plane.shape[0] * scale), 1)
    small = cv2.resize(plane, size, interpolation=cv2.INTER_AREA)
    return np.sqrt(np.hypot(*(cv2.Sobel(small, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))))


def _aligned(plane: Samples, fixed: Samples) -> Samples:
    """The plane, moved so that its edges lie on those of `fixed`; as it was if they do not match."""
    moving = _edges(plane)
    try:
        (x, y), _ = cv2.phaseCorrelate(fixed - fixed.mean(), moving - moving.mean())
        shift = np.array([[1, 0, x], [0, 1, y]], np.float32)
        correlation, found = cv2.findTransformECC(fixed, moving, shift, cv2.MOTION_AFFINE, _MATCHING_STEPS)
    except cv2.error:  # It found no match.
        return plane
    rows, columns = plane.shape
    enlarge = np.diag([columns / fixed.shape[1], rows / fixed.shape[0], 1])
    transform = enlarge[:2, :2] @ found @ np.linalg.inv(enlarge)
    corners = np.array([[0, columns, 0, columns], [0, 0, rows, rows], [1, 1, 1, 1]])
    if (
        correlation < _LEAST_CORRELATION
        or np.abs(transform @ corners - corners[:2]).max() < _NEGLIGIBLE_PIXELS
    ):
        return plane
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(plane, transform, (columns, rows), None, flags, cv2.BORDER_REPLICATE))


def _bands_for(bands: Sequence[Band], start: int, centre: int, end: int) -> list[Band]:
    inside = [band for band in bands if start <= (band.wavelength_nm or 0) < end]
    return sorted(inside, key=lambda band: abs((band.wavelength_nm or 0) - centre))[:BANDS_PER_CHANNEL]


def _false_colour(bands: Sequence[Band]) -> list[list[Band]]:
    """The longest wavelength is red and the shortest blue."""
    ordered = sorted(bands, key=lambda band: (_ORDER_OF_LIGHT.index(band.light), band.wavelength_nm or 0))
    return [ordered[-1:], ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1], ordered[:1]]


def _for_display(light: NDArray[np.float32]) -> Pixels:
    """One gain for all three channels, so that the colour stays as captured."""
    step = max(1, int((light.size / _SURVEY_PIXELS) ** 0.5))
    light /= max(
        float(np.percentile(light[::step, ::step], _WHITE_PERCENTILE)), float(np.finfo(np.float32).tiny)
    )
    np.power(np.clip(light, 0, 1, out=light), 1 / _DISPLAY_GAMMA, out=light)
    return np.asarray(cv2.convertScaleAbs(light, alpha=255))

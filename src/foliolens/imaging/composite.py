"""A colour picture made from spectral bands."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.capture import INFRARED_FROM_NM, VISIBLE_FROM_NM, Band, Capture
from foliolens.imaging.depth import to_8_bit
from foliolens.imaging.picture import Picture, Pixels

# Nanometres: where red, green and blue each begin, are best represented, and end.
CHANNELS_NM = ((585, 620, INFRARED_FROM_NM), (495, 545, 585), (VISIBLE_FROM_NM, 460, 495))
# More bands than these to a channel cost a decode each, and change little.
BANDS_PER_CHANNEL = 3
FALSE_COLOUR = "the bands lack red, green or blue light, so the composite is in false colour"
_WHITE_PERCENTILE = 99.9
_SURVEY_PIXELS = 1_000_000
_DISPLAY_GAMMA = 2.2
_ORDER_OF_LIGHT = ("ultraviolet", "visible", "infrared")


def colour_composite(capture: Capture) -> Picture:
    """A colour picture of the capture's size. Its bands are decoded on request, and are not aligned."""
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
            return np.asarray(cv2.resize(to_8_bit(self._photograph.read(None, 1)), (self.width, self.height)))
        light, is_linear = np.zeros((self.height, self.width, 3), np.float32), False
        for channel, bands in enumerate(self._channels):
            for band in bands:
                samples = band.read(None, 1)
                # Deep bands hold the sensor's linear counts; 8-bit ones are already encoded for display.
                is_linear |= samples.dtype != np.uint8
                plane = (
                    samples.mean(axis=2, dtype=np.float32)
                    if samples.ndim == 3
                    else samples.astype(np.float32)
                )
                plane = np.nan_to_num(plane, copy=False, posinf=0.0, neginf=0.0) / len(bands)
                light[..., channel] += cv2.resize(plane, (self.width, self.height))
        return _for_display(light) if is_linear else light.round().astype(np.uint8)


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

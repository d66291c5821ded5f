"""Tells a palm leaf from a ruler where there is no colour to go by."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask, Pixels

LEAST_LENGTH = 5.0
"""Of a leaf, in widths."""
MOTTLING = (0.01, 0.065)
"""The range of a leaf's median contrast, in log brightness. Card and tape have less, and charts more."""
MOST_PRINT = 4.0
"""The 90th percentile of contrast over its median. Print is stark, with blank card between."""
MOST_BANDING = 0.3
"""Log brightness between the darkest and the lightest line along it, as from a row of ticks or patches."""
MOST_RHYTHM = 0.4
"""Share of the variation along it that lies at one frequency, as a ruler's does."""
_LEAST_WIDTH = 4  # Pixels.
_LEAST_FILL = 0.75  # Of its rectangle.
_RIM = 0.18  # Of its width: the edge is blurred into the ground.
_DARK_OFFSET = 20  # Grey levels; keeps the noise of a dark object from counting as contrast.


def is_leaf(grey: Pixels, shape: Mask) -> bool:
    """Whether an object is a long strip, faintly mottled all over, as fine writing looks from afar.

    `shape` is True on the object, and has the size of `grey`.
    """
    strip = straightened(grey, shape)
    return strip is not None and _is_mottled(strip)


def _is_mottled(strip: Pixels) -> bool:
    brightness = np.log(strip + np.float32(_DARK_OFFSET))
    lines = np.median(brightness, axis=1, keepdims=True)
    detail = brightness - lines - cv2.blur(brightness - lines, (3 * len(strip), 1))
    typical, strong = np.percentile(np.abs(detail), (50, 90))
    power = np.square(np.abs(np.fft.rfft(np.sign(detail)))).sum(axis=0)
    return bool(
        MOTTLING[0] < typical < MOTTLING[1]
        and strong < MOST_PRINT * typical
        and np.ptp(lines) < MOST_BANDING
        and (power[1:] + power[:-1]).max() < MOST_RHYTHM * power.sum()
    )


def straightened(grey: Pixels, shape: Mask) -> Pixels | None:
    """The inside of a long, straight object, lying level; None for any other."""
    centre, (length, width), degrees = cv2.minAreaRect(cv2.findNonZero(shape.astype(np.uint8)))
    if length < width:
        length, width, degrees = width, length, degrees + 90
    if width < _LEAST_WIDTH or length < LEAST_LENGTH * width or shape.sum() < _LEAST_FILL * length * width:
        return None
    size = np.array([length - width, (1 - 2 * _RIM) * width]).round().astype(int)
    turn = cv2.getRotationMatrix2D(centre, degrees, 1.0)
    turn[:, 2] += (size - 1) / 2 - centre
    return np.asarray(cv2.warpAffine(grey, turn, size.tolist(), borderMode=cv2.BORDER_REPLICATE), np.uint8)

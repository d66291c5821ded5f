"""Measures how the rows of a block slope, and how they bend toward the binding."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels

_SLOPES = np.tan(np.radians(np.arange(-5, 5.1, 0.25)))
_SLOPE_STRIPS = 12
_STEEPEST = 0.2
"""The most that a bent row falls for each pixel along it."""


def slope_of(ink: Pixels) -> float:
    """The fall of the rows for each pixel to the right: that at which they are sharpest."""
    height, width = ink.shape
    if not ink.size:
        return 0.0
    strips = cv2.resize(ink, (_SLOPE_STRIPS, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    offsets = (np.arange(_SLOPE_STRIPS) + 0.5 - _SLOPE_STRIPS / 2) * width / _SLOPE_STRIPS
    rows = np.arange(height)[:, None] + np.rint(_SLOPES[:, None, None] * offsets).astype(np.intp)
    profiles = strips[np.clip(rows, 0, height - 1), np.arange(_SLOPE_STRIPS)].mean(axis=2)
    sharpness = profiles.var(axis=1)
    return float(_SLOPES[sharpness == sharpness.max()].mean())


def bend_of(ink: Pixels, pitch: int) -> NDArray[np.float32]:
    """For each column of pixels, how far the rows have sunk there. They are level on the whole.

    Strips a line wide are matched to the whole block in turn, from the middle outward.
    """
    height, width = ink.shape
    count, step = width // pitch, round(_STEEPEST * pitch)
    if count < 3 or height < 3 * pitch:
        return np.zeros(width, np.float32)
    strips = cv2.resize(ink, (count, height), interpolation=cv2.INTER_AREA).astype(np.float32)
    whole = strips.mean(axis=1) - strips.mean()
    matches = np.array([np.roll(whole, shift) for shift in range(-pitch, pitch + 1)]) @ strips
    sunk = np.full(count, pitch)
    for side in (range(count // 2, count), range(count // 2 - 1, -1, -1)):
        last = pitch
        for strip in side:
            first = max(last - step, 0)
            near = matches[first : last + step + 1, strip]
            # A strip with little print in it follows its neighbour.
            if near.max() > matches[pitch].max() / 4:
                last = first + int(near.argmax())
            sunk[strip] = last
    smooth = np.convolve(
        np.pad(sunk - pitch, 1, mode="reflect", reflect_type="odd"), (0.25, 0.5, 0.25), "valid"
    )
    return np.interp(np.arange(width), (np.arange(count) + 0.5) * width / count, smooth).astype(np.float32)

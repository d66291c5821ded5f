"""The distance from one line of writing to the next."""

import math

import cv2
import numpy as np

from foliolens.imaging.kernels import square
from foliolens.imaging.resizing import resized
from foliolens.material.measuring.relief import darkness, first_repeat, levelled, summit
from foliolens.material.sampling import Sampler
from foliolens.material.surface import Floats
from foliolens.material.tiles import tilt_of

VIEW_SIDE = 900
"""Pixels, of a square as large as the view. A page of 200 lines then has 5 pixels to each."""
LEAST_REGULARITY = 0.3
"""The rise in autocorrelation from between two lines to the next line. Below it, many spacings are wrong."""
_LEAST_SIDE = 40  # Pixels.
_STROKE_REACH = 8  # Pixels of the view.
_FAINT = 0.08  # Darkness of fibres, stains and show-through. Twice as much counts as full ink.
_LEAST_INK = 0.005  # Share of the surface: about three short lines on a page.
_STRIP = 64  # Pixels of the view: narrow enough for lines that slope or bend.
_LEAST_LINES = 3


def line_spacing(sampler: Sampler) -> float | None:
    """In page pixels, for lines in any direction; None where the fragment has no regular lines."""
    if sampler.side < _LEAST_SIDE:
        return None
    box = sampler.fragment.box
    scale = min(VIEW_SIDE / math.sqrt(box.area), sampler.scale)
    grey = sampler.grey(box, scale)
    inside = cv2.erode(sampler.fragment.mask(box, grey.shape).view(np.uint8), square(_STROKE_REACH))
    ink = (darkness(grey, _STROKE_REACH) / np.float32(_FAINT) - 1).clip(0, 1) * inside
    if ink.sum() < _LEAST_INK * max(int(np.count_nonzero(inside)), 1):
        return None
    level = levelled(ink, tilt_of(sampler))
    regularity, spacing = max(_spacing_down(level), _spacing_down(level.T))
    return round(spacing / scale, 1) if regularity >= LEAST_REGULARITY else None


def _spacing_down(ink: Floats) -> tuple[float, float]:
    """The regularity and the spacing of level lines, from the autocorrelation of upright strips."""
    rows, columns = ink.shape
    strips = resized(np.ascontiguousarray(ink), columns / _STRIP, rows)
    spectrum = np.fft.rfft(strips - strips.mean(axis=0), 2 * rows, axis=0)
    match = np.fft.irfft(np.square(np.abs(spectrum)).sum(axis=1))[: rows // _LEAST_LINES + 2]
    if (repeat := first_repeat(match)) is None:
        return 0.0, 0.0
    lag, regularity = repeat
    return regularity, summit(match, lag)

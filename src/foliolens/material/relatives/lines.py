"""The lines of writing: their direction, spacing and regularity, from the spectrum of the ink."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.kernels import square
from foliolens.material.measuring.relief import first_repeat
from foliolens.material.relatives.area import Area, Floats

VIEW_SIDE = 256
"""Pixels, of a square as large as the view. A page of 60 lines then has 5 pixels to each."""
LEVEL_DEGREES, LEVEL_FAVOURS = 8, (2, 10)
"""Most fragments are photographed level, so lines within this angle count for so many times as much. The
second holds if the lines found with the first are unclear."""
CLEAR_REGULARITY = 0.6
"""Below it, a fifth of the directions on training pieces are those of fibres, folds or pictures."""

# In pixels of the view.
_SPECTRUM_SIDE, _WIDEST_SPACING = 384, 110
_STROKE_REACH, _FADE, _BLOCK = 9, 16, 71
_BARE_AND_INK = 35, 92  # Percentiles of darkness.
_SLOWEST = 4  # Cycles across the spectrum's side. Fewer are margins and stains.
_STEPS_PER_PIXEL = 4
_WAVER = np.arange(-3, 4)  # Degrees by which lines stray from their common direction.

_CYCLES = np.arange(_SPECTRUM_SIDE // 2, dtype=np.float32)
_DEGREES = np.arange(180, dtype=np.float32)
_POLAR_X, _POLAR_Y = (np.outer(wave(np.radians(_DEGREES)), _CYCLES) for wave in (np.sin, np.cos))
_IS_LEVEL = np.minimum(_DEGREES, 180 - _DEGREES) <= LEVEL_DEGREES


class Lines(NamedTuple):
    degrees: float
    """Anticlockwise from horizontal, 0 to 180. It does not say which way is up."""
    spacing: float
    """In the fragment's pixels."""
    regularity: float
    """The rise in autocorrelation from between two lines to the next: 0 for no lines, and 2 at most."""
    ink: Floats
    """A small map of the fragment's box, from 0 for bare to 1 for ink."""


def lines_of(area: Area) -> Lines | None:
    """None for a fragment that is only a sliver."""
    view = _view(area)
    reduction = max(area.grey.shape) / max(view.shape)
    clearance = np.asarray(cv2.resize(area.clearance, view.shape[::-1]), np.float32) / np.float32(reduction)
    # Fading out towards the fragment's edge keeps the edge itself from passing for a line.
    weights = ((clearance - 1) / _FADE).clip(0, 1)
    if not weights[::3, ::3].any():
        return None
    ink = _ink(view, weights)
    usual = cv2.blur(ink * weights, (_BLOCK, _BLOCK)) / (cv2.blur(weights, (_BLOCK, _BLOCK)) + 1e-6)
    power = _polar_power(np.asarray((ink - usual) * weights, np.float32))
    peaks = _peaks(power)
    for favour in LEVEL_FAVOURS:
        degrees = int(np.argmax(np.where(_IS_LEVEL, favour * peaks, peaks)))
        spacing, regularity = _rhythm(power[(degrees + _WAVER) % 180].sum(axis=0))
        if regularity >= CLEAR_REGULARITY:
            break
    return Lines(degrees, spacing * reduction, regularity, ink)


def _view(area: Area) -> Floats:
    scale = min(VIEW_SIDE / math.sqrt(area.grey.size), _SPECTRUM_SIDE / max(area.grey.shape))
    source = area.halved(max(math.floor(-math.log2(scale)), 0))
    rows, columns = (max(int(size * scale), 1) for size in area.grey.shape)
    return cv2.resize(source, (columns, rows), interpolation=cv2.INTER_AREA).astype(np.float32)


def _ink(view: Floats, weights: Floats) -> Floats:
    bare = cv2.blur(cv2.dilate(view, square(_STROKE_REACH)), (2 * _STROKE_REACH - 1,) * 2)
    darkness = 1 - view / (bare + 1)
    faint, solid = np.percentile(darkness[::3, ::3][weights[::3, ::3] > 0], _BARE_AND_INK).tolist()
    return np.asarray(((darkness - faint) / (solid - faint + 1e-3)).clip(0, 1) * (weights > 0), np.float32)


def _polar_power(signal: Floats) -> Floats:
    """Shape (180 degrees, `_CYCLES`)."""
    padded = np.pad(signal, [(0, _SPECTRUM_SIDE - size) for size in signal.shape])
    spectrum = cv2.dft(padded, flags=cv2.DFT_COMPLEX_OUTPUT)
    polar = cv2.remap(spectrum**2, _POLAR_X, _POLAR_Y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return np.asarray((polar[..., 0] + polar[..., 1]) * (_CYCLES >= _SLOWEST), np.float32)


def _peaks(power: Floats) -> NDArray[np.float64]:
    """By degree. Lines make a narrow peak. Upright strokes make a broad one, which is taken away."""
    strength = np.tile(np.square(power * _CYCLES**0.75, dtype=float).sum(axis=1), 3)[None]
    narrow, broad = (cv2.GaussianBlur(strength, (0, 1), degrees)[0, 180:360] for degrees in (1, 10))
    return np.asarray(narrow - broad, np.float64)


def _rhythm(power: Floats) -> tuple[float, float]:
    """Spacing in pixels of the view, and regularity, from the spectrum across the lines."""
    match = np.fft.irfft(power * np.sqrt(_CYCLES), _SPECTRUM_SIDE * _STEPS_PER_PIXEL)
    match = match[: _WIDEST_SPACING * _STEPS_PER_PIXEL]
    if (repeat := first_repeat(match)) is None:
        return _WIDEST_SPACING, 0.0
    lag, regularity = repeat
    return lag / _STEPS_PER_PIXEL, regularity

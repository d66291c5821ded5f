"""The printed lines and stanzas of a block of verse."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels

_STRIPS = 8
_SLOPES = np.tan(np.radians(np.arange(-4, 4.1, 0.5)))
_NEAREST_LINES = 0.62
"""Two peaks of ink closer than this share of the pitch are one line."""
_FAINTEST_LINE = 0.1
"""Of the block's usual line: a turned word is fainter than a full line, and dirt fainter still."""
_STANZA_GAP = 1.21
"""Of the block's usual distance between lines."""
_MARGIN_LINES = 0.6


@dataclass(frozen=True)
class Lines:
    box: Box
    """The block, with its top and foot moved to its first and last line."""
    count: int
    stanzas: int


def count_lines(ink: Pixels, block: Box, pitch: float) -> Lines:
    reach = round(pitch)
    top = max(block.y - reach, 0)
    profile, drift = _level_profile(ink[top : block.bottom + reach, block.x : block.right])
    centres = top + _peaks(profile, pitch)
    centres = centres[(centres >= block.y) & (centres <= block.bottom)]
    if len(centres) < 2:
        return Lines(block, len(centres), len(centres))
    gaps = np.diff(centres)
    stanzas = 1 + int((gaps > _STANZA_GAP * np.percentile(gaps, 35)).sum())
    margin = _MARGIN_LINES * pitch + drift
    snapped = Box.from_edges(
        block.x - pitch / 4, centres[0] - margin, block.right + pitch / 4, centres[-1] + margin
    )
    return Lines(snapped.clipped(ink.shape[1], ink.shape[0]), len(centres), stanzas)


def _level_profile(ink: Pixels) -> tuple[NDArray[np.float32], float]:
    """Ink by row along the slope at which lines are sharpest, and how far a line's end lies off level."""
    height, width = ink.shape
    strips = cv2.resize(ink.astype(np.float32), (_STRIPS, height), interpolation=cv2.INTER_AREA)
    offsets = (np.arange(_STRIPS) + 0.5 - _STRIPS / 2) * width / _STRIPS
    shifts = np.rint(_SLOPES[:, None, None] * offsets).astype(np.intp)
    rows = np.clip(np.arange(height)[:, None] + shifts, 0, height - 1)
    profiles = strips[rows, np.arange(_STRIPS)].mean(axis=2)
    best = int(profiles.var(axis=1).argmax())
    return profiles[best], abs(float(_SLOPES[best])) * width / 2


def _peaks(profile: NDArray[np.float32], pitch: float) -> NDArray[np.float64]:
    smooth = cv2.GaussianBlur(profile[:, None], (1, 0), 0, sigmaY=pitch / 6)
    window = np.ones((2 * int(_NEAREST_LINES * pitch / 2) + 1, 1), np.uint8)
    rise = (smooth - cv2.erode(smooth, np.ones((int(pitch) | 1, 1), np.uint8)))[:, 0]
    peaks = np.flatnonzero((smooth == cv2.dilate(smooth, window))[:, 0] & (rise > 0))
    if not len(peaks):
        return np.zeros(0)
    peaks = peaks[rise[peaks] > _FAINTEST_LINE * np.percentile(rise[peaks], 75)]
    peaks = peaks[np.diff(peaks, prepend=-pitch) > pitch / 2]
    # A stanza gap can be a quarter of a line, so each peak is placed between pixels by a parabola.
    before, at, after = (np.pad(smooth[:, 0], 1, mode="edge")[peaks + shift] for shift in range(3))
    return np.asarray(peaks + 0.5 + (after - before) / (2 * (2 * at - before - after) + 1e-6))

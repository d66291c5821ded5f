"""Finds where poems that stand side by side meet. The networks often bridge so narrow a gap."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels, Samples
from foliolens.verse.contrast import PRINT_LEVEL

_GUTTER_SHARE = 0.2
"""A gutter holds less than this share of the type on its emptier side."""
_SIDE_SHARE = 0.25
"""Less type than this share of the densest, such as stanza numbers, is no column."""
_GUTTER_LINES, _NARROWEST_COLUMN_LINES, _LEAST_HEIGHT_LINES = 0.4, 7, 4
_RIVER_LINES = 8
"""Over so few lines the spaces between words can fall in line, so a gutter has to be twice as wide."""
_RULE_LINES = 2.5
_BAND_ROWS = 16
_SLOPES = np.tan(np.radians(np.arange(-3.5, 3.6, 0.5)))


def find_gutters(
    ink: Pixels, verse: NDArray[np.bool_], pitch: float, cut_off: tuple[bool, bool]
) -> list[NDArray[np.float64]]:
    """Each gutter's x at every row. `cut_off` says whether the left and the right column may be slivers."""
    height, width = ink.shape
    margin = round(_NARROWEST_COLUMN_LINES * pitch)
    left, right = (round(pitch) if sliver else margin for sliver in cut_off)
    if width <= margin + min(left, right) or height < _LEAST_HEIGHT_LINES * pitch:
        return []
    # Type has level edges; a column rule has them only where it is worn.
    edges = cv2.absdiff(ink[1:], ink[:-1]) * (verse & ~_rules(ink, pitch))[1:]
    profiles = _along_slopes(edges) / np.maximum(_along_slopes(verse[1:]), 3 * pitch)
    narrowest = _GUTTER_LINES if height > _RIVER_LINES * pitch else 2 * _GUTTER_LINES
    fine, broad = (cv2.blur(profiles, (round(lines * pitch), 1)) for lines in (narrowest, 2))
    lesser_side = np.minimum(
        np.maximum.accumulate(broad, axis=1), np.maximum.accumulate(broad[:, ::-1], axis=1)[:, ::-1]
    )
    depth = np.where(lesser_side > _SIDE_SHARE * broad.max(), fine / (lesser_side + 1e-6), 1)
    depth[:, :left] = depth[:, -right:] = 1
    gutters = []
    while depth.min() < _GUTTER_SHARE:
        slope, x = np.unravel_index(depth.argmin(), depth.shape)
        gutters.append(x + _SLOPES[slope] * (np.arange(height) - height / 2))
        depth[:, max(x - margin, 0) : x + margin] = 1
    return gutters


def _rules(ink: Pixels, pitch: float) -> NDArray[np.bool_]:
    """Where upright strokes are longer than any letter."""
    thickened = cv2.dilate(ink, np.ones((1, 3), np.uint8))
    length = np.ones((round(_RULE_LINES * pitch) | 1, 1), np.uint8)
    return np.asarray(cv2.morphologyEx(thickened, cv2.MORPH_OPEN, length) > PRINT_LEVEL // 2)


def _along_slopes(values: Samples) -> NDArray[np.float32]:
    """Column sums, a row of them for each slope."""
    height, width = values.shape
    tops = np.arange(0, height, _BAND_ROWS)
    bands = np.add.reduceat(values, tops, axis=0, dtype=np.float32)
    shifts = np.rint(_SLOPES[:, None] * (tops + (_BAND_ROWS - height) / 2)).astype(np.intp)
    reach = int(np.abs(shifts).max())
    shifted = np.lib.stride_tricks.sliding_window_view(np.pad(bands, ((0, 0), (reach, reach))), width, axis=1)
    sums: NDArray[np.float32] = shifted[np.arange(len(tops)), shifts + reach].sum(axis=1)
    return sums

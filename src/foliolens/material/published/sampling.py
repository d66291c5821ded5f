"""Where on a fragment the samples are taken."""

import math

import numpy as np

from foliolens.findings import Box
from foliolens.imaging.compiling import compiled
from foliolens.imaging.picture import Mask


def largest_inscribed_rectangle(silhouette: Mask, min_side: int = 1) -> Box:
    """The largest upright rectangle by area, of those with no shorter side; its area is 0 if none fits."""
    return Box(*_largest_rectangle(np.ascontiguousarray(silhouette), min_side))


def sample_grid(area: Box, size: int, count: int) -> list[Box]:
    """Evenly spaced squares that span the area, row by row. They overlap where the area is small."""
    per_side = math.isqrt(count)
    along = np.linspace(0, 1, per_side).tolist() if per_side > 1 else [0.5]
    return [
        Box(area.x + round(across * (area.w - size)), area.y + round(down * (area.h - size)), size, size)
        for down in along
        for across in along
    ]


@compiled
def _largest_rectangle(inside: Mask, min_side: int) -> tuple[int, int, int, int]:
    """Row by row, the largest rectangle under the histogram of how far each column reaches up."""
    rows, columns = inside.shape
    heights, rising = np.zeros(columns + 1, np.int64), np.zeros(columns + 1, np.int64)
    best = (0, 0, 0, 0)
    for row in range(rows):
        for column in range(columns):
            heights[column] = heights[column] + 1 if inside[row, column] else 0
        open_bars = 0
        for column in range(columns + 1):
            while open_bars and heights[rising[open_bars - 1]] >= heights[column]:
                open_bars -= 1
                height = heights[rising[open_bars]]
                left = rising[open_bars - 1] + 1 if open_bars else 0
                if min(height, column - left) >= min_side and height * (column - left) > best[2] * best[3]:
                    best = (left, row + 1 - height, column - left, height)
            rising[open_bars] = column
            open_bars += 1
    return best

"""Changes the size of pixels."""

from typing import Any, TypeVar, cast

import cv2
from numpy.typing import NDArray

Array = TypeVar("Array", bound=NDArray[Any])

_MOST_UNAVERAGED_REDUCTION = 1.3


def resized(pixels: Array, width: float, height: float) -> Array:
    """Averages when it shrinks, and interpolates otherwise. Sides are rounded, and are one pixel at least."""
    columns, rows = max(round(width), 1), max(round(height), 1)
    result: NDArray[Any] = pixels
    # OpenCV halves far faster than it averages by any other ratio.
    while result.shape[1] >= 2 * columns and result.shape[0] >= 2 * rows:
        result = cv2.resize(result, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if result.shape[:2] != (rows, columns):
        averages = max(result.shape[1] / columns, result.shape[0] / rows) > _MOST_UNAVERAGED_REDUCTION
        method = cv2.INTER_AREA if averages else cv2.INTER_LINEAR
        result = cv2.resize(result, (columns, rows), interpolation=method)
    return cast(Array, result)


def within(pixels: Array, width: float, height: float) -> Array:
    """Shrunk to fit in this size with its proportions; never enlarged."""
    rows, columns = pixels.shape[:2]
    if columns <= width and rows <= height:
        return pixels
    scale = min(width / columns, height / rows)
    return resized(pixels, columns * scale, rows * scale)

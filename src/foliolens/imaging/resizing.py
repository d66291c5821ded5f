"""Changes the size of pixels."""

from typing import Any, TypeVar, cast

import cv2
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Picture, Pixels

Array = TypeVar("Array", bound=NDArray[Any])

_MOST_UNAVERAGED_REDUCTION = 1.3
_UNSEEN_ENLARGEMENT = 1.3
"""A decode this much too small looks the same on screen, and the next size up takes twice as long."""


def resized(pixels: Array, width: float, height: float) -> Array:
    """The pixels at this size, which is rounded and at least 1 by 1. Shrinking averages them."""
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


def crop_within(picture: Picture, box: Box, width: int, height: int) -> Pixels:
    """RGB pixels of a box for a screen: no larger than this size, from the cheapest decode that is sharp."""
    scale = min(width / box.w, height / box.h, 1.0)
    return within(picture.crop(box, scale / _UNSEEN_ENLARGEMENT), width, height)

"""A grey scan as the networks see it: at a set line pitch, with exposure and paper tone taken out."""

import cv2
import numpy as np

from foliolens.imaging.picture import Pixels

PRINT_LEVEL = 110
"""Evened ink above this is print."""
FAINT_LEVEL = 0.7 * PRINT_LEVEL
"""The same for worn type and thin rules."""
_CELL_LINES = 2
"""Side of the cells in which paper and ink tones are taken, in lines: each then holds some of both."""
_FAINTEST_SHARE = 0.45
"""Marks fainter than this share of the page's strong print, such as bleed-through, are not brought up."""
_FAINTEST_LEVELS = 12
_PAPER_GRAIN_LEVELS = 20
_MUCH_LARGER = 1.4


def rescale(pixels: Pixels, factor: float) -> Pixels:
    """The pixels resized by `factor`, averaged where that shrinks them.

    OpenCV halves far faster than it averages by any other ratio.
    """
    size = max(round(pixels.shape[1] * factor), 1), max(round(pixels.shape[0] * factor), 1)
    while pixels.shape[1] > 1.5 * size[0] and min(pixels.shape) >= 2:
        rows, columns = pixels.shape[0] // 2, pixels.shape[1] // 2
        if columns < size[0]:
            return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA))
        pixels = np.asarray(cv2.resize(pixels[: 2 * rows, : 2 * columns], (columns, rows)))
    return np.asarray(cv2.resize(pixels, size))


def even_ink(grey: Pixels, pitch: float) -> Pixels:
    """0 for the paper and 255 for the darkest print nearby, given dark print `pitch` pixels a line."""
    height, width = grey.shape
    half = np.asarray(
        cv2.resize(grey, ((width + 1) // 2, (height + 1) // 2), interpolation=cv2.INTER_NEAREST)
    )
    cell = max(round(_CELL_LINES * pitch / 2), 1)
    window = np.ones((cell, cell), np.uint8)
    cells = max(half.shape[1] // cell, 1), max(half.shape[0] // cell, 1)
    paper, darkest = (
        cv2.resize(extreme(half, window), cells, interpolation=cv2.INTER_NEAREST_EXACT)
        for extreme in (cv2.dilate, cv2.erode)
    )
    contrast = cv2.medianBlur(cv2.dilate(cv2.subtract(paper, darkest), np.ones((3, 3), np.uint8)), 5)
    faintest = max(int(_FAINTEST_SHARE * np.percentile(contrast, 90)), _FAINTEST_LEVELS)
    paper = cv2.resize(cv2.medianBlur(paper, 3), (width, height))
    contrast = cv2.resize(np.maximum(contrast, faintest), (width, height))
    # In place: on a whole page, fresh memory costs more than the arithmetic.
    ink = cv2.subtract(paper, grey, dst=paper)
    cv2.divide(ink, contrast, dst=ink, scale=255 + _PAPER_GRAIN_LEVELS)
    return np.asarray(cv2.subtract(ink, np.array([_PAPER_GRAIN_LEVELS], np.float64), dst=ink))


def even_ink_at(grey: Pixels, pitch: float, wanted_pitch: float) -> Pixels:
    """`even_ink`, resized from `pitch` to `wanted_pitch` pixels a line. It evens the smaller picture."""
    if wanted_pitch > _MUCH_LARGER * pitch:
        return rescale(even_ink(grey, pitch), wanted_pitch / pitch)
    return even_ink(rescale(grey, wanted_pitch / pitch), wanted_pitch)

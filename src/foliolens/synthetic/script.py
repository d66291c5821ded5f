"""Synthetic handwriting in an alphabet made up on the spot."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from foliolens.synthetic.noise import Field, Shape

LETTERS = 24
_SUBPIXEL_BITS = 4
_ALONG = np.linspace(0, 1, 9)[:, None]
_BEZIER = np.hstack([(1 - _ALONG) ** 2, 2 * _ALONG * (1 - _ALONG), _ALONG**2])


def handwriting(
    rng: Generator,
    shape: Shape,
    letter_height: float,
    pen_width: float,
    *,
    cursive: bool,
    margin: float = 0.0,
) -> Field:
    """How much of each pixel the pen covered, from 0 to 1. Lengths are in pixels."""
    rows, columns = shape
    alphabet = [_letter(rng, cursive) for _ in range(LETTERS)]
    slant = np.array([[1, 0], [-rng.uniform(0.2, 0.6) if cursive else rng.uniform(-0.15, 0.1), 1]])
    leading = letter_height * rng.uniform(2.3, 3.0)
    strokes = []
    for top in np.arange(margin + rng.uniform(0, letter_height), rows - margin - letter_height / 2, leading):
        left = margin + rng.uniform(0, letter_height / 2)
        while left < columns - margin - letter_height:
            letter = alphabet[rng.integers(LETTERS)]
            shaky = (letter + rng.normal(0, 0.035, letter.shape)) @ slant * letter_height + (left, top)
            strokes += list(np.rint(_BEZIER @ shaky * 2 ** (_SUBPIXEL_BITS + 1)).astype(np.int32))
            left += letter_height * (0.85 if cursive else 1.1) * (1.8 if rng.random() < 0.18 else 1)
    # Twice the size, so that a pen can be a fraction of a pixel wide.
    canvas = np.zeros((2 * rows, 2 * columns), np.uint8)
    cv2.polylines(canvas, strokes, False, (255,), max(round(pen_width), 1), shift=_SUBPIXEL_BITS)
    broad_nib = np.eye(max(round(pen_width), 1), dtype=np.uint8)[::-1].copy()
    drawn = cv2.resize(cv2.dilate(canvas, broad_nib), (columns, rows), interpolation=cv2.INTER_AREA)
    return drawn.astype(np.float32) / np.float32(255)


def _letter(rng: Generator, cursive: bool) -> NDArray[np.float64]:
    """Control points (stroke, 3, xy) of curves, in letter heights; each curve starts on the one before."""
    points = rng.integers(0, 3, (rng.integers(2, 4), 3, 2)) * (0.38, 0.5)
    points[0, 0, 1], points[0, 2, 1] = -0.7 if rng.random() < 0.22 else 0, 1.6 if rng.random() < 0.12 else 1
    points[1:, 0] = points[:-1, 2 if cursive else 0]
    if cursive:
        points = np.concatenate([points, [[points[-1, 2], (0.75, 1.2), (1.0, 0.4)]]])
    return np.asarray(points, np.float64)

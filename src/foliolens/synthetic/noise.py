"""Random fields that the generated surfaces are built from."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Field = NDArray[np.float32]
Shape = tuple[int, int]


def smooth_noise(rng: Generator, shape: Shape, tall: float, wide: float | None = None) -> Field:
    """Noise of about unit deviation whose features are `tall` by `wide` pixels."""
    rows, columns = shape
    cells = int(rows / max(tall, 1)) + 2, int(columns / max(wide or tall, 1)) + 2
    coarse = rng.standard_normal(cells, np.float32)
    return np.asarray(cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC), np.float32)


def cloud_noise(rng: Generator, shape: Shape, largest: float, falloff: float = 0.6) -> Field:
    """Of about unit deviation, at every size from `largest` pixels down; each half is `falloff` weaker."""
    rows, columns = shape
    total = np.zeros((2, 2), np.float32)
    size, weight, power = max(largest, 2.0), 1.0, 0.0
    while size >= 2:
        cells = int(rows / size) + 2, int(columns / size) + 2
        enlarged = np.asarray(cv2.resize(total, cells[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
        total = enlarged + np.float32(weight) * rng.standard_normal(cells, np.float32)
        size, weight, power = size / 2, weight * falloff, power + weight**2
    return np.asarray(cv2.resize(total / np.float32(power**0.5), (columns, rows)), np.float32)


def warped(rng: Generator, field: Field, size: float, reach: float) -> Field:
    """The field pushed about by some `reach` pixels, in waves `size` pixels long."""
    rows, columns = field.shape[:2]
    x = np.arange(columns, dtype=np.float32) + np.float32(reach) * smooth_noise(rng, (rows, columns), size)
    y = np.arange(rows, dtype=np.float32)[:, None] + np.float32(reach) * smooth_noise(
        rng, (rows, columns), size
    )
    return np.asarray(cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), np.float32)


def blurred(field: Field, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(field, (0, 0), sigma), np.float32)

"""Dozens of small pieces of one find, as they lie on a sorting plate."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import Cutout, Field, Source
from foliolens.synthetic.noise import Shape, blurred, smooth_noise
from training.fragments.pieces import draw_surface
from training.segmenting.drawing import log_uniform

STOCK_SIDE = 110
"""Pixels, of the few surfaces from which all pieces of a plate are cut."""
DETAIL = 3


def draw_crowd(rng: Generator, sources: list[Source], side: int, ground: float) -> Iterator[Cutout]:
    """Largest first. `ground` is its grey level, from which the pieces often differ but little."""
    stock = [draw_surface(rng, sources, (STOCK_SIDE,) * 2)[0] for _ in range(rng.integers(1, 4))]
    is_faint = rng.random() < 0.6
    is_darker = ground > 205 or (ground > 110 and rng.random() < 0.55)
    typical, spread = log_uniform(rng, 14, 42), rng.uniform(0.2, 0.55)
    count = min(int(rng.uniform(0.25, 0.8) * (side / typical) ** 2), 170)
    squareness = rng.choice([2, 2, 3, 6])
    for size in sorted(typical * np.exp(rng.normal(0, spread, count)), reverse=True):
        stretch = np.exp(rng.normal(0, 0.25))
        rows, columns = np.clip([size * stretch, size / stretch], 6, STOCK_SIDE).astype(int).tolist()
        top, left = rng.integers(STOCK_SIDE - rows + 1), rng.integers(STOCK_SIDE - columns + 1)
        pixels = stock[rng.integers(len(stock))][top : top + rows, left : left + columns]
        if is_faint:
            tone = max(ground + log_uniform(rng, 16, 120) * (-1 if is_darker else 1), 25)
            pixels = pixels * np.float32(min(tone, 245) / (np.percentile(pixels, 65) + 1))
        opacity = _outline(rng, (rows, columns), squareness)
        rim = 1 - blurred(opacity, 1.2)
        yield np.minimum(pixels * (1 - rng.uniform(0, 0.5) * rim[..., None]), 255), opacity


def _outline(rng: Generator, shape: Shape, squareness: float) -> Field:
    """A cheaper torn outline than `torn_outline`, and without holes."""
    corners = int(rng.integers(12, 40))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.random()
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    rays /= (np.abs(rays) ** squareness).sum(1, keepdims=True) ** (1 / squareness)
    reach = 0.85 + 0.15 * smooth_noise(rng, (corners, 1), 4) + rng.normal(0, 0.06, (corners, 1))
    points = (1 + reach.clip(0.3, 1) * rays) * shape[::-1] * DETAIL / 2
    large = cv2.fillPoly(np.zeros(np.multiply(shape, DETAIL), np.float32), [points.astype(np.int32)], (1,))
    return cv2.resize(large, shape[::-1], interpolation=cv2.INTER_AREA)

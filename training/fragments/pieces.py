"""Pieces to lay on a plate: real ones, and real surfaces cut to new outlines."""

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.findings import Box
from foliolens.synthetic.noise import Shape, blurred, cloud_noise
from foliolens.synthetic.script import handwriting
from foliolens.synthetic.supports import BROWNING, SUPPORTS, cut_outline, torn_outline
from training.segmenting.sources import (
    BACKGROUND,
    TARGET,
    Field,
    Source,
    blend,
    log_uniform,
    pick,
    random_view,
)

Cutout = tuple[Field, Field]
"""RGB, and opacity from 0 to 1."""


def draw_piece(rng: Generator, sources: list[Source], shape: Shape, *, sheet: bool = False) -> Cutout:
    kind = "sheet" if sheet else rng.choice(["real", "torn", "sheet"], p=[0.3, 0.42, 0.28])
    if kind == "real":
        pixels, opacity = real_piece(pick(rng, sources, "torn", "sheet"))
    else:
        pixels, opacity = _surface(rng, sources, shape)
        if kind == "sheet":
            pixels = draw_page(rng, sources, shape) if rng.random() < 0.75 and min(shape) > 60 else pixels
            opacity = cut_outline(rng, shape, log_uniform(rng, 0.2, 3)).astype(np.float32)
        else:
            opacity *= torn_outline(rng, shape, fibrous=rng.random() < 0.55, damage=rng.uniform(0.5, 2))
        rim = 1 - blurred(opacity, rng.uniform(1, 5))
        pixels = pixels * np.exp(-np.float32(rng.uniform(0, 0.9) ** 2) * rim[..., None] * BROWNING)
    if rng.random() < 0.3:
        browning = rng.uniform(0, 0.7) + rng.uniform(0, 0.25) * cloud_noise(rng, opacity.shape, 120)
        pixels = np.minimum(pixels * np.exp(-browning[..., None] * BROWNING), 255)
    return resized(
        (pixels, opacity), shape, rng.normal(0, 1 if kind == "sheet" else 6) * (rng.random() < 0.7)
    )


def draw_strip(rng: Generator, sources: list[Source], length: int) -> Cutout:
    """A palm leaf or a narrow scrap, which has a ruler's shape and must be told from one by its surface."""
    shape = max(int(length / log_uniform(rng, 3, 12)), 5), length
    large = 2 * shape[0], 2 * length
    pixels = _surface(rng, sources, large)[0]
    outline = cut_outline(rng, large, 5) if rng.random() < 0.6 else torn_outline(rng, large, fibrous=True)
    if rng.random() < 0.5:
        pixels = pixels * np.exp(-np.float32(rng.uniform(0, 0.5)) * np.array([0.3, 1, 2.8], np.float32))
    strip = resized((pixels, outline.astype(np.float32)), shape, rng.normal(0, rng.choice([1, 12])))
    return (strip[0].swapaxes(0, 1), strip[1].T) if rng.random() < 0.4 else strip


def real_piece(source: Source) -> Cutout:
    """The largest piece of a whole frame."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats((source.labels == TARGET).astype(np.uint8))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    window = Box(*stats[largest, :4]).slices
    return source.pixels[window].astype(np.float32), (parts[window] == largest).astype(np.float32)


def resized(item: Cutout, shape: tuple[int, ...], degrees: float) -> Cutout:
    """Brought to `shape`, then turned inside a frame that is large enough for it."""
    rows, columns = shape
    sine = abs(np.sin(np.radians(degrees)))
    size = int(columns + sine * rows) + 2, int(rows + sine * columns) + 2
    matrix = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, 1)
    matrix[:, 2] += (size[0] - columns) / 2, (size[1] - rows) / 2
    pixels, opacity = (
        cv2.resize(np.float32(part), (columns, rows), interpolation=cv2.INTER_AREA) for part in item
    )
    return cv2.warpAffine(pixels, matrix, size, borderMode=cv2.BORDER_REPLICATE), cv2.warpAffine(
        opacity, matrix, size
    )


def draw_page(rng: Generator, sources: list[Source], shape: Shape) -> Field:
    """Blocks of real writing between bare margins, sometimes with a picture or the shadow of a gutter."""
    rows, columns = shape
    written = _surface(rng, sources, shape)[0]
    tone = np.percentile(written[::4, ::4], 75, axis=(0, 1)).astype(np.float32)
    if rng.random() < 0.35:
        white = np.float32(rng.uniform(225, 262))
        written, tone = written * (white / (tone + 1)), np.full(3, white)
    bare = tone * np.exp(np.float32(rng.uniform(0, 0.04)) * cloud_noise(rng, shape, 100))[..., None]
    block = np.zeros(shape, np.float32)
    left, top, right, bottom = rng.uniform(0.03, 0.22, 4) + np.array([0, 0, 0, 0.5 * (rng.random() < 0.25)])
    block[int(top * rows) : int((1 - bottom) * rows), int(left * columns) : int((1 - right) * columns)] = 1
    if rng.random() < 0.35:
        block[:, int(0.47 * columns) : int(0.53 * columns)] = 0
    page = blend(bare, written, blurred(block, 1.5))
    if rng.random() < 0.25:
        height, width = (int(size * rng.uniform(0.1, 0.5)) for size in shape)
        box = Box(int(rng.uniform(0.1, 0.4) * columns), int(rng.uniform(0.1, 0.4) * rows), width, height)
        paints = rng.uniform(20, 220, (5, 3 if rng.random() < 0.65 else 1)).astype(np.float32)
        areas = np.clip(2.5 + 1.3 * cloud_noise(rng, (height, width), 25, 0.8), 0, 4).astype(int)
        page[box.slices] = blurred(paints[areas] * np.ones(3, np.float32), 0.6)
    if rng.random() < 0.35:
        from_gutter = np.abs(np.arange(columns, dtype=np.float32) - columns * rng.choice([0, 0.05, 0.1, 0.5]))
        page *= (1 - rng.uniform(0.2, 0.65) * np.exp(-from_gutter / log_uniform(rng, 1.5, 20)))[:, None]
    return np.minimum(page, 255).astype(np.float32)


def _surface(rng: Generator, sources: list[Source], shape: Shape) -> Cutout:
    if rng.random() < 0.1:
        pixels = SUPPORTS[rng.choice(list(SUPPORTS))](rng, shape)
        size = rng.uniform(4, 14)
        pen = handwriting(rng, shape, size, size / 7, cursive=rng.random() < 0.5) * (rng.random() < 0.7)
        return pixels * (1 - 0.75 * pen[..., None]), np.ones(shape, np.float32)
    source = pick(rng, sources, "crop")
    zoom = max(np.sqrt(shape[0] * shape[1] / source.labels.size) * log_uniform(rng, 0.55, 1.6), 0.16)
    pixels, labels = random_view(rng, source, shape, zoom)
    return pixels, (labels != BACKGROUND).astype(np.float32)

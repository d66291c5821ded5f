"""Random shapes on a page, as how much of each pixel they cover."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks.spectra import log_uniform
from datasets.inks.stock import Stock, cut
from foliolens.synthetic.noise import Field, Shape, blurred, cloud_noise, smooth_noise

_SUBPIXEL_BITS = 3


def stepped(field: Field, softness: float = 0.1) -> Field:
    """0 where the field is well below zero, and 1 where it is well above."""
    return np.asarray(np.clip(0.5 + field / np.float32(softness), 0, 1), np.float32)


def strokes(
    rng: Generator, stock: Stock, shape: Shape, width: float, least: float = 0.03
) -> tuple[Field, Field]:
    """Cover and relative thickness of strokes `width` pixels wide, which try to cover a `least` share."""
    script = stock.scripts[rng.integers(len(stock.scripts))]
    zoom = width / script.width
    level = int(np.clip(np.ceil(-np.log2(zoom) - 0.3), 0, len(script.levels) - 1))
    turn = rng.normal(0, 4) if rng.random() < 0.8 else rng.uniform(0, 360)
    for _ in range(12):
        window = cut(rng, script.levels[level], shape, zoom * 2**level, turn)
        if least < window[..., 0].mean() < 0.7:
            break
    cover, thickness = window[..., 0], window[..., 1]
    if least > 0.1 and window[..., 0].mean() < least:  # Letters are packed closely in a book hand.
        cover = np.maximum(cover, np.roll(cover[::-1], round(rng.uniform(1.3, 2.2) * width), axis=1))
    if zoom > 1.3:
        ragged = rng.uniform(0, 0.16) * cloud_noise(rng, shape, width / 2, 0.8)
        cover = stepped(cover + ragged * (cover > 0.05) - 0.5, rng.uniform(0.8, 2.5) / zoom)
    flow = rng.uniform(0, 0.35) * cloud_noise(rng, shape, max(4 * width, 8), 0.8)
    return cover, np.asarray(thickness ** rng.uniform(0, 1) * np.exp(flow), np.float32)


def patch(rng: Generator, shape: Shape, share: float, size: float, falloff: float = 0.45) -> Field:
    """Irregular areas about `size` pixels across, which cover that share of the page."""
    noise = cloud_noise(rng, shape, size, falloff)
    return stepped(noise - np.quantile(noise[::4, ::4], 1 - share), 3 / size)


def sweeps(rng: Generator, shape: Shape, width: float) -> Field:
    """One or two nearly straight strokes that cross the frame, as under a strong microscope."""
    cover = tracks(rng, shape, 1 + (rng.random() < 0.3), width, max(shape) / 6, rng.uniform(0, 0.06))
    ragged = rng.uniform(-0.05, 0.15) * cloud_noise(rng, shape, 8, 0.8)
    return stepped(blurred(cover, 2) + ragged * (blurred(cover, 2) > 0.05) - 0.5, rng.uniform(0.15, 0.5))


def stripes(rng: Generator, shape: Shape, share: float) -> Field:
    """Long bands of uneven width, as in a painted initial."""
    rows, columns = shape
    noise = smooth_noise(rng, shape, rng.uniform(1, 4) * rows, rng.uniform(0.08, 0.3) * columns)
    noise += rng.uniform(0, 0.08) * cloud_noise(rng, shape, 8, 0.8)
    return stepped(noise - np.quantile(noise[::4, ::4], 1 - share), 0.15)


def outline(rng: Generator, shape: Shape) -> Field:
    """Positive on a fragment or leaf: about the distance from its edge, in pixels."""
    side = float(np.mean(shape))
    y, x = (np.arange(n, dtype=np.float32) - n * rng.uniform(0.35, 0.65) for n in shape)
    form = rng.random()
    if form < 0.3:  # Cropped closely, so that only slivers of the ground show.
        y, x = (np.linspace(-1, 1, n, dtype=np.float32) * rng.uniform(0.95, 1.25) for n in shape)
        power = rng.uniform(2.5, 8)
        inside = (1 - (np.abs(y[:, None]) ** power + np.abs(x) ** power) ** (1 / power)) * side / 2
    elif form < 0.65:
        tall, wide = side * log_uniform(rng, 0.22, 0.8, 2)
        inside = (1 - np.hypot(y[:, None] / tall, x / wide)) * min(tall, wide)
    else:
        angles = rng.normal(0, 0.3) + np.pi / 2 * rng.permutation(4)[: rng.integers(1, 5)]
        across = [side * rng.uniform(0.05, 0.45) - y[:, None] * np.sin(a) - x * np.cos(a) for a in angles]
        inside = np.min(across, axis=0)
    torn = (rng.random() < 0.85) * rng.uniform(0.01, 0.09) * side
    return np.asarray(inside + torn * cloud_noise(rng, shape, side / 3, rng.uniform(0.4, 0.65)), np.float32)


def spots(rng: Generator, shape: Shape, count: int, radius: float) -> Field:
    canvas = np.zeros(shape, np.uint8)
    for _ in range(count):
        x, y = rng.random(2) * shape[::-1]
        size = 2 * radius * rng.lognormal(0, 0.3) * rng.lognormal(0, 0.2, 2)
        cv2.ellipse(canvas, ((x, y), tuple(size), rng.uniform(0, 180)), (255,), -1, cv2.LINE_AA)
    return canvas.astype(np.float32) / np.float32(255)


def tracks(rng: Generator, shape: Shape, count: int, width: float, step: float, wander: float) -> Field:
    """Wandering lines: worm tracks, cracks or fibres. `wander` is the turn at each step, in radians."""
    angles = rng.uniform(0, 2 * np.pi, (count, 1)) + rng.normal(0, wander, (count, 16)).cumsum(axis=1)
    moves = step * np.stack([np.cos(angles), np.sin(angles)], axis=2).cumsum(axis=1)
    points = rng.random((count, 1, 2)) * shape[::-1] + moves - moves[:, 8:9]
    canvas = np.zeros(shape, np.uint8)
    lines = list((points * 2**_SUBPIXEL_BITS).astype(np.int32))
    cv2.polylines(canvas, lines, False, (255,), max(round(width), 1), cv2.LINE_AA, _SUBPIXEL_BITS)
    return canvas.astype(np.float32) * np.float32(min(width, 1) / 255)


def tissue(rng: Generator, shape: Shape) -> Field:
    """The brightness of mounting tissue, a web of fibres, with a mean of about 1."""
    length = float(log_uniform(rng, 0.5, 6))
    # From a few bright fibres to a close web with dark gaps.
    count = int(np.prod(shape) / length * log_uniform(rng, 0.008, 0.06))
    fibres = np.mean(
        [tracks(rng, shape, count // 2, max(length / 2, 1), length, 0.08) for _ in range(2)], axis=0
    )
    web = blurred(fibres + 0.15 * smooth_noise(rng, shape, 1.2), rng.uniform(0.3, 0.4 + length / 4))
    web = (web - web.mean()) / (web.std() + 1e-6) + 0.4 * smooth_noise(rng, shape, 8 * length)
    return np.asarray(np.maximum(1 + rng.uniform(0.1, 0.55) * web, 0.12), np.float32)

"""Spoils a line as press, microfilm and a small scan do, and cuts it out as carelessly as the reader may."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from foliolens.verse.reading.frames import LINE_HEIGHT, network_input
from foliolens.verse.reading.rows import CUT_HEIGHT
from training.reading.lines import CORE, HEIGHT, Line

_SMALL_CORES, _LARGE_CORES = (4.2, 6.8), (6.8, 12.0)
"""Pixels of x-height in the simulated scan. 14 pixels a line is an x-height of about 6."""

Ink = NDArray[np.float32]


def worn(line: Line, rng: Generator, pressing: float, height: float = 1.0) -> NDArray[np.float32]:
    """The network's input, cut `height` times as high as usual.

    `pressing` is the chance that the ink is spread or broken, as clean type needs.
    """
    darkest, paper = np.percentile(line.pixels[::2, ::2], (2, 85))
    ink = ((paper - line.pixels) / max(paper - darkest, 30)).astype(np.float32)
    if rng.random() < 0.3:
        ink = np.pad(ink, ((0, 0), rng.integers(3 * CORE, size=2)))
    if rng.random() < pressing:
        ink = _pressed(ink, rng)
    if rng.random() < 0.3:
        ink = np.maximum(ink, _showing_through(ink, rng))
    core = min(rng.uniform(*(_SMALL_CORES if rng.random() < 0.55 else _LARGE_CORES)), line.scanned_core)
    zoom = core / CORE
    small = cv2.resize(
        _blurred(ink, rng.uniform(0.1, 1.3)), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA
    )
    small = small + rng.uniform(0, 0.06) * rng.standard_normal(small.shape, np.float32)
    if core > 5.5 and rng.random() < 0.15:
        small = (small > rng.uniform(0.3, 0.5)).astype(np.float32)
    grey = np.clip(225 - small * rng.uniform(90, 260), 0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        packed = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 90))])[1]
        grey = cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE)
    return network_input(_cut(grey, core * height, zoom * HEIGHT / 2, rng))


def _blurred(ink: Ink, sigma: float) -> Ink:
    return np.asarray(cv2.GaussianBlur(ink, (0, 0), sigma))


def _mottle(shape: tuple[int, ...], grain: float, rng: Generator) -> Ink:
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC))


def _pressed(ink: Ink, rng: Generator) -> Ink:
    """Ink that runs fills the counters of the letters, and ink that is short drops their hairlines."""
    spread = _blurred(ink, rng.uniform(0.6, 1.9))
    level = rng.uniform(0.15, 0.52) * float(np.percentile(spread[::2, ::2], 98))
    uneven = rng.uniform(0, 0.22) * _mottle(ink.shape, 2.5, rng) + rng.uniform(0, 0.2) * _mottle(
        ink.shape, 20, rng
    )
    specks = _mottle(ink.shape, 3, rng) > rng.uniform(2.3, 5)
    pressed = np.clip(0.5 + (spread * (1 + uneven) - level) * rng.uniform(1.2, 4) / level / 2, 0, 1)
    return np.maximum(pressed, specks).astype(np.float32)


def _showing_through(ink: Ink, rng: Generator) -> Ink:
    """The back of the sheet: a grey ghost, or the specks that a bitonal scan leaves of one."""
    behind = np.roll(ink[:, ::-1], (rng.integers(HEIGHT), rng.integers(200)), (0, 1))
    if rng.random() < 0.55:
        return _blurred(behind, 1.5) * np.float32(rng.uniform(0.1, 0.45))
    patchy = _mottle(ink.shape, rng.uniform(2, 4), rng) + 0.6 * _mottle(ink.shape, 40, rng)
    return _blurred((behind * patchy > rng.uniform(0.9, 1.7)).astype(np.float32), 0.6)


def _cut(grey: np.ndarray, core: float, middle: float, rng: Generator) -> np.ndarray:
    step = CUT_HEIGHT * core * rng.uniform(0.85, 1.2) / LINE_HEIGHT
    xs = np.arange(0, grey.shape[1], step * rng.uniform(0.92, 1.1), dtype=np.float32)
    course = middle + core * (
        rng.normal(0, 0.08) + rng.normal(0, 0.07) * np.sin(xs / core / 8 + rng.uniform(0, 7))
    )
    ys = course + (np.arange(LINE_HEIGHT)[:, None] + 0.5 - LINE_HEIGHT / 2) * step - 0.5
    across = np.tile(xs, (LINE_HEIGHT, 1))
    return cv2.remap(grey, across, ys.astype(np.float32), cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)

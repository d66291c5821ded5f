"""Synthetic papyrus, parchment and paper: their bare surfaces and their edges."""

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.imaging.picture import Mask
from foliolens.synthetic.noise import Field, Shape, blurred, cloud_noise, smooth_noise, warped

# Browning absorbs blue most, so a darker spot is also a warmer one.
BROWNING = np.array([0.8, 1.0, 1.3], np.float32)


def papyrus(rng: Generator, shape: Shape) -> Field:
    """RGB from 0 to 255: strips of level fibres, with the upright layer showing through."""
    level = 0.045 * smooth_noise(rng, shape, 2, 45) + 0.04 * smooth_noise(rng, shape, 4.5, 170)
    level += 0.03 * smooth_noise(rng, shape, 14, 300) + 0.03 * smooth_noise(rng, shape, 1.5, 9)
    bundles = np.maximum(smooth_noise(rng, shape, 2.6, 130) - 1.1, 0)
    level += 0.16 * bundles * np.clip(1 + 0.6 * smooth_noise(rng, shape, 12), 0, None)
    upright = 0.022 * smooth_noise(rng, shape, 40, 3.5) + 0.022 * smooth_noise(rng, shape, 160, 10)
    density = warped(rng, level + upright, 110, 1.8) + 0.07 * cloud_noise(rng, shape, 200, 0.75)
    density += 0.03 * smooth_noise(rng, shape, 1.6) + 0.35 * _specks(rng, shape, 4e-4, 1.0)
    return _coloured(rng, (176, 138, 92), density)


def parchment(rng: Generator, shape: Shape) -> Field:
    """RGB from 0 to 255: cloudy skin with follicles in drifts, creases and cockling."""
    density = 0.065 * cloud_noise(rng, shape, 260, 0.72) + 0.01 * smooth_noise(rng, shape, 2.5)
    drifts = np.clip(0.6 + 0.6 * smooth_noise(rng, shape, 160), 0, None)
    density += 0.12 * drifts * _specks(rng, shape, 6e-3, 1.2)
    creases = np.exp(-np.abs(warped(rng, smooth_noise(rng, shape, 60, 170), 40, 4)) * 14)
    relief = blurred(creases * np.clip(smooth_noise(rng, shape, 90), 0, None), 1.5)
    density += 0.25 * (relief - np.roll(relief, 2, axis=0)) + 0.02 * smooth_noise(rng, shape, 45, 130)
    return _coloured(rng, (206, 182, 142), density)


def paper(rng: Generator, shape: Shape) -> Field:
    """RGB from 0 to 255: an even felt of short fibres, with faint laid lines and some foxing."""
    density = 0.011 * smooth_noise(rng, shape, 1.6) + 0.008 * smooth_noise(rng, shape, 3.5)
    density += 0.005 * smooth_noise(rng, shape, 9) + 0.012 * cloud_noise(rng, shape, 400, 0.5)
    down, across = np.indices(shape, np.float32)
    # A little aslant, as on a real sheet: lines that follow the pixels exactly are a scanner's.
    laid = np.sin((down + 0.04 * across) * np.float32(2 * np.pi / rng.uniform(9, 13)))
    density += 0.004 * laid + 0.1 * _specks(rng, shape, 1.2e-5, 4) + 0.2 * _specks(rng, shape, 5e-5, 0.8)
    return _coloured(rng, (228, 216, 190), density)


SUPPORTS = {"papyrus": papyrus, "parchment": parchment, "paper": paper}


def torn_outline(rng: Generator, shape: Shape, *, fibrous: bool, damage: float = 1.0) -> Mask:
    """One connected piece with holes. A `fibrous` one breaks along its rows and columns, as papyrus does."""
    rows, columns = shape
    size = min(shape)
    y, x = (
        np.abs(np.linspace(-1, 1, rows, dtype=np.float32)),
        np.abs(np.linspace(-1, 1, columns, dtype=np.float32)),
    )
    squareness = np.float32(rng.uniform(4, 9) if fibrous else rng.uniform(2, 5))
    depth = 0.84 - (y[:, None] ** squareness + x**squareness) ** (1 / squareness)
    depth += 0.09 * damage * cloud_noise(rng, shape, size / 2.5, 0.55)
    wear = cloud_noise(rng, shape, size / 6, 0.55)
    if fibrous:
        depth += 0.05 * damage * np.sign(smooth_noise(rng, shape, rows, columns / 7))
        depth += 0.025 * damage * np.sign(smooth_noise(rng, shape, rows / 9, columns))
        depth += 0.012 * smooth_noise(rng, shape, size / 150, size / 12)
        wear = 0.75 * wear + 0.65 * smooth_noise(rng, shape, rows / 3, columns / 30)
    surface = (depth > 0) & (wear < 3.2 - 0.9 * damage)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(surface.astype(np.uint8), connectivity=4)
    return np.asarray(parts == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()) if surface.any() else ~surface


def cut_outline(rng: Generator, shape: Shape, wear: float = 1.0) -> Mask:
    """A sheet with straight but worn edges."""
    rows, columns = shape
    y, x = np.arange(rows, dtype=np.float32), np.arange(columns, dtype=np.float32)
    from_top, from_side = np.minimum(y, y[::-1])[:, None] + 1, np.minimum(x, x[::-1]) + 1
    unit = 0.003 * wear * min(shape)
    depth = from_top * from_side / np.hypot(from_top, from_side)
    return np.asarray(depth > unit * (2.5 + cloud_noise(rng, shape, min(shape) / 2, 0.5)))


def _specks(rng: Generator, shape: Shape, per_pixel: float, radius: float) -> Field:
    """Scattered round spots whose peaks are near 1."""
    points = np.zeros(shape, np.float32)
    count = rng.poisson(per_pixel * points.size)
    points.flat[rng.integers(points.size, size=count)] = rng.uniform(0.3, 1.3, count) * 2 * np.pi * radius**2
    return blurred(points, radius)


def _coloured(rng: Generator, typical: tuple[int, int, int], density: Field) -> Field:
    colour = np.array(typical, np.float32) * np.exp(-np.float32(rng.uniform(-0.05, 0.1)) * BROWNING)
    return np.asarray(np.minimum(colour * np.exp(-density[..., None] * BROWNING), 255), np.float32)

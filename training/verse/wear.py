"""What the press, a century and the microfilm camera do to a page."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels

Field = NDArray[np.float32]


def wear(ink: Pixels, rng: np.random.Generator) -> Pixels:
    """From clean ink, at a line pitch of about 18 pixels, to a grey scan."""
    severity = rng.choice([0.1, 0.4, 0.7, 1.0, 1.2])
    printed = _impress(ink, severity, rng)
    if rng.random() < 0.35:
        printed = np.maximum(printed, _show_through(printed, rng))
    _blemish(printed, severity, rng)
    if rng.random() < 0.15:
        grain = _noise(ink.shape, rng.uniform(1.2, 3), rng) * rng.uniform(0, 0.15)
        return ((printed + grain < rng.uniform(0.3, 0.5)) * np.uint8(255)).astype(np.uint8)
    return _photograph(printed, severity, rng)


def _noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Field:
    """Of about unit spread, smooth over `grain` pixels."""
    coarse = rng.random((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32) * 4 - 2
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0])))


def _impress(ink: Pixels, severity: float, rng: np.random.Generator) -> Field:
    """Strokes swell or break, from letter to letter and from place to place."""
    spread = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.35, 0.5 + 0.7 * severity)).astype(np.float32) / 255
    pressure = _noise(ink.shape, rng.uniform(80, 500), rng) * (rng.uniform(0, 0.3) * severity)
    pressure += _noise(ink.shape, rng.uniform(5, 14), rng) * (rng.uniform(0, 0.25) * severity)
    pressure += _noise(ink.shape, rng.uniform(1.8, 3), rng) * (rng.uniform(0.05, 0.3) * severity)
    stroke = float(np.percentile(spread[::7, ::7], 96)) + 0.05
    weight = rng.uniform(0.85, 1.2 + 0.8 * severity) / min(stroke + 0.1, 0.9)
    hardness = rng.uniform(1, 3)
    printed: Field = np.clip((spread * (1 + pressure) * weight - 0.5) * hardness + 0.5, 0, 1)
    return printed


def _show_through(printed: Field, rng: np.random.Generator) -> Field:
    back = np.roll(printed[:, ::-1], rng.integers(len(printed), size=2), (0, 1))
    strength = rng.uniform(0.08, 0.35) * (1 + 0.3 * _noise(printed.shape, 200, rng))
    return np.asarray(cv2.GaussianBlur(back, (0, 0), rng.uniform(0.8, 2.5)) * strength, np.float32)


def _blemish(printed: Field, severity: float, rng: np.random.Generator) -> None:
    height, width = printed.shape
    for _ in range(int(rng.choice([0, 40, 300, 1500]) * severity)):
        centre = int(rng.integers(width)), int(rng.integers(height))
        cv2.circle(printed, centre, int(rng.exponential(1.1)), float(rng.random() < 0.8), -1)
    for _ in range(rng.poisson(2 * severity)):
        x, y = int(rng.integers(width)), int(rng.integers(height))
        along, drift = int(rng.uniform(-1, 1) * width), int(rng.normal(0, 25))
        end = (x + along, y + drift) if rng.random() < 0.5 else (x + drift, y + along)
        cv2.line(printed, (x, y), end, float(rng.choice([0, 0, 0.5, 1])), int(rng.integers(1, 5)))


def _photograph(printed: Field, severity: float, rng: np.random.Generator) -> Pixels:
    shape = printed.shape
    focused = cv2.GaussianBlur(printed, (0, 0), rng.uniform(0.2, 0.4 + 1.0 * severity))
    density = rng.uniform(0.4, 0.95) * (1 - rng.uniform(0, 0.25) * np.abs(_noise(shape, 350, rng)))
    paper = rng.uniform(130, 265) * (
        1 + rng.uniform(0, 0.12) * severity * _noise(shape, rng.uniform(60, 700), rng)
    )
    grain = _noise(shape, rng.uniform(1.5, 3), rng) * (rng.uniform(0, 7) * severity)
    return np.clip(paper * (1 - density * focused) + grain, 0, 255).astype(np.uint8)

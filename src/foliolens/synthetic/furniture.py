"""What lies beside a fragment in a photograph: rulers, colour charts and labels. All synthetic."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.imaging.picture import Pixels

CHART_COLOURS = (
    (0, 150, 215), (0, 150, 75), (250, 225, 30), (215, 35, 45), (220, 30, 130), (245, 245, 240),
    (50, 45, 130), (25, 25, 25), (115, 82, 68), (195, 150, 130), (98, 122, 157), (215, 125, 45),
)  # fmt: skip
CARD_COLOURS = (
    (240, 240, 236),
    (250, 250, 250),
    (22, 22, 24),
    (135, 135, 132),
    (228, 218, 190),
    (200, 202, 205),
)


def ruler(rng: Generator, length: int, width: int) -> Pixels:
    """A level scale with ticks and figures, or with black and white blocks."""
    card, print_colour = _card(rng, length, width)
    units = int(rng.integers(4, 16))
    ticks = np.linspace(0.03 * length, 0.97 * length, units * 10 + 1).astype(int)
    blocks = rng.random() < 0.4
    for index, x in enumerate(ticks.tolist()):
        reach = 0.45 if index % 10 == 0 else 0.33 if index % 5 == 0 else 0.22
        cv2.line(card, (x, 0), (x, int(reach * width)), print_colour, max(length // 700, 1))
        if blocks and index % 20 == 0 and index + 10 < len(ticks):
            card[width // 2 :, x : ticks[index + 10]] = print_colour
        elif not blocks and index % 10 == 0:
            _print(card, str(index // 10), x - width // 10, 0.85 * width, 0.28 * width, print_colour)
    return card


def colour_chart(rng: Generator, length: int, width: int) -> Pixels:
    """Rows of colour patches and grey steps on a card."""
    card, _ = _card(rng, length, width)
    rows = int(np.clip(rng.integers(1, 3) + 4 * width // length, 1, 4))
    count = int(np.clip(rows * length / width * rng.uniform(0.5, 1.2), 4, 24))
    border, gap = int(width * rng.uniform(0.03, 0.2)), rng.choice([0, 0.1, 0.2])
    xs, ys = np.linspace(border, length - border, count + 1), np.linspace(border, width - border, rows + 1)
    for row in range(rows):
        greys = row == rows - 1 and rng.random() < (0.8 if rows > 1 else 0.2)
        colours = np.resize(rng.permutation(np.array(CHART_COLOURS)), (count, 3))
        for column, colour in enumerate(np.linspace([245] * 3, [20] * 3, count) if greys else colours):
            inset = gap * min(xs[1] - xs[0], ys[1] - ys[0]) / 2
            top, bottom = int(ys[row] + inset), int(ys[row + 1] - inset)
            card[top:bottom, int(xs[column] + inset) : int(xs[column + 1] - inset)] = colour
    return card


def label(rng: Generator, length: int, width: int, text: str | None = None) -> Pixels:
    """A slip with a line or two of print; random characters unless `text` is given."""
    card, print_colour = _card(rng, length, width)
    lines = 1 if text else int(rng.integers(1, 3))
    height = width / lines * (0.36 if text else rng.uniform(0.3, 0.6))
    characters = list(
        rng.choice([string.ascii_uppercase, string.ascii_lowercase]) + string.digits + " ..  /-"
    )
    for line in range(lines):
        words = text or "".join(rng.choice(characters, max(int(length / height * rng.uniform(0.5, 1.1)), 2)))
        _print(card, words, 0.07 * length, (line + 0.5) * width / lines + height / 2, height, print_colour)
    return card


def _card(rng: Generator, length: int, width: int) -> tuple[Pixels, tuple[int, int, int]]:
    colour = CARD_COLOURS[rng.integers(len(CARD_COLOURS))]
    return np.full((width, length, 3), colour, np.uint8), (20, 20, 20) if colour[0] > 100 else (235, 235, 235)


def _print(card: Pixels, text: str, x: float, y: float, height: float, colour: tuple[int, int, int]) -> None:
    font, thickness = cv2.FONT_HERSHEY_SIMPLEX, max(round(height / 10), 1)
    cv2.putText(card, text, (int(x), int(y)), font, max(height, 4) / 22, colour, thickness, cv2.LINE_AA)

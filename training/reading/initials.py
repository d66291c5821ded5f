"""Synthetic large initials: plain, flourished, or cut in a block of ornament."""

import string
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from foliolens.imaging.picture import Pixels
from foliolens.verse.reading.frames import initial_strip, network_input
from training.verse.typefaces import BLACKLETTER, DISPLAY, ROMAN

_SIDE, _LETTER_SIZE = 160, 96
"""Pixels: the canvas, and the type on it."""
_FILES = [file for family in (*ROMAN, *BLACKLETTER[2:], *DISPLAY[3:]) for file in (family[0], *family)]
_STYLES = {"plain": 0.35, "flourished": 0.25, "block": 0.34, "ornament alone": 0.06}

Ink = NDArray[np.uint8]


@cache
def _glyph(file: Path, letter: str) -> Ink:
    canvas = Image.new("L", (_SIDE, _SIDE))
    font = ImageFont.truetype(file, _LETTER_SIZE)
    left, top, right, foot = font.getbbox(letter)
    ImageDraw.Draw(canvas).text(((_SIDE - left - right) / 2, (_SIDE - top - foot) / 2), letter, 255, font)
    return np.asarray(canvas)


def initial(supplies: Path, rng: Generator) -> tuple[NDArray[np.float32], str]:
    """The network's input for one initial, and its letter; no letter for a mere ornament."""
    letter, style = rng.choice(list(string.ascii_uppercase)), rng.choice(list(_STYLES), p=[*_STYLES.values()])
    ink = _grown(_glyph(supplies / rng.choice(_FILES), letter), rng.choice([0, 0, 0, 1, 2]))
    if style == "ornament alone":
        ink, letter = _in_block(ink, np.zeros_like(ink), rng), ""
    elif style == "block":
        ink = _in_block(ink, ink, rng)
    elif style == "flourished":
        ink = np.maximum(ink, _scrolls(rng.integers(2, 16), _around(ink, rng), rng))
    return network_input(initial_strip(_scanned(ink, rng))), str(letter)


def _grown(ink: Ink, pixels: int) -> Ink:
    return np.asarray(cv2.dilate(ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * pixels + 1,) * 2)))


def _around(ink: Ink, rng: Generator) -> tuple[int, int, int, int]:
    """Left, top, right and foot of the room for ornament."""
    x, y, width, height = cv2.boundingRect(ink)
    side = max(width, height) * rng.uniform(1, 1.55)
    across, down = x + width / 2 + rng.normal(0, 3), y + height / 2 + rng.normal(0, 3)
    edges = across - side / 2, down - side / 2, across + side / 2, down + side / 2
    left, top, right, foot = np.clip(edges, 1, _SIDE - 2).astype(int).tolist()
    return left, top, right, foot


def _scrolls(count: int, room: tuple[int, int, int, int], rng: Generator) -> Ink:
    ink, turns = np.zeros((_SIDE, _SIDE), np.uint8), np.linspace(0, 1, 24)
    for _ in range(count):
        centre = rng.uniform(room[:2], room[2:])
        angles = rng.uniform(0, 7) + turns * rng.uniform(-10, 10)
        spiral = centre + (turns * rng.uniform(4, 24))[:, None] * np.c_[np.cos(angles), np.sin(angles)]
        cv2.polylines(ink, [spiral.astype(np.int32)], False, (255,), int(rng.choice([1, 1, 2, 2, 3])))
        cv2.circle(ink, centre.astype(int).tolist(), int(rng.integers(4)), (255,), -1)
    return ink


def _in_block(outline: Ink, letter: Ink, rng: Generator) -> Ink:
    """The letter, black or white, on a ground of scrolls that fits `outline`."""
    left, top, right, foot = room = _around(outline, rng)
    ground = _scrolls(rng.integers(12, 70), room, rng)
    ground = 255 - ground if rng.random() < 0.35 else ground
    halo = _grown(letter, rng.integers(4))
    if rng.random() < 0.55:
        ink = np.maximum(np.minimum(ground, 255 - halo), letter)
    else:
        ink = np.minimum(np.maximum(ground, _grown(halo, 2)), 255 - _grown(letter, 1))
    cv2.rectangle(ink, (left, top), (right, foot), (255 * (rng.random() < 0.7),), int(rng.integers(1, 6)))
    return ink[top:foot, left:right]


def _scanned(ink: Ink, rng: Generator) -> Pixels:
    """Grey, cut round the ink as carelessly as the reader may."""
    x, y, width, height = cv2.boundingRect(ink)
    left, top, right, foot = np.maximum(rng.normal((x, y, x + width, y + height), 1.5), 0).astype(int)
    size = int(rng.uniform(20, 60))
    shape = max(round(size * width / height * rng.uniform(0.8, 1.2)), 2), size
    cut = ink[top : max(foot, top + 2), left : max(right, left + 2)]
    small = cv2.resize(cut, shape, interpolation=cv2.INTER_AREA) / 255
    small = cv2.GaussianBlur(small, (0, 0), rng.uniform(0.2, 0.9)) ** rng.uniform(0.5, 1.5)
    return np.clip(230 - 200 * small + rng.normal(0, rng.uniform(0, 16), small.shape), 0, 255).astype(
        np.uint8
    )

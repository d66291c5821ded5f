"""Real strokes and real support textures, for the simulator to draw on."""

import csv
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets import DATA
from foliolens.learning.licences import may_ship
from foliolens.synthetic.noise import Field, Shape, blurred
from foliolens.synthetic.script import handwriting

_SIDE = 384
_HELD_OUT_FOLD = "4"
_HELD_OUT_EVERY = 5
_FONTS = (cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_COMPLEX, cv2.FONT_HERSHEY_SCRIPT_SIMPLEX)


@dataclass(frozen=True)
class Script:
    levels: tuple[Field, ...]
    """Cover from 0 to 1 and relative thickness, (rows, columns, 2); then the same halved again and again."""
    width: float
    """Of its strokes, in pixels."""


@dataclass(frozen=True)
class Stock:
    scripts: tuple[Script, ...]
    textures: tuple[Field, ...]
    """Bare support, with a mean of 0 and a deviation of 1."""


@cache
def load_stock(*, held_out: bool) -> Stock:
    """A fifth of the pages and collections are held out from training, for the benchmarks."""
    pages = [row for at, row in enumerate(_rows("inkmasks")) if (at % _HELD_OUT_EVERY == 0) == held_out]
    scripts = [_real_script(row) for row in pages]
    if not held_out:
        rng = np.random.default_rng(0)
        scripts += [_made_script(rng, number) for number in range(18)]
    photographs = [r for r in _rows("material") if r["surface"] and (r["fold"] == _HELD_OUT_FOLD) == held_out]
    textures = (_texture(row) for row in photographs[:: 1 if held_out else 2])
    return Stock(tuple(scripts), tuple(texture for texture in textures if texture is not None))


def cut(rng: Generator, field: Field, shape: Shape, zoom: float, turn_degrees: float) -> Field:
    """A random window of a field, which is mirrored at its edges."""
    x, y = rng.uniform(0.1, 0.9, 2) * field.shape[1::-1]
    placing = cv2.getRotationMatrix2D((float(x), float(y)), turn_degrees, zoom)
    placing[:, 2] += (shape[1] / 2 - x, shape[0] / 2 - y)
    return np.asarray(cv2.warpAffine(field, placing, shape[::-1], borderMode=cv2.BORDER_REFLECT), np.float32)


def _rows(folder: str) -> list[dict[str, str]]:
    with (DATA / folder / "labels.csv").open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if may_ship(row["licence"])]


def _grey(folder: str, name: str) -> Field:
    return np.asarray(cv2.imread(str(DATA / folder / name), cv2.IMREAD_GRAYSCALE), np.float32)


def _script(cover: Field, thickness: Field) -> Script:
    ink = cover > 0.5
    width = 4 * float(cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)[ink].mean()) - 2
    levels = [np.dstack([cover, thickness]).astype(np.float32)]
    while min(levels[-1].shape[:2]) > 16:
        levels.append(np.asarray(cv2.resize(levels[-1], None, fx=0.5, fy=0.5), np.float32))
    return Script(tuple(levels), max(width, 2))


def _real_script(row: dict[str, str]) -> Script:
    ink, grey = _grey("inkmasks", row["mask"]) < 128, _grey("inkmasks", row["file"])
    density = np.log((np.median(grey[~ink]) + 8) / (grey + 8))
    thickness = np.where(ink, np.clip(density / np.percentile(density[ink], 60), 0.45, 1.7), 0.6)
    return _script(blurred(ink.astype(np.float32), 0.5), thickness.astype(np.float32))


def _made_script(rng: Generator, number: int) -> Script:
    """Print, and the bold book hands that the real pages lack."""
    shape = (_SIDE, _SIDE)
    if number % 3:
        pen = rng.uniform(4, 8)
        cover = handwriting(rng, shape, pen * rng.uniform(3, 7), pen, cursive=number % 3 == 1)
    else:
        canvas = np.zeros(shape, np.uint8)
        for row in range(30, _SIDE, int(rng.integers(34, 56))):
            words = "".join(rng.choice(list("aeioumnrstdlqpcAEMRT17   "), 26))
            font, weight = _FONTS[number // 3 % 3], 2 + number // 3 % 4
            cv2.putText(canvas, words, (4, row), font, 1.0, (255,), weight, cv2.LINE_AA)
        cover = canvas.astype(np.float32) / np.float32(255)
    return _script(cover, np.ones(shape, np.float32))


def _texture(row: dict[str, str]) -> Field | None:
    """A written surface, with its writing covered by bare support from nearby. None if too little is bare."""
    x, y, w, h = map(int, row["surface"].split(","))
    grey = np.log(_grey("material", row["file"])[y : y + min(h, _SIDE), x : x + min(w, _SIDE)] + 8)
    fine = blurred(grey, 1)
    below = np.percentile(fine, 75) - fine
    written = below > max(0.35 * float(np.percentile(below, 99)), 0.06)
    missing = cv2.dilate(written.view(np.uint8), np.ones((7, 7), np.uint8)) > 0
    if missing.mean() > 0.7:
        return None
    bare = (~missing).astype(np.float32)
    texture = grey - blurred(grey * bare, 10) / np.maximum(blurred(bare, 10), 1e-3)
    for shift in np.random.default_rng(0).integers(-80, 80, (12, 2)):
        texture = np.where(missing, np.roll(texture, shift, (0, 1)), texture)
        missing = missing & np.roll(missing, shift, (0, 1))
    texture[missing] = 0
    return np.asarray(np.clip(texture / texture.std(), -4, 4), np.float32)

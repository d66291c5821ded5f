"""Pieces cut from the leaves of manuscripts, as if each had been photographed on another day."""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from datasets import GATHERED
from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture

SIDE_SHARE = 1 / 3
"""Of the leaf's width."""
_PLACES_TRIED = 16
_SURVEY_SIDE = 128


class Leaf(NamedTuple):
    path: Path
    manuscript: str
    written: Box | None = None
    """An area that bears writing, where the list gives one."""


def leaves(split: str) -> list[Leaf]:
    """`training` may stand behind shipped weights. `development` and `test` are for measuring only."""
    table = GATHERED / "material" / ("more.csv" if split == "test" else "leaves.csv")
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if split != "test":
        return [Leaf(table.parent / row["file"], row["object"]) for row in rows if row["split"] == split]
    return [
        Leaf(table.parent / row["file"], row["object"], Box(*map(int, row["surface"].split(","))))
        for row in rows
        if row["label"] in ("paper", "parchment")
    ]


def cut_pieces(leaf: Leaf, count: int) -> Iterator[Pixels]:
    """RGB squares from the written part, each with its own exposure and white balance."""
    chance = np.random.default_rng(zlib.crc32(leaf.path.name.encode()))
    pixels = open_picture(leaf.path).colour().pixels
    for box in _places(pixels, leaf.written, chance)[:count]:
        yield relit(pixels[box.slices], chance)


def _places(pixels: Pixels, written: Box | None, chance: np.random.Generator) -> list[Box]:
    """The middle of the written area if it is known; otherwise well-written places that overlap little."""
    rows, columns = pixels.shape[:2]
    side = min(round(columns * SIDE_SHARE), rows)
    if written:
        x, y = written.x + (written.w - side) // 2, written.y + (written.h - side) // 2
        return [Box(int(np.clip(x, 0, columns - side)), int(np.clip(y, 0, rows - side)), side, side)]
    corners = chance.uniform(0.15, 0.85, (_PLACES_TRIED, 2)) * (columns - side, rows - side)
    boxes = [Box(int(x), int(y), side, side) for x, y in corners]
    boxes.sort(key=lambda box: -_busyness(pixels[box.slices]))
    chosen: list[Box] = []
    for box in boxes[: _PLACES_TRIED * 2 // 3]:
        if all(box.iou(other) < 0.15 for other in chosen):
            chosen.append(box)
    return chosen


def _busyness(pixels: Pixels) -> float:
    small = cv2.resize(pixels[::2, ::2, 1], (_SURVEY_SIDE, _SURVEY_SIDE), interpolation=cv2.INTER_AREA)
    return float(np.sqrt(np.abs(cv2.Laplacian(small, cv2.CV_32F))).mean())


def relit(pixels: Pixels, chance: np.random.Generator) -> Pixels:
    """With exposure from 0.7 to 1.15, each channel's gain within 12% of that, and gamma within 15% of 1."""
    gains = chance.uniform(0.7, 1.15) * chance.uniform(0.88, 1.12, 3)
    curves = 255 * gains * np.linspace(0, 1, 256)[:, None] ** chance.uniform(0.85, 1.15)
    return np.asarray(cv2.LUT(pixels, curves.clip(0, 255).round().astype(np.uint8)[:, None]), np.uint8)

"""Pieces cut from the leaves of manuscripts, as if each had been photographed on another day."""

import csv
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from datasets import DATA, GATHERED
from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.licences import may_ship

SIDE_SHARE = 1 / 3
"""Of the leaf's width."""
_TEST_PAPYRI = ("veerav96/", "glmanhtu/", "CVidalG/", "federicogaviriaz/")
"""Heidelberg, Geshaem, Paris and Leiden: no papyrus from these repositories is trained on."""
_PLACES_TRIED = 16
_SURVEY_SIDE = 128


class Leaf(NamedTuple):
    path: Path
    manuscript: str
    written: Box | None = None
    """An area that bears writing, where the list gives one."""
    printed: bool = False
    library: str = ""
    """Or the repository that it was taken from."""


def _written(row: dict[str, str]) -> Box | None:
    return Box(*map(int, row["surface"].split(","))) if row["surface"] else None


def leaves(split: str) -> list[Leaf]:
    """`training` may stand behind shipped weights. `development`, `set aside` and `test` only measure."""
    table = GATHERED / "material" / ("more.csv" if split == "test" else "leaves.csv")
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if split != "test":
        return [
            Leaf(table.parent / row["file"], row["object"], None, bool(row["printed"]), row["repository"])
            for row in rows
            if row["split"] == split
        ]
    return [
        Leaf(table.parent / row["file"], row["object"], _written(row), "print" in row["kind"], row["group"])
        for row in rows
        if row["label"] in ("paper", "parchment")
    ]


def single_leaves(split: str) -> list[Leaf]:
    """Papyri, scrolls and palm leaves for `training`; or the papyri that are kept for the `test`."""
    table = DATA / "material" / "labels.csv"
    with table.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    measured = {leaf.manuscript for leaf in leaves("test")}
    chosen = []
    for row in rows:
        if row["label"] == "papyrus" and (row.get("repo") or row["repository"]).startswith(_TEST_PAPYRI):
            belongs = "test"
        elif row["label"] in ("papyrus", "palm_leaf") or row["group"] == "IAA Dead Sea Scrolls":
            belongs = "training" if may_ship(row["licence"]) and row["object"] not in measured else ""
        else:
            continue
        if belongs == split:
            chosen.append(Leaf(table.parent / row["file"], row["object"], _written(row)))
    return chosen


def cut_halves(leaf: Leaf) -> Iterator[Pixels]:
    """The two halves of the written area, each with its own exposure and white balance."""
    chance = np.random.default_rng(zlib.crc32(leaf.path.name.encode()))
    pixels = open_picture(leaf.path).colour().pixels
    pixels = pixels[leaf.written.slices] if leaf.written else pixels
    for half in np.array_split(pixels, 2, axis=int(np.argmax(pixels.shape[:2]))):
        yield relit(half, chance)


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


def disguised(pixels: Pixels, chance: np.random.Generator) -> Pixels:
    """A part of a piece, turned by up to 4 degrees, resized by up to 7%, relit and compressed."""
    size = np.array(pixels.shape[1::-1])
    part = (size * chance.uniform(0.5, 0.9, 2)).astype(int)
    warp = cv2.getRotationMatrix2D(tuple(size / 2), chance.uniform(-4, 4), chance.uniform(0.93, 1.07))
    warp[:, 2] -= (size - part) / 2
    warped = cv2.warpAffine(pixels, warp, tuple(part), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    compressed = cv2.imencode(
        ".jpg", relit(warped, chance), [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(65, 96))]
    )
    return np.asarray(cv2.imdecode(compressed[1], cv2.IMREAD_COLOR), np.uint8)

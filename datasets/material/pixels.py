"""Real images with a label for each pixel."""

import csv
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from foliolens.findings import Box

Pixels = NDArray[np.uint8]
Field = NDArray[np.float32]
Cutout = tuple[Field, Field]
"""RGB, and opacity from 0 to 1."""

# Pixel labels. The target is ink for one network and writing surface for the other.
BACKGROUND, TARGET, FURNITURE, UNKNOWN = 0, 1, 2, 3
EVERY_FOLD = -1


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    kind: str
    fold: int
    """The network that must not see this image, or `EVERY_FOLD` if all may."""
    pixels: Pixels
    labels: Pixels

    @cached_property
    def label_planes(self) -> Pixels:
        """255 on the target, on the furniture, and wherever the label is not background."""
        planes = self.labels == TARGET, self.labels == FURNITURE, self.labels != BACKGROUND
        return np.dstack(planes).astype(np.uint8) * np.uint8(255)

    @cached_property
    def furniture(self) -> list[Box]:
        stats = cv2.connectedComponentsWithStats((self.labels == FURNITURE).astype(np.uint8))[2]
        return [Box(*map(int, row[:4])) for row in stats[1:]]


def read_rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_rgb(path: Path, longest: int | None = None) -> Pixels:
    with Image.open(path) as image:
        if longest:
            image.thumbnail((longest, longest), Image.Resampling.BOX, reducing_gap=1.0)
        return np.array(image.convert("RGB"))


def pick(rng: Generator, sources: list[Source], *kinds: str) -> Source:
    """Any source of one of these kinds; of any kind, if there is none."""
    matching = [source for source in sources if source.kind in kinds] or sources
    return matching[rng.integers(len(matching))]


def disc(radius: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def blend(under: Field, over: Field, opacity: Field) -> Field:
    return under + opacity[..., None] * (over - under)


@cache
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

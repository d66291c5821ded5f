"""Real images with a label for each pixel, as the recipes hold them."""

import csv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from foliolens.findings import Box

Pixels = NDArray[np.uint8]
Field = NDArray[np.float32]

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


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def disc(radius: int) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))


def blend(under: Field, over: Field, opacity: Field) -> Field:
    return under + opacity[..., None] * (over - under)


def as_sample(rng: Generator, pixels: NDArray[np.number], labels: Pixels) -> Pixels:
    """RGB and labels as four channels, often after a trip through JPEG."""
    rgb = np.clip(pixels, 0, 255).astype(np.uint8)
    if rng.random() < 0.5:
        quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 96)))
        rgb = cv2.imdecode(cv2.imencode(".jpg", rgb, quality)[1], cv2.IMREAD_COLOR)
    return np.dstack([rgb, labels])


def random_view(
    rng: Generator, source: Source, shape: tuple[int, int], zoom: float, degrees: float = 0.0
) -> tuple[Field, Pixels]:
    """Pixels and labels of a window anywhere in a source, which is mirrored where it is too small."""
    rows, columns = shape
    # Drawn larger and then reduced, since a warp alone would alias.
    excess = int(np.ceil(0.9 / zoom))
    spare = np.maximum(np.array(source.labels.shape[::-1]) - np.array([columns, rows]) / zoom, 0)
    centre = np.array(source.labels.shape[::-1]) / 2 + rng.uniform(-0.5, 0.5, 2) * spare
    matrix = cv2.getRotationMatrix2D(tuple(centre), degrees, zoom * excess)
    matrix[:, 2] += np.array([columns, rows]) * excess / 2 - centre

    def view(image: Pixels) -> Pixels:
        large = cv2.warpAffine(
            image, matrix, (columns * excess, rows * excess), borderMode=cv2.BORDER_REFLECT
        )
        return cv2.resize(large, (columns, rows), interpolation=cv2.INTER_AREA)

    shares = view(source.label_planes) > 127
    labels = np.select(
        [shares[..., 0], shares[..., 1], shares[..., 2]], [TARGET, FURNITURE, UNKNOWN], BACKGROUND
    )
    return view(source.pixels).astype(np.float32), labels.astype(np.uint8)

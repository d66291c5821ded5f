"""Random choices and views from which both recipes draw their samples."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from datasets.material.pixels import BACKGROUND, FURNITURE, TARGET, UNKNOWN, Field, Pixels, Source


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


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

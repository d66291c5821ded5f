"""Small operations on grey planes that the steps of the ink analysis share."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Samples

Plane = NDArray[np.floating]
"""Held as float32."""
Labels = NDArray[np.int32]

# A time budget: quantiles are taken of this many pixels.
SURVEY_PIXELS = 50_000
NEGLIGIBLE_SHARE = 0.02
"""A share too small to matter or to measure. On the development captures, glare and specks cover less."""
EDGE_PIXELS = 2
"""How far a lens in focus spreads an edge, on the development captures."""
TILE_PIXELS = 112
"""The side of a square that shows several strokes. The finder was trained on such tiles."""
LEAST_BRIGHTNESS = 1 / 255
"""One step of an 8-bit file."""
GLINT_BRIGHTNESS = 1.25
"""A pixel that is this many times as bright as the support is a glint. The finder was trained so."""
SRGB_GAMMA = 2.2


def resized(plane: Samples, shape: tuple[int, ...]) -> Plane:
    return np.asarray(_resized(plane, shape), np.float32)


def resized_mask(mask: Mask, shape: tuple[int, ...]) -> Mask:
    if mask.shape == shape:
        return mask
    if not mask.any():
        return np.zeros(shape, np.bool_)  # Which takes no memory until it is written to.
    if mask.all():
        return np.ones(shape, np.bool_)
    return np.asarray(_resized(mask.view(np.uint8) * np.uint8(255), shape) > 127)


def _resized(samples: Samples, shape: tuple[int, ...]) -> Samples:
    """Reduces by halves, which averages nearly as well as OpenCV's area method in a fraction of its time."""
    while samples.shape != shape:
        rows, columns = (max(wanted, side // 2) for wanted, side in zip(shape, samples.shape, strict=True))
        samples = cv2.resize(samples, (columns, rows))
    return samples


def fitted_shape(shape: tuple[int, ...], pixels: float) -> tuple[int, int]:
    """`shape` reduced by a whole factor to at most about that many pixels."""
    factor = int(np.ceil(np.sqrt(shape[0] * shape[1] / pixels)))
    return max(shape[0] // factor, 1), max(shape[1] // factor, 1)


def blurred(plane: Plane, sigma: float) -> Plane:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32) if sigma > 0 else plane


def square(side: float) -> NDArray[np.uint8]:
    """A kernel with the nearest odd side."""
    return np.ones((2 * int(side / 2) + 1,) * 2, np.uint8)


def grown(mask: Mask, pixels: float) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), square(2 * pixels + 1))).view(np.bool_)


def shrunk(mask: Mask, pixels: float) -> Mask:
    return np.asarray(cv2.erode(mask.view(np.uint8), square(2 * pixels + 1))).view(np.bool_)


def stroke_width(ink: Mask) -> float:
    """In pixels. Across a strip, the mean distance from the edge is a quarter of the width, plus a half."""
    if not ink.any():
        return 2.0
    depths = cv2.distanceTransform(ink.view(np.uint8), cv2.DIST_L2, 3)[ink]
    return max(2.0, 4 * float(np.minimum(depths, min(ink.shape)).mean()) - 2)


def bounding_box(mask: Mask) -> Box:
    return Box(*cv2.boundingRect(mask.view(np.uint8)))


def enclosed(mask: Mask, frame: Mask) -> Mask:
    """The connected parts of the mask that do not reach the edge of `frame`."""
    labels, _ = components(mask & frame)
    inner = cv2.erode(frame.view(np.uint8), square(3), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return untouched(labels, inner == 0)


def untouched(labels: Labels, by: Mask) -> Mask:
    """The numbered parts that have no pixel in `by`."""
    kept = np.bincount(labels[by], minlength=labels.max() + 1) == 0
    kept[0] = False
    return np.asarray(kept.take(labels))


def components(mask: Mask) -> tuple[Labels, int]:
    """Connected parts numbered from 1, and the count including the ground, 0."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    return np.asarray(labels, np.int32), count


def survey(plane: Plane, where: Mask | None = None) -> Plane:
    """Enough of the plane's values for a quantile."""
    step = max(1, int(np.sqrt(plane.size / SURVEY_PIXELS)))
    if where is None:
        return plane[::step, ::step].ravel()
    some = plane[::step, ::step][where[::step, ::step]]
    return some if len(some) > NEGLIGIBLE_SHARE * SURVEY_PIXELS else plane[where]


def densest_window(mask: Mask, side: int) -> tuple[slice, slice]:
    """About the square of that side that holds most of the mask."""

    def span(counts: Plane) -> slice:
        start = int(np.convolve(counts, np.ones(min(side, len(counts))), "valid").argmax())
        return slice(start, start + side)

    rows = span(np.count_nonzero(mask, axis=1))
    return rows, span(np.count_nonzero(mask[rows], axis=0))


def normalised(plane: Plane) -> Plane:
    """Scaled so that the bright parts are 1 whatever the exposure, and kept above zero for logarithms."""
    bright = float(np.quantile(survey(plane), 1 - NEGLIGIBLE_SHARE))
    return np.asarray(
        np.maximum(plane / np.float32(bright if bright > 0 else 1), np.float32(LEAST_BRIGHTNESS))
    )


class Infill:
    """Carries the level of known pixels smoothly across the others, at a given scale in pixels."""

    def __init__(self, known: Mask, scale: float) -> None:
        self._known = known.astype(np.float32)
        cell = max(1, int(scale / 2))
        self._weights = [resized(self._known, (-(-known.shape[0] // cell), -(-known.shape[1] // cell)))]
        while max(self._weights[-1].shape) > 2:
            self._weights.append(np.asarray(cv2.pyrDown(self._weights[-1]), np.float32))

    def __call__(self, plane: Plane) -> Plane:
        sums = [resized(plane * self._known, self._weights[0].shape)]
        for _ in self._weights[1:]:
            sums.append(np.asarray(cv2.pyrDown(sums[-1]), np.float32))
        level = np.full_like(sums[-1], sums[-1].sum() / max(float(self._weights[-1].sum()), 1e-12))
        # Each finer grid overrides the coarser one as far as it has known pixels of its own.
        for total, weight in zip(sums[::-1], self._weights[::-1], strict=True):
            coarser = NEGLIGIBLE_SHARE * resized(level, total.shape)
            level = (blurred(total, 1) + coarser) / (blurred(weight, 1) + NEGLIGIBLE_SHARE)
        return resized(level, plane.shape)


def otsu_split(values: Plane) -> tuple[float, float]:
    """The threshold that best parts the values in two, and the gap between the two means."""
    low, high = float(values.min()), float(values.max())
    if high - low < 1e-6:
        return low, 0.0
    levels = ((values - low) * (255 / (high - low))).astype(np.uint8)
    level, _ = cv2.threshold(levels.reshape(1, -1), 0, 1, cv2.THRESH_OTSU)
    upper = levels > level
    return low + (level + 1) * (high - low) / 255, float(values[upper].mean() - values[~upper].mean())

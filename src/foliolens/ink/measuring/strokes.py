"""Measures short lengths of stroke against the support beside them."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import Channel, Floats
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.optics import MOST_DENSITY, weighted_quantile
from foliolens.ink.planes import (
    EDGE_PIXELS,
    GLINT_BRIGHTNESS,
    Infill,
    Labels,
    blurred,
    components,
    grown,
    shrunk,
    square,
)

# A stroke's core has this share of the greatest opacity nearby. Stored libraries were measured so.
_CORE_ABOVE = 0.85
# Budgets: the most pieces, and the fewest across a frame, for a microscope's.
_MOST_PIECES, _LEAST_PIECES_ACROSS = 2500, 24
# The error of a density that more strokes do not lessen, from stray light, focus and the support's colour: a
# floor, a share of the density, and a share of the pieces' scatter. From passages of one ink on real pages.
ERROR_FLOOR, ERROR_SHARE, _SCATTER_SHARE = 0.008, 0.01, 0.3
DEVIATIONS_PER_MAD = 1.4826
"""For a normal distribution, the standard deviation over the median absolute deviation."""


@dataclass(frozen=True)
class Strokes:
    """Pieces of stroke, each about twice as long as wide, with a row each in every array."""

    channels: tuple[Channel, ...]
    core: Floats
    """Density of the thick middle, (pieces, channels)."""
    edge: Floats
    """Density of the thin edge."""
    pixels: Floats
    centres: Floats
    """(x, y) in stroke widths."""
    clipped: tuple[bool, ...]
    """For each channel, whether the support is overexposed, which makes densities too low."""
    against_support: bool = True
    """False where the support was erased, and densities are against full scale."""

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, chosen: NDArray[Any]) -> "Strokes":
        rows = {name: getattr(self, name)[chosen] for name in ("core", "edge", "pixels", "centres")}
        return replace(self, **rows)

    def typical(self) -> Floats:
        """The median density of the cores in each channel."""
        return weighted_quantile(self.core, self.pixels, 0.5)

    def errors(self) -> Floats:
        """The standard error of `typical`, leaving out what only makes the whole curve higher or lower."""
        curve = self.typical()
        off_curve = self.core - np.outer(self.core @ curve / (float(curve @ curve) or 1), curve)
        scatter = DEVIATIONS_PER_MAD * weighted_quantile(np.abs(off_curve), self.pixels, 0.5)
        lasting = ERROR_FLOOR + ERROR_SHARE * np.abs(curve)
        return np.asarray(np.sqrt(lasting**2 + scatter**2 * (_SCATTER_SHARE**2 + 1 / len(self))))

    def by_thickness(self) -> Floats:
        """The median curve of the thinnest, the middle and the thickest third; fewer if pieces are few."""
        thirds = np.array_split(np.argsort(self.core.mean(axis=1)), min(3, len(self)))
        return np.array([self[third].typical() for third in thirds])


def spectrum_strokes(wavelengths_nm: Floats, reflectance: Floats) -> Strokes:
    """A measured spectrum as one piece of stroke, on a white support."""
    channels = tuple(Channel(f"{nm:g} nm", float(nm)) for nm in wavelengths_nm)
    density = -np.log(np.maximum(reflectance, 1e-3))[None]
    return Strokes(channels, density, density, np.ones(1), np.zeros((1, 2)), (False,) * len(channels))


def measure_strokes(
    bands: AlignedBands, ink: Mask, bare: Mask, width: float, blurs: tuple[float, float]
) -> tuple[Strokes, Labels]:
    """The strokes, and each pixel's piece: -1 outside the ink, and on its pale fringe.

    `bare` is the support to measure against, `width` that of the strokes in pixels, and `blurs` what to blur
    the visible and the infrared by first.
    """
    level = Infill(bare, 2 * width)
    marks, _ = components(ink)
    core, body = _core_and_body(bands, marks, level, width) if bare.any() else (ink, ink)
    pieces = _cut(marks, core, width)
    places = np.flatnonzero(ink)
    own, in_core = pieces.ravel()[places], core.ravel()[places]
    count = int(own.max()) + 1
    pixels = np.bincount(own, minlength=count).astype(float)

    def mean(values: Floats, where: Mask, otherwise: Floats) -> Floats:
        weight = np.bincount(own, where, count)
        return np.where(
            weight > 0, np.bincount(own, values * where, count) / np.maximum(weight, 1), otherwise
        )

    beside, full_scale = bare & grown(ink, 2 * width), None if bare.any() else _full_scale(bands)
    cores, edges, clipped = [], [], []
    for channel, sharp, saturated in zip(bands.channels, bands.planes, bands.clipped, strict=True):
        plane = blurred(sharp, blurs[channel.light == "infrared"])
        support = full_scale or np.maximum(level(plane).ravel()[places], 1e-12)
        ratio = plane.ravel()[places] / support
        sound = ~saturated.ravel()[places] & (ratio > 0) & (ratio < GLINT_BRIGHTNESS)
        anyhow = mean(np.minimum(ratio, GLINT_BRIGHTNESS), in_core, np.ones(count))
        cores.append(mean(ratio, in_core & sound, anyhow))
        edges.append(mean(ratio, ~in_core & sound, cores[-1]))
        clipped.append(bool(beside.any() and saturated[beside].mean() > 0.5))
    rows, columns = np.divmod(places, ink.shape[1])
    centres = np.stack([np.bincount(own, axis, count) / pixels for axis in (columns, rows)], axis=1) / width
    middle, rim = (
        -np.log(np.maximum(np.transpose(ratios), np.exp(-MOST_DENSITY))) for ratios in (cores, edges)
    )
    pieces[~body] = -1
    return Strokes(bands.channels, middle, rim, pixels, centres, tuple(clipped), full_scale is None), pieces


def _core_and_body(bands: AlignedBands, marks: Labels, level: Infill, width: float) -> tuple[Mask, Mask]:
    """By the opacity in whichever part of the spectrum each pixel has most.

    The finder's outline may come from a thumbnail. The body ends where the opacity has fallen by half.
    """
    pictures = {id(picture): picture for picture in bands.pictures.values()}.values()
    ink = marks > 0
    # Smoothing over a tenth of the stroke keeps the grain from choosing the core. Area over length is a
    # width that a few fields of paint sway less than they do the mean.
    slender = min(width, 2 * ink.sum() / max(np.sum(ink & ~shrunk(ink, 1)), 1))
    ratios = (blurred(picture / level(picture), max(slender / 10, 0.5)) for picture in pictures)
    opacity = np.where(ink, 1 - reduce(np.minimum, ratios), -np.inf)
    own, mark = opacity[ink], marks[ink]
    # Pencil beside a paint has a core of its own, so no peak is higher than the mark's.
    highest = np.full(mark.max() + 1, -np.inf, own.dtype)
    np.maximum.at(highest, mark, own)
    peak = np.minimum(np.asarray(cv2.dilate(opacity, square(width + 3)))[ink], highest[mark])
    core, body = np.zeros((2, *ink.shape), np.bool_)
    core[ink], body[ink] = (own >= np.minimum(share * peak, peak) for share in (_CORE_ABOVE, 0.5))
    return core, body


def _cut(marks: Labels, core: Mask, width: float) -> Labels:
    """Cuts the cores along a grid, and gives every other pixel of ink to the nearest core."""
    ink, count = marks > 0, int(marks.max()) + 1
    side = min(2 * width, np.sqrt(ink.size) / _LEAST_PIECES_ACROSS)
    side = int(max(side, 2 * EDGE_PIXELS + 1, ink.sum() / (width * _MOST_PIECES)))
    rows, columns = np.divmod(np.flatnonzero(core), core.shape[1])
    cells = (rows // side) * (ink.shape[1] // side + 1) + columns // side
    _, piece_of_core = np.unique(cells * count + marks[rows, columns], return_inverse=True)
    _, nearest = cv2.distanceTransformWithLabels(
        (~core).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    pieces = np.full(ink.shape, -1, np.int32)
    # OpenCV numbers the cores' pixels from 1, row by row.
    pieces[ink] = piece_of_core[np.asarray(nearest, np.int32)[ink] - 1]
    return pieces


def _full_scale(bands: AlignedBands) -> float:
    top = max(float(plane.max()) for plane in bands.planes)
    return 1 if top <= 2 else 255 if top <= 255 else 65535

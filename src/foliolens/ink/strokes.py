"""Measures short lengths of stroke against the support beside them."""

from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask
from foliolens.ink.channels import Channel, Floats, spectral_parts
from foliolens.ink.marks import Marks, support_level
from foliolens.ink.planes import Labels, Plane, blurred, components, grown, square, survey
from foliolens.ink.scene import Scene
from foliolens.ink.thickness import MOST_DENSITY, weighted_quantile

# Shares of the greatest opacity nearby.
_CORE_ABOVE = 0.85
_EDGE_BELOW = 0.72
_GLARE_OVER_SUPPORT = 1.5
_CLIPPED_SUPPORT_SHARE = 0.4
_MOST_PIECES = 2500
_BLURS_PIXELS = (0.7, 1.0, 1.4, 1.8, 2.3, 3.0)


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
    support: Floats | None
    """The support's level in each channel; None where it was erased and densities are against full scale."""
    calibrated: bool = False
    """`support` is a reflectance, from a white reference."""

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, chosen: NDArray[Any]) -> "Strokes":
        rows = {name: getattr(self, name)[chosen] for name in ("core", "edge", "pixels", "centres")}
        return replace(self, **rows)

    def clipped_parts(self) -> set[str]:
        parts = spectral_parts(self.channels)
        return {name for name, members in parts.items() if np.mean([self.clipped[i] for i in members]) >= 0.5}

    def typical(self) -> Floats:
        """The median density of the cores in each channel."""
        return weighted_quantile(self.core, self.pixels, 0.5)


def spectrum_strokes(wavelengths_nm: Floats, reflectance: Floats) -> Strokes:
    """A measured spectrum as one piece of stroke, on a white support."""
    channels = tuple(Channel(f"{nm:g} nm", float(nm)) for nm in wavelengths_nm)
    density = -np.log(np.maximum(reflectance, 1e-3))[None]
    count = len(channels)
    return Strokes(channels, density, density, np.ones(1), np.zeros((1, 2)), (False,) * count, np.ones(count))


def measure_strokes(scene: Scene, marks: Marks) -> tuple[Strokes, Labels]:
    """The strokes, and each pixel's piece: -1 outside the ink."""
    ink = marks.ink
    peak = np.asarray(cv2.dilate(marks.thickness * ink, square(marks.stroke_width + 3)))
    core = ink & (marks.thickness >= np.minimum(_CORE_ABOVE * peak, peak))
    pieces = _cut(ink, core if core.any() else ink, marks.stroke_width)
    places = np.flatnonzero(ink)
    own, in_core = pieces.ravel()[places], core.ravel()[places]
    in_edge = marks.thickness.ravel()[places] < _EDGE_BELOW * peak.ravel()[places]
    count = int(own.max()) + 1
    pixels = np.bincount(own, minlength=count).astype(float)

    def mean(values: Floats, where: Mask, otherwise: Floats) -> Floats:
        weight = np.bincount(own, where, count)
        return np.where(
            weight > 0, np.bincount(own, values * where, count) / np.maximum(weight, 1), otherwise
        )

    level = support_level(marks.bare, marks.stroke_width)
    beside = marks.bare & grown(ink, min(2 * marks.stroke_width + 4, 40))
    blurs = _evening_blurs(scene, marks)
    cores, edges, clipped, supports = [], [], [], []
    for channel, plane, saturated in zip(scene.channels, scene.planes, scene.clipped, strict=True):
        support = level(plane).ravel()[places] if marks.bare.any() else _full_scale(scene)
        ratio = blurred(plane, blurs[channel.light == "infrared"]).ravel()[places] / np.maximum(
            support, 1e-12
        )
        sound = ~saturated.ravel()[places] & (ratio > 0) & (ratio < _GLARE_OVER_SUPPORT)
        anyhow = mean(np.minimum(ratio, _GLARE_OVER_SUPPORT), in_core, np.ones(count))
        cores.append(mean(ratio, in_core & sound, anyhow))
        edges.append(mean(ratio, in_edge & sound, cores[-1]))
        clipped.append(bool(beside.any() and saturated[beside].mean() > _CLIPPED_SUPPORT_SHARE))
        supports.append(np.median(support))
    rows, columns = np.divmod(places, ink.shape[1])
    centres = np.stack([np.bincount(own, axis, count) / pixels for axis in (columns, rows)], axis=1)
    core_density, edge_density = (
        -np.log(np.maximum(np.transpose(ratios), np.exp(-MOST_DENSITY))) for ratios in (cores, edges)
    )
    strokes = Strokes(
        scene.channels,
        core_density,
        edge_density,
        pixels,
        centres / marks.stroke_width,
        tuple(clipped),
        np.array(supports) if marks.bare.any() else None,
        scene.calibrated,
    )
    return strokes, pieces


def _cut(ink: Mask, core: Mask, width: float) -> Labels:
    """Cuts the cores along a grid, and gives every other pixel of ink to the nearest core."""
    side = min(2 * width, np.sqrt(ink.size) / 24)
    side = int(max(side, 6, ink.sum() / (width * _MOST_PIECES)))
    marks, count = components(ink)
    rows, columns = np.nonzero(core)
    cells = (rows // side) * (ink.shape[1] // side + 1) + columns // side
    _, piece_of_core = np.unique(cells * count + marks[rows, columns], return_inverse=True)
    _, nearest = cv2.distanceTransformWithLabels(
        (~core).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    pieces = np.full(ink.shape, -1, np.int32)
    # OpenCV numbers the cores' pixels from 1, row by row.
    pieces[ink] = piece_of_core[np.asarray(nearest, np.int32)[ink] - 1]
    return pieces


def _full_scale(scene: Scene) -> Plane:
    top = max(float(plane.max()) for plane in scene.planes)
    return np.array([1 if top <= 2 else 255 if top <= 255 else 65535], np.float32)


def _evening_blurs(scene: Scene, marks: Marks) -> tuple[float, float]:
    """The blur for the visible and for the infrared that makes them equally sharp.

    A lens focused for one is soft in the other, which would make fine carbon strokes seem to fade.
    """
    parts = scene.parts
    if "infrared" not in parts or len(parts) < 2 or marks.stroke_width > 16 or not marks.bare.any():
        return 0, 0
    level = support_level(marks.bare, marks.stroke_width)
    visible, infrared = (
        picture / np.maximum(level(picture), 1e-3)
        for picture in (parts.get("green", next(iter(parts.values()))), parts["infrared"])
    )
    near = grown(marks.ink, 4) & (grown(marks.bare, 4) | marks.ink)

    def agreement(blurs: tuple[float, float]) -> float:
        first, second = (
            survey(blurred(plane, blur), near) for plane, blur in zip((visible, infrared), blurs, strict=True)
        )
        first, second = first - first.mean(), second - second.mean()
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9))

    best, plain = (0.0, 0.0), agreement((0, 0))
    highest = plain
    for side in (0, 1):
        last = plain
        for blur in _BLURS_PIXELS:
            blurs = (blur, 0.0) if side == 0 else (0.0, blur)
            if (now := agreement(blurs)) < last + 0.002:
                break
            last = now
            if now > highest:
                best, highest = blurs, now
    return best if highest > max(0.6, plain + 0.01) else (0, 0)

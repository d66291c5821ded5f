"""From a sample to its bare surface: no colour, no lighting, no ink, no holes."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.inkmask import find_ink
from foliolens.material.sampling import TILE, WIDE, Sample, Sampler

Floats = NDArray[np.float32]

INK_MARGIN = 2
"""Pixels hidden around ink, where blur and JPEG ringing still trace its shape."""
EDGE_MARGIN = 5
"""Pixels hidden around holes and the outline, which are known less exactly."""
LIGHTING_SIGMA = 16
"""Tile pixels. Anything broader is taken for uneven light."""
LEAST_BARE_SHARE = 0.06
"""Of a tile. With less, the filled tile shows mostly its own repeats."""
_ORDINARY_RELIEF = 2.5  # Standard deviations.
DARK_OFFSET = 8
"""Grey levels; keeps the logarithm from amplifying the noise of near-black pixels."""
# (rows, columns). Near and along the axes first, which continues fibres; irregular, which makes no lattice.
_SHIFTS = (
    *((0, 13), (0, -13), (13, 0), (-13, 0), (0, 29), (0, -29), (23, 0), (-23, 0)),
    *((7, 47), (-7, -47), (37, 11), (-37, -11), (19, 71), (61, -31), (84, 84)),
)


@dataclass(frozen=True)
class BareSurface:
    relief: Floats
    """(TILE, TILE): log brightness over that of the surroundings, so 0.05 is 5% lighter."""
    share: float
    """How much of the tile was seen and not filled in."""
    roughness: float


def bare_surface(sample: Sample) -> BareSurface | None:
    """None where too little shows between the ink, the holes and the edges."""
    bare = ~(widen(sample.ink) | widen(~sample.surface, EDGE_MARGIN))
    brightness, seen = _to_tile(log_brightness(sample.grey), bare, sample.span)
    if seen.mean() < LEAST_BARE_SHARE:
        return None
    relief = brightness - lighting(brightness, seen)
    return BareSurface(fill_from_nearby(relief, seen), float(seen.mean()), roughness(relief, seen))


def bare_surfaces(sampler: Sampler, count: int) -> Iterator[BareSurface]:
    """Of those among `count` wide windows that show any."""
    return filter(None, (bare_surface(sampler.cut(box, WIDE)) for box in sampler.windows(WIDE, count)))


def widen(mask: Mask, margin: int = INK_MARGIN) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * margin + 1,) * 2)
    return np.asarray(cv2.dilate(mask.astype(np.uint8), disc) > 0)


def log_brightness(grey: Pixels) -> Floats:
    return np.asarray(np.log(grey + np.float32(DARK_OFFSET)))


def lighting(brightness: Floats, seen: Mask) -> Floats:
    """The local mean of the pixels that are seen."""
    weight = seen + np.float32(1e-4)
    rows, columns = seen.shape
    reduced = (max(columns // 4, 1), max(rows // 4, 1))
    small = cv2.resize(np.dstack([brightness * weight, weight]), reduced, interpolation=cv2.INTER_AREA)
    sums = np.asarray(cv2.GaussianBlur(small, (0, 0), LIGHTING_SIGMA / 4), np.float32)
    return np.asarray(cv2.resize(sums[..., 0] / sums[..., 1], (columns, rows)), np.float32)


def roughness(relief: Floats, seen: Mask) -> float:
    """The standard deviation that the median absolute relief implies, which stains and specks do not move."""
    return 1.4826 * float(np.median(np.abs(relief[seen]))) if seen.any() else 0.0


def fill_from_nearby(relief: Floats, seen: Mask) -> Floats:
    """Copies real texture into what is hidden. A smooth fill would leave the letters' shapes to be read."""
    filled, known = np.where(seen, relief, np.float32(0)), seen.copy()
    # A ruled line or a speck, copied many times, would look like weave.
    ordinary = _ORDINARY_RELIEF * roughness(relief, seen)
    for _ in range(2):
        source, usable = filled.copy(), known & (np.abs(filled) <= ordinary)
        for shift in _SHIFTS:
            if known.all():
                break
            wanted = ~known & np.roll(usable, shift, (0, 1))
            np.copyto(filled, np.roll(source, shift, (0, 1)), where=wanted)
            known |= wanted
    return filled


def _to_tile(brightness: Floats, bare: Mask, span: int) -> tuple[Floats, Mask]:
    """Reduces by averaging bare pixels only. What a small window lacks of a tile counts as hidden."""
    side = TILE * span
    sums = np.zeros((side, side, 2), np.float32)
    part = sums[: bare.shape[0], : bare.shape[1]]
    part[...] = np.dstack([brightness * bare, bare])[:side, :side]
    total, weight = cv2.split(cv2.resize(sums, (TILE, TILE), interpolation=cv2.INTER_AREA))
    return np.asarray(total / np.maximum(weight, 1e-6), np.float32), np.asarray(weight >= 0.5)


def ink_on(sampler: Sampler, scale: float) -> tuple[Mask, Mask]:
    """The ink and the surface of a whole fragment, over its box at this scale.

    The ground is painted out first: on a white one, a whole dark piece would pass for a blot.
    """
    box = sampler.fragment.box
    grey = sampler.grey(box, scale)
    surface = sampler.fragment.mask(box, grey.shape)
    if sampler.ink is not None:
        return sampler.given_ink(box, grey.shape) & surface, surface
    inside = ~widen(~surface)
    if not inside.any():
        return inside, surface
    return find_ink(np.where(inside, grey, np.uint8(np.median(grey[inside])))) & inside, surface

"""A connected stretch of surface, which may be one piece or several that touch."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.imaging.resizing import resized

Floats = NDArray[np.float32]
Points = NDArray[np.int32]

CLUMP_SIDE = 160
"""Cells. A larger clump is reduced to the area of such a square."""
_DARK_OFFSET = 20  # Grey levels; keeps the noise of a dark surface from counting as contrast.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [2, -2, 0], [1, 1, -2]], np.float32)


@dataclass(frozen=True, eq=False)
class Clump:
    """Maps of one size, in cells."""

    outline: Points
    """(points, 2): x and y of every cell along the outer edge."""
    silhouette: Pixels
    """1 inside the outline."""
    cover: Floats
    """Each cell's share of surface."""
    tones: Floats
    """(rows, columns, 3): log brightness, redness and yellowness, without the writing."""
    change: Floats
    """How much the tones differ among a cell's neighbours."""


def clump_of(pixels: Pixels, surface: Mask, silhouette: Mask) -> Clump:
    """From RGB pixels and two masks of their size. `silhouette` has the holes and cracks filled."""
    scale = min(CLUMP_SIDE / np.sqrt(np.count_nonzero(silhouette)), 1.0)
    size = scale * surface.shape[1], scale * surface.shape[0]
    cover = resized(surface.astype(np.float32), *size)
    solid = (resized(silhouette.astype(np.float32), *size) > 0.25).astype(np.uint8)
    edges, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    outline = np.asarray(max(edges, key=len)[:, 0], np.int32)
    tones = _bare_tones(resized(pixels, *size), cv2.erode(cover, square(2)) > 0.9)
    change = cv2.transform(cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, square(3)), np.ones((1, 3)))
    return Clump(outline, solid, cover, tones, np.asarray(change, np.float32))


def _bare_tones(pixels: Pixels, inside: Mask) -> Floats:
    """Dilation takes the writing away, and then carries the surface's colour out over its blurred edge."""
    bare = cv2.bitwise_and(pixels, pixels, mask=inside.astype(np.uint8))
    bare = cv2.medianBlur(cv2.dilate(bare, square(3)), 3)
    for _ in range(2):
        bare = cv2.copyTo(cv2.dilate(bare, square(5)), (bare[..., 0] == 0).astype(np.uint8), bare)
    return np.asarray(cv2.transform(cv2.log(bare + np.float32(_DARK_OFFSET)), _OPPONENTS), np.float32)

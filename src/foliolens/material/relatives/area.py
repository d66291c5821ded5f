"""The part of a photograph that is one fragment, without its edge, its holes or the ground around it."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Finding
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels, Raster
from foliolens.imaging.resizing import resized

Floats = NDArray[np.float32]

MAP_SIDE = 256
"""Cells along the longer side of the map of where the fragment is."""
LEAST_GROUND_SHARE = 0.01
"""Of the box. With less of it outside the outline, the ground's colour is not known."""
GROUND_NEARNESS = 0.25
"""A cell is ground if it is within this share of the way from the ground's colour to the surface's."""


class Area:
    def __init__(
        self, colours: Pixels, outline: Sequence[tuple[float, float]] = (), grey: Pixels | None = None
    ) -> None:
        """Takes the fragment's box in RGB, which may be reduced if it is also given in `grey` at full size.

        `outline` is in pixels of the box at full size.
        """
        self.grey = to_grey(colours) if grey is None else grey
        self._halvings = [self.grey]
        self._cell = max(self.grey.shape) / min(max(self.grey.shape), MAP_SIDE)
        rows, columns = (max(round(size / self._cell), 1) for size in self.grey.shape)
        cells = np.asarray(cv2.resize(colours, (columns, rows), interpolation=cv2.INTER_NEAREST), np.uint8)
        self._cells = cells
        inside = np.ones(cells.shape[:2], np.uint8)
        if outline:
            corners = np.rint(np.array(outline) / self._cell).astype(np.int32)
            cv2.fillPoly(inside, [corners], (2,))
            inside = _without_holes(cells, inside == 2).astype(np.uint8)
        distances = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
        self.clearance: Floats = np.asarray((distances - 1) * self._cell, np.float32)
        """For each cell of the map, the distance to the nearest edge or hole, in pixels."""

    def halved(self, times: int) -> Pixels:
        """The grey pixels at 1/2**`times` of their size."""
        while len(self._halvings) <= times:
            last = self._halvings[-1]
            half = cv2.resize(last, None, None, 0.5, 0.5, cv2.INTER_AREA) if min(last.shape) > 1 else last
            self._halvings.append(np.asarray(half, np.uint8))
        return self._halvings[times]

    def clearance_at(self, points: Floats) -> Floats:
        """Pixels from each of some (..., 2) points, x then y, to the nearest edge or hole."""
        return values_at(self.clearance, points / self._cell)

    def sample_colours(self, count: int) -> Pixels:
        """RGB of the shape (count, 3), from all over the fragment."""
        clear = np.flatnonzero(self.clearance >= min(self._cell, self.clearance.max()))
        return np.asarray(self._cells.reshape(-1, 3)[np.random.default_rng(0).choice(clear, count)])


def area_of(finding: Finding[Any], colours: Raster, grey: Raster, scale: float) -> Area | None:
    """A finding at `scale` of the page's size, from any decodes of the page. None if its box is empty."""
    box = finding.box
    reduced, pixels = (each.pixels[each.from_page(box).slices] for each in (colours, grey))
    if not (reduced.size and pixels.size):
        return None
    if scale != grey.scale_x:
        pixels = resized(pixels, *(size * scale / grey.scale_x for size in pixels.shape[::-1]))
    across, down = scale, scale * grey.scale_y / grey.scale_x
    return Area(
        reduced, [((x - box.x) * across, (y - box.y) * down) for x, y in finding.outline or ()], pixels
    )


def values_at(grid: Floats, points: Floats) -> Floats:
    """The values of a grid at (..., 2) points, x then y, in its own cells; -1 beyond it."""
    x, y = np.moveaxis(np.floor(points).astype(np.intp), -1, 0)
    rows, columns = grid.shape
    within = (x >= 0) & (y >= 0) & (x < columns) & (y < rows)
    return np.where(within, grid.take(y * columns + x, mode="clip"), np.float32(-1))


def _without_holes(cells: Pixels, inside: Mask) -> Mask:
    """Holes show the ground, and are broader than strokes."""
    if not 0 < inside.mean() < 1 - LEAST_GROUND_SHARE:
        return inside
    ground, surface = (np.median(cells[where][::3], axis=0) for where in (~inside, inside))
    is_ground = np.abs(cells - ground).sum(axis=2) < GROUND_NEARNESS * np.abs(surface - ground).sum()
    holes = cv2.morphologyEx(is_ground.astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    return np.asarray(inside & (holes == 0))

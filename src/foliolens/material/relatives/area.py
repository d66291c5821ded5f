"""The part of a photograph that is one fragment, without its edge, its holes or the ground around it."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels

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
        self._colours = colours
        self.grey = to_grey(colours) if grey is None else grey
        self._cell = max(max(self.grey.shape) // MAP_SIDE, 1)
        rows, columns = (np.arange(self._cell // 2, size, self._cell) for size in self.grey.shape)
        cells = self.colours_at(rows[:, None], columns)
        inside = np.ones(cells.shape[:2], np.uint8)
        if outline:
            corners = np.rint(np.array(outline) / self._cell).astype(np.int32)
            cv2.fillPoly(inside, [corners], (2,))
            inside = _without_holes(cells, inside == 2).astype(np.uint8)
        self.inside: Mask = inside > 0
        distances = cv2.distanceTransform(np.pad(inside, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
        self._clearance = (distances - 1) * self._cell

    def colours_at(self, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Pixels:
        """RGB at places given at full size."""
        (height, width), (reduced_height, reduced_width, _) = self.grey.shape, self._colours.shape
        return np.asarray(self._colours[rows * reduced_height // height, columns * reduced_width // width])

    def places(self, count: int, side: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Top rows and left columns of `count` squares that lie wholly on the fragment; none if none fits."""
        clear = np.flatnonzero(self._clearance > side / 2 + self._cell)
        chance = np.random.default_rng(0)
        picks = clear[chance.integers(max(len(clear), 1), size=count if len(clear) else 0)]
        rows, columns = np.divmod(picks, self.inside.shape[1])
        within = chance.integers(self._cell, size=(2, len(picks))) - side // 2
        return rows * self._cell + within[0], columns * self._cell + within[1]


def _without_holes(cells: Pixels, inside: Mask) -> Mask:
    """Holes show the ground, and are broader than strokes."""
    if not 0 < inside.mean() < 1 - LEAST_GROUND_SHARE:
        return inside
    ground, surface = (np.median(cells[where][::3], axis=0) for where in (~inside, inside))
    is_ground = np.abs(cells - ground).sum(axis=2) < GROUND_NEARNESS * np.abs(surface - ground).sum()
    holes = cv2.morphologyEx(is_ground.astype(np.uint8), cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))
    return np.asarray(inside & (holes == 0))

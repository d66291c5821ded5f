"""One piece of writing support, with a mask that can be read at any scale."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels

OUTLINE_TOLERANCE = 1.0
"""In cells of the coverage map: drops the staircase and keeps the shape."""
CRACK_WIDTH = 5
"""In cells. Parts that lie closer, which is 0.6% of the frame, are one cracked piece."""


def filled_in(edge: cv2.typing.MatLike, box: Box) -> Pixels:
    """Spans `box`, with 1 on a contour and inside it."""
    filled = np.zeros((box.h, box.w), np.uint8)
    cv2.drawContours(filled, [edge], 0, (1,), cv2.FILLED, offset=(-box.x, -box.y))
    return filled


def outer_edges(surface: Mask) -> list[cv2.typing.MatLike]:
    """The contour of each piece, largest first."""
    padded = np.pad(surface, CRACK_WIDTH).astype(np.uint8)
    joined = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((CRACK_WIDTH, CRACK_WIDTH), np.uint8))
    edges, _ = cv2.findContours(
        joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=(-CRACK_WIDTH,) * 2
    )
    return sorted(edges, key=cv2.contourArea, reverse=True)


@dataclass(frozen=True, eq=False)
class Fragment:
    box: Box
    """In page pixels."""
    coverage: Pixels
    """A small map that spans `box` exactly: 255 on the surface, 0 on the ground and in holes."""

    @staticmethod
    def filling(box: Box) -> "Fragment":
        return Fragment(box, np.full((1, 1), 255, np.uint8))

    @cached_property
    def area(self) -> int:
        """Page pixels of surface, holes left out."""
        return round(self.box.area * float(np.mean(self.coverage > 127)))

    @cached_property
    def outline(self) -> tuple[tuple[int, int], ...]:
        """The outer edge as (x, y) points in page pixels."""
        box, (rows, columns) = self.box, self.coverage.shape
        if min(rows, columns) < 2 or self._filled.min() > 127:
            return (box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)
        cells = cv2.approxPolyDP(outer_edges(self._filled > 0)[0], OUTLINE_TOLERANCE, closed=True)[:, 0]
        points = np.rint(cells * (box.w / (columns - 1), box.h / (rows - 1)))
        return tuple((box.x + int(x), box.y + int(y)) for x, y in points)

    def mask(self, window: Box | None = None, shape: tuple[int, ...] | None = None) -> Mask:
        """True on the surface, False on the ground and in holes.

        `window` is in page pixels (the fragment's box unless given), and `shape` starts with the rows and
        columns wanted (the window's own unless given), so the shape of a crop at any scale will do.
        """
        return self._resample(self.coverage, window or self.box, shape)

    def silhouette(self, window: Box | None = None, shape: tuple[int, ...] | None = None) -> Mask:
        """As `mask`, but True in the holes as well."""
        return self._resample(self._filled, window or self.box, shape)

    @cached_property
    def _filled(self) -> Pixels:
        """The coverage with its cracks and holes filled; the whole box, if that leaves it in parts."""
        edges = outer_edges(self.coverage > 127)
        if len(edges) != 1:
            return np.full_like(self.coverage, 255)
        return np.asarray(
            cv2.drawContours(np.zeros_like(self.coverage), edges, 0, (255,), cv2.FILLED), np.uint8
        )

    def _resample(self, coverage: Pixels, window: Box, shape: tuple[int, ...] | None) -> Mask:
        rows, columns = shape[:2] if shape else (window.h, window.w)
        mask = np.zeros((rows, columns), np.bool_)
        if mask.size == 0 or window.intersection(self.box).area == 0:
            return mask
        scale_x, scale_y = columns / window.w, rows / window.h
        left, top = (self.box.x - window.x) * scale_x, (self.box.y - window.y) * scale_y
        width, height = self.box.w * scale_x, self.box.h * scale_y
        part = Box.from_edges(left, top, left + width, top + height).clipped(columns, rows)
        if part.area:
            step_x, step_y = coverage.shape[1] / width, coverage.shape[0] / height
            start_x, start_y = (part.x + 0.5 - left) * step_x - 0.5, (part.y + 0.5 - top) * step_y - 0.5
            to_cells = np.array([[step_x, 0, start_x], [0, step_y, start_y]])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            cells = cv2.warpAffine(
                coverage, to_cells, (part.w, part.h), flags=flags, borderMode=cv2.BORDER_REPLICATE
            )
            mask[part.slices] = cells > 127
        return mask


@dataclass(frozen=True)
class Plate:
    """What a photograph shows."""

    fragments: list[Fragment]
    """Largest first; at least one."""
    left_out: tuple[Box, ...] = ()
    """What may be pieces too, but is too small or too like a ruler or a label. In page pixels."""

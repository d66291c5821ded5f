"""What the ink over a block of verse shows besides its rows: pictures, and headings that run out of view."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import FAINT_LEVEL, PRINT_LEVEL

_WORD_GAP_LINES = 0.67
_RULED_SHARE = 0.9
"""A rule beside a row inks this much of a band twice as high as its letters."""
_PICTURE_LINES = 3.5
"""No letter of a title is so high and so wide."""


@dataclass(frozen=True)
class Overhead:
    ink: Pixels
    """From the top of the window down to the block, the neighbouring columns too."""
    block: Box
    walls: tuple[int, int]
    """Left and right of the block's own column."""
    pitch: int

    def runs_off(
        self, ends: tuple[int, int], middle: float, core: float, at_page_edge: tuple[bool, bool]
    ) -> bool:
        """Whether a row goes on beyond its left or right end, as a heading over two columns does."""
        if middle > self.block.y:
            return False
        band = self.ink[max(round(middle - core), 0) : round(middle + core)] > FAINT_LEVEL
        for end, wall, at_edge in zip(ends, self.walls, at_page_edge, strict=True):
            near = band[:, max(wall - self.pitch // 2, 0) : wall + self.pitch // 2]
            if near.size and abs(end - wall) <= _WORD_GAP_LINES * self.pitch:
                is_ruled = near.any(axis=1).mean() > _RULED_SHARE
                ends_page = at_edge and near.shape[1] < self.pitch - 1
                if not is_ruled and not ends_page:
                    return True
        return False

    def to_picture(self, middle: float) -> float:
        """Distance from a row up to the foot of a picture; infinite where there is none."""
        feet = [foot for foot in self._feet_of_pictures if foot < middle < self.block.y]
        return middle - max(feet, default=-np.inf)

    @cached_property
    def _feet_of_pictures(self) -> list[int]:
        """A picture is a patch of ink several lines high and wide, over the middle of the block."""
        middle = self.ink[:, self.block.x + self.block.w // 6 : self.block.right - self.block.w // 6]
        if not middle.size:
            return []
        *_, stats, _ = cv2.connectedComponentsWithStats((middle > PRINT_LEVEL).astype(np.uint8))
        return [int(y + h) for _, y, w, h, _ in stats[1:] if min(w, h) > _PICTURE_LINES * self.pitch]

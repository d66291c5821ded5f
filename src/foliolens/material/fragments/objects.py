"""Judges each small thing on a plate whole, as the end of a ruler alone could be anything."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels

Chances = NDArray[np.float32]

MIN_SHARE_OF_FRAME = 0.0003
"""12 by 12 pixels of the overview. Anything smaller is counted, but is not a fragment."""
MAX_FURNITURE_SHARE = 0.1
"""Of the frame. Anything larger that looks more like surface than not is a piece."""
ANYTHING = 0.4
"""Low, so that a thin strip or a pale label does not fall into parts."""
SURE = 0.9
SURE_PART = 0.15
"""Share of an object. With so much sure surface and so much sure furniture, it is two things that touch."""
PALE = 110
"""Grey levels."""
LEAF_LENGTH = 7
"""In widths."""
POSSIBLE, UNLIKELY = 0.05, 0.2
"""Chances of being a piece, above which an object gets a closer look of one kind or another."""
LIKELY = 0.65
"""Above one half, since a label taken for a piece would be given a material."""


@dataclass(frozen=True, eq=False)
class SmallObject:
    box: Box
    shape: Mask
    chance: float
    """That it is a piece: the network's mean answer over it."""
    is_two_things: bool

    @property
    def is_doubtful(self) -> bool:
        return POSSIBLE < self.chance < SURE

    @property
    def may_be_mistaken(self) -> bool:
        """Whether it counts as furniture, but not surely."""
        return UNLIKELY < self.chance <= LIKELY and not self.is_two_things

    def deserves_close_up(self, grey: Pixels, *, in_grey: bool) -> bool:
        """Whether it may be a pale scrap, or a palm leaf without its colour. `grey` spans the planes.

        Others get none: close up, a dark label passes for a piece, and a blurred ruler in colour for a leaf.
        """
        width, length = sorted(cv2.minAreaRect(cv2.findNonZero(self.shape.astype(np.uint8)))[1])
        if length < LEAF_LENGTH * width:
            is_clear = self.box.widened(1).clipped(*grey.shape[::-1]) == self.box.widened(1)
            return self.may_be_mistaken and is_clear and bool(grey[self.box.slices][self.shape].mean() > PALE)
        return in_grey and self.chance <= LIKELY and not self.is_two_things

    def make_surface(self, surface: Chances, furniture: Chances) -> None:
        """In place."""
        window = self.box.slices
        surface[window] += furniture[window] * self.shape
        furniture[window] *= ~self.shape


def small_objects(surface: Chances, furniture: Chances) -> list[SmallObject]:
    anything = (surface + furniture > ANYTHING).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(anything)
    objects = []
    for index, (x, y, w, h, area) in enumerate(stats.tolist()[1:], start=1):
        if MIN_SHARE_OF_FRAME / 2 < area / surface.size < MAX_FURNITURE_SHARE:
            box = Box(x, y, w, h)
            shape = labels[box.slices] == index
            as_surface, as_furniture = surface[box.slices][shape], furniture[box.slices][shape]
            is_two_things = bool(min(np.mean(as_surface > SURE), np.mean(as_furniture > SURE)) > SURE_PART)
            objects.append(SmallObject(box, shape, float(as_surface.mean()), is_two_things))
    return objects


def judged(surface: Chances, furniture: Chances) -> tuple[Chances, Chances]:
    """With each small object all surface or all furniture. If that leaves no piece, the likeliest is one."""
    anything, surface, furniture = np.minimum(surface + furniture, 1), surface.copy(), furniture.copy()
    objects = [found for found in small_objects(surface, furniture) if not found.is_two_things]
    objects.sort(key=lambda found: found.chance)
    for found in objects:
        window, shape = found.box.slices, found.shape
        surface[window][shape] = 0
        is_last_hope = (
            found is objects[-1] and found.is_doubtful and np.mean(surface > 0.5) < MIN_SHARE_OF_FRAME
        )
        is_piece = found.chance > LIKELY or is_last_hope
        surface[window][shape], furniture[window][shape] = anything[window][shape] * is_piece, not is_piece
    return surface, furniture

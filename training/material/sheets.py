"""What tiles are cut from: each surface with its writing, without it, and the writing alone."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from datasets.material.scripts import erased, lift_script
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.inkmask import find_ink
from foliolens.material.sampling import TILE
from foliolens.material.surface import EDGE_MARGIN, widen

LEVELS = 4
"""Each is half the size of the last."""
PLACES = 512
NO_FOLD = -1
"""Of a sheet that every network learns from."""
COLOUR, ERASED, SURFACE, SCRIPT = slice(0, 3), slice(3, 4), slice(4, 5), slice(5, 6)
_GOOD_COVER = 0.8


@dataclass(frozen=True)
class Sheet:
    label: str
    fold: int
    weight: float
    """How often it is drawn, beside others of its label."""
    side: float
    levels: list[Pixels]
    places: NDArray[np.int64]
    """(level, place, x and y): centres, in that level's pixels, of tiles that lie well on the surface."""


def sheet_of(label: str, fold: int, weight: float, colour: Pixels, surface: Mask) -> Sheet:
    grey, surface = to_grey(colour), ~widen(~surface, EDGE_MARGIN)
    ink = find_ink(grey) & surface
    lets_through = np.rint(255 * np.exp(lift_script(grey, ink)))
    layers = [colour, erased(grey, ~widen(ink) & surface), surface * 255, lets_through]
    levels = [np.dstack(layers).astype(np.uint8)]
    for _ in range(LEVELS - 1):
        levels.append(_halved(levels[-1]))
    return Sheet(label, fold, weight, float(surface.sum()) ** 0.5, levels, _places(levels[-1]))


def _halved(layers: Pixels) -> Pixels:
    even = layers[: layers.shape[0] // 2 * 2, : layers.shape[1] // 2 * 2]
    return np.dstack(
        [cv2.resize(one, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for one in cv2.split(even)]
    )


def _places(smallest: Pixels) -> NDArray[np.int64]:
    rng, places = np.random.default_rng(0), []
    for level in range(LEVELS):
        cell = 2 ** (LEVELS - 1 - level)
        reach = (TILE // cell,) * 2
        cover = cv2.blur(smallest[..., SURFACE].astype(np.float32), reach, borderType=cv2.BORDER_CONSTANT)
        good = np.argwhere(cover >= _GOOD_COVER * cover.max())[:, ::-1]
        places.append(rng.choice(good, PLACES) * cell + rng.integers(cell, size=(PLACES, 2)))
    return np.array(places)

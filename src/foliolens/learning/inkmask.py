"""Tells ink from support, pixel by pixel, for the material and ink analyses."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.kernels import square
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels
from foliolens.imaging.resizing import resized
from foliolens.learning.segmenters import as_batch, shipped_network

Chances = NDArray[np.float32]

STRIDE = 16
MIN_SIDE = 5 * STRIDE
"""The network averages brightness over five cells of its stride."""
TILE = 768
"""Bounds the network's memory, whatever the size of the image."""
TILE_MARGIN = 48
INK_THRESHOLD = 0.3
"""Gives each fold's network its best F-measure on its own training images."""
REDUCTIONS = (4, 12, 36)
"""The network takes strokes over about 20 pixels wide for stains, so it is also shown reduced views."""
MIN_VIEW_SIDE = 32
BROAD_DOMINANCE = 0.18
"""Area of broad ink over fine ink, per unit of reduction. With less, what reaches the frame is ground."""
STROKE_TONE = 0.8
"""Of the support's. A broad mark that is lighter is more support."""
LEAST_SUPPORT_PIXELS = 50
SURE = 0.5
LEAST_LIGHT_SHARE = 0.005
"""Of the image. Less light ink than this is no reason to read it in negative."""


class Planes(NamedTuple):
    """The network's answers."""

    dark: Chances
    light: Chances
    broad: Chances
    """Dark strokes at least five pixels wide."""


def find_ink(pixels: Pixels, network: Network | None = None) -> Mask:
    """True where 8-bit grey or RGB pixels show ink, whether darker or lighter than its support."""
    return ink_probability(pixels, network) > INK_THRESHOLD


def ink_probability(pixels: Pixels, network: Network | None = None) -> Chances:
    """From 0 to 1 for each pixel. `network` replaces the shipped one."""
    network = network or shipped_network("inkmask")
    planes = _by_tiles(pixels, network)
    dark, light = (np.mean(plane > SURE) for plane in (planes.dark, planes.light))
    if light > dark and light > LEAST_LIGHT_SHARE:
        # The network knows dark ink best, so light writing is read again in negative.
        pixels = ~pixels
        chances = np.maximum(planes.dark, _by_tiles(pixels, network).dark)
    else:
        # Squared, as bright fibres and the rims of holes get middling chances.
        chances = np.maximum(planes.dark, planes.light**2)
    for reduction in REDUCTIONS:
        if min(chances.shape) >= reduction * MIN_VIEW_SIDE:
            _add_broad_strokes(chances, pixels, reduction, network)
    return chances


def _add_broad_strokes(chances: Chances, pixels: Pixels, reduction: int, network: Network) -> None:
    size = pixels.shape[1] // reduction, pixels.shape[0] // reduction
    view = resized(pixels, *size)
    coarse = _by_tiles(view, network)
    if not (sure := coarse.broad > SURE).any():
        return
    _, shapes = cv2.connectedComponents((coarse.broad > INK_THRESHOLD).astype(np.uint8))
    broad = np.isin(shapes, shapes[sure], kind="table")
    fine = cv2.resize(chances, size, interpolation=cv2.INTER_NEAREST_EXACT) > INK_THRESHOLD
    if np.count_nonzero(broad) <= BROAD_DOMINANCE * reduction * np.count_nonzero(fine & ~broad):
        broad = _clear_of_frame(broad)
    broad = _darker_than_support(broad, to_grey(view), fine)
    if broad.any():
        kept = np.maximum(
            coarse.dark * cv2.dilate(broad.astype(np.uint8), square(3)), broad & (coarse.dark > INK_THRESHOLD)
        )
        # Squared, so that the threshold falls in the middle of the enlarged edge.
        np.maximum(chances, cv2.resize(kept, chances.shape[::-1]) ** 2, out=chances)


def _darker_than_support(broad: Mask, grey: Pixels, fine: Mask) -> Mask:
    """From afar a dark piece on a light ground looks like a stroke, but the fine writing lies on its tone."""
    beside_writing = (cv2.dilate((fine & ~broad).astype(np.uint8), square(3)) > 0) & ~fine
    if np.count_nonzero(beside_writing) < LEAST_SUPPORT_PIXELS:
        return broad
    count, shapes = cv2.connectedComponents(broad.astype(np.uint8))
    tones = np.bincount(shapes[broad], grey[broad], count) / np.bincount(shapes.ravel()).clip(1)
    return np.asarray(broad & (tones < STROKE_TONE * np.median(grey[beside_writing]))[shapes])


def _clear_of_frame(marks: Mask) -> Mask:
    _, shapes = cv2.connectedComponents(marks.astype(np.uint8))
    return ~np.isin(shapes, np.concatenate([[0], shapes[0], shapes[-1], shapes[:, 0], shapes[:, -1]]))


def _by_tiles(pixels: Pixels, network: Network) -> Planes:
    rows, columns = pixels.shape[:2]
    chances = np.empty((len(Planes._fields), rows, columns), np.float32)
    for top in range(0, rows, TILE):
        for left in range(0, columns, TILE):
            tile = Box(left, top, TILE, TILE).clipped(columns, rows)
            wider = tile.widened(TILE_MARGIN).clipped(columns, rows)
            below, beside = (
                max(-wider.h % STRIDE, MIN_SIDE - wider.h),
                max(-wider.w % STRIDE, MIN_SIDE - wider.w),
            )
            padded = cv2.copyMakeBorder(pixels[wider.slices], 0, below, 0, beside, cv2.BORDER_REFLECT)
            answer = network(as_batch(np.asarray(padded, np.uint8)))[0][0]
            chances[:, *tile.slices] = answer[:, *Box(left - wider.x, top - wider.y, tile.w, tile.h).slices]
    return Planes(*chances)

"""Tells ink from support, pixel by pixel, for the material and ink analyses."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.kernels import square
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.polarity import is_written_in_light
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
BROAD_STROKE = 4
"""In pixels of a reduced view; narrower strokes are left to the finer view."""
MIN_BROAD_SHARE = 0.1
"""Of a connected shape: the part that is left once strokes narrower than that are taken away."""
MIN_SOLIDITY = 0.8
"""Share of a broad stroke that is dark at full size. A word that has run together in the view has less."""
DARK_ENOUGH = 0.6
"""Of a stroke's mean darkness."""
MIN_WRITTEN_SHARE = 0.02
WRITING_CONTRAST = 0.7
BROAD_DOMINANCE = 0.18
"""Area of broad ink over fine ink, per unit of reduction. With less, only initials are added."""
INITIAL_DARKNESS = 1.0
"""Of the fine writing's."""
INITIAL_STROKE = 5
"""In pixels of a reduced view."""


def find_ink(pixels: Pixels, network: Network | None = None) -> Mask:
    """True where 8-bit grey or RGB pixels show ink, whether darker or lighter than its support."""
    return ink_probability(pixels, network) > INK_THRESHOLD


def ink_probability(pixels: Pixels, network: Network | None = None) -> Chances:
    """From 0 to 1 for each pixel. `network` replaces the shipped one."""
    network = network or shipped_network("inkmask")
    pixels = ~pixels if is_written_in_light(pixels) else pixels
    chances = _by_tiles(pixels, network)
    for reduction in REDUCTIONS:
        if min(chances.shape) >= reduction * MIN_VIEW_SIDE:
            _add_broad_strokes(chances, pixels, reduction, network)
    return chances


def _add_broad_strokes(chances: Chances, pixels: Pixels, reduction: int, network: Network) -> None:
    size = pixels.shape[1] // reduction, pixels.shape[0] // reduction
    coarse = _by_tiles(np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8), network)
    # Single pixels, not means, so that the gaps between fine strokes stay light.
    grey = to_grey(np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8))
    fine = cv2.resize(chances, size, interpolation=cv2.INTER_NEAREST_EXACT) > INK_THRESHOLD
    darkness = 1 - grey / (cv2.dilate(cv2.blur(grey, (3, 3)), square(15)) + np.float32(1))
    broad = _broad_strokes(coarse > 0.5, fine, grey, darkness)
    if np.count_nonzero(broad) <= BROAD_DOMINANCE * reduction * np.count_nonzero(fine & ~broad):
        broad = _initials(coarse > 0.5, fine, darkness)
    if broad.any():
        kept = coarse * cv2.dilate(broad.astype(np.uint8), square(3))
        # Squared, so that the threshold falls in the middle of the enlarged edge.
        np.maximum(chances, cv2.resize(kept, chances.shape[::-1]) ** 2, out=chances)


def _broad_strokes(coarse: Mask, fine: Mask, grey: Pixels, darkness: Chances) -> Mask:
    """The shapes of a reduced view that are broad and evenly dark, and bear no finer writing themselves."""
    ink = coarse.astype(np.uint8)
    count, labels = cv2.connectedComponents(ink)
    shapes = np.asarray(labels, np.int32)

    def mean(values: NDArray[Any], where: Mask) -> NDArray[np.float64]:
        totals = np.bincount(shapes[where], values[where], count)
        return np.asarray(totals / np.bincount(shapes[where], minlength=count).clip(1), np.float64)

    inside = cv2.erode(ink, square(2)) > 0
    is_broad = mean(cv2.erode(ink, square(BROAD_STROKE)), coarse) > MIN_BROAD_SHARE
    is_solid = mean(darkness > DARK_ENOUGH * mean(darkness, inside)[shapes], inside) > MIN_SOLIDITY
    # A small dark piece on a light ground looks like one great stroke.
    is_written_on = (mean(fine, inside) > MIN_WRITTEN_SHARE) & (
        mean(grey, inside & fine) < WRITING_CONTRAST * mean(grey, inside & ~fine)
    )
    return np.asarray((is_broad & is_solid & ~is_written_on)[shapes])


def _initials(coarse: Mask, fine: Mask, darkness: Chances) -> Mask:
    """Broad shapes as dark as the fine writing, unlike a stain, and clear of the frame, unlike a ground."""
    written = np.median(darkness[fine]) if fine.any() else 1.0
    inky = (coarse & (darkness > INITIAL_DARKNESS * written)).astype(np.uint8)
    _, shapes = cv2.connectedComponents(cv2.morphologyEx(inky, cv2.MORPH_OPEN, square(INITIAL_STROKE)))
    return ~np.isin(shapes, np.concatenate([[0], shapes[0], shapes[-1], shapes[:, 0], shapes[:, -1]]))


def _by_tiles(pixels: Pixels, network: Network) -> Chances:
    rows, columns = pixels.shape[:2]
    chances = np.empty((rows, columns), np.float32)
    for top in range(0, rows, TILE):
        for left in range(0, columns, TILE):
            tile = Box(left, top, TILE, TILE).clipped(columns, rows)
            wider = tile.widened(TILE_MARGIN).clipped(columns, rows)
            below, beside = (
                max(-wider.h % STRIDE, MIN_SIDE - wider.h),
                max(-wider.w % STRIDE, MIN_SIDE - wider.w),
            )
            padded = cv2.copyMakeBorder(pixels[wider.slices], 0, below, 0, beside, cv2.BORDER_REFLECT)
            answer = network(as_batch(np.asarray(padded, np.uint8)))[0][0, 0]
            chances[tile.slices] = answer[Box(left - wider.x, top - wider.y, tile.w, tile.h).slices]
    return chances

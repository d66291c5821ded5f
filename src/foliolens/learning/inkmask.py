"""Tells ink from support, pixel by pixel, for the material and ink analyses."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels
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
REDUCTIONS = (4, 12)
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
BROAD_DOMINANCE = 0.7
"""Area of broad ink over that of fine ink. Among finer writing, the odd broad shape is a hole or a stain."""


def find_ink(pixels: Pixels, network: Network | None = None) -> Mask:
    """True where 8-bit grey or RGB pixels show ink that is darker than its support."""
    return ink_probability(pixels, network) > INK_THRESHOLD


def ink_probability(pixels: Pixels, network: Network | None = None) -> Chances:
    """From 0 to 1 for each pixel. `network` replaces the shipped one."""
    network = network or shipped_network("inkmask")
    chances = _by_tiles(pixels, network)
    for reduction in REDUCTIONS:
        if min(chances.shape) >= reduction * MIN_VIEW_SIDE:
            broad = _broad_strokes(pixels, reduction, network)
            found = cv2.resize(chances, broad.shape[::-1], interpolation=cv2.INTER_NEAREST) > INK_THRESHOLD
            if np.count_nonzero(broad > 0.5) > BROAD_DOMINANCE * np.count_nonzero(found & (broad == 0)):
                # Squared, so that the threshold falls in the middle of the enlarged edge.
                np.maximum(chances, cv2.resize(broad, chances.shape[::-1]) ** 2, out=chances)
    return chances


def _broad_strokes(pixels: Pixels, reduction: int, network: Network) -> Chances:
    """The network's answer for a reduced view, kept only on strokes that are broad and solid."""
    size = pixels.shape[1] // reduction, pixels.shape[0] // reduction
    chances = _by_tiles(np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8), network)
    ink = (chances > 0.5).astype(np.uint8)
    cores = cv2.erode(ink, np.ones((BROAD_STROKE, BROAD_STROKE), np.uint8))
    if not cores.any() or ink.all():
        return np.zeros_like(chances)
    # Single pixels, not means, so that the gaps between fine strokes stay light.
    grey = to_grey(np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8))
    support = cv2.dilate(cv2.blur(grey, (3, 3)), np.ones((15, 15), np.uint8))
    darkness = 1 - grey / (support + np.float32(1))
    count, strokes = cv2.connectedComponents(ink)
    inside = cv2.erode(ink, np.ones((2, 2), np.uint8)) > 0
    members, depths = strokes[inside], darkness[inside]
    sizes = np.bincount(members, minlength=count).clip(1)
    mean = np.bincount(members, depths, count) / sizes
    solid = np.bincount(members, depths > DARK_ENOUGH * mean[members], count) / sizes > MIN_SOLIDITY
    broad = np.bincount(strokes[cores > 0], minlength=count) > MIN_BROAD_SHARE * np.bincount(strokes.ravel())
    kept = cv2.dilate((solid & broad)[strokes].astype(np.uint8), np.ones((3, 3), np.uint8))
    return np.asarray(chances * kept, np.float32)


def _by_tiles(pixels: Pixels, network: Network) -> Chances:
    rows, columns = pixels.shape[:2]
    chances = np.empty((rows, columns), np.float32)
    for top in range(0, rows, TILE):
        for left in range(0, columns, TILE):
            tile = Box(left, top, TILE, TILE).clipped(columns, rows)
            wider = Box(left - TILE_MARGIN, top - TILE_MARGIN, TILE + 2 * TILE_MARGIN, TILE + 2 * TILE_MARGIN)
            wider = wider.clipped(columns, rows)
            below, beside = (
                max(-wider.h % STRIDE, MIN_SIDE - wider.h),
                max(-wider.w % STRIDE, MIN_SIDE - wider.w),
            )
            padded = cv2.copyMakeBorder(pixels[wider.slices], 0, below, 0, beside, cv2.BORDER_REFLECT)
            answer = network(as_batch(np.asarray(padded, np.uint8)))[0][0, 0]
            chances[tile.slices] = answer[Box(left - wider.x, top - wider.y, tile.w, tile.h).slices]
    return chances

"""The barest parts of a surface, side by side. Neither the outline nor the layout of a page shows in them."""

from collections.abc import Iterator

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.kernels import square
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.appearance import VIEW
from foliolens.material.measuring.relief import darkness
from foliolens.material.sampling import Sampler
from foliolens.material.surface import Floats, log_brightness

SWATCH = VIEW // 2
"""Side in pixels. Four fill the network's view."""
LEAST_SIDE_TO_HALVE = 900
"""Pixels. The finest grain of a large picture tells more of the camera than of the sheet."""
_CELL = 8  # Pixels. Swatches are chosen on a map of such cells.
_INK_DARKNESS = (0.04, 0.14)  # From where a cell holds no ink to where it counts as covered.
_GROUND_COST, _RIM_COST, _NEARNESS_COST = 1.5, 0.03, 0.05  # Where a swatch full of ink costs 1.
_FAINT = 0.06  # Log brightness. Anything stronger has no more say in the lighting.
_CONTRAST = 12
_MIDDLE_GREY, _SWING = 140, 110


def grain_of(sampler: Sampler, network: Network) -> Floats:
    """(features,): what the network that sees fragments whole makes of `swatches_of`."""
    levels = swatches_of(sampler)
    return network(np.array([[levels, levels, levels, np.ones_like(levels)]], np.float32))[0].ravel()


def swatches_of(sampler: Sampler) -> Floats:
    """(VIEW, VIEW): grey levels, with the lighting divided out and faint texture amplified."""
    box = sampler.fragment.box
    grey = sampler.grey(box, sampler.scale / (2 if sampler.side > LEAST_SIDE_TO_HALVE else 1))
    padding = [(0, max(SWATCH - side, 0)) for side in grey.shape]
    surface = np.pad(sampler.fragment.mask(box, grey.shape), padding)
    grey = np.pad(grey, padding, "reflect")
    reliefs = [_relief(grey[swatch.slices]) for swatch in _barest(grey, surface, 4)]
    return np.asarray(_MIDDLE_GREY + _SWING * np.tanh(_CONTRAST * np.block([reliefs[:2], reliefs[2:]])))


def _relief(grey: Pixels) -> Floats:
    brightness = log_brightness(grey)
    brightness -= np.median(brightness)
    return np.asarray(brightness - cv2.GaussianBlur(brightness.clip(-_FAINT, _FAINT), (0, 0), SWATCH / 5))


def _barest(grey: Pixels, surface: Mask, count: int) -> Iterator[Box]:
    """Apart from each other where there is room, and otherwise overlapping."""
    (rows, columns), cells = (side // _CELL for side in grey.shape), SWATCH // _CELL
    ink = np.interp(darkness(resized(grey, columns, rows), 3), _INK_DARKNESS, (0, 1))
    covered = resized(surface * np.uint8(255), columns, rows) == 255
    inside = cv2.erode(covered.view(np.uint8), square(5), borderValue=(0,)) > 0
    costs = cv2.blur(np.where(inside, ink, _GROUND_COST), (cells, cells), anchor=(0, 0))
    costs = costs[: rows - cells + 1, : columns - cells + 1]
    down, across = np.indices(costs.shape)
    costs += _RIM_COST * np.hypot(down / costs.shape[0] - 0.5, across / costs.shape[1] - 0.5)
    for _ in range(count):
        row, column = (int(at) for at in np.unravel_index(costs.argmin(), costs.shape))
        yield Box(column * _CELL, row * _CELL, SWATCH, SWATCH)
        apart = np.maximum(abs(down - row), abs(across - column))
        costs += np.maximum(1 - apart / cells, 0)
        costs += _NEARNESS_COST * np.maximum(1 - 3 * apart / max(rows, columns), 0)

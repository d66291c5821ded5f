"""A small view of a photograph, and a network's opinion of what is surface and what is furniture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.learning.segmenters import as_batch, shipped_network

Chances = NDArray[np.float32]

OVERVIEW_SIDE = 720
"""Sizes here are those of a square with the same area. An eighth-size JPEG decode of 39 MP is just larger."""
NETWORK_SIDES = (256, 320, 416)
"""The network learned at 256. Larger views see small pieces, and the mean is steadier than any one."""
NETWORK_STRIDE = 32
NETWORK_MIN_SIDE = 96


@dataclass(frozen=True, eq=False)
class Survey:
    """The arrays have one size, and span the whole of `page`."""

    page: Box
    pixels: Pixels
    surface: Chances
    furniture: Mask
    """Rulers, colour charts, labels and footers."""


def survey_of(picture: Picture, network: Network | None = None) -> Survey:
    network = network or shipped_network("fragments")
    page = Box(0, 0, picture.width, picture.height)
    decoded = picture.colour(min(OVERVIEW_SIDE / math.sqrt(page.area), 1.0)).pixels
    pixels = _resized(decoded, *_size(decoded, OVERVIEW_SIDE, 1, 1))
    views = [
        _resized(pixels, *_size(pixels, side, NETWORK_STRIDE, NETWORK_MIN_SIDE)) for side in NETWORK_SIDES
    ]
    answers = [_ask(network, view, mirrored=index % 2 == 1) for index, view in enumerate(views)]
    finest = views[-1].shape[1::-1]
    mean = np.mean([cv2.resize(answer, finest) for answer in answers], axis=0)
    surface, furniture = (
        np.asarray(cv2.resize(plane, pixels.shape[1::-1]), np.float32) for plane in cv2.split(mean)
    )
    return Survey(page, pixels, surface, furniture > np.maximum(surface, 0.5))


def _ask(network: Network, view: Pixels, *, mirrored: bool) -> Chances:
    step = -1 if mirrored else 1
    return np.ascontiguousarray(
        network(as_batch(view[::step, ::step]))[0][0].transpose(1, 2, 0)[::step, ::step]
    )


def _size(pixels: Pixels, side: int, multiple: int, least: int) -> tuple[int, int]:
    """Width and height with about the area of a square of `side`, and no longer than a palm leaf is."""
    stretch = float(np.clip(math.sqrt(pixels.shape[1] / pixels.shape[0]), 1 / 5, 5))
    width, height = (
        max(round(length / multiple) * multiple, least) for length in (side * stretch, side / stretch)
    )
    return width, height


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    # Whole factors take OpenCV's fast path, which matters where a format has no reduced decode.
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    method = cv2.INTER_AREA if pixels.shape[1] > 1.3 * width else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method), np.uint8)

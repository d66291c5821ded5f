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
BLANK_DEVIATION = 1.5
"""In grey levels. A blank image could be all ground or all surface, and is taken as surface."""

MIN_SHARE_OF_FRAME = 0.0006
"""Anything smaller is dust."""
SURE_PIECE = 0.86
"""The typical answer over a piece. Furniture of a kind that the network never saw got up to 0.73."""
SURE_CLOSE_UP = 0.96
"""The same from close up, where everything looks more like surface."""
ANYTHING = 0.3
"""Low, so that a thin strip or a pale label is looked at whole."""
MAX_DOUBTFUL_SHARE = 0.03
MAX_CLOSE_LOOKS = 24
CLOSE_UP_PERCENTILE = 30
"""Allows for the rim of ground that an object's shape takes in."""
CLOSE_UP_AREA = 4000
CLOSE_UP_MARGIN = 24
EDGE_MARGIN = 12
"""In pixels of the overview. What lies this near the edge is likely to be the tape around a pane."""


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
    pixels = _resized(decoded, *_size(decoded, OVERVIEW_SIDE))
    if cv2.meanStdDev(pixels)[1].max() < BLANK_DEVIATION:
        return Survey(
            page, pixels, np.ones(pixels.shape[:2], np.float32), np.zeros(pixels.shape[:2], np.bool_)
        )
    views = [_resized(pixels, *map(_network_length, _size(pixels, side))) for side in NETWORK_SIDES]
    answers = [_ask(network, view, mirrored=index % 2 == 1) for index, view in enumerate(views)]
    finest = views[-1].shape[1::-1]
    mean = np.mean([cv2.resize(answer, finest) for answer in answers], axis=0)
    surface, furniture = (
        np.asarray(cv2.resize(plane, pixels.shape[1::-1]), np.float32) for plane in cv2.split(mean)
    )
    for window, shape in _doubtful_objects(surface, furniture)[:MAX_CLOSE_LOOKS]:
        if _surface_close_up(network, pixels[window.slices], shape) > SURE_CLOSE_UP:
            surface[window.slices][shape], furniture[window.slices][shape] = SURE_CLOSE_UP, 0
    return Survey(page, pixels, surface, furniture > np.maximum(surface, 0.5))


def _doubtful_objects(surface: Chances, furniture: Chances) -> list[tuple[Box, Mask]]:
    """Small things clear of the frame's edge, likeliest first. From afar, a strip is much like a ruler."""
    rows, columns = surface.shape
    _, objects, stats, _ = cv2.connectedComponentsWithStats((surface + furniture > ANYTHING).astype(np.uint8))
    doubtful = []
    for index, (x, y, w, h, area) in enumerate(stats.tolist()[1:], start=1):
        is_clear = min(x, y, columns - x - w, rows - y - h) > EDGE_MARGIN
        if is_clear and MIN_SHARE_OF_FRAME < area / surface.size < MAX_DOUBTFUL_SHARE:
            window = widened(Box(x, y, w, h), CLOSE_UP_MARGIN).clipped(columns, rows)
            shape = objects[window.slices] == index
            if (chance := float(np.median(surface[window.slices][shape]))) < SURE_CLOSE_UP:
                doubtful.append((chance, window, shape))
    return [(window, shape) for _, window, shape in sorted(doubtful, key=lambda found: -found[0])]


def _surface_close_up(network: Network, pixels: Pixels, shape: Mask) -> float:
    zoom = float(np.clip(math.sqrt(CLOSE_UP_AREA / np.count_nonzero(shape)), 0.8, 2.5))
    width, height = (_network_length(zoom * length) for length in shape.shape[::-1])
    answer = _ask(network, _resized(pixels, width, height), mirrored=False)
    return float(np.percentile(cv2.resize(answer, shape.shape[::-1])[shape][:, 0], CLOSE_UP_PERCENTILE))


def _ask(network: Network, view: Pixels, *, mirrored: bool) -> Chances:
    step = -1 if mirrored else 1
    return np.ascontiguousarray(
        network(as_batch(view[::step, ::step]))[0][0].transpose(1, 2, 0)[::step, ::step]
    )


def widened(box: Box, margin: int) -> Box:
    return Box(box.x - margin, box.y - margin, box.w + 2 * margin, box.h + 2 * margin)


def _size(pixels: Pixels, side: int) -> tuple[int, int]:
    """Width and height with about the area of a square of `side`, and no slimmer than a palm leaf."""
    stretch = float(np.clip(math.sqrt(pixels.shape[1] / pixels.shape[0]), 1 / 5, 5))
    return round(side * stretch), round(side / stretch)


def _network_length(length: float) -> int:
    return max(round(length / NETWORK_STRIDE) * NETWORK_STRIDE, NETWORK_MIN_SIDE)


def _resized(pixels: Pixels, width: int, height: int) -> Pixels:
    # Whole factors take OpenCV's fast path, which matters where a format has no reduced decode.
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        pixels = np.asarray(cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    method = cv2.INTER_AREA if pixels.shape[1] > 1.3 * width else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=method), np.uint8)

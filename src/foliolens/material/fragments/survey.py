"""A small view of a photograph, and a network's opinion of what is surface and what is furniture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.learning.segmenters import as_batch, shipped_network
from foliolens.material.fragments.leaves import is_leaf
from foliolens.material.fragments.objects import LIKELY, Chances, judged, small_objects

OVERVIEW_SIDE = 720
"""Sizes here are those of a square with the same area. An eighth-size JPEG decode of 39 MP is just larger."""
FIRST_SIDE = 320
"""The network learned at this size."""
CLOSER_SIDE = 576
"""Shows the ticks that tell a wooden ruler from a palm leaf. It costs three times as much."""
NETWORK_STRIDE = 32
NETWORK_MIN_SIDE = 96
WORTH_MENTION = 0.2
"""The chance of being a piece at which the user is told of an object that was left out."""
BLANK_DEVIATION = 1.5
"""In grey levels. A blank image could be all ground or all surface, and is taken as surface."""
_GREY_TOLERANCE = 2  # Grey levels between a pixel's channels, as JPEG leaves them.


@dataclass(frozen=True, eq=False)
class Survey:
    """The arrays have one size, and span the whole of `page`."""

    page: Box
    pixels: Pixels
    surface: Chances
    furniture: Mask
    """Rulers, colour charts, labels and footers."""
    doubted: tuple[Box, ...] = ()
    """In page pixels: the furniture that might be a piece."""

    def on_page(self, box: Box) -> Box:
        return _on_page(box, self.surface, self.page)


def survey_of(picture: Picture, network: Network | None = None) -> Survey:
    network = network or shipped_network("fragments")
    page = Box(0, 0, picture.width, picture.height)
    decoded = picture.colour(min(OVERVIEW_SIDE / math.sqrt(page.area), 1.0)).pixels
    pixels = resized(decoded, *_size(decoded, OVERVIEW_SIDE))
    if cv2.meanStdDev(pixels)[1].max() < BLANK_DEVIATION:
        return Survey(
            page, pixels, np.ones(pixels.shape[:2], np.float32), np.zeros(pixels.shape[:2], np.bool_)
        )
    planes = _ask(network, pixels, FIRST_SIDE, mirrored=False)
    if any(found.is_doubtful for found in small_objects(*planes)):
        closer = _ask(network, pixels, CLOSER_SIDE, mirrored=True)
        planes = [(_like(far, near) + near) / 2 for far, near in zip(planes, closer, strict=True)]
    doubted = [
        _on_page(found.box, planes[0], page)
        for found in small_objects(*planes)
        if WORTH_MENTION < found.chance <= LIKELY and not found.is_two_things
    ]
    surface, furniture = (_like(plane, pixels) for plane in judged(*planes))
    if _is_grey(pixels):
        _rescue_leaves(pixels[..., 1], surface, furniture)
    return Survey(page, pixels, surface, furniture > np.maximum(surface, 0.5), tuple(doubted))


def _on_page(box: Box, plane: Chances, page: Box) -> Box:
    x, y = page.w / plane.shape[1], page.h / plane.shape[0]
    return Box.from_edges(box.x * x, box.y * y, box.right * x, box.bottom * y)


def _is_grey(pixels: Pixels) -> bool:
    """Whether RGB pixels have no colour to speak of."""
    return bool(np.ptp(pixels[::8, ::8], axis=2).mean() < _GREY_TOLERANCE)


def _rescue_leaves(grey: Pixels, surface: Chances, furniture: Chances) -> None:
    """In place. The network tells a distant palm leaf from a ruler mostly by its colour."""
    for found in small_objects(surface, furniture):
        window, shape = found.box.slices, found.shape
        if found.chance < LIKELY and is_leaf(grey[window], shape):
            surface[window] = np.maximum(surface[window], furniture[window] * shape)
            furniture[window] *= ~shape


def _ask(network: Network, pixels: Pixels, side: int, *, mirrored: bool) -> list[Chances]:
    """The chances of surface and of furniture. A mirrored view errs in other places."""
    view, step = resized(pixels, *map(_network_length, _size(pixels, side))), -1 if mirrored else 1
    return list(np.ascontiguousarray(network(as_batch(view[::step, ::step]))[0][0, :, ::step, ::step]))


def _like(plane: Chances, other: Chances | Pixels) -> Chances:
    return resized(plane, other.shape[1], other.shape[0])


def _size(pixels: Pixels, side: int) -> tuple[int, int]:
    """Width and height with about the area of a square of `side`, and no slimmer than a palm leaf."""
    stretch = float(np.clip(math.sqrt(pixels.shape[1] / pixels.shape[0]), 1 / 5, 5))
    return round(side * stretch), round(side / stretch)


def _network_length(length: float) -> int:
    return max(round(length / NETWORK_STRIDE) * NETWORK_STRIDE, NETWORK_MIN_SIDE)

"""A small view of a photograph, and a network's opinion of what is surface and what is furniture."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.learning.segmenters import as_batch, shipped_network
from foliolens.material.fragments.objects import Chances, SmallObject, judged, small_objects

OVERVIEW_SIDE = 720
"""Sizes here are those of a square with the same area. An eighth-size JPEG decode of 39 MP is just larger."""
FIRST_SIDE = 320
"""The network learned at this size."""
CLOSER_SIDE = 576
"""Shows the ticks that tell a wooden ruler from a palm leaf. It costs three times as much."""
CLOSE_UP_SIDE = 340
"""Pixels along the view of a single object."""
CLOSE_UP_ZOOM = 4
"""At most, over the pixels of the views above."""
FINEST_SIDE = 2 * OVERVIEW_SIDE
"""Of the decode from which that view is cut."""
SURE_CLOSE_UP = 0.75
NETWORK_STRIDE = 32
NETWORK_MIN_SIDE = 96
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
    doubted = []
    grey, in_grey = resized(to_grey(pixels), *planes[0].shape[::-1]), is_grey(pixels)
    for found in small_objects(*planes):
        if found.deserves_close_up(grey, in_grey=in_grey) and _is_piece_close_up(
            network, picture, found, planes[0]
        ):
            found.make_surface(*planes)
        elif found.may_be_mistaken:
            doubted.append(_on_page(found.box, planes[0], page))
    surface, furniture = (_like(plane, pixels) for plane in judged(*planes))
    return Survey(page, pixels, surface, furniture > np.maximum(surface, 0.5), tuple(doubted))


def _on_page(box: Box, plane: Chances, page: Box) -> Box:
    return box.scaled(page.w / plane.shape[1], page.h / plane.shape[0])


def is_grey(pixels: Pixels) -> bool:
    """Whether RGB pixels have no colour to speak of."""
    return bool(np.ptp(pixels[::8, ::8], axis=2).mean() < _GREY_TOLERANCE)


def _is_piece_close_up(network: Network, picture: Picture, found: SmallObject, plane: Chances) -> bool:
    """Asks about one object enlarged. From afar, a palm leaf in grey is a ruler, and a pale scrap a label."""
    frame = found.box.widened(max(found.box.w, found.box.h) // 8 + 3).clipped(*plane.shape[::-1])
    zoom = min(CLOSE_UP_ZOOM, CLOSE_UP_SIDE / max(frame.w, frame.h))
    page = Box(0, 0, picture.width, picture.height)
    box = _on_page(frame, plane, page)
    if box.area == 0:
        return False
    part = picture.crop(box, min(zoom * frame.w / box.w, FINEST_SIDE / math.sqrt(page.area), 1.0))
    view = resized(part, _network_length(zoom * frame.w), _network_length(zoom * frame.h))
    shape = np.zeros_like(plane)
    shape[found.box.slices] = found.shape
    surface, furniture = network(as_batch(view))[0][0][:, _like(shape[frame.slices], view) > 0.5].sum(axis=1)
    return bool(surface > SURE_CLOSE_UP * (surface + furniture))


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

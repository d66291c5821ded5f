"""A page behind a IIIF image service. It asks only for what is needed, and measures what arrives."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from foliolens.errors import UnreadableError
from foliolens.findings import Box
from foliolens.imaging.depth import to_rgb
from foliolens.imaging.picture import Picture, Pixels, Samples
from foliolens.imaging.profiles import to_srgb
from foliolens.imaging.reader import open_picture
from foliolens.imaging.resizing import resized
from foliolens.imaging.stored import check_size
from foliolens.sources.limits import MEGABYTE
from foliolens.sources.refs import SERVICE_SUFFIX
from foliolens.sources.remote.iiif.service import Request, Service
from foliolens.sources.web.client import fetch, fetch_json

# What a browser opens to one server is 6.
TILES_AT_ONCE = 4
# Servers round sizes in their own ways, by a pixel or two.
_ROUNDING_PIXELS = 2
_ROUNDING_SHARE = 0.01
# A server that shrinks images below this has no mere cap on size: it shows thumbnails only.
_LEAST_CAP_PIXELS = 100
# Replies are kept as they came, so that overlapping crops and a band's second reading ask for nothing twice.
_MOST_KEPT_BYTES = 30 * MEGABYTE


def open_service(base: str) -> "ServicePicture":
    return ServicePicture(Service.from_info(base, fetch_json(base + SERVICE_SUFFIX)))


class ServicePicture(Picture):
    def __init__(self, service: Service) -> None:
        check_size(service.width, service.height)
        self._service = service
        self.width, self.height = service.width, service.height
        self._latest: tuple[float, Pixels] | None = None
        self._finest_scale = 1.0
        self._replies: dict[Request, bytes] = {}
        self._kept_bytes = 0

    def samples(self) -> Samples:
        return self.read_window(None, 1)

    def read_window(self, window: Box | None, step: int) -> Samples:
        box = window.clipped(self.width, self.height) if window else self._service.whole
        size = math.ceil(box.w / step), math.ceil(box.h / step)
        if not box.area:
            return np.zeros(size[::-1], np.uint8)
        return resized(self._read(box, min(1 / step, self._finest_scale)), *size)

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        box = box.clipped(self.width, self.height)
        if not box.area:
            return np.zeros((box.h, box.w, 3), np.uint8)
        scale = min(scale, self._finest_scale)
        if self._latest and self._latest[0] >= scale:
            return _cut(self._latest[1], self._service.whole, box)
        return self._read(box, scale)

    def _decode(self, scale: float, colour: bool, draft: bool) -> Pixels:
        scale = min(scale, self._finest_scale)
        if self._latest is None or self._latest[0] < scale:
            pixels = self._read(self._service.whole, scale)
            self._latest = max(scale, pixels.shape[1] / self.width), pixels
        return self._latest[1]

    def _read(self, box: Box, scale: float) -> Pixels:
        plan = self._service.plan(box, scale)
        first = self._fetch(plan[0])
        if _is_short(first.shape[1], plan[0].size[0]) and (
            finer := self._under_hidden_cap(box, scale, first)
        ):
            tile = self._fetch(finer[0])
            if tile.shape[1] / finer[0].region.w > first.shape[1] / plan[0].region.w * (1 + _ROUNDING_SHARE):
                plan, first = finer, tile
        covered = Box.around([request.region for request in plan])
        pixels = first if len(plan) == 1 else self._stitched(plan, first, covered)
        if _is_short(pixels.shape[1], covered.w * scale):
            self._note_held_back(pixels.shape[1] / covered.w)
        return _cut(pixels, covered, box)

    def _under_hidden_cap(self, box: Box, scale: float, shrunk: Pixels) -> list[Request] | None:
        """A server that shrinks without saying so often gives the full resolution in smaller pieces."""
        rows, columns = shrunk.shape[:2]
        if max(rows, columns) < _LEAST_CAP_PIXELS:
            return None
        # The cap may be on the width, the height or the area; a narrow strip says little about the first two.
        side = max(min(rows, columns), math.isqrt(rows * columns // 2))
        return replace(self._service, max_width=side, max_height=side).plan(box, scale)

    def _stitched(self, plan: list[Request], first: Pixels, covered: Box) -> Pixels:
        short = _is_short(first.shape[1], plan[0].size[0])
        scale = (first.shape[1] if short else plan[0].size[0]) / plan[0].region.w
        size = _edges(covered, covered, scale)
        canvas = np.zeros((size.h, size.w, *first.shape[2:]), np.uint8)
        pool = ThreadPoolExecutor(TILES_AT_ONCE)
        try:
            others = pool.map(self._fetch, plan[1:])
            for index, request in enumerate(plan):
                tile = next(others) if index else first
                if tile.ndim > canvas.ndim:
                    canvas = to_rgb(canvas)
                place = _edges(request.region, covered, scale)
                if _is_short(tile.shape[1], place.w):
                    self._note_held_back(tile.shape[1] / request.region.w)
                if place.area:
                    canvas[place.slices] = resized(to_rgb(tile) if canvas.ndim == 3 else tile, *place[2:])
        finally:
            pool.shutdown(cancel_futures=True)
        return canvas

    def _fetch(self, request: Request) -> Pixels:
        region = request.region
        if (reply := self._replies.get(request)) is None:
            # No encoding of the region at its native size takes more than 8 bytes a pixel.
            reply = fetch(self._service.url(request), 8 * region.area + 5 * MEGABYTE)
        picture = open_picture(reply)
        slack = _ROUNDING_PIXELS * max(region.h / region.w, 1) + picture.height * _ROUNDING_SHARE
        if abs(picture.width * region.h / region.w - picture.height) > slack:
            raise UnreadableError(
                f"the server sent an image of {picture.width} by {picture.height} for a region of "
                f"{region.w} by {region.h}; it may be a placeholder for a page that needs a login"
            )
        pixels = to_srgb(picture.samples(), picture.profile)
        if request not in self._replies and self._kept_bytes + len(reply) <= _MOST_KEPT_BYTES:
            self._replies[request] = reply
            self._kept_bytes += len(reply)
        return pixels

    def _note_held_back(self, scale: float) -> None:
        self._finest_scale = min(self._finest_scale, scale)
        self.warnings = (
            f"the server gave only {self._finest_scale:.0%} of the page's size, less than the analysis needs",
        )


def _is_short(arrived: int, asked: float) -> bool:
    return arrived < asked * (1 - _ROUNDING_SHARE) - _ROUNDING_PIXELS


def _edges(region: Box, covered: Box, scale: float) -> Box:
    left, top = region.x - covered.x, region.y - covered.y
    return Box.from_edges(
        *(np.ceil(edge * scale - 1e-6) for edge in (left, top, left + region.w, top + region.h))
    )


def _cut(pixels: Pixels, covered: Box, box: Box) -> Pixels:
    """The part of the pixels of `covered` that shows `box`; one pixel at least."""
    across, down = pixels.shape[1] / covered.w, pixels.shape[0] / covered.h
    left, top = int((box.x - covered.x) * across), int((box.y - covered.y) * down)
    return pixels[top : top + max(round(box.h * down), 1), left : left + max(round(box.w * across), 1)]

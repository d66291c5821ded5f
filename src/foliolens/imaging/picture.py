"""A page whose pixels are decoded on request, at the size that the caller needs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.damage import level_warnings
from foliolens.imaging.depth import to_grey, to_rgb
from foliolens.imaging.profiles import to_srgb

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Samples = NDArray[Any]


@dataclass(frozen=True)
class Raster:
    """8-bit square pixels, and their size relative to the page's own."""

    pixels: Pixels
    scale_x: float
    scale_y: float

    def to_page(self, box: Box) -> Box:
        """A box in these pixels, as a box in the page's."""
        return Box.from_edges(
            box.x / self.scale_x, box.y / self.scale_y, box.right / self.scale_x, box.bottom / self.scale_y
        )

    def from_page(self, box: Box) -> Box:
        """A box in the page's pixels, as a box in these."""
        return box.scaled(self.scale_x, self.scale_y)


class Picture(ABC):
    """An upright page of `width` by `height` pixels.

    `scale` asks for at least that fraction of the full size. The answer is the cheapest decode that is no
    smaller, which for some formats is the full size: read `Raster.scale_x`, and resize as you need.
    """

    width: int
    height: int
    pixel_aspect: float = 1.0
    """Height of a pixel over its width. Rasters are stretched to square pixels."""
    decodes_parts = False
    """Whether a crop costs only its share of a decode of the whole page."""
    profile = b""
    """The ICC profile of `samples`, if the file has one. Rasters and crops are always in sRGB."""
    warnings: tuple[str, ...] = ()
    """What limited the decodes so far, such as a server that held back resolution."""

    @abstractmethod
    def samples(self) -> Samples:
        """Full size at the file's own depth: (rows, columns) or (rows, columns, channels)."""

    def read_window(self, window: Box | None, step: int) -> Samples:
        """Every `step`-th sample of the window, or of the whole page. No pixels are kept."""
        samples = self.samples()
        if window is None and step == 1:
            return samples
        if window is not None:
            samples = samples[window.clipped(self.width, self.height).slices]
        # A copy lets go of the whole decoded page, which a view would keep alive.
        return samples[::step, ::step].copy()

    def _decode(self, scale: float, colour: bool, draft: bool) -> Pixels:
        """Upright 8-bit grey or RGB. Formats with a cheaper reduced decode override this."""
        return self._full_size

    @cached_property
    def _full_size(self) -> Pixels:
        return self._to_8_bit(self.samples())

    def _to_8_bit(self, samples: Samples) -> Pixels:
        pixels = to_srgb(samples, self.profile)
        self._warn(level_warnings(samples, pixels))
        return pixels

    def _warn(self, warnings: tuple[str, ...]) -> None:
        self.warnings = tuple(dict.fromkeys((*self.warnings, *warnings)))

    def grey(self, scale: float = 1.0, *, draft: bool = False) -> Raster:
        """The page in 8-bit grey. `draft` lets JPEG 2000 skip quality layers, at 3 grey levels of error."""
        return self._raster(to_grey(self._decode(scale, False, draft)))

    def colour(self, scale: float = 1.0) -> Raster:
        """The page in 8-bit RGB; a grey page has three equal channels."""
        return self._raster(to_rgb(self._decode(scale, True, False)))

    def crop(self, box: Box, scale: float = 1.0) -> Pixels:
        """RGB pixels of a box, given in the page's coordinates."""
        return to_rgb(self._decode_box(box, scale, True, False)).copy()

    def grey_crop(self, box: Box, scale: float = 1.0, *, draft: bool = False) -> Pixels:
        """Grey pixels of a box, given in the page's coordinates."""
        return to_grey(self._decode_box(box, scale, False, draft)).copy()

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        """Grey or RGB. Formats that can decode a part of the page alone override this."""
        whole = self._raster(self._decode(scale, colour, draft))
        rows, columns = whole.pixels.shape[:2]
        return whole.pixels[whole.from_page(box).clipped(columns, rows).slices]

    def _raster(self, pixels: Pixels) -> Raster:
        if self.pixel_aspect != 1.0:
            stretch_x, stretch_y = max(1 / self.pixel_aspect, 1.0), max(self.pixel_aspect, 1.0)
            pixels = np.asarray(cv2.resize(pixels, None, fx=stretch_x, fy=stretch_y))
        return Raster(pixels, pixels.shape[1] / self.width, pixels.shape[0] / self.height)


class ArrayPicture(Picture):
    """A picture that is already in memory."""

    def __init__(self, array: Samples, profile: bytes = b"") -> None:
        self._array, self.profile = array, profile
        self.height, self.width = array.shape[:2]

    def samples(self) -> Samples:
        return self._array


class CroppedPicture(Picture):
    """A box of another picture with square pixels, as a page of its own."""

    def __init__(self, whole: Picture, box: Box) -> None:
        self._whole, self._box = whole, box.clipped(whole.width, whole.height)
        self.width, self.height = self._box.w, self._box.h
        self.decodes_parts, self.profile = whole.decodes_parts, whole.profile

    def samples(self) -> Samples:
        samples = self._whole.read_window(self._box, 1)
        self._warn(self._whole.warnings)
        return samples

    def _decode(self, scale: float, colour: bool, draft: bool) -> Pixels:
        return np.ascontiguousarray(
            self._decode_box(Box(0, 0, self.width, self.height), scale, colour, draft)
        )

    def _decode_box(self, box: Box, scale: float, colour: bool, draft: bool) -> Pixels:
        inside = box._replace(x=box.x + self._box.x, y=box.y + self._box.y).intersection(self._box)
        pixels = self._whole._decode_box(inside, scale, colour, draft)
        self._warn(self._whole.warnings)
        return pixels

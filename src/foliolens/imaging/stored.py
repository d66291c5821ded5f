"""What the pictures of all file formats share: limits and orientation."""

from abc import abstractmethod
from typing import NamedTuple

import cv2
import numpy as np

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.damage import dead_tail_warnings
from foliolens.imaging.files import decoding
from foliolens.imaging.picture import Picture, Pixels, Samples

MAX_PIXELS = 500_000_000  # Real scans reach 186 million.
MAX_DECODED_BYTES = 4 << 30
# Resolution tags that differ by less are rounding; by more, nonsense. Fax is 2 to 1.
_ASPECT_RANGE = (1.05, 4.5)

_KEPT_BYTES = 8 << 20
"""A decode this small is kept beside the latest one, as an overview is often wanted again."""


class Request(NamedTuple):
    """Which decode of a page is wanted."""

    halved: int = 0
    colour: bool = True
    """If not, grey will do."""
    draft: bool = False


def check_size(width: int, height: int, bytes_per_pixel: int = 1) -> None:
    """Refuses a picture that is empty or past the limits, before any of it is decoded."""
    if width < 1 or height < 1:
        raise UnreadableError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise LimitError(
            f"{width} x {height} pixels is past the limit of {MAX_PIXELS // 10**6} megapixels; "
            "reduce or split the image"
        )
    if width * height * bytes_per_pixel > MAX_DECODED_BYTES:
        raise LimitError(
            f"the image would take more than the limit of {MAX_DECODED_BYTES >> 30} GiB in memory"
        )


def upright(samples: Samples, orientation: int) -> Samples:
    """Applies an EXIF or TIFF orientation tag."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return np.ascontiguousarray(samples)


def halvings(scale: float, most: int) -> int:
    """How often a page can be halved and keep `scale` of its size."""
    return int(np.clip(np.floor(-np.log2(max(scale, 1e-9)) + 1e-6), 0, most))


class StoredPicture(Picture):
    """A page of a file. No file handle stays open, and only the latest decode is kept."""

    most_halvings = 0

    def __init__(
        self, size: tuple[int, int], orientation: int = 1, resolution: tuple[float, float] = (1, 1)
    ) -> None:
        self._orientation = orientation
        turned = orientation in (5, 6, 7, 8)
        self.width, self.height = size[::-1] if turned else size
        self.set_resolution(*(resolution[::-1] if turned else resolution))
        self._decodes: dict[Request, Pixels] = {}

    def set_resolution(self, across: float, down: float) -> None:
        """Pixels per unit of length, in the upright page."""
        least, most = _ASPECT_RANGE
        if across > 0 and down > 0 and least < max(across / down, down / across) < most:
            self.pixel_aspect = across / down

    @abstractmethod
    def _read(self, request: Request) -> Samples:
        """The stored samples, not yet upright."""

    def _request(self, scale: float, colour: bool, draft: bool) -> Request:
        """Leaves out what makes no difference to this format, so that one decode serves more callers."""
        return Request(halvings(scale, self.most_halvings))

    def _tail_warnings(self, samples: Samples) -> tuple[str, ...]:
        return dead_tail_warnings(samples)

    def _checked(self, request: Request) -> Samples:
        samples = self._read(request)
        if not self.warnings:  # Each reduction would give its own share for the same loss.
            self._warn(self._tail_warnings(samples))
        return samples

    def samples(self) -> Samples:
        with decoding():
            return upright(self._checked(Request()), self._orientation)

    def _has_decoded(self, request: Request) -> bool:
        return request in self._decodes

    def _decode(self, scale: float, colour: bool, draft: bool) -> Pixels:
        request = self._request(scale, colour, draft)
        if request not in self._decodes:
            self._decodes = {
                asked: kept for asked, kept in self._decodes.items() if kept.nbytes <= _KEPT_BYTES
            }
            with decoding():
                pixels = self._to_8_bit(self._checked(request))
            if self._orientation in (5, 6, 7, 8):  # OpenCV transposes several times faster than NumPy.
                flip = {5: 1, 6: 2, 7: 3, 8: 4}[self._orientation]
                self._decodes[request] = upright(np.asarray(cv2.transpose(pixels)), flip)
            else:
                self._decodes[request] = upright(pixels, self._orientation)
        return self._decodes[request]

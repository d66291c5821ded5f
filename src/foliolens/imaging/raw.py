"""Camera raw files, developed by LibRaw with the camera's white balance."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import rawpy

from foliolens.errors import UnreadableError
from foliolens.imaging.files import File, decoding, stream_of
from foliolens.imaging.picture import Samples
from foliolens.imaging.stored import Request, StoredPicture, check_size, upright

_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)  # The orientation tag for each of LibRaw's flips.
_SRGB_GAMMA = (2.4, 12.92)
_WORKING_BYTES_PER_PIXEL = 8


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    try:
        with stream_of(file) as stream, rawpy.imread(stream) as raw:
            yield raw
    except rawpy.LibRawError as error:
        raise UnreadableError(
            "the camera raw file is damaged, or is of a kind that LibRaw cannot read; export it as a TIFF"
        ) from error


class RawPicture(StoredPicture):
    most_halvings = 1

    def __init__(self, file: File) -> None:
        self._file = file
        with _opened(file) as raw:
            sizes = raw.sizes
        check_size(sizes.width, sizes.height, _WORKING_BYTES_PER_PIXEL)
        super().__init__((sizes.width, sizes.height), _ORIENTATIONS[sizes.flip])

    def samples(self) -> Samples:
        """16-bit RGB in proportion to the light, for measuring."""
        with decoding():
            samples = self._developed(output_bps=16, gamma=(1, 1), no_auto_bright=True)
        self._warn(self._tail_warnings(samples))
        return upright(samples, self._orientation)

    def _read(self, request: Request) -> Samples:
        return self._developed(half_size=bool(request.halved), gamma=_SRGB_GAMMA)

    def _developed(self, **options: Any) -> Samples:
        with _opened(self._file) as raw:
            samples: Samples = raw.postprocess(use_camera_wb=True, user_flip=0, **options)
        return samples

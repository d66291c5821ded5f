"""TIFF at its own depth, with every page and without its thumbnails."""

from typing import Any

from PIL.TiffImagePlugin import TiffImageFile
from tifffile import COMPRESSION, FILLORDER, PHOTOMETRIC

from foliolens.errors import UnreadableError
from foliolens.imaging.damage import dead_tail_warnings, ends_in_zeros
from foliolens.imaging.files import ENDS_EARLY, File, FileRanges, read_span, stream_of
from foliolens.imaging.picture import Samples
from foliolens.imaging.pillow import samples_of
from foliolens.imaging.stored import Request, StoredPicture, check_size
from foliolens.imaging.tiff.pages import contents_of, opened, read_directory
from foliolens.imaging.tiff.samples import is_readable, read_samples

_ORIENTATION_TAG = 274
_FAX = (COMPRESSION.CCITTFAX3, COMPRESSION.CCITTFAX4)
_END_OF_FAX_LINE = "000000000001"
_END_OF_JPEG = b"\xff\xd9"


def count_tiff_pages(file: File) -> int:
    """Where the file is cut off, one more than its whole pages, so that the loss is reported."""
    contents = contents_of(file)
    return 1 if contents.is_camera_raw else len(contents.pages) + contents.is_cut_off


def holds_camera_raw(file: File) -> bool:
    return contents_of(file).is_camera_raw


class TiffPicture(StoredPicture):
    def __init__(self, file: File, page: int) -> None:
        contents = contents_of(file)
        if not 1 <= page <= len(contents.pages):
            raise UnreadableError(ENDS_EARLY if contents.is_cut_off else f"the file has no page {page}")
        self._file, self._levels = file, contents.pages[page - 1]
        self.most_halvings = len(self._levels) - 1
        with opened(file) as tiff:
            stored = read_directory(tiff, self._levels[0].offset)
            size = stored.imagewidth, stored.imagelength
            check_size(*size, stored.samplesperpixel * stored.imagedepth * -(-stored.bitspersample // 8))
            super().__init__(size, int(stored.tags.valueof(_ORIENTATION_TAG, 1)), stored.get_resolution())
            self.profile = stored.iccprofile or b""
        _check_whole(FileRanges(file), stored)
        self._by_pillow = not is_readable(stored)
        if self._by_pillow:
            self._orientation = 1  # Pillow applies it.
        self._zeros_are_white = stored.compression == COMPRESSION.NONE and stored.photometric in (
            PHOTOMETRIC.MINISWHITE,
            PHOTOMETRIC.SEPARATED,
        )
        if stored.is_reduced and len(contents.pages) == 1:
            self._warn(("the file marks its only picture as a thumbnail or a reduced copy",))

    def _tail_warnings(self, samples: Samples) -> tuple[str, ...]:
        return dead_tail_warnings(samples, self._zeros_are_white)

    def _read(self, request: Request) -> Samples:
        level = self._levels[request.halved]
        if not self._by_pillow:
            with opened(self._file) as tiff:
                return read_samples(read_directory(tiff, level.offset))
        if level.index is None:
            raise UnreadableError("the picture is stored in a way that cannot be read; save it as RGB")
        with stream_of(self._file) as stream:
            image = TiffImageFile(stream)
            image.seek(level.index)
            return samples_of(image)


def _check_whole(file: FileRanges, page: Any) -> None:
    """Raises if the page's data lies past the file's end, or is zeros that would still decode."""
    start, length = max(zip(page.dataoffsets, page.databytecounts, strict=False), default=(0, 0))
    if not any(page.databytecounts) or start + length > file.size:
        raise UnreadableError(ENDS_EARLY)
    if page.compression not in (*_FAX, COMPRESSION.JPEG):
        return
    last = read_span(file, start, start + length).rstrip(b"\0")
    if not last or (ends_in_zeros(file, start, start + length) and not _has_end_marker(last, page)):
        raise UnreadableError(ENDS_EARLY)


def _has_end_marker(content: bytes, page: Any) -> bool:
    """Some writers pad a strip with zeros after it."""
    if page.compression not in _FAX:
        return content.endswith(_END_OF_JPEG)
    order = 1 if page.fillorder == FILLORDER.MSB2LSB else -1
    return "".join(f"{byte:08b}"[::order] for byte in content[-4:]).rstrip("0").endswith(_END_OF_FAX_LINE)

"""Which of a TIFF's directories are pages, and which are their thumbnails, masks and smaller copies."""

import logging
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import tifffile
from tifffile import PHOTOMETRIC

from foliolens.errors import LimitError
from foliolens.imaging.files import File, stream_of, version_of

MAX_TIFF_PAGES = 100_000
_MOST_COPY_SHARE = 0.75
"""Of the width. Some scanners mark every page as reduced, so a copy must also be smaller than its page."""

# tifffile logs what is wrong with a file; we report it with the page.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Directory:
    offset: int
    index: int | None
    """Its place in the file's chain; None for one that hangs from another (a SubIFD)."""
    width: int
    height: int
    is_reduced: bool
    is_tiled: bool

    def is_half_of(self, other: "Directory") -> bool:
        return abs(self.width - other.width / 2) < 1 and abs(self.height - other.height / 2) < 1


@dataclass(frozen=True)
class Contents:
    pages: list[list[Directory]]
    """Each page, followed by the copies that halve it in turn."""
    is_cut_off: bool
    """Whether more pages were to follow."""
    is_camera_raw: bool


@contextmanager
def opened(file: File) -> Iterator[Any]:
    with stream_of(file) as stream, tifffile.TiffFile(stream) as tiff:
        yield tiff


def read_directory(tiff: Any, offset: int) -> Any:
    """The `tifffile.TiffPage` at this offset, without a walk through those before it."""
    tiff.filehandle.seek(offset)
    return tifffile.TiffPage(tiff, index=0)


def contents_of(file: File) -> Contents:
    """Remembered, so that reading every page of a file takes one walk through it."""
    return _contents(file, version_of(file))


@lru_cache(maxsize=2)
def _contents(file: File, version: Hashable) -> Contents:
    pages: list[list[Directory]] = []
    is_camera_raw, begins_with_thumbnail = False, False
    with opened(file) as tiff:
        for index, stored in enumerate(tiff.pages):
            if index >= MAX_TIFF_PAGES:
                raise LimitError(f"the file is past the limit of {MAX_TIFF_PAGES:,} pages")
            family = [stored, *(read_directory(tiff, offset) for offset in stored.subifds or () if offset)]
            is_camera_raw |= any(map(_is_sensor_data, family))
            pictures = [
                _described(one, index if one is stored else None) for one in family if not one.is_mask
            ]
            if not pictures:
                continue
            first, *smaller = sorted(pictures, key=lambda picture: -picture.width)
            if len(pages) == 1 and not first.is_reduced and _is_copy(pages[0][0], first):
                pages, begins_with_thumbnail = [], True
            if pages and _is_copy(first, pages[-1][0], pages[-1][-1]):
                smaller = [] if begins_with_thumbnail else [first]  # It would be the next page's.
            else:
                pages.append([first])
            for copy in smaller:
                if copy.is_half_of(pages[-1][-1]):
                    pages[-1].append(copy)
        return Contents(pages, not pages or _goes_on(tiff), is_camera_raw)


def _described(stored: Any, index: int | None) -> Directory:
    return Directory(
        stored.offset, index, stored.imagewidth, stored.imagelength, stored.is_reduced, stored.is_tiled
    )


def _is_copy(picture: Directory, page: Directory, latest_copy: Directory | None = None) -> bool:
    if picture.is_reduced:
        return picture.width <= _MOST_COPY_SHARE * page.width
    # Older image servers' pyramids do not mark their levels.
    return latest_copy is not None and picture.is_tiled and page.is_tiled and picture.is_half_of(latest_copy)


def _is_sensor_data(stored: Any) -> bool:
    return bool(stored.is_dng or stored.photometric in (PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW))


def _goes_on(tiff: Any) -> bool:
    """Whether the last directory that could be read points to another."""
    link = tiff.pages.next_page_offset
    if link is None:
        return True
    tiff.filehandle.seek(link)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))

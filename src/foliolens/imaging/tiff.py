"""TIFF at its own depth, with every page and without its thumbnails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import tifffile
from PIL.TiffImagePlugin import TiffImageFile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.picture import Samples
from foliolens.imaging.pillow import samples_of
from foliolens.imaging.stored import ENDS_EARLY, File, StoredPicture, check_size, stream_of

MAX_TIFF_PAGES = 100_000
_ORIENTATION_TAG = 274
_PLAIN_COLOURS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.RGB, PHOTOMETRIC.PALETTE)

# tifffile logs what is wrong with a file; we report it with the page.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    with stream_of(file) as stream, tifffile.TiffFile(stream) as tiff:
        yield tiff


def _pages(tiff: Any) -> Iterator[Any]:
    """Full-size pages. A file that is cut off between pages raises after the last whole one."""
    for index, page in enumerate(tiff.pages):
        if index >= MAX_TIFF_PAGES:
            raise LimitError(f"the file is past the limit of {MAX_TIFF_PAGES:,} pages")
        if index == 0 or not (page.is_reduced or page.is_mask):
            yield page
    link = tiff.pages.next_page_offset
    if not tiff.pages or link is None:
        raise UnreadableError(ENDS_EARLY)
    tiff.filehandle.seek(link)
    if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
        raise UnreadableError(ENDS_EARLY)


def count_tiff_pages(file: File) -> int:
    """Where the file is cut off, one more than its whole pages, so that the loss is reported."""
    count = 0
    with _opened(file) as tiff:
        try:
            for _ in _pages(tiff):
                count += 1
        except LimitError:
            raise
        except UnreadableError:
            return count + 1
    return count


class TiffPicture(StoredPicture):
    def __init__(self, file: File, page: int) -> None:
        self._file = file
        with _opened(file) as tiff:
            stored = next((found for number, found in enumerate(_pages(tiff), 1) if number == page), None)
            if stored is None:
                raise UnreadableError(f"the file has no page {page}")
            size = stored.imagewidth, stored.imagelength
            check_size(*size, stored.samplesperpixel * stored.imagedepth * -(-stored.bitspersample // 8))
            ends = np.add(stored.dataoffsets, stored.databytecounts)
            if not any(stored.databytecounts) or ends.max() > tiff.filehandle.size:
                raise UnreadableError(ENDS_EARLY)
            self._levels = _pyramid(tiff, stored)
            self.most_halvings = len(self._levels) - 1
            self._by_pillow = _needs_pillow(stored)
            super().__init__(size, int(stored.tags.valueof(_ORIENTATION_TAG, 1)), stored.get_resolution())
            if self._by_pillow:
                self._orientation = 1  # Pillow has applied it.

    def _read(self, halved: int, colour: bool, draft: bool) -> Samples:
        if self._by_pillow:
            with stream_of(self._file) as stream:
                image = TiffImageFile(stream)
                image.seek(self._levels[halved])
                return samples_of(image)
        with _opened(self._file) as tiff:
            return _samples(tiff.pages[self._levels[halved]])


def _pyramid(tiff: Any, page: Any) -> list[int]:
    """Indices of the page and of the half-size copies that follow it, as image servers store them."""
    levels = [page.index]
    while levels[-1] + 1 < len(tiff.pages):
        smaller = tiff.pages[levels[-1] + 1]
        if not smaller.is_reduced or abs(smaller.imagewidth - page.imagewidth / 2 ** len(levels)) > 1:
            break
        levels.append(smaller.index)
    return levels


def _needs_pillow(page: Any) -> bool:
    """tifffile leaves Lab, CMYK and bare YCbCr unconverted."""
    if page.compression == COMPRESSION.OJPEG:
        return True
    as_rgb = page.photometric == PHOTOMETRIC.YCBCR and page.compression == COMPRESSION.JPEG
    return page.photometric not in _PLAIN_COLOURS and not as_rgb


def _samples(page: Any) -> Samples:
    samples: Samples = page.asarray(maxworkers=1, squeeze=False)
    planes, _, rows, columns, interleaved = samples.shape
    samples = np.moveaxis(samples[:, 0], 0, 2).reshape(rows, columns, planes * interleaved)
    if page.photometric == PHOTOMETRIC.PALETTE:
        palette = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        return np.take(palette.T.astype(np.uint8), samples[..., 0], axis=0)
    if page.bitspersample < 8:
        samples = samples.view(np.uint8)
        samples *= np.uint8(255 // (2**page.bitspersample - 1))
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        white = samples.max() if samples.dtype.kind == "f" else 2 ** max(page.bitspersample, 8) - 1
        np.subtract(white, samples[..., 0], out=samples[..., 0])
    has_alpha = any(extra != EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
    if page.photometric == PHOTOMETRIC.RGB and samples.shape[2] == 4 and not has_alpha:
        return samples[..., :3]
    return samples[..., 0] if samples.shape[2] == 1 else samples

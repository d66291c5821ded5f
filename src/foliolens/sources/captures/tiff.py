"""TIFF files that hold a whole capture: a page for each band, or many samples for each pixel."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import tifffile

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.files import ENDS_EARLY, decoding
from foliolens.imaging.picture import Samples
from foliolens.imaging.tiff import count_tiff_pages
from foliolens.imaging.tiff.pages import contents_of, read_directory
from foliolens.sources.captures.cubes import Cube, Index, raw_reader
from foliolens.sources.captures.names import parse_band
from foliolens.sources.captures.wavelengths import MAX_BANDS, stated_wavelengths

# More pages than a filter wheel or a set of LEDs gives: a scanning camera wrote them, on one grid.
CUBE_FROM_PAGES = 65
_OME_CHANNEL_NAME = re.compile(r'<(?:\w+:)?Channel\b[^<>]{0,1000}?\bName="([^"]*)"')
_GDAL_BAND_ITEM = re.compile(r'<Item name="(wavelength|DESCRIPTION)" sample="\d+"[^<>]*>([^<]*)<', re.I)


def is_stack(path: Path) -> bool:
    """Whether the file holds several bands. A damaged one counts, so that it gets its error."""
    try:
        with decoding(), tifffile.TiffFile(path) as tiff:
            return count_tiff_pages(path) > 1 or _samples_are_bands(
                _pages(path, tiff)[0], _listed_bands(tiff)
            )
    except UnreadableError:
        return True


def open_stack(path: Path, given: Sequence[str]) -> Cube | list[str | None]:
    """A cube of one page's samples or of very many like pages, or else the band that each page states."""
    with decoding(), tifffile.TiffFile(path) as tiff:
        pages, stated = _pages(path, tiff), _listed_bands(tiff)
        first = pages[0]
        if len(pages) == 1 and _samples_are_bands(first, stated or given):
            return _cube(path, first, stated)
        named = [parse_band(page.tags.valueof("PageName", "")) or _described_band(page) for page in pages]
        if len(stated) == len(pages):
            named = list(stated)
        alike = first.samplesperpixel == 1 and len({page.hash for page in pages}) == 1
        if len(pages) >= CUBE_FROM_PAGES and alike and count_tiff_pages(path) == len(pages):
            return _cube_of_pages(path, pages, tuple(dict.fromkeys(filter(None, named))))
        return named


def _pages(path: Path, tiff: Any) -> list[Any]:
    pages = contents_of(path).pages
    if not pages:
        raise UnreadableError(ENDS_EARLY)
    if len(pages) > MAX_BANDS:
        raise LimitError(f"the file has more pages than the limit of {MAX_BANDS:,} bands")
    return [read_directory(tiff, page.offset) for page, *_ in pages]


def _samples_are_bands(page: Any, named_bands: Sequence[str]) -> bool:
    """A colour photograph with one more channel, such as a saved selection, is still a photograph."""
    if page.samplesperpixel > 4 or 1 < page.samplesperpixel == len(named_bands):
        return True
    is_grey = page.photometric in (tifffile.PHOTOMETRIC.MINISBLACK, tifffile.PHOTOMETRIC.MINISWHITE)
    return bool(is_grey and page.extrasamples and not any(page.extrasamples))


def _described_band(page: Any) -> str | None:
    return None if page.description.startswith(("{", "<", "ImageJ")) else parse_band(page.description)


def _listed_bands(tiff: Any) -> tuple[str, ...]:
    """From the metadata of tifffile, GDAL, ImageJ or OME."""
    shaped = (tiff.shaped_metadata or [{}])[0]
    gdal = _GDAL_BAND_ITEM.findall(tiff.pages.first.tags.valueof("GDAL_METADATA", ""))
    numbers = shaped.get("wavelengths") or [text for name, text in gdal if name.lower() == "wavelength"]
    labels = (
        (tiff.imagej_metadata or {}).get("Labels")
        or _OME_CHANNEL_NAME.findall(tiff.ome_metadata or "")
        or [text for _, text in gdal]
    )
    return stated_wavelengths(numbers) or tuple(filter(None, map(parse_band, labels)))


def _cube(path: Path, page: Any, stated: tuple[str, ...]) -> Cube:
    planes, _, rows, columns, interleaved = page.shaped
    if np.add(page.dataoffsets, page.databytecounts).max() > path.stat().st_size:
        raise UnreadableError(ENDS_EARLY)
    axes, shape = ("byx", (planes, rows, columns)) if planes > 1 else ("yxb", (rows, columns, interleaved))
    if page.is_final:
        dtype = page.dtype.newbyteorder(page.parent.byteorder)
        return Cube(shape, axes, dtype, raw_reader(path, dtype, page.dataoffsets[0], shape), stated)
    chunk = (1, *_piece(page)) if planes > 1 else (*_piece(page), interleaved)
    return Cube(shape, axes, page.dtype, partial(_read_pieces, path, page.offset), stated, chunk)


def _cube_of_pages(path: Path, pages: list[Any], stated: tuple[str, ...]) -> Cube:
    offsets, first = [page.offset for page in pages], pages[0]

    def read(index: Index) -> Samples:
        planes = [_read_pieces(path, offset, (*index[1:], slice(0, 1))) for offset in offsets[index[0]]]
        return np.stack(planes)[..., 0]

    return Cube((len(pages), *first.shape), "byx", first.dtype, read, stated, (1, *_piece(first)))


def _piece(page: Any) -> tuple[int, int]:
    """The rows and columns of a tile or a strip."""
    if page.is_tiled:
        return page.tilelength, page.tilewidth
    return min(page.rowsperstrip, page.imagelength), page.imagewidth


def _read_pieces(path: Path, page_offset: int, index: Index) -> Samples:
    """Decodes only the strips or tiles that the index touches."""
    with decoding(), tifffile.TiffFile(path) as tiff:
        page = read_directory(tiff, page_offset)
        planar = page.shaped[0] > 1
        planes, rows, columns, samples = (*index, slice(None)) if planar else (slice(0, 1), *index)
        height, width = _piece(page)
        down, across = -(-page.imagelength // height), -(-page.imagewidth // width)
        top, left = rows.start // height, columns.start // width
        grid = planes.stop - planes.start, -(-rows.stop // height) - top, -(-columns.stop // width) - left
        block = np.zeros((grid[0], grid[1] * height, grid[2] * width, page.shaped[-1]), page.dtype)
        for plane, row, column in product(*map(range, grid)):
            number = ((planes.start + plane) * down + top + row) * across + left + column
            if page.databytecounts[number]:
                tiff.filehandle.seek(page.dataoffsets[number])
                stored = tiff.filehandle.read(page.databytecounts[number])
                decoded = page.decode(stored, number, jpegtables=page.jpegtables)[0][0]
                place = block[plane, row * height :, column * width :]
                place[: decoded.shape[0], : decoded.shape[1]] = decoded
    y, x = top * height, left * width
    block = block[
        :, rows.start - y : rows.stop - y : rows.step, columns.start - x : columns.stop - x, samples
    ]
    return block[..., 0] if planar else block[0]

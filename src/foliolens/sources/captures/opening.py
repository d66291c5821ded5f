"""Opens a capture, whatever holds it: band files, a TIFF stack, a cube, or arrays in memory."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from foliolens.errors import LimitError, UnreadableError, UsageError
from foliolens.findings import Box
from foliolens.imaging.capture import Band, Capture, picture_band
from foliolens.imaging.picture import Samples
from foliolens.imaging.reader import as_picture, count_pages, format_of
from foliolens.sources.captures import cube_files, envi, hdf5
from foliolens.sources.captures.cubes import Cube, cube_capture, find_axes
from foliolens.sources.captures.gathering import capture_at
from foliolens.sources.captures.listing import TIFF_SUFFIXES
from foliolens.sources.captures.names import parse_band
from foliolens.sources.captures.specim_references import with_references
from foliolens.sources.captures.wavelengths import (
    MAX_BANDS,
    Wavelengths,
    checked_band,
    parse_wavelengths,
    settle_bands,
)
from foliolens.sources.local.files import file_pages, name_of
from foliolens.sources.local.names import suffix_of
from foliolens.sources.locations import explained, file_status, scheme_of
from foliolens.sources.opening import open_page
from foliolens.sources.refs import BandRef, PageRef

_UNNAMED_PAGES = "the pages that state no band were left out; give --wavelengths for all pages to use them"


def open_capture(ref: PageRef, wavelengths: Wavelengths = ()) -> Capture:
    """Reads headers only. `wavelengths` are used where the files state none."""
    if ref.error:
        raise UnreadableError(ref.error)
    given = parse_wavelengths(wavelengths)
    if ref.bands:
        return _open_band_files(ref.bands, given)
    if scheme_of(ref.location):
        return _open_elsewhere(ref, given)
    if Path(ref.location).is_dir():
        return open_capture(capture_at(ref.location, given), given)
    with explained(ref.location):
        return _open_file(ref, given)


def as_capture(capture: Any, wavelengths: Wavelengths = ()) -> Capture:
    """From a path, a mapping of band to image, a list of images, or a (rows, columns, bands) array."""
    if isinstance(capture, Capture):
        return capture
    if isinstance(capture, str | os.PathLike):
        return open_capture(capture_at(os.fspath(capture), wavelengths), wavelengths)
    if isinstance(capture, Mapping):
        return capture_from_arrays(capture)
    given = parse_wavelengths(wavelengths)
    if isinstance(capture, np.ndarray) and capture.ndim == 3 and len(given) != 1:
        return capture_from_cube(capture, given)
    images = capture if isinstance(capture, list | tuple) else [capture]
    if len(set(given)) != len(images):
        raise UsageError(
            f"give `wavelengths` a different band for each of the {len(images)} images, "
            "or pass a mapping such as {'VIS': photograph, 940: infrared}"
        )
    return capture_from_arrays(dict(zip(given, images, strict=False)))


def capture_from_arrays(bands: Mapping[Any, Any]) -> Capture:
    """Keys are nanometres, `VIS`, `IR` or `UV`; values are paths, arrays or PIL images."""
    names = [checked_band(band) for band in bands]
    if not names or len(set(names)) < len(names):
        raise UsageError("a capture needs at least one band, and each band only once")
    return Capture(tuple(map(picture_band, names, map(as_picture, bands.values()))))


def capture_from_cube(cube: Samples, wavelengths: Wavelengths) -> Capture:
    """From a (rows, columns, bands) array, or another order where only one side fits the wavelengths."""
    given = parse_wavelengths(wavelengths)
    if cube.ndim != 3 or len(given) not in cube.shape:
        raise UsageError(f"give `wavelengths` one for each band of the cube; its shape is {cube.shape}")
    axes = find_axes(cube.shape, len(given), "yxb")
    return cube_capture(Cube(cube.shape, axes, cube.dtype, cube.__getitem__), given)


def _open_file(ref: PageRef, given: tuple[str, ...]) -> Capture:
    path = Path(ref.location)
    file_status(ref.location)
    if header_path := cube_files.header_of(path):
        header = envi.read_header(header_path)
        if envi.is_library(header):
            raise UnreadableError("this is a library of spectra, not a capture: use `foliolens train ink`")
        return with_references(cube_capture(envi.open_envi(header_path, header), given), header_path)
    if path.suffix.lower() in cube_files.HDF5_SUFFIXES:
        return cube_capture(hdf5.open_hdf5_or_mat(path, given), given)
    if path.suffix and path.suffix.lower() in cube_files.DATA_SUFFIXES:
        raise UnreadableError(f"the ENVI header is missing: put {path.stem}.hdr beside this file")
    if format_of(path) != "TIFF":
        return _open_one_picture(ref, given)
    from foliolens.sources.captures.tiff import open_stack

    stack = open_stack(path, given)
    if isinstance(stack, Cube):
        return cube_capture(stack, given)
    # One more than the stack's pages where the file is cut off, so that the loss is an error.
    open_page(replace(ref, page=count_pages(path)))
    return _open_pages(ref.location, stack, given) if len(stack) > 1 else _open_one_picture(ref, given)


def _open_elsewhere(ref: PageRef, given: tuple[str, ...]) -> Capture:
    """In a ZIP file or on a server."""
    suffix = suffix_of(name_of(ref.location))
    if suffix in (".hdr", *cube_files.HDF5_SUFFIXES):
        raise UnreadableError("a cube is read in windows, so it must be a file on disk: copy or unpack it")
    if suffix in TIFF_SUFFIXES and not ref.canvas and (count := len(file_pages(ref))) > 1:
        return _open_pages(ref.location, [None] * count, given)
    return _open_one_picture(ref, given)


def _open_pages(location: str, stated: Sequence[str | None], given: tuple[str, ...]) -> Capture:
    named = {page: band for page, band in enumerate(stated, 1) if band}
    if len(set(named.values())) < 2:  # A description that all pages share says nothing of any one.
        named = {}
    if 0 < len(named) < len(stated) != len(given):
        warnings: tuple[str, ...] = (_UNNAMED_PAGES,)
    else:
        bands, warnings = settle_bands(len(stated), list(named.values()), given)
        named = dict(enumerate(bands, 1))
    capture = _open_band_files([BandRef(location, band, page) for page, band in named.items()], ())
    return replace(capture, doubts=warnings)


def _open_one_picture(ref: PageRef, given: tuple[str, ...]) -> Capture:
    picture = open_page(ref)
    stated = parse_band(Path(name_of(ref.location)).stem)
    bands, warnings = settle_bands(1, [stated] if stated else [], given)
    return Capture((picture_band(bands[0], picture),), warnings)


def _open_band_files(files: Sequence[BandRef], given: tuple[str, ...]) -> Capture:
    if len(files) > MAX_BANDS:
        raise LimitError(f"the capture has {len(files):,} bands; the limit is {MAX_BANDS:,}")
    bands, warnings = settle_bands(len(files), [checked_band(file.band) for file in files], given)
    return Capture(tuple(map(_open_band, bands, files)), warnings)


def _open_band(name: str, file: BandRef) -> Band:
    @contextmanager
    def naming_the_file() -> Iterator[None]:
        try:
            yield
        except UnreadableError as error:
            raise type(error)(f"band {name} ({name_of(file.location)}): {error}") from error

    def read(window: Box | None, step: int) -> Samples:
        with naming_the_file():
            return band.read(window, step)

    with naming_the_file():
        picture = open_page(PageRef(file.location, file.location, file.page, part=file.part))
    band = picture_band(name, picture)
    return replace(band, read=read)

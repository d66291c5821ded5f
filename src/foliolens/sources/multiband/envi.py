"""ENVI cubes and spectral libraries: a text header beside a file of raw samples."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from foliolens.errors import LimitError, UnreadableError
from foliolens.sources.multiband.cubes import Cube, raw_reader
from foliolens.sources.multiband.names import parse_band
from foliolens.sources.multiband.wavelengths import stated_wavelengths

DATA_SUFFIXES = ("", ".raw", ".dat", ".img", ".bil", ".bip", ".bsq", ".sli", ".bin", ".cube", ".hyspex")
MAX_HEADER_BYTES = 4 << 20
_AXES = {"bil": "ybx", "bip": "yxb", "bsq": "byx"}

Header = dict[str, Any]


def header_of(path: Path) -> Path | None:
    """The header, given it or its data file."""
    if path.suffix.lower() == ".hdr":
        return path
    stems = (path.name, path.stem) if path.suffix.lower() in DATA_SUFFIXES else ()
    beside = (path.with_name(stem + suffix) for stem in stems for suffix in (".hdr", ".HDR"))
    return next((header for header in beside if header.is_file()), None)


def data_of(header: Path) -> Path | None:
    """Found by the header's own name alone: nothing inside a header can point at another file."""
    suffixes = (*DATA_SUFFIXES, *map(str.upper, DATA_SUFFIXES))
    return next((data for end in suffixes if (data := header.with_name(header.stem + end)).is_file()), None)


def read_header(path: Path) -> Header:
    from spectral.io import envi

    if path.stat().st_size > MAX_HEADER_BYTES:
        raise LimitError(f"{path.name} is over the limit of 4 MiB for an ENVI header")
    try:
        with warnings.catch_warnings(action="ignore"):  # It warns of keys in capitals, which are usual.
            header: Header = envi.read_envi_header(str(path))
    except (envi.EnviException, UnicodeDecodeError) as error:
        raise UnreadableError(f"{path.name} is not a readable ENVI header") from error
    return {key: value for key, value in header.items() if value not in ("", [""])}


def is_library(header: Header) -> bool:
    return "spectral library" in _text(header, "file type").lower()


def open_envi(path: Path, header: Header) -> Cube:
    from spectral.io import envi

    data = data_of(path)
    if data is None:
        raise UnreadableError(
            f"the data file is missing: put {path.stem}.raw, .dat or .img beside the header"
        )
    try:
        # Cameras that leave out the byte order run on little-endian computers.
        layout = envi.gen_params({"byte order": "0", **header})
        axes = _AXES[_text(header, "interleave").lower()]
        no_data = _text(header, "data ignore value") or _text(header, "no data value")
        bad = frozenset(index for index, good in enumerate(header.get("bbl", ())) if good and not float(good))
        ignored = float(no_data) if no_data else None
    except (KeyError, TypeError, ValueError) as error:
        raise UnreadableError(
            f"the ENVI header needs valid samples, lines, bands, data type and interleave ({error})"
        ) from error
    if min(layout.nrows, layout.ncols, layout.nbands) < 1 or layout.offset < 0:
        raise UnreadableError("the ENVI header gives an impossible size")
    framed = any(set(_text(header, f"{kind} frame offsets")) - set("0, ") for kind in ("major", "minor"))
    if framed or _text(header, "file compression") not in ("", "0"):
        raise UnreadableError("ENVI files with compression or frame offsets are not supported")
    shape = tuple({"y": layout.nrows, "x": layout.ncols, "b": layout.nbands}[axis] for axis in axes)
    dtype = np.dtype(layout.dtype)
    read = raw_reader(data, dtype, layout.offset, shape)
    return Cube(shape, axes, dtype, read, _bands(header), bad_bands=bad, no_data=ignored)


def _bands(header: Header) -> tuple[str, ...]:
    stated = stated_wavelengths(header.get("wavelength", ()), _text(header, "wavelength units"))
    return stated or tuple(filter(None, map(parse_band, header.get("band names", ()))))


def _text(header: Header, key: str) -> str:
    value = header.get(key, "")
    return value if isinstance(value, str) else ",".join(value)

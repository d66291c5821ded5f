"""ENVI cubes and spectral libraries: a text header beside a file of raw samples."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from foliolens.errors import LimitError, UnreadableError
from foliolens.sources.captures.cube_files import data_of
from foliolens.sources.captures.cubes import Cube, raw_reader
from foliolens.sources.captures.names import parse_band
from foliolens.sources.captures.wavelengths import stated_wavelengths

MAX_HEADER_BYTES = 4 << 20
_MOST_SURPLUS = 1.05  # Some cameras add a footer.
_AXES = {"bil": "ybx", "bip": "yxb", "bsq": "byx"}
_DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}
_COMMENT = re.compile(r"^[ \t]*;.*", re.MULTILINE)
_FIELD = re.compile(r"^([^=\n]+)=(?:\s*\{([^{}]*)\}|(.*))", re.MULTILINE)

Header = dict[str, Any]


def read_header(path: Path) -> Header:
    """Keys in lower case; a value in braces is a list. Fields without a value are left out."""
    if path.stat().st_size > MAX_HEADER_BYTES:
        raise LimitError(f"{path.name} is over the limit of 4 MiB for an ENVI header")
    # Cameras write free text in their computer's code page; the fields that matter are ASCII.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not text.lstrip().startswith("ENVI"):
        raise UnreadableError(f"{path.name} is not an ENVI header: it does not start with `ENVI`")
    return {
        key.strip().lower(): [item.strip() for item in listed.split(",")] if listed else single.strip()
        for key, listed, single in _FIELD.findall(_COMMENT.sub("", text))
        if (listed or single).strip()
    }


def is_library(header: Header) -> bool:
    return "spectral library" in _text(header, "file type").lower()


def open_envi(path: Path, header: Header) -> Cube:
    if "tiff" in _text(header, "file type").lower():
        raise UnreadableError("this header describes a TIFF file: name that file instead")
    data = data_of(path)
    if data is None:
        raise UnreadableError(
            f"the data file is missing: put {path.stem}.raw, .dat or .img beside the header"
        )
    try:
        # Cameras that leave out the byte order run on little-endian computers.
        byte_order = {"": "<", "0": "<", "1": ">"}[_text(header, "byte order")]
        dtype = np.dtype(byte_order + _DATA_TYPES[int(_text(header, "data type"))])
        lengths = {"y": int(header["lines"]), "x": int(header["samples"]), "b": int(header["bands"])}
        offset = int(header.get("header offset", 0))
        axes = _AXES[_text(header, "interleave").lower()]
        no_data = _text(header, "data ignore value") or _text(header, "no data value")
        bad = frozenset(index for index, good in enumerate(header.get("bbl", ())) if good and not float(good))
        ignored = float(no_data) if no_data else None
    except (KeyError, TypeError, ValueError) as error:
        raise UnreadableError(
            f"the ENVI header needs valid samples, lines, bands, data type and interleave ({error})"
        ) from error
    if min(lengths.values()) < 1 or offset < 0:
        raise UnreadableError("the ENVI header gives an impossible size")
    framed = any(set(_text(header, f"{kind} frame offsets")) - set("0, ") for kind in ("major", "minor"))
    if framed or _text(header, "file compression") not in ("", "0"):
        raise UnreadableError("ENVI files with compression or frame offsets are not supported")
    shape = tuple(lengths[axis] for axis in axes)
    read = raw_reader(data, dtype, offset, shape)
    surplus = data.stat().st_size - offset > _MOST_SURPLUS * math.prod(shape) * dtype.itemsize
    warnings = (f"{data.name} is longer than its header says; check that they belong together",) * surplus
    return Cube(shape, axes, dtype, read, _bands(header), bad_bands=bad, no_data=ignored, warnings=warnings)


def _bands(header: Header) -> tuple[str, ...]:
    stated = stated_wavelengths(header.get("wavelength", ()), _text(header, "wavelength units"))
    return stated or tuple(filter(None, map(parse_band, header.get("band names", ()))))


def _text(header: Header, key: str) -> str:
    value = header.get(key, "")
    return value if isinstance(value, str) else ",".join(value)

"""A cube of any format, read in blocks so that it need never fit in memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foliolens.errors import LimitError, UnreadableError
from foliolens.findings import Box
from foliolens.imaging.capture import Band, Capture
from foliolens.imaging.picture import Samples
from foliolens.sources.captures.wavelengths import MAX_BANDS, ask_for_wavelengths, settle_bands

MAX_BAND_PIXELS = 1_000_000_000
MAX_CUBE_BYTES = 1 << 40
MAX_DECODED_BYTES = 1 << 30
"""The most that a format may make us unpack at once."""
BLOCK_BYTES = 32 << 20

Index = tuple[slice, ...]


@dataclass(frozen=True)
class Cube:
    shape: tuple[int, ...]
    axes: str
    """The stored order of rows `y`, columns `x` and bands `b`, such as `ybx`."""
    dtype: np.dtype[Any]
    read: Callable[[Index], Samples]
    """Takes and gives the stored order."""
    stated: tuple[str, ...] = ()
    """The bands, where the file states them."""
    chunk: tuple[int, ...] | None = None
    """The shape of the pieces that are compressed together."""
    bad_bands: frozenset[int] = frozenset()
    no_data: float | None = None
    warnings: tuple[str, ...] = ()

    def length(self, axis: str) -> int:
        return self.shape[self.axes.index(axis)]

    def chunk_length(self, axis: str) -> int:
        if self.chunk:
            return self.chunk[self.axes.index(axis)]
        return self.length("b") if axis == "b" and self.axes[0] != "b" else 1


def cube_capture(cube: Cube, given: Sequence[str]) -> Capture:
    _check_limits(cube)
    bands, warnings = settle_bands(cube.length("b"), cube.stated, given)
    kept = [index for index in range(len(bands)) if index not in cube.bad_bands]
    if not kept:
        raise UnreadableError("the header marks every band as bad")

    def read_cube(indexes: Sequence[int], window: Box | None, step: int) -> Samples:
        return read_window(cube, [kept[index] for index in indexes], window, step)

    def read_band(index: int, window: Box | None, step: int) -> Samples:
        return read_window(cube, [index], window, step)[..., 0]

    size = cube.length("x"), cube.length("y")
    opened = tuple(Band.of(bands[index], *size, partial(read_band, index)) for index in kept)
    return Capture(opened, (*cube.warnings, *warnings), read_cube)


def read_window(cube: Cube, bands: Sequence[int], window: Box | None, step: int) -> Samples:
    """(rows, columns, bands). Blocks follow the file's chunks, so that each chunk is unpacked once."""
    whole = Box(0, 0, cube.length("x"), cube.length("y"))
    box = whole if window is None else window.intersection(whole)
    shape = len(bands), -(-box.h // step), -(-box.w // step)
    # Each band lies together in memory, since that is how they are used.
    result = np.empty(shape, cube.dtype.newbyteorder("=")).transpose(1, 2, 0)
    if result.size == 0:
        return result
    together, chunk_rows = cube.chunk_length("b"), cube.chunk_length("y")
    block_rows = chunk_rows * max(1, BLOCK_BYTES // (chunk_rows * whole.w * together * cube.dtype.itemsize))
    wanted, upright = np.asarray(bands), [cube.axes.index(axis) for axis in "yxb"]
    for group in np.unique(wanted // together):
        slots = np.flatnonzero(wanted // together == group)
        first, last = int(wanted[slots].min()), int(wanted[slots].max())
        for top in range(box.y - box.y % block_rows, box.bottom, block_rows):
            done = max(0, -(-(top - box.y) // step))
            rows = slice(box.y + done * step, min(top + block_rows, box.bottom), step)
            if rows.start < rows.stop:
                index = {"y": rows, "x": slice(box.x, box.right), "b": slice(first, last + 1)}
                block = cube.read(tuple(index[axis] for axis in cube.axes)).transpose(upright)
                result[done : done + len(block), :, slots] = block[:, ::step, wanted[slots] - first]
    if cube.no_data is not None:
        with np.errstate(over="ignore"):
            result[result == cube.no_data] = np.nan if result.dtype.kind == "f" else 0
    return result


def raw_reader(
    path: Path, dtype: np.dtype[Any], offset: int, shape: tuple[int, ...]
) -> Callable[[Index], Samples]:
    """For uncompressed samples. The file is mapped anew for each block, so pages read do not pile up."""
    needed = offset + dtype.itemsize * math.prod(shape)
    if (held := path.stat().st_size) < needed:
        raise UnreadableError(f"{path.name} ends early: it has {held:,} of {needed:,} bytes")
    return lambda index: np.memmap(path, dtype, "r", offset, shape)[index]


def find_axes(shape: tuple[int, ...], count: int, usual: str | None) -> str:
    """The order of a bare array's axes, from the number of bands, or else from the format's `usual` order."""
    if count == 0:
        raise UnreadableError(ask_for_wavelengths(shape[usual.index("b")] if usual else min(shape)))
    if usual and shape[usual.index("b")] == count:
        return usual
    size = " x ".join(map(str, shape))
    if shape.count(count) == 0:
        raise UnreadableError(f"{count} wavelengths fit no side of the {size} cube: check --wavelengths")
    if shape.count(count) > 1:
        raise UnreadableError(f"cannot tell which side of the {size} cube holds the bands; save it as ENVI")
    plane, axis = (usual or "yx").replace("b", ""), shape.index(count)
    return f"{plane[:axis]}b{plane[axis:]}"


def _check_limits(cube: Cube) -> None:
    if min(cube.shape) < 1 or cube.dtype.kind not in "iuf":
        raise UnreadableError("the cube holds no real numbers")
    if cube.length("b") > MAX_BANDS:
        raise LimitError(f"the cube has {cube.length('b'):,} bands; the limit is {MAX_BANDS:,}")
    if cube.length("x") * cube.length("y") > MAX_BAND_PIXELS:
        raise LimitError(f"a band has more than the limit of {MAX_BAND_PIXELS:,} pixels")
    if math.prod(cube.shape) * cube.dtype.itemsize > MAX_CUBE_BYTES:
        raise LimitError("the cube unpacks to more than the limit of 1 TiB")
    at_once = cube.length("x") * cube.chunk_length("y") * cube.chunk_length("b") * cube.dtype.itemsize
    if at_once > MAX_DECODED_BYTES:
        raise LimitError(
            "a row of the cube's chunks unpacks to more than the limit of 1 GiB; save it as ENVI"
        )

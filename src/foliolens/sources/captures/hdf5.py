"""HDF5 and MATLAB cubes. From version 7.3, a MAT file is HDF5 with its axes reversed."""

import math
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.picture import Samples
from foliolens.sources.captures.cubes import MAX_DECODED_BYTES, Cube, Index, find_axes
from foliolens.sources.captures.names import accompanying
from foliolens.sources.captures.wavelengths import MAX_BANDS, stated_wavelengths

_WAVELENGTHS = re.compile(r"(?:wl|wvl|waves?|wavelengths?|lambdas?|bands)(?:_?nm)?", re.IGNORECASE)
_HYPERDOC_CUBE = "DataCube"
_MATLAB_NUMBERS = {"single": "float32", "double": "float64"} | {
    name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")
}


def open_hdf5_or_mat(path: Path, given: Sequence[str]) -> Cube:
    with path.open("rb") as file:
        banner = file.read(10)
    if banner == b"MATLAB 5.0":
        return _open_mat_5(path, given)
    try:
        return _open_hdf5(path, given, matlab=banner == b"MATLAB 7.3")
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise UnreadableError(f"not a readable HDF5 or MAT file: {error}") from error


def _open_hdf5(path: Path, given: Sequence[str], matlab: bool) -> Cube:
    import h5py

    with h5py.File(path, "r", locking=False) as file:
        datasets = _own_datasets(file)
        name = _choose_cube({name: dataset.shape for name, dataset in datasets.items()})
        cube = datasets[name]
        attributes = [
            holder.attrs[key]
            for holder in (cube, cube.parent, file)
            for key in holder.attrs
            if _WAVELENGTHS.fullmatch(key)
        ]
        vectors = [item[()] for key, item in datasets.items() if _lists_wavelengths(key, item.shape)]
        shape, dtype, chunk = cube.shape, cube.dtype, cube.chunks

    def read(index: Index) -> Samples:
        try:
            with h5py.File(path, "r", locking=False) as file:
                return np.asarray(file[name][index])
        except OSError as error:
            raise UnreadableError(f"the cube is damaged: {error}") from error

    stated = _first_that_fits([*attributes, *vectors], shape)
    usual = "byx" if name.endswith(_HYPERDOC_CUBE) and not matlab else "bxy" if matlab else None
    return Cube(shape, find_axes(shape, len(stated or given), usual), dtype, read, stated, chunk)


def _own_datasets(file: Any) -> dict[str, Any]:
    """Numbers held in this very file. Links, virtual datasets and external storage can name any file."""
    import h5py

    found = {}

    def note(name: str, item: Any) -> None:
        numeric = isinstance(item, h5py.Dataset) and item.shape and item.dtype.kind in "iuf"
        if numeric and not item.is_virtual and not item.external:
            found[name] = item

    file.visititems(note)  # Follows hard links only.
    return found


def _open_mat_5(path: Path, given: Sequence[str]) -> Cube:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import MatReadError

    def parse(reader: Any, **options: Any) -> Any:
        try:
            return reader(str(path), appendmat=False, **options)
        except (MatReadError, OSError, TypeError, ValueError, IndexError, zlib.error) as error:
            raise UnreadableError(f"the MAT file is damaged: {error}") from error

    variables = {name: (shape, kind) for name, shape, kind in parse(whosmat) if kind in _MATLAB_NUMBERS}
    name = _choose_cube({name: shape for name, (shape, _) in variables.items()})
    shape, dtype = variables[name][0], np.dtype(_MATLAB_NUMBERS[variables[name][1]])
    if math.prod(shape) * dtype.itemsize > MAX_DECODED_BYTES:
        raise LimitError("this MAT version must be read whole, and the limit is 1 GiB: save it with -v7.3")
    lists = [key for key, (size, _) in variables.items() if _lists_wavelengths(key, size)]
    stated = _first_that_fits((parse(loadmat, variable_names=[key])[key] for key in lists), shape)
    whole = cache(lambda: parse(loadmat, variable_names=[name])[name])
    return Cube(shape, find_axes(shape, len(stated or given), "yxb"), dtype, lambda at: whole()[at], stated)


def _choose_cube(shapes: Mapping[str, tuple[int, ...]]) -> str:
    """HYPERDOC's cube, or else the largest: the others are previews and references."""
    sizes = {name: math.prod(shape) for name, shape in shapes.items() if len(shape) == 3}
    if _HYPERDOC_CUBE in sizes:
        return _HYPERDOC_CUBE
    if not sizes:
        raise UnreadableError("the file holds no three-dimensional array of its own (links are not followed)")
    leaves = {name: name.rpartition("/")[2] for name in sizes}
    names = set(leaves.values())
    sizes = {name: size for name, size in sizes.items() if not accompanying(leaves[name], names)} or sizes
    most = max(sizes.values())
    largest = [name for name, size in sizes.items() if size == most]
    if len(largest) > 1:
        raise UnreadableError(f"the file holds several cubes ({', '.join(largest[:5])}): save one to a file")
    return largest[0]


def _lists_wavelengths(name: str, shape: tuple[int, ...]) -> bool:
    return bool(_WAVELENGTHS.fullmatch(name.rpartition("/")[2])) and math.prod(shape) <= MAX_BANDS


def _first_that_fits(lists: Iterable[Any], shape: tuple[int, ...]) -> tuple[str, ...]:
    stated = (stated_wavelengths(np.ravel(values).tolist()) for values in lists)
    return next((bands for bands in stated if len(bands) > 1 and len(bands) in shape), ())

"""Measured reflectance spectra, from a table or an ENVI spectral library."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UnreadableError, UsageError
from foliolens.learning.tables import UserTable, column_key, read_table
from foliolens.sources.captures import cube_files, envi
from foliolens.sources.captures.cubes import read_window
from foliolens.sources.captures.wavelengths import stated_wavelengths
from foliolens.sources.local.files import TABLE_SUFFIXES
from foliolens.sources.locations import explained, file_status

MAX_VALUES = 20_000_000
# Gloss and noise take a reflectance a little over 1, but not this far.
MOST_REFLECTANCE = 2.0
_SURVEY_ROWS = 200
_NUMERIC = re.compile(r"[-+.,]?\d")
_TABLE_SUFFIXES = (*TABLE_SUFFIXES, ".txt")
_WAVELENGTH_COLUMN = re.compile(r"(?:wl|wvl|wavelengths?|lambda|λ|nm|band_nm)(?:[\W_]*(nm|[uµμ]m)\W*)?")
_WAVELENGTH_HEADING = re.compile(r"(\d+(?:[.,]\d+)?)\s*(?:nm)?", re.IGNORECASE)


@dataclass(frozen=True)
class Spectra:
    names: tuple[str, ...]
    wavelengths_nm: NDArray[np.float64]
    """Rising."""
    reflectance: NDArray[np.float64]
    """(spectra, wavelengths), where 1 is white."""

    def named_by(self, row: Mapping[str, str]) -> list[int]:
        """The spectra that a row of a label table names: in its `spectrum` column, or else by its `capture`,
        which may put a prefix before the name."""
        cells = {column_key(column): cell for column, cell in row.items()}
        wanted = cells.get("spectrum") or cells.get("capture") or ""
        if not wanted and len(self.names) == 1:
            return [0]
        fitting = [name for name in self.names if wanted == name or wanted.endswith(f"_{name}")]
        if not fitting:
            raise UsageError(
                f"no spectrum is named {wanted!r}: give each row a `spectrum` column that names one, "
                f"such as {self.names[0]!r}"
            )
        return [index for index, name in enumerate(self.names) if name == max(fitting, key=len)]


def holds_spectra(path: Path) -> bool:
    """Whether a file that a label table lists is one of spectra, as opposed to a capture."""
    if path.suffix.lower() in (*_TABLE_SUFFIXES, ".sli"):
        return True
    header = cube_files.header_of(path)
    return header is not None and header.is_file() and envi.is_library(envi.read_header(header))


def read_spectra(path: Path) -> Spectra:
    """A table has a wavelength column and a column for each spectrum, or a name column and a column for each
    wavelength. Values are reflectance, as fractions or per cent."""
    try:
        with explained(str(path)):
            file_status(str(path))
            return _read_table(path) if path.suffix.lower() in _TABLE_SUFFIXES else _read_library(path)
    except UnreadableError as error:
        raise UsageError(f"{path}: {error}") from error


def _read_table(path: Path) -> Spectra:
    table = read_table(path)
    named = [index for index, name in enumerate(table.columns) if name]
    numeric = _numeric_columns(table)
    for index in named:
        if heading := _WAVELENGTH_COLUMN.fullmatch(column_key(table.columns[index])):
            others = [other for other in named if other != index and other in numeric]
            numbers = _numbers(table, [index, *others])
            names = [table.columns[other] for other in others]
            return _checked(names, stated_wavelengths(numbers[:, 0], heading[1] or ""), numbers[:, 1:].T)
    headings = {i: found[1] for i in named if (found := _WAVELENGTH_HEADING.fullmatch(table.columns[i]))}
    text_columns = [table.columns[index] for index in named if index not in headings]
    if len(headings) < 2 or not text_columns:
        raise UnreadableError(
            "a table of spectra needs a `wavelength` column, or wavelengths as its headings"
        )
    name_column = next(
        (key for key in ("spectrum", "name", "label") if key in table.positions), text_columns[0]
    )
    numbers = _numbers(table, list(headings))
    bands = stated_wavelengths(text.replace(",", ".") for text in headings.values())
    return _checked([row.get(name_column) for row in table.rows()][-len(numbers) :], bands, numbers)


def _numeric_columns(table: UserTable) -> set[int]:
    """Those where a cell starts as a number does. The others are empty, or notes."""
    first_rows = islice(table.rows(), _SURVEY_ROWS)
    return {index for row in first_rows for index, cell in enumerate(row.cells) if _NUMERIC.match(cell)}


def _numbers(table: UserTable, columns: Sequence[int]) -> NDArray[np.float64]:
    rows: list[NDArray[np.float64]] = []
    for row in table.rows():
        if not rows and not any(_NUMERIC.match(cell) for cell in row.cells):
            continue  # Units, under the headings.
        rows.append(np.array([row.number(row.cells[column]) for column in columns]))
        _check_count(len(rows) * len(columns))
    return np.array(rows).reshape(len(rows), len(columns))


def _read_library(path: Path) -> Spectra:
    header_path = cube_files.header_of(path)
    if header_path is None:
        raise UnreadableError("spectra are read from a table, or from an ENVI library with its .hdr file")
    header = envi.read_header(header_path)
    if not envi.is_library(header):
        raise UnreadableError("this is an ENVI cube, not a library of spectra")
    # A library is an image of one band, with a row for each spectrum and a column for each wavelength.
    image = envi.open_envi(header_path, header)
    _check_count(image.length("y") * image.length("x"))
    white = float(str(header.get("reflectance scale factor", 1)))
    if not white > 0:
        raise UnreadableError("the header's reflectance scale factor must be above 0")
    values = read_window(image, [0], None, 1)[..., 0] / white
    names = header.get("spectra names") or [str(number + 1) for number in range(len(values))]
    if not isinstance(names, list) or len(names) != len(values) or len(image.stated) != values.shape[1]:
        raise UnreadableError("the header needs a name for each spectrum and a wavelength for each sample")
    measured = np.isfinite(values).any(axis=1)
    shared = np.isfinite(values[measured]).all(axis=0)
    bands = np.array(image.stated)[shared].tolist()
    return _checked(np.array(names)[measured].tolist(), bands, values[measured][:, shared])


def _check_count(values: int) -> None:
    if values > MAX_VALUES:
        raise UnreadableError(f"the spectra hold more than the limit of {MAX_VALUES:,} values")


def _checked(names: Sequence[str], bands: Sequence[str], values: NDArray[np.float64]) -> Spectra:
    if not values.size or len(bands) < 2:
        raise UnreadableError("there must be a spectrum with two or more wavelengths, from 200 to 3000 nm")
    wavelengths, order = np.unique(np.array(bands, float), return_index=True)
    if len(wavelengths) < len(bands):
        raise UnreadableError("a wavelength occurs twice; give each spectrum a column of its own")
    # By the middle of each spectrum, so that one noisy value does not change the unit of all.
    brightest = np.median(values, axis=1).max()
    if brightest > 100 * MOST_REFLECTANCE:
        raise UnreadableError("the values must be reflectance, from 0 to 1 or in per cent, not raw counts")
    scale = 100 if brightest > MOST_REFLECTANCE else 1
    return Spectra(tuple(names), wavelengths, values[:, order].astype(np.float64) / scale)

"""The raw rows of a user's table: a delimited text file, or the sheets of a workbook."""

import csv
import datetime
import json
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from foliolens.errors import UsageError

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

PADDING = " \0\t\r\n\u00a0\u200b\ufeff"
DELIMITERS = ",;\t|"
# A workbook is read whole. Excel's million rows of ten short cells come to half of this.
MAX_WORKBOOK_BYTES = 1_000_000_000
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class RawRow(NamedTuple):
    line: int
    """Counted from 1, as an editor or a spreadsheet shows it."""
    cells: list[str]
    """Trimmed; at least one is filled."""
    problem: str = ""


@dataclass(frozen=True)
class Sheet:
    """A workbook's sheet, which has a `name`; or a text file as it reads with one `delimiter`."""

    rows: Callable[[], Iterator[RawRow]]
    name: str = ""
    delimiter: str = ""


def is_workbook(path: Path) -> bool:
    return _start(path).startswith(_WORKBOOK_STARTS)


def text_sheets(path: Path) -> list[Sheet]:
    """One for each delimiter that the file might have."""
    return [Sheet(partial(_text_rows, path, delimiter), delimiter=delimiter) for delimiter in DELIMITERS]


def workbook_sheets(path: Path) -> list[Sheet]:
    """The visible sheets of an Excel or OpenDocument workbook."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as packed:
                if sum(part.file_size for part in packed.filelist) > MAX_WORKBOOK_BYTES:
                    raise UsageError(f"{path} unpacks to more than the limit of 1 GB; save it as 'CSV UTF-8'")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
            names = [sheet.name for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == shown]
            return [Sheet(_workbook_rows(workbook, name).__iter__, name) for name in names]
    except (CalamineError, zipfile.BadZipFile, OSError) as error:
        raise UsageError(f"{path} is no workbook, or is damaged or has a password ({error})") from error


def text_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding=json.detect_encoding(_start(path)), newline="") as text:
            yield from text
    except UnicodeError as error:
        raise UsageError(
            f"{path} is not in a Unicode encoding; save it as 'CSV UTF-8', or as an Excel workbook"
        ) from error
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(4)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def _text_rows(path: Path, delimiter: str) -> Iterator[RawRow]:
    """A quote that is never closed spoils only its own line: the lines that it swallowed are read again."""
    lines = enumerate(text_lines(path), 1)
    taken: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterable[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for record in csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True):
                cells, number = [cell.strip(PADDING) for cell in record], taken[0][0]
                taken.clear()
                if any(cells):
                    yield RawRow(number, cells)
            return
        except csv.Error as error:
            (number, text), *swallowed = taken
            again.extendleft(reversed(swallowed))
            taken.clear()
            cells = [cell.strip(PADDING + '"') for cell in text.split(delimiter)]
            yield RawRow(number, cells, f"a quote is out of place ({error})")


def _workbook_rows(workbook: "CalamineWorkbook", name: str) -> list[RawRow]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # OpenDocument.
        sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
    top, left = sheet.start or (0, 0)
    grid = [list(map(_cell_text, row)) for row in sheet.to_python()]
    # A cell that is merged down several rows, such as the shelfmark of a recto and a verso, is in each.
    for (first, column), (last, _) in merged:
        rows = [row for row in grid[max(first - top, 0) : last - top + 1] if first >= top and column >= left]
        for row in (row for row in rows[1:] if column - left < len(row) and any(row)):
            row[column - left] = rows[0][column - left]
    return [RawRow(top + number, cells) for number, cells in enumerate(grid, 1) if any(cells)]


def _cell_text(value: object) -> str:
    """As a spreadsheet shows it: a whole number has no `.0`, and a day no time."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip(PADDING)

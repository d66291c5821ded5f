"""The one reader of users' tables, as people and spreadsheets save them: CSV files and workbooks."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from foliolens.errors import UsageError
from foliolens.learning.sheets import PADDING, RawRow, Sheet, is_workbook, text_sheets, workbook_sheets

SURVEY_ROWS = 30
"""The header is sought among so many of the first rows."""
_NAMES_SUGGESTED = 3
_FILE_OR_ADDRESS = re.compile(r"[a-z0-9]+://.*|.+\.[a-z][a-z0-9]{2,3}", re.IGNORECASE)
_THREE_DIGITS_AFTER_COMMA = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """`Band nm`, `band-nm` and `BAND_NM` are one column; labels and groups are compared in the same way."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip(PADDING + ".").casefold())


@dataclass(frozen=True)
class Row:
    table: "UserTable"
    line: int
    cells: tuple[str, ...]
    """One for each of the table's columns, trimmed."""
    problem: str = ""
    """Why its cells cannot be trusted."""

    @property
    def place(self) -> str:
        """Such as `list.csv, line 4`; no other row of the table has the same."""
        return self.table.place_of(self.line)

    def get(self, column: str) -> str:
        """Blank where the table has no such column."""
        index = self.table.positions.get(column_key(column))
        return "" if index is None else self.cells[index]

    def others(self, taken: Collection[str]) -> dict[str, str]:
        """The named columns whose keys are not in `taken`, under their names as written."""
        pairs = zip(self.table.columns, self.cells, strict=True)
        return {name: cell for name, cell in pairs if name and column_key(name) not in taken}

    def number(self, cell: str) -> float:
        """A cell's value, with a decimal point or a decimal comma."""
        text = re.sub(r"[\s']", "", normalize("NFKC", cell)).replace("\u2212", "-")
        if "," in text and "." in text:
            text = text.replace(min(",.", key=text.rindex), "")
        elif self.table.sheet.delimiter != ";" and _THREE_DIGITS_AFTER_COMMA.fullmatch(text):
            raise self.error(f"{cell!r} could hold a decimal comma or thousands; write it without the comma")
        try:
            value = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{cell!r} is not a number")
        return value / 100 if text.endswith("%") else value

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place}: {problem}")


@dataclass(frozen=True)
class UserTable:
    path: Path
    sheet: Sheet
    header_line: int
    columns: tuple[str, ...]
    """As written, trimmed."""
    positions: dict[str, int]
    """By `column_key`."""
    key: str
    """The best of the expected columns that it has."""
    further: tuple["UserTable", ...] = ()
    """The workbook's later sheets of the same kind, whose columns may stand in another order."""

    def place_of(self, line: int) -> str:
        return (
            f"{self.path}, sheet {self.sheet.name}, row {line}"
            if self.sheet.name
            else f"{self.path}, line {line}"
        )

    def rows(self, with_bad: bool = False) -> Iterator[Row]:
        """Streamed, without empty rows, `#` comments and repeats of the header.

        A row that cannot be split into the columns raises UsageError, or `with_bad` comes with its `problem`.
        """
        width, delimiter = len(self.columns), self.sheet.delimiter
        for line, cells, problem in self.sheet.rows():
            if any(cells[width:]) and not problem:
                problem = f"more cells than columns; put quotes around a cell that holds {delimiter!r}"
            row = Row(self, line, (*cells, *[""] * (width - len(cells)))[:width], problem)
            is_comment = cells[0].startswith(("# ", "```")) and not any(cells[1:])
            if line <= self.header_line or row.cells == self.columns or is_comment:
                continue
            if problem and not with_bad:
                raise row.error(problem)
            yield row
        for table in self.further:
            yield from table.rows(with_bad)


class _Header(NamedTuple):
    merit: tuple[int, ...]
    """The greater, the more like a header."""
    key: str
    """The best of the expected columns that it has."""
    row: RawRow
    sheet: Sheet


def read_table(path: Path, expected: Collection[str] = ()) -> UserTable:
    """Finds the delimiter or the sheet, and the header below any title rows. Raises UsageError.

    The header names one of the `expected` columns, which are given best first; with none expected, it is the
    first row about as wide as the table. Every sheet that has the same expected column is read.
    """
    keys, in_workbook = [column_key(name) for name in expected], is_workbook(path)
    sheets = workbook_sheets(path) if in_workbook else text_sheets(path)
    headers = [header for sheet in sheets if (header := _header(sheet, keys))]
    if not headers:
        wanted = " or ".join(f"`{name}`" for name in islice(expected, _NAMES_SUGGESTED))
        raise UsageError(f"{path} has no header row" + (f" with a column {wanted}" if wanted else ""))
    best = max(headers, key=lambda header: header.merit)
    if not in_workbook or not keys:
        return _table(path, headers[0] if in_workbook else best)
    first, *further = (_table(path, header) for header in headers if header.key == best.key)
    return replace(first, further=tuple(further))


def _header(sheet: Sheet, keys: list[str]) -> _Header | None:
    """A title row such as `Source, Library of Congress` also names a column, but has no file below that."""
    rows = list(islice(sheet.rows(), SURVEY_ROWS))
    usual_width = next(iter(Counter(_filled(row) for row in reversed(rows)).most_common(1)), (0, 0))[0]
    headers: dict[tuple[str, ...], _Header] = {}
    for row, below in pairwise([*rows, RawRow(0, [])]):
        names = tuple(map(column_key, row.cells))
        named, is_wide = [key for key in keys if key in names], _filled(row) >= max(usual_width - 1, 2)
        if row.problem or not (named if keys else is_wide):
            continue
        first_cells = [cell for key in named for cell in below.cells[names.index(key) :][:1]]
        signs = (
            not any(map(_FILE_OR_ADDRESS.fullmatch, row.cells)),
            any(map(_FILE_OR_ADDRESS.fullmatch, first_cells)),
            _filled(row) >= usual_width,
            -keys.index(named[0]) if named else 0,
        )
        agreeing = sum(len(later.cells) == len(row.cells) for later in rows if later.line >= row.line)
        merit = (_filled(row) > 1, *(signs if keys else ()), -row.line, agreeing)
        headers.setdefault(names, _Header(merit, named[0] if named else "", row, sheet))
    return max(headers.values(), key=lambda header: header.merit, default=None)


def _filled(row: RawRow) -> int:
    return sum(map(bool, row.cells))


def _table(path: Path, header: _Header) -> UserTable:
    line, columns, _ = header.row
    positions = {column_key(name): index for index, name in enumerate(columns) if name}
    table = UserTable(path, header.sheet, line, tuple(columns), positions, header.key)
    names = Counter(column_key(name) for name in columns if name)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"{table.place_of(line)}: two columns are named `{repeated[0]}`; rename one")
    return table

"""The one reader of users' CSV tables, as people and spreadsheets save them."""

import csv
import json
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from foliolens.errors import UsageError

_DELIMITERS = ",;\t|"
_SURVEY_LINES = 30
_PADDING = " \0\t\r\n\u00a0\u200b\ufeff"
_THREE_DIGITS_AFTER_COMMA = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """`Band nm`, `band-nm` and `BAND_NM` are one column; labels and groups are compared in the same way."""
    return re.sub(r"[\s_-]+", "_", normalize("NFKC", name).strip(_PADDING + ".").casefold())


@dataclass(frozen=True)
class Row:
    table: "UserTable"
    line: int
    cells: tuple[str, ...]
    """One for each of the table's columns, trimmed."""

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
        elif self.table.delimiter != ";" and _THREE_DIGITS_AFTER_COMMA.fullmatch(text):
            raise self.error(f"{cell!r} could hold a decimal comma or thousands; write it without the comma")
        try:
            value = float(text.removesuffix("%").replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.error(f"{cell!r} is not a number")
        return value / 100 if text.endswith("%") else value

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.table.path}, line {self.line}: {problem}")


@dataclass(frozen=True)
class UserTable:
    path: Path
    delimiter: str
    header_line: int
    columns: tuple[str, ...]
    """As written, trimmed."""
    positions: dict[str, int]
    """By `column_key`."""

    def rows(self) -> Iterator[Row]:
        """Streamed, without empty rows, `#` comments and repeats of the header."""
        width = len(self.columns)
        for line, cells in _records(text_lines(self.path), self.delimiter, self.path):
            row = Row(self, line, (*cells, *[""] * (width - len(cells)))[:width])
            if line <= self.header_line or row.cells == self.columns:
                continue
            if cells[0].startswith("# ") and not any(cells[1:]):
                continue
            if any(cells[width:]):
                raise row.error(
                    f"more cells than columns; put quotes around a cell that holds {self.delimiter!r}"
                )
            yield row


def text_lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UsageError(f"{path} is a workbook or an archive; save the table as 'CSV UTF-8'")
        with path.open(encoding=json.detect_encoding(start), newline="") as text:
            yield from text
    except UnicodeError as error:
        raise UsageError(f"{path} is not in a Unicode encoding; save it as 'CSV UTF-8'") from error
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error


def _records(
    lines: Iterable[str], delimiter: str, path: Path, strict: bool = True
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        for record in reader:
            cells = [cell.strip(_PADDING) for cell in record]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise UsageError(f"{path}, line {reader.line_num}: a quote is out of place ({error})") from error


def read_table(path: Path, expected: Collection[str] = ()) -> UserTable:
    """Finds the delimiter, and the header below any title rows.

    The header is the first row that names one of the `expected` columns; with none expected, the first row
    about as wide as the table.
    """
    head = list(islice(text_lines(path), _SURVEY_LINES))
    keys = {column_key(name) for name in expected}
    candidates = []
    for delimiter in _DELIMITERS:
        records = list(_records(head, delimiter, path, strict=False))
        widths = Counter(sum(map(bool, cells)) for _, cells in reversed(records))
        for line, cells in records:
            filled = sum(map(bool, cells))
            usual = widths.most_common(1)[0][0]
            if keys & set(map(column_key, cells)) if keys else filled >= max(usual - 1, 2):
                agreeing = sum(len(later) == len(cells) for at, later in records if at >= line)
                candidates.append(((filled > 1, -line, agreeing), delimiter, line, cells))
                break
    if not candidates:
        wanted = " or ".join(f"`{name}`" for name in expected)
        raise UsageError(f"{path} has no header row" + (f" with a column {wanted}" if wanted else ""))
    _, delimiter, line, columns = max(candidates, key=lambda candidate: candidate[0])
    names = Counter(column_key(name) for name in columns if name)
    if repeated := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"{path}, line {line}: two columns are named `{repeated[0]}`; rename one")
    positions = {column_key(name): index for index, name in enumerate(columns) if name}
    return UserTable(path, delimiter, line, tuple(columns), positions)

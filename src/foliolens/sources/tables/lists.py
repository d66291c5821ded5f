"""Lists of sources: a text file with one on each line, or a table whose other columns describe them."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from foliolens.errors import UsageError
from foliolens.learning.tables import Row, column_key, read_table, text_lines
from foliolens.sources.local.files import is_page_file, suffix_of
from foliolens.sources.local.folders import absolute
from foliolens.sources.locations import is_path, scheme_of

TEXT_SUFFIXES = (".txt", ".lst", ".list")
LIST_SUFFIXES = (*TEXT_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xls", ".ods")
# In order of preference: a table with `file` may well use `url` or `source` for where the file came from.
SOURCE_COLUMNS = ("file", "path", "filename", "file_name", "image", "manifest", "url", "source")
_UNICODE_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_KNOWN_COLUMNS = {"title", "date", "lccn", "edition", "page_number", "link", "label", "shelfmark", "side"}
_KNOWN_COLUMNS |= {"page", "capture", "band_nm"}


@dataclass(frozen=True)
class Entry:
    source: str
    record: dict[str, str] = field(default_factory=dict)
    error: str | None = None


def is_list(source: str) -> bool:
    return suffix_of(source) in LIST_SUFFIXES and is_path(source) and os.path.isfile(absolute(source))  # noqa: PTH113


def read_list(source: str) -> Iterator[Entry]:
    """Streamed. A list that cannot be read to its end gives a last entry with the cause."""
    path, folder = Path(absolute(source)), os.path.dirname(source)  # noqa: PTH120
    try:
        entries = _line_entries(path, folder) if _is_plain(path) else _row_entries(path, folder)
        yield next(entries, Entry(source, error="the list is empty"))
        yield from entries
    except UsageError as error:
        yield Entry(source, error=str(error))


def _is_plain(path: Path) -> bool:
    """Whatever its suffix, a list is a table if it has a header."""
    try:
        read_table(path, SOURCE_COLUMNS)
    except UsageError:
        first = _unquoted(next(filter(str.strip, text_lines(path)), ""))
        is_one_source = is_page_file(first) or bool(scheme_of(first) and not set(first) & set(";\t"))
        if suffix_of(path.name) in TEXT_SUFFIXES or is_one_source or not first:
            return True
        raise
    return False


def _line_entries(path: Path, folder: str) -> Iterator[Entry]:
    for line in map(_unquoted, text_lines(path)):
        if line and not line.startswith("#"):
            yield Entry(_placed(line, folder))


def _row_entries(path: Path, folder: str) -> Iterator[Entry]:
    table = read_table(path, SOURCE_COLUMNS)
    columns = [name for name in SOURCE_COLUMNS if name in table.positions]
    keys = [column_key(name) for name in table.columns]
    names = [key if key in _KNOWN_COLUMNS else name for key, name in zip(keys, table.columns, strict=True)]
    for row in table.rows():
        yield _row_entry(row, columns, names, folder)


def _row_entry(row: Row, columns: list[str], names: list[str], folder: str) -> Entry:
    """A table may mix local files and web addresses, each kind in a column of its own."""
    cells = {column: row.cells[row.table.positions[column]] for column in columns}
    column = next(
        (name for name, cell in cells.items() if cell and (name == columns[0] or scheme_of(cell))), ""
    )
    taken = row.table.positions[column or columns[0]]
    record = {name: row.cells[index] for index, name in enumerate(names) if name and index != taken}
    if not column:
        return Entry(f"{row.table.path}, line {row.line}", record, f"the row has no `{columns[0]}`")
    return Entry(_placed(cells[column], folder), record)


def _unquoted(line: str) -> str:
    """Windows puts quotes around a copied path."""
    return line.strip().strip('"')


def _placed(source: str, folder: str) -> str:
    """A relative path starts at the list; or, as `find` writes them, at the working folder."""
    if not is_path(source):
        return source
    path = source.replace("\\", os.sep)
    beside = path if path.startswith("~") else os.path.join(folder, path)  # noqa: PTH118
    if os.path.lexists(beside):
        return beside
    # macOS writes an accented letter in two parts, and other systems in one.
    others = [*(unicodedata.normalize(form, beside) for form in _UNICODE_FORMS), path]
    return next(filter(os.path.lexists, others), beside)

"""Lists of sources: a file with one on each line, or a table whose other columns describe them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, takewhile
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.learning.sheets import is_workbook, text_lines, workbook_sheets
from foliolens.learning.tables import SURVEY_ROWS, Row, UserTable, column_key, read_table
from foliolens.sources.local.files import TABLE_SUFFIXES, is_page_file
from foliolens.sources.local.folders import absolute
from foliolens.sources.local.names import suffix_of
from foliolens.sources.locations import is_path, scheme_of
from foliolens.sources.tables.paths import PathFinder

TEXT_SUFFIXES = (".txt", ".lst", ".list")
LIST_SUFFIXES = (*TEXT_SUFFIXES, *TABLE_SUFFIXES)
# In order of preference: a table with `file` may well use `url` or `source` for where the file came from.
SOURCE_COLUMNS = (
    *("file", "path", "filename", "file_name", "filepath", "file_path", "image_file", "image_name", "image"),
    *("manifest", "url", "source", "photo", "photograph"),
)
_KNOWN_COLUMNS = {"title", "date", "lccn", "edition", "page_number", "link", "label", "shelfmark", "side"}
_KNOWN_COLUMNS |= {"page", "capture", "band_nm"}
_DATE_COLUMNS = ("issue_date", "date_of_issue", "date_issued", "publication_date", "datum", "year")
_OTHER_SPELLINGS = {"shelf_mark": "shelfmark"}


@dataclass(frozen=True)
class Entry:
    source: str
    record: dict[str, str] = field(default_factory=dict)
    error: str | None = None


def is_list(source: str) -> bool:
    return suffix_of(source) in LIST_SUFFIXES and is_path(source) and os.path.isfile(absolute(source))  # noqa: PTH113


def read_list(source: str, folders: Sequence[str] = ()) -> Iterator[Entry]:
    """Streamed. A bad row is an entry with the cause, and so is a list that cannot be read to its end.

    Files that are not beside the list are also sought in `folders`.
    """
    path, finder = Path(absolute(source)), PathFinder(os.path.dirname(source), folders)  # noqa: PTH120
    try:
        table = _table(path, finder)
        entries = _row_entries(table, finder) if table else _line_entries(path, finder)
        yield next(entries, Entry(source, error="the list is empty"))
        yield from entries
    except UsageError as error:
        yield Entry(source, error=str(error))


def _table(path: Path, finder: PathFinder) -> UserTable | None:
    """Whatever its suffix, a list is a table if it has a header. None for a plain list."""

    def is_source(line: str) -> bool:
        is_address = bool(scheme_of(line)) and not set(line) & set(";\t")
        return is_address or is_page_file(line) or bool(finder.find_exactly(line))

    try:
        table = read_table(path, SOURCE_COLUMNS)
    except UsageError:
        first = next((line for _, line in _lines(path) if not line.startswith("#")), "")
        if suffix_of(path.name) in TEXT_SUFFIXES or not first or is_source(first):
            return None
        if named := _by_its_files(path):
            return named
        raise
    if sum(map(bool, table.columns)) > 1:
        return table
    # `image` alone on a line may be a folder's name. It is no header if it exists, or follows a source.
    head = takewhile(lambda line: line[0] <= table.header_line, islice(_lines(path), SURVEY_ROWS))
    *above, header = [line for _, line in head] or [""]
    names_a_folder = suffix_of(path.name) in TEXT_SUFFIXES and is_source(header)
    return None if names_a_folder or any(map(is_source, above)) else table


def _by_its_files(path: Path) -> UserTable | None:
    """A table whose one column of picture files has a name of its own, such as `Datei` or `Scan name`."""
    with suppress(UsageError):
        table = read_table(path)
        rows = [row.cells for row in islice(table.rows(with_bad=True), SURVEY_ROWS)]
        of_files = [
            at
            for at, name in enumerate(table.columns)
            if not is_page_file(name) and 2 * sum(is_page_file(cells[at]) for cells in rows) > len(rows)
        ]
        if len(of_files) == 1 and table.columns[of_files[0]]:
            return read_table(path, [table.columns[of_files[0]]])
    return None


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank, with their numbers. Windows puts quotes around a copied path."""
    if is_workbook(path):
        rows = (row for sheet in workbook_sheets(path) for row in sheet.rows())
        return ((row.line, "\t".join(row.cells).strip().strip('"')) for row in rows)
    stripped = (line.strip().strip('"') for line in text_lines(path))
    return ((number, line) for number, line in enumerate(stripped, 1) if line)


def _line_entries(path: Path, finder: PathFinder) -> Iterator[Entry]:
    for _, line in _lines(path):
        if not line.startswith("#") or finder.find_exactly(line):
            yield _entry(line, {}, finder)


def _row_entries(table: UserTable, finder: PathFinder) -> Iterator[Entry]:
    return (_row_entry(row, finder) for row in table.rows(with_bad=True))


def _row_entry(row: Row, finder: PathFinder) -> Entry:
    """A table may mix local files and web addresses, each kind in a column of its own."""
    if row.problem:
        return Entry(row.place, error=row.problem)
    columns, names = _layout(row.table.columns, row.table.key)
    taken = next(
        (at for at in columns if (cell := row.cells[at]) and (at == columns[0] or scheme_of(cell))), None
    )
    record = {
        name: row.cells[at].replace("\u00a0", " ")
        for at, name in enumerate(names)
        if name and at != (columns[0] if taken is None else taken)
    }
    if (dated := _date_column(row.table.columns)) is not None:
        record["date"] = row.cells[dated]
    if taken is None:
        return Entry(row.place, record, f"the row has no `{row.table.columns[columns[0]]}`")
    return _entry(row.cells[taken].strip('"'), record, finder)


def _entry(cell: str, record: dict[str, str], finder: PathFinder) -> Entry:
    source = finder.find(cell)
    if is_path(source) and not os.path.lexists(source) and (rivals := finder.rivals(cell))[1:]:
        problem = (
            f"{len(rivals)} files fit this name, such as {rivals[0]} and {rivals[1]}; give its folder too"
        )
        return Entry(source, record, problem)
    return Entry(source, record)


@lru_cache(maxsize=1)
def _layout(header: tuple[str, ...], found_by: str) -> tuple[list[int], list[str]]:
    """Where the sources may stand, best first; and the name that each column has in a record."""
    keys = [_OTHER_SPELLINGS.get(key, key) for key in map(column_key, header)]
    names = [key if key in _KNOWN_COLUMNS else name for key, name in zip(keys, header, strict=True)]
    return [keys.index(name) for name in SOURCE_COLUMNS if name in keys] or [keys.index(found_by)], names


@lru_cache(maxsize=1)
def _date_column(header: tuple[str, ...]) -> int | None:
    """The column that serves as `date` in a table that has none of that name."""
    keys = list(map(column_key, header))
    return None if "date" in keys else next((keys.index(key) for key in _DATE_COLUMNS if key in keys), None)

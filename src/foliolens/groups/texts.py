"""Users' tables of texts: one to be grouped, or a list of known poems that names the groups."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from foliolens.errors import UsageError
from foliolens.grouping import TextGrouping
from foliolens.learning.reports import Progress
from foliolens.learning.tables import Row, read_table
from foliolens.output.wording import counted

NAME_COLUMNS = ("name", "title", "poem", "id")
"""Of a known text; the first that is filled counts. With none, its first line is its name."""
OPENING_CHARACTERS = 80
_CHARACTERS_PER_STEP = 1 << 18


class Known(NamedTuple):
    name: str
    text: str


def opening_of(text: str) -> str | None:
    return text.lstrip().partition("\n")[0][:OPENING_CHARACTERS].rstrip() or None


def _rows(path: Path, *needed: str) -> Iterator[Row]:
    table = read_table(path, ("text",))
    for column in needed:
        if column not in table.positions:
            raise UsageError(f"{path} has no column `{column}`; it has {', '.join(table.columns)}")
    return table.rows()


def _with_progress(rows: Iterator[Row], file_size: int, progress: Progress) -> Iterator[Row]:
    """Rows cannot be counted without reading them, so the bar follows their share of the file's size."""
    characters = 0
    for step in progress(range(0, file_size, _CHARACTERS_PER_STEP), "Reading the table"):
        while characters < step + _CHARACTERS_PER_STEP and (row := next(rows, None)):
            characters += sum(map(len, row.cells))
            yield row
    yield from rows


def signed_rows(
    path: Path, grouping: TextGrouping, progress: Progress
) -> tuple[dict[str, str | None], list[bytes]]:
    """From the columns `id` and `text`: each row's opening by its id, and the signatures in that order."""
    openings: dict[str, str | None] = {}
    signatures = []
    for row in _with_progress(_rows(path, "id"), path.stat().st_size, progress):
        if not (name := row.get("id")):
            raise row.error("the `id` is blank; give each row an id of its own")
        if name in openings:
            raise row.error(f"the id {name!r} is used twice; give each row an id of its own")
        openings[name] = opening_of(row.get("text"))
        signatures.append(grouping.sign_text(row.get("text")))
    if not signatures:
        raise UsageError(f"{path} has no rows")
    return openings, signatures


def read_known(path: Path) -> list[Known]:
    known = []
    for row in _rows(path):
        name = next(filter(None, map(row.get, NAME_COLUMNS)), opening_of(row.get("text")) or "")
        known.append(Known(" ".join(name.split()), row.get("text")))
    return known


def signed_known(known: Iterable[Known], grouping: TextGrouping) -> tuple[dict[bytes, str], list[str]]:
    """Names by signature, and warnings."""
    names: dict[bytes, str] = {}
    unusable = []
    for name, text in known:
        if signature := grouping.sign_text(text):
            names.setdefault(signature, name)
        else:
            unusable.append(name)
    warning = f"too short to name a group: {counted(len(unusable), 'known text')}, such as "
    return names, [warning + repr(name) for name in unusable[:1]]

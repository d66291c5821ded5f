"""Reads a run: one SQLite file of the machine's answers, with the settings that made them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

import msgspec

from foliolens.errors import UsageError
from foliolens.findings import PageResult
from foliolens.registry import result_from_json
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef

FORMAT_VERSION = 1
FILE_NAME = "run.sqlite"
BUSY_SECONDS = 30

SCHEMA = """
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,  -- in the order that the sources gave
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    stamp INTEGER NOT NULL,  -- checksum of the reference: the page is redone when it changes
    status TEXT NOT NULL,
    found INTEGER NOT NULL,
    warned INTEGER NOT NULL,
    title TEXT NOT NULL,
    date TEXT NOT NULL,
    ref TEXT NOT NULL,
    result TEXT NOT NULL,
    UNIQUE (location, page)
);
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
CREATE INDEX findings_by_score ON findings (score);
-- Failures of a source rather than of a page, which go once the same request lists without them.
CREATE TABLE listing_failures (
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    request TEXT NOT NULL,
    attempt INTEGER NOT NULL
);
"""

_REF_DECODER = msgspec.json.Decoder(PageRef)


@dataclass(frozen=True)
class StoredPage:
    id: int
    ref: PageRef
    result: PageResult[Any]


def is_run(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


@contextmanager
def _reading(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise UsageError(f"cannot read the run in {folder}: {error}") from error


def read_about(connection: sqlite3.Connection, folder: Path) -> dict[str, str]:
    """Empty for a run that was never begun."""
    with _reading(folder):
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise UsageError(f"the run in {folder} was written by a newer foliolens; upgrade to open it")
        about = dict(connection.execute("SELECT name, value FROM about")) if version else {}
        if about:
            Settings.from_json(about["settings"])  # Damage shows here, where it gets its message.
        return about


def _address(folder: Path) -> str:
    """SQLite needs to write beside the file, unless it is told that no one else does."""
    at_rest = not os.access(folder, os.W_OK) and not (folder / f"{FILE_NAME}-wal").exists()
    return f"file:{quote(os.fsencode(folder / FILE_NAME), safe='')}?immutable={int(at_rest)}"


class Run:
    """A run opened for reading, which is safe while a scan writes to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not is_run(folder):
            raise UsageError(f"{folder} is not a run; make one with --run {folder}")
        with _reading(folder):
            self.connection = sqlite3.connect(
                _address(folder), BUSY_SECONDS, check_same_thread=False, uri=True
            )
        try:
            self.about = read_about(self.connection, folder)
            if not self.about:
                raise UsageError(f"the run in {folder} is empty; run its scan again")
        except UsageError:
            self.connection.close()
            raise
        self.settings = Settings.from_json(self.about["settings"])
        self.model_id = self.about["model"]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Damage shows only when a query reaches it, wherever in the block that is."""
        self.connection.close()
        if isinstance(error, sqlite3.DatabaseError):
            with _reading(self.folder):
                raise error

    def pages(self, where: str = "1", values: tuple[object, ...] = ()) -> Iterator[StoredPage]:
        """Streamed in the sources' order. `where` is SQL of ours, never a user's text."""
        with _reading(self.folder):
            query = f"SELECT id, ref, result FROM pages WHERE {where} ORDER BY id"
            for number, ref, result in self.connection.execute(query, values):
                yield StoredPage(
                    number, _REF_DECODER.decode(ref), result_from_json(result, self.settings.analysis.name)
                )

    def page(self, number: int) -> StoredPage | None:
        return next(iter(list(self.pages("id = ?", (number,)))), None)

    def record_names(self) -> list[str]:
        """Every name that some page's record has, in the order first met."""
        query = "SELECT DISTINCT key FROM pages, json_each(result, '$.record')"
        return [name for (name,) in self.connection.execute(query)]

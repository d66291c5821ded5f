"""The tables of a run, and how its two SQLite files are opened."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from foliolens.errors import UsageError

FORMAT_VERSION = 2
FILE_NAME = "run.sqlite"
LOCK_NAME = "run.lock"
BUSY_SECONDS = 30

TABLES = """
CREATE TABLE about (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE setups (  -- Each model and settings that pages were read with. Every --redo begins a new one.
    id INTEGER PRIMARY KEY,
    settings TEXT NOT NULL,
    model TEXT NOT NULL,
    reference_digests TEXT NOT NULL
);
CREATE TABLE scans (  -- Each list of sources that was asked for.
    id INTEGER PRIMARY KEY,
    request TEXT NOT NULL,
    finished INTEGER NOT NULL,
    redo_setup INTEGER  -- of a redo that is still to be finished
);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    identity TEXT NOT NULL UNIQUE,  -- what decisions refer to
    replaced TEXT NOT NULL,  -- identity of the decided page that stood here before
    -- What it holds
    content TEXT NOT NULL,  -- empty for a page that failed
    inputs TEXT NOT NULL,  -- empty while the page waits to be read again
    thumbnail TEXT NOT NULL,  -- of an image on the web
    -- Where it was last listed, and as what
    sort_key TEXT NOT NULL,
    record_key TEXT NOT NULL,
    stamp TEXT NOT NULL,
    unlisted INTEGER NOT NULL DEFAULT 0,  -- its source has since been listed without it
    source TEXT NOT NULL,
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    title TEXT NOT NULL,
    date TEXT NOT NULL,
    -- What was found
    setup INTEGER NOT NULL,
    scan INTEGER NOT NULL,
    pictures TEXT NOT NULL,  -- names the folders that its figure and cut-outs were saved in
    status TEXT NOT NULL,
    found INTEGER NOT NULL,
    warned INTEGER NOT NULL,
    ref TEXT NOT NULL,
    result TEXT NOT NULL
);
CREATE INDEX pages_in_order ON pages (sort_key, record_key);
CREATE INDEX pages_by_content ON pages (content, record_key);
CREATE INDEX pages_by_setup ON pages (status, setup);
CREATE INDEX pages_by_title ON pages (title, date, status, found, warned);
CREATE TABLE findings (
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    position INTEGER NOT NULL,  -- index in the result's findings
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    text TEXT NOT NULL,  -- as `searchable` gives it
    PRIMARY KEY (page_id, position)
) WITHOUT ROWID;
CREATE INDEX findings_by_score ON findings (score);
CREATE TABLE signatures (  -- For grouping: MessagePack of their version, and one for each finding.
    page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
    signatures BLOB NOT NULL
);
CREATE TABLE copies (  -- The other places where a page was listed.
    sort_key TEXT PRIMARY KEY,
    page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    inputs TEXT NOT NULL,
    stamp TEXT NOT NULL,
    ref TEXT NOT NULL
);
CREATE INDEX copies_by_page ON copies (page_id);
CREATE TABLE displaced (  -- Pages whose place another image took, until the scan ends: they may have moved.
    id INTEGER PRIMARY KEY,
    content TEXT NOT NULL,
    row TEXT NOT NULL,
    signatures BLOB
);
CREATE INDEX displaced_by_content ON displaced (content)
"""


def execute_all(connection: sqlite3.Connection, statements: str) -> None:
    """Unlike `executescript`, this stays within the open transaction."""
    for statement in statements.split(";\n"):
        connection.execute(statement)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Holds the file's write lock from the start. Inside another transaction it is part of that one."""
    if connection.in_transaction:
        yield
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        yield


def version_of(connection: sqlite3.Connection) -> int:
    """0 for a file that was never begun."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def connect(path: Path, newest: int, upgrade: Callable[[sqlite3.Connection], None]) -> sqlite3.Connection:
    """Opens one of a run's files, and brings an older format up to date in one transaction.

    Where the file cannot be written, a temporary copy is upgraded, which can then only be read.
    """
    can_write = os.access(path.parent, os.W_OK) and (os.access(path, os.W_OK) or not path.exists())
    # SQLite needs to write beside the file, unless it is told that no one else does.
    at_rest = not can_write and not any(Path(f"{path}-{log}").exists() for log in ("wal", "journal"))
    address = f"file:{quote(os.fsencode(path), safe='')}?immutable={int(at_rest)}"
    connection = sqlite3.connect(address, BUSY_SECONDS, check_same_thread=False, uri=True)
    try:
        version = version_of(connection)
        if version > newest:
            raise UsageError(f"{path} was written by a newer foliolens; upgrade to open it")
        if 0 < version < newest:
            if not can_write:
                with closing(connection) as original:
                    connection = sqlite3.connect("", check_same_thread=False)
                    original.backup(connection)
            with transaction(connection):
                if version_of(connection) < newest:  # Another process may just have done it.
                    upgrade(connection)
                    connection.execute(f"PRAGMA user_version={newest}")
            if not can_write:
                connection.set_authorizer(_refuse_changes)
    except BaseException:
        connection.close()
        raise
    return connection


def _refuse_changes(action: int, table: str | None, _: str | None, file: str | None, __: str | None) -> int:
    """A change to a temporary copy would seem to be saved. A reader's own temporary tables are allowed."""
    changes = action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
    return (
        sqlite3.SQLITE_DENY if changes and file == "main" and table != "sqlite_master" else sqlite3.SQLITE_OK
    )

"""The file of review decisions: its tables, and the images that its steps were made on."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from foliolens.errors import UsageError
from foliolens.runs import schema
from foliolens.runs.identity import digest_of
from foliolens.runs.rows import UPGRADED

FORMAT_VERSION = 2
FILE_NAME = "decisions.sqlite"

_FIRST_TABLES = """
CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    digest TEXT NOT NULL  -- format 1's own digest, and empty in later rows
);
CREATE INDEX images_by_place ON images (location, page);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- or 'undone', or 'abandoned' once it can no longer be redone
);
CREATE INDEX steps_by_image ON steps (image_id);
CREATE INDEX steps_by_standing ON steps (standing, id, image_id)
"""
_ADDED_IN_FORMAT_2 = """
ALTER TABLE images ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE images ADD COLUMN content TEXT NOT NULL DEFAULT '';
ALTER TABLE images ADD COLUMN record_key TEXT NOT NULL DEFAULT '';
ALTER TABLE steps ADD COLUMN tab TEXT NOT NULL DEFAULT '';
ALTER TABLE steps ADD COLUMN sets_checked INTEGER NOT NULL DEFAULT 1;
CREATE INDEX images_by_identity ON images (identity);
CREATE INDEX images_by_content ON images (content)
"""


class Image(NamedTuple):
    """A page as it was when the first decision on it was made."""

    id: int
    location: str
    page: int
    width: int
    height: int
    fingerprint: str
    digest: str
    identity: str
    content: str
    record_key: str


def upgraded_identity(
    location: str, page: int, width: int | None, height: int | None, fingerprint: str
) -> str:
    """The run and its decisions each work this out, so that they agree whichever is upgraded first."""
    return UPGRADED + digest_of(location, page, width, height, fingerprint)


def _upgrade(connection: sqlite3.Connection) -> None:
    schema.execute_all(connection, _ADDED_IN_FORMAT_2)
    connection.create_function("upgraded_identity", 5, upgraded_identity)
    connection.execute(
        "UPDATE images SET identity = upgraded_identity(location, page, width, height, fingerprint)"
    )


def connect_decisions(path: Path | None) -> sqlite3.Connection:
    """Makes the file if need be. With no path, gives empty tables in memory."""
    # SQLite's default journal and syncing: a commit is on the disk, and a reader leaves no file behind.
    if path is None:
        connection = sqlite3.connect(":memory:", check_same_thread=False)
    else:
        connection = schema.connect(path, FORMAT_VERSION, _upgrade)
    if not schema.version_of(connection):
        with schema.transaction(connection):
            if not schema.version_of(connection):  # Another process may just have done it.
                schema.execute_all(connection, _FIRST_TABLES)
                _upgrade(connection)
                connection.execute(f"PRAGMA user_version={FORMAT_VERSION}")
    return connection


def decided_images(folder: Path) -> list[Image]:
    """Of a run, newest first."""
    if not (path := folder / FILE_NAME).is_file():
        return []
    try:
        with closing(connect_decisions(path)) as connection:
            return [Image(*row) for row in connection.execute("SELECT * FROM images ORDER BY id DESC")]
    except sqlite3.DatabaseError as error:
        raise UsageError(f"cannot use the review decisions in {path}: {error}") from error

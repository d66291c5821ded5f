"""The groups as the machine formed them. People's decisions are laid over these, and never written here."""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from foliolens.findings import Box
from foliolens.groups.engine import SIMILAR, scored
from foliolens.groups.files import SideFile
from foliolens.groups.members import Anchor

_ANCHOR = "page_id, key, image, label, x, y, w, h"


class StoredMember(NamedTuple):
    number: int
    source: str
    page: int
    date: str
    """As far as it is certain, in ISO form; empty where unknown."""
    opening: str | None
    formed: str | None
    """The id of the group that the machine put it in."""
    name: str | None
    """From the table of known texts."""
    suggestions: bytes

    def similar(self) -> list[tuple[int, float]]:
        """Numbers of other members with their scores, best first."""
        return scored(np.frombuffer(self.suggestions, SIMILAR))


def _anchor(row: tuple[Any, ...]) -> Anchor:
    return Anchor(row[0], row[1], row[2], row[3], Box(*row[4:8]))


class GroupStore(SideFile):
    name = "groups.sqlite"
    remedy = ". It holds no decisions: if it is damaged, delete it and run `foliolens group` again"
    schema = """
    CREATE TABLE IF NOT EXISTS about (stamp TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS known (name TEXT NOT NULL, text TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS groups (id TEXT PRIMARY KEY, name TEXT, size INTEGER NOT NULL);
    CREATE INDEX IF NOT EXISTS groups_by_size ON groups (size DESC, id);
    CREATE TABLE IF NOT EXISTS members (
        number INTEGER PRIMARY KEY, source TEXT NOT NULL, page INTEGER NOT NULL, date TEXT NOT NULL,
        opening TEXT, formed TEXT, name TEXT, suggestions BLOB
    );
    CREATE INDEX IF NOT EXISTS members_by_group ON members (formed) WHERE formed IS NOT NULL;
    -- A member has one part, or several where it runs on.
    CREATE TABLE IF NOT EXISTS parts (
        member INTEGER NOT NULL, position INTEGER NOT NULL,
        page_id INTEGER NOT NULL, key TEXT NOT NULL, image TEXT NOT NULL, label TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
        PRIMARY KEY (member, position)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS parts_by_image ON parts (image);
    """

    def replace_with(self, draft: sqlite3.Connection) -> None:
        """In one step, so that a reader sees either the old groups or the new."""
        draft.commit()
        with self.writing() as connection:
            draft.backup(connection)

    def stamp(self) -> str | None:
        """Of the findings that were grouped; None where the run has not been grouped."""
        return next((stamp for (stamp,) in self.rows("SELECT stamp FROM about")), None)

    def member(self, number: int) -> StoredMember:
        return StoredMember(*self.rows("SELECT * FROM members WHERE number = ?", number)[0])

    def members_of(self, formed: str) -> list[StoredMember]:
        return [StoredMember(*row) for row in self.rows("SELECT * FROM members WHERE formed = ?", formed)]

    def parts(self, number: int) -> list[Anchor]:
        query = f"SELECT {_ANCHOR} FROM parts WHERE member = ? ORDER BY position"
        return [_anchor(row) for row in self.rows(query, number)]

    def on_image(self, image: str) -> list[tuple[Anchor, int]]:
        """Each part that lies on an image, with its member's number."""
        query = f"SELECT {_ANCHOR}, member FROM parts WHERE image = ?"
        return [(_anchor(row), row[-1]) for row in self.rows(query, image)]

    def everyone(self) -> Iterator[tuple[Anchor, StoredMember]]:
        """Streamed in order of number, each with its first part."""
        query = f"SELECT {_ANCHOR}, members.* FROM members JOIN parts ON member = number AND position = 0"
        with self.reading() as connection:
            for row in connection.execute(f"{query} ORDER BY number"):
                yield _anchor(row), StoredMember(*row[8:])

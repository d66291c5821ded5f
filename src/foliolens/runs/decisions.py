"""What people decided, in a file of its own beside the machine's answers.

The file is a log of steps that only grows: a page's decisions are its steps played in order, and undoing
a step marks it. Nothing here refers to a row of the run, so a rerun cannot disturb it.
"""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec

from foliolens.errors import UsageError
from foliolens.findings import Box, Finding
from foliolens.jsonlines import to_json
from foliolens.runs.identity import image_digest
from foliolens.runs.store import BUSY_SECONDS, Run, StoredPage

FORMAT_VERSION = 1
FILE_NAME = "decisions.sqlite"

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS images (
    id INTEGER PRIMARY KEY,
    location TEXT NOT NULL,
    page INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    digest TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS images_by_place ON images (location, page);
CREATE TABLE IF NOT EXISTS steps (
    id INTEGER PRIMARY KEY,
    image_id INTEGER NOT NULL REFERENCES images,
    made TEXT NOT NULL,
    summary TEXT NOT NULL,
    checked INTEGER NOT NULL,  -- whether the page is fully checked after this step
    changes TEXT NOT NULL,  -- JSON: a decision, or null to withdraw it, by key
    standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
);
CREATE INDEX IF NOT EXISTS steps_by_image ON steps (image_id);
CREATE INDEX IF NOT EXISTS steps_by_standing ON steps (standing, id, image_id);
PRAGMA user_version={FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Decision:
    """A person's word on one place of an image."""

    verdict: Literal["kept", "rejected"] | None
    """None where there is only a note."""
    label: str
    box: Box
    seen: Finding[Any] | None = None
    """The machine's finding as it was then; None for a drawn box."""
    note: str = ""
    transcription: Any = None
    """The analysis's evidence for a box that was drawn or adjusted, where it reads one."""


@dataclass(frozen=True)
class PageDecisions:
    decisions: dict[str, Decision] = field(default_factory=dict)
    checked: bool = False
    """Everything on the page has been decided, and nothing is missing."""


class Image(NamedTuple):
    """One version of one page's pixels."""

    id: int
    location: str
    page: int
    width: int
    height: int
    fingerprint: str
    digest: str

    def is_shown_by(self, page: StoredPage) -> bool:
        if (self.width, self.height) != (page.result.width, page.result.height):
            return False
        if (self.location, self.fingerprint) == (page.ref.location, page.ref.fingerprint):
            return True
        return bool(self.digest) and self.digest == image_digest(page.ref)


class Step(NamedTuple):
    image: Image
    summary: str


def has_decisions(run: Run) -> bool:
    return (run.folder / FILE_NAME).is_file()


class DecisionLog:
    """The decisions on a run. Its file is made by the first one. For one thread at a time."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._path = run.folder / FILE_NAME
        self._evidence_type = run.settings.analysis.evidence_type
        self._finding_type = Finding[self._evidence_type]  # type: ignore[name-defined]
        self._on_disk = has_decisions(run)
        self._connection = self._connect(self._path if self._on_disk else ":memory:")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()

    def _connect(self, path: Path | str) -> sqlite3.Connection:
        # SQLite's default journal and syncing: a commit is on the disk, and a reader leaves no file behind.
        with self._explained():
            connection = sqlite3.connect(path, BUSY_SECONDS, check_same_thread=False)
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                connection.close()
                raise UsageError(f"{self._path} was written by a newer foliolens; upgrade to open it")
            if not version:
                connection.executescript(_SCHEMA)
        return connection

    def _move_to_disk(self) -> None:
        empty, self._connection, self._on_disk = self._connection, self._connect(self._path), True
        empty.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise UsageError(f"cannot use the review decisions in {self._path}: {error}") from error

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not self._on_disk and self._path.is_file():
            self._move_to_disk()
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    def images(self) -> list[Image]:
        return [Image(*row) for row in self._rows("SELECT * FROM images")]

    def versions_of(self, page: StoredPage) -> list[Image]:
        """Whatever has been decided on at this page's location, newest first."""
        query = "SELECT * FROM images WHERE location = ? AND page = ? ORDER BY id DESC"
        return [Image(*row) for row in self._rows(query, page.ref.location, page.ref.page)]

    @cached_property
    def _moved(self) -> dict[tuple[str, int], list[Image]]:
        """Images that have left their location, by file name and page."""
        moved = defaultdict(list)
        for image in self.images():
            if image.digest and not os.path.exists(image.location):  # noqa: PTH110 (never raises)
                moved[_file_name(image.location), image.page].append(image)
        return moved

    def image_of(self, page: StoredPage) -> Image | None:
        moved = self._moved.get((_file_name(page.ref.location), page.ref.page), [])
        return next((image for image in (*self.versions_of(page), *moved) if image.is_shown_by(page)), None)

    def pages_at(self, images: Sequence[Image]) -> Iterator[tuple[int, Image]]:
        """The run's pages that may show each image: at its location, or under its name if it has moved."""
        execute = self._run.connection.execute
        for image in images:
            place = image.location, image.page
            for (number,) in execute("SELECT id FROM pages WHERE location = ? AND page = ?", place):
                yield number, image
        if self._moved:
            wanted = set(images)
            for number, location, page in execute("SELECT id, location, page FROM pages"):
                moved = self._moved.get((_file_name(location), page), ())
                yield from ((number, image) for image in moved if image in wanted)

    def latest_steps(self) -> dict[int, int]:
        """For each of the run's pages that may have decisions, the latest step that touches it."""
        by_image = dict(self._rows("SELECT image_id, max(id) FROM steps WHERE standing = 'done' GROUP BY 1"))
        latest: dict[int, int] = {}
        for number, image in self.pages_at(self.images()):
            latest[number] = max(latest.get(number, 0), by_image.get(image.id, 0))
        return latest

    def on_image(self, image: Image | None) -> PageDecisions:
        if image is None:
            return PageDecisions()
        query = "SELECT checked, changes FROM steps WHERE image_id = ? AND +standing = 'done' ORDER BY id"
        steps = self._rows(query, image.id)
        latest: dict[str, Any] = {}
        with self._explained():
            for _, changes in steps:
                latest |= msgspec.json.decode(changes)
            decisions = {key: self._decision(stored) for key, stored in latest.items() if stored}
        return PageDecisions(decisions, bool(steps and steps[-1][0]))

    def _decision(self, stored: dict[str, Any]) -> Decision:
        seen = stored["seen"] and msgspec.convert(stored["seen"], self._finding_type)
        read = stored.get("transcription") and msgspec.convert(stored["transcription"], self._evidence_type)
        return replace(msgspec.convert(stored | {"seen": None}, Decision), seen=seen, transcription=read)

    def on_page(self, page: StoredPage) -> PageDecisions:
        return self.on_image(self.image_of(page))

    def save(
        self, page: StoredPage, changes: Mapping[str, Decision | None], checked: bool, summary: str
    ) -> None:
        """One step, which is on the disk when this returns."""
        if not self._on_disk:
            self._move_to_disk()
        image, ref, execute = self.image_of(page), page.ref, self._connection.execute
        with self._explained(), self._connection:
            if image is None:
                size = page.result.width, page.result.height
                row = (ref.location, ref.page, *size, ref.fingerprint, image_digest(ref))
                image_id = execute("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid
            else:
                image_id = image.id
            execute("UPDATE steps SET standing = 'abandoned' WHERE standing = 'undone'")
            execute(
                "INSERT INTO steps (image_id, made, summary, checked, changes) VALUES (?, ?, ?, ?, ?)",
                (
                    image_id,
                    datetime.now(UTC).isoformat(timespec="seconds"),
                    summary,
                    checked,
                    to_json(changes).decode(),
                ),
            )

    def undo(self) -> Step | None:
        """Takes back the latest step, on whichever page it was."""
        return self._turn("done", "undone", "DESC")

    def redo(self) -> Step | None:
        return self._turn("undone", "done", "ASC")

    def _turn(self, before: str, after: str, order: str) -> Step | None:
        query = f"SELECT id, image_id, summary FROM steps WHERE standing = ? ORDER BY id {order} LIMIT 1"
        for number, image_id, summary in self._rows(query, before):
            with self._explained(), self._connection:
                self._connection.execute("UPDATE steps SET standing = ? WHERE id = ?", (after, number))
            return Step(Image(*self._rows("SELECT * FROM images WHERE id = ?", image_id)[0]), summary)
        return None

    def outside_changes(self) -> tuple[bool, int]:
        """Differs from its last value once another connection has saved a decision."""
        [(version,)] = self._rows("PRAGMA data_version")
        return self._on_disk, version


def _file_name(location: str) -> str:
    return location.rpartition(os.sep)[2]

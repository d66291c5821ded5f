"""The SQLite files that grouping keeps in a run's folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Self

from foliolens.errors import UsageError
from foliolens.runs.schema import BUSY_SECONDS


class SideFile:
    """Reads as empty until something is written, so that a run on a read-only disk still opens."""

    name: ClassVar[str]
    schema: ClassVar[str]
    format_version: ClassVar[int] = 1
    remedy: ClassVar[str] = ""
    """Ends the message when the file cannot be used."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / self.name
        self._on_disk = False
        self._connection = self.blank()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()

    @classmethod
    def blank(cls) -> sqlite3.Connection:
        """An empty copy, which spills into a temporary file when it grows."""
        connection = sqlite3.connect("", check_same_thread=False)
        cls._prepare(connection)
        return connection

    @classmethod
    def _prepare(cls, connection: sqlite3.Connection) -> None:
        connection.executescript(
            f"BEGIN IMMEDIATE; {cls.schema} PRAGMA user_version={cls.format_version}; COMMIT;"
        )

    def _open(self) -> None:
        connection = sqlite3.connect(self.path, BUSY_SECONDS, check_same_thread=False)
        blank, self._connection = self._connection, connection
        blank.close()
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > self.format_version:
            raise UsageError(f"{self.path} was written by a newer foliolens; upgrade to open it")
        if not version:
            self._prepare(connection)
        self._on_disk = True

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._on_disk and self.path.is_file():
                self._open()
            yield self._connection
        except sqlite3.DatabaseError as error:
            raise UsageError(f"cannot use {self.path}: {error}{self.remedy}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with self.reading():
            if not self._on_disk:
                self._open()
            with self._connection:
                yield self._connection

    def rows(self, query: str, *values: object) -> list[Any]:
        with self.reading() as connection:
            return connection.execute(query, values).fetchall()

    def edition(self) -> tuple[bool, int, int]:
        """Differs from its last value once anyone has written to the file."""
        [(others,)] = self.rows("PRAGMA data_version")
        return self._on_disk, others, self._connection.total_changes

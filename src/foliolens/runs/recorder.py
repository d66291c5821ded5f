"""Writes a run. One process at a time holds it, and each change is one transaction."""

import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Self

from foliolens.errors import StopError, UsageError
from foliolens.jsonlines import to_json
from foliolens.release import VERSION
from foliolens.runs import schema
from foliolens.runs.addresses import Relocation, folder_names, sort_key
from foliolens.runs.jobs import Answer, Pictures
from foliolens.runs.naming import Names
from foliolens.runs.planner import Planner
from foliolens.runs.requests import Request
from foliolens.runs.rows import PageRows, ref_from_json
from foliolens.runs.setups import Setup, read_setups
from foliolens.runs.store import connect_run, read_about, reading, relocation_of
from foliolens.runs.tally import Tally
from foliolens.runs.tasks import Listing, Task, Wanted
from foliolens.runs.tidying import Tidying
from foliolens.runs.upgrade import UNKNOWN_ROWS, learn_content
from foliolens.runs.writer import PageWriter
from foliolens.settings import Settings

_LOCK_SECONDS = 0.5  # Outlasts a reader's look at whether a scan is running.
_PAGES_LEARNT_AT_ONCE = 200


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, OSError) as error:
        raise StopError(
            f"cannot write to the run in {folder}: {error}. If the disk is full, make room and "
            "give the same command again; the pages saved so far are kept"
        ) from error


@contextmanager
def writable_run(folder: Path) -> Iterator[sqlite3.Connection]:
    """Holds the run against other writers. If it has moved, its paths are first brought up to date."""
    from filelock import FileLock, Timeout

    with ExitStack() as held:
        with _explained(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(folder / schema.LOCK_NAME, _LOCK_SECONDS, thread_local=False))
            except Timeout as error:
                raise UsageError(f"another foliolens is writing to {folder}; wait for it to end") from error
            connection = held.enter_context(closing(connect_run(folder)))
            with reading(folder):
                about = read_about(connection)
                relocation = relocation_of(about, folder) if about else None
            # Readers never block the scan, and a commit survives the process without waiting for the disk.
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;"
            )
            if relocation:
                with schema.transaction(connection):
                    _relocate(connection, relocation, folder)
        yield connection


def _relocate(connection: sqlite3.Connection, relocation: Relocation, folder: Path) -> None:
    for number, setup in read_setups(connection, relocation).items():
        setup.save(connection, number)
    rows = PageRows(connection, setup.settings.analysis)
    for key, stored in connection.execute("SELECT sort_key, ref FROM copies").fetchall():
        ref = relocation.ref(ref_from_json(stored))
        values = sort_key(ref), to_json(ref).decode(), key
        connection.execute("UPDATE OR REPLACE copies SET sort_key = ?, ref = ? WHERE sort_key = ?", values)
    for row in rows.each():
        if (ref := relocation.ref(row.ref)) != row.ref:
            rows.relist(row, ref, row.stamp)
    for number, request in rows.requests().items():
        moved = request.moved(relocation.path).to_json()
        connection.execute("UPDATE scans SET request = ? WHERE id = ?", (moved, number))
    _set_about(connection, folder=to_json(folder_names(folder)).decode())


def _set_about(connection: sqlite3.Connection, **values: str) -> None:
    connection.executemany("REPLACE INTO about VALUES (?, ?)", values.items())


class Recorder:
    """One scan's hold on a run."""

    def __init__(
        self,
        folder: Path,
        settings: Settings,
        model_id: str,
        *,
        request: Request | None = None,
        redo: bool = False,
        pictures: Pictures | None = None,
        tally: Tally | None = None,
    ) -> None:
        """`redo` has every listed page read again. Without it, another model or settings are refused."""
        self._folder, self._request = folder, request or Request()
        with ExitStack() as held:
            self._connection = held.enter_context(writable_run(folder))
            self._rows = PageRows(self._connection, settings.analysis)
            with self._writing():
                self._wanted = self._begin(Setup.of(settings, model_id), redo, pictures or Pictures())
            self._learn_contents()
            self._writer = PageWriter(self._rows, Names(self._rows, folder), self._wanted)
            self.planner = Planner(self._rows, self._writer, self._wanted, tally or Tally())
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with _explained(self._folder), schema.transaction(self._connection):
            yield

    def _begin(self, setup: Setup, redo: bool, pictures: Pictures) -> Wanted:
        connection, execute = self._connection, self._connection.execute
        if not (about := read_about(connection)):
            schema.execute_all(connection, f"{schema.TABLES};\nPRAGMA user_version={schema.FORMAT_VERSION}")
            about = {
                "identity": uuid.uuid4().hex,
                "started": datetime.now(UTC).isoformat(timespec="seconds"),
                "folder": to_json(folder_names(self._folder)).decode(),
                "setup": str(setup.save(connection)),
            }
        with reading(self._folder):
            setups, current = read_setups(connection), int(about["setup"])
        has_results = execute("SELECT 1 FROM pages WHERE status = 'ok' LIMIT 1").fetchone()
        self._refuse_to_mix(setups[current], setup, may_differ=redo or not has_results)
        alike = {number for number, other in setups.items() if not other.difference(setup)}
        request = self._request.to_json()
        scan, redo_setup, goes_on = execute(
            "SELECT id, redo_setup, NOT finished FROM scans WHERE request = ?", (request,)
        ).fetchone() or (None, None, False)
        if redo:
            number = redo_setup = setup.save(connection, redo_setup if redo_setup in alike else None)
        else:
            number = setup.save(connection, current if current in alike else None)
        scan = execute("REPLACE INTO scans VALUES (?, ?, 0, ?)", (scan, request, redo_setup)).lastrowid
        versions = " ".join(dict.fromkeys([*about.get("versions", "").split(), VERSION]))
        _set_about(
            connection, **about | {"versions": versions, "setup": str(current if has_results else number)}
        )
        good = frozenset({number} if redo else {number, *alike})
        return Wanted(scan or 0, number, good, pictures, bool(goes_on))

    def _refuse_to_mix(self, old: Setup, new: Setup, may_differ: bool) -> None:
        held, asked = old.settings.analysis.name, new.settings.analysis.name
        if held != asked:
            raise UsageError(f"{self._folder} is a run of {held}; give {asked} another --run folder")
        if not may_differ and (difference := old.difference(new)):
            raise UsageError(
                f"the results in {self._folder} were made with {difference}. Give another --run folder, or "
                "add --redo to replace them (review decisions are kept)"
            )

    def _learn_contents(self) -> None:
        """Of the pages that an upgrade left unread, so that this scan can tell where they have moved."""
        if not self._rows.where(f"{UNKNOWN_ROWS} LIMIT 1"):
            return
        started, unknown = read_about(self._connection)["started"], self._rows.each(f"+{UNKNOWN_ROWS}")
        while rows := list(islice(unknown, _PAGES_LEARNT_AT_ONCE)):
            with self._writing():
                for row in rows:
                    learn_content(self._rows, row, started)

    def plan(self, listings: Iterable[Listing]) -> list[Task]:
        """A task for each page that is new, failed, changed or out of date. Moves are recorded at once."""
        with self._writing():
            return list(filter(None, map(self.planner.plan, listings)))

    def plan_postponed(self, most: int) -> list[Task] | None:
        """Once the sources are listed to their end. None when no listing is left."""
        with self._writing():
            listings = self.planner.take_postponed(most)
            tasks = [self.planner.plan(listing, may_postpone=False) for listing in listings]
        return list(filter(None, tasks)) if listings else None

    def save(self, finished: Iterable[tuple[Task, Answer]]) -> list[Task]:
        """Gives the tasks that had to wait for these."""
        released: list[Task] = []
        any_read = False
        with self._writing():
            for task, answer in finished:
                assert task.listing
                self._writer.save(task, task.listing, answer)
                released += self.planner.release(task.listing)
                any_read |= not answer.result.error
            if any_read:  # Not before, so that a redo that reads nothing changes nothing.
                _set_about(self._connection, setup=str(self._wanted.setup))
        return released

    def finish(self) -> None:
        """Once every page is done."""
        with self._writing():
            Tidying(self._rows, self._writer, self.planner.manifests, self._wanted.scan).run()

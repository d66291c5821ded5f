"""Writes a run. One process at a time holds it, and each save is one transaction."""

import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from foliolens.errors import StopError, UsageError
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.release import VERSION
from foliolens.runs.store import BUSY_SECONDS, FILE_NAME, FORMAT_VERSION, SCHEMA, read_about
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef


@dataclass(frozen=True, slots=True)
class Task:
    """A page that needs doing."""

    ref: PageRef
    id: int = 0
    """Its row in the run; 0 where the result is not to be stored."""
    failed_before: bool = False
    changed: bool = False


def _stamp(ref: PageRef) -> int:
    return zlib.crc32(to_json((ref.record, ref.alto, ref.bands)))


class Recorder:
    def __init__(
        self, folder: Path, settings: Settings, model_id: str, *, request: str = "", redo: bool = False
    ) -> None:
        """`request` identifies the sources asked for. `redo` drops stored answers, but no review decision."""
        self._analysis = settings.analysis
        self._folder, self._request, self._attempt = folder, request, time.time_ns()
        with ExitStack() as held, self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(folder / "run.lock", timeout=0, thread_local=False))
            except Timeout as error:
                raise UsageError(f"another foliolens is writing to {folder}; wait for it to end") from error
            self._connection = held.enter_context(closing(self._connect()))
            self._begin(settings, model_id, redo)
            (self._last_id,) = self._connection.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._held.close()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._folder / FILE_NAME, BUSY_SECONDS, check_same_thread=False)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, OSError) as error:
            raise StopError(
                f"cannot write to the run in {self._folder}: {error}. If the disk is full, make room and "
                "give the same command again; the pages saved so far are kept"
            ) from error

    def _begin(self, settings: Settings, model_id: str, redo: bool) -> None:
        connection = self._connection
        before = read_about(connection, self._folder)
        # Readers never block the scan, and a commit survives the process without waiting for the disk.
        connection.executescript(
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;"
        )
        about = {
            "settings": settings.to_json().decode(),
            "model": model_id,
            "references": to_json(settings.reference_stamps()).decode(),
            "versions": " ".join(dict.fromkeys([*before.get("versions", "").split(), VERSION])),
            "started": before.get("started") or datetime.now(UTC).isoformat(timespec="seconds"),
        }
        with connection:
            if not before:
                connection.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version={FORMAT_VERSION};")
            else:
                self._check_same(before, about, redo)
            if redo:
                connection.execute("DELETE FROM pages")
            connection.executemany("REPLACE INTO about VALUES (?, ?)", about.items())

    def _check_same(self, before: dict[str, str], now: dict[str, str], redo: bool) -> None:
        old, new = Settings.from_json(before["settings"]), Settings.from_json(now["settings"])
        if old.analysis != new.analysis:
            raise UsageError(
                f"{self._folder} is a run of {old.analysis.name}; "
                f"give {new.analysis.name} another --run folder"
            )
        if redo or not self._connection.execute("SELECT 1 FROM pages WHERE status = 'ok' LIMIT 1").fetchone():
            return
        if before["model"] != now["model"]:
            difference = f"the model {before['model']}, not {now['model']}"
        elif old.options != new.options:
            given = asdict(new.options)
            changes = (
                f"{name} {was}, not {given[name]}"
                for name, was in asdict(old.options).items()
                if was != given[name]
            )
            difference = "other settings: " + "; ".join(changes)
        elif before["references"] != now["references"]:
            difference = "a mask or reference file that has since changed"
        else:
            return
        raise UsageError(
            f"the results in {self._folder} were made with {difference}. Give another --run folder, or add "
            "--redo to replace them (review decisions are kept)"
        )

    def plan(self, refs: Iterable[PageRef]) -> Iterator[Task | None]:
        """A task for each page that is new, failed or changed, and None for each that is finished."""
        query = "SELECT id, status, fingerprint, stamp FROM pages WHERE location = ? AND page = ?"
        with closing(self._connect()) as connection:
            for ref in refs:
                known = connection.execute(query, (ref.location, ref.page)).fetchone()
                if known is None:
                    self._last_id += 1
                    yield Task(ref, self._last_id)
                    continue
                number, status, fingerprint, stamp = known
                # A source that is out of reach just now does not undo its finished page.
                if status == "ok" and (ref.error or (fingerprint, stamp) == (ref.fingerprint, _stamp(ref))):
                    yield Task(ref, failed_before=True) if ref.error else None
                else:
                    yield Task(ref, number, status != "ok", fingerprint != ref.fingerprint)

    def save(self, finished: Iterable[tuple[Task, PageResult[Any]]]) -> None:
        with self._writing(), self._connection:
            for task, result in finished:
                if task.id:
                    self._insert(task, result)

    def _insert(self, task: Task, result: PageResult[Any]) -> None:
        ref, execute = task.ref, self._connection.execute
        if task.changed and not ref.error:  # The file may have lost pages.
            execute(
                "DELETE FROM pages WHERE location = ? AND fingerprint != ?", (ref.location, ref.fingerprint)
            )
        execute(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(task.id, ref.location, ref.page, ref.fingerprint, _stamp(ref)),
                *(result.status, len(result.findings), bool(result.warnings)),
                *(result.record.get("title", ""), result.record.get("date", "")),
                *(to_json(ref).decode(), to_json(result).decode()),
            ),
        )
        for position, finding in enumerate(result.findings):
            execute(
                "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    task.id,
                    position,
                    finding.label,
                    finding.score,
                    *finding.box,
                    self._analysis.text(finding.evidence).joined(),
                ),
            )
        if ref.error:
            execute("INSERT INTO listing_failures VALUES (?, ?, ?)", (task.id, self._request, self._attempt))

    def forget_mended_sources(self) -> None:
        """After a whole listing: a manifest that failed last time, and not now, leaves no failed page."""
        with self._writing(), self._connection:
            self._connection.execute(
                "DELETE FROM pages WHERE id IN"
                " (SELECT page_id FROM listing_failures WHERE request = ? AND attempt != ?)",
                (self._request, self._attempt),
            )

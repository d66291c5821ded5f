"""Reads a run: one SQLite file of the machine's answers, with the settings that made them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import PageResult
from foliolens.output.wording import counted
from foliolens.registry import result_from_json
from foliolens.runs import schema, thumbnails
from foliolens.runs.addresses import Relocation, disk_path
from foliolens.runs.locating import CHANGED, Locator, holds
from foliolens.runs.requests import Request
from foliolens.runs.rows import PageRows, ref_from_json
from foliolens.runs.setups import read_setups
from foliolens.runs.upgrade import upgrade_run
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef

ScanState = Literal["running", "cut short", "finished"]
_ORDER = "sort_key, record_key, id"
_PAGE_COLUMNS = (
    "id IN (SELECT page_id FROM copies), id, identity, ref, result,"
    " content, stamp, setup, thumbnail, replaced"
)
_LOCK_PROBE_SECONDS = 0.03  # Outlasts another reader's look at the lock.


@dataclass(frozen=True)
class StoredPage:
    id: int
    """Its row, which it keeps when it moves or is read again."""
    identity: str
    """Comes from its content, and is what decisions and groups refer to."""
    ref: PageRef
    result: PageResult[Any]
    content: str = ""
    stamp: str = ""
    setup: int = 0
    thumbnail: str = ""
    replaced: str = ""
    """The identity of a decided page that stood in its place before."""
    copies: tuple[tuple[PageRef, str], ...] = ()
    """Other places where it may lie, each with its stamp."""


def is_run(folder: Path) -> bool:
    return (folder / schema.FILE_NAME).is_file()


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Reports a damaged run as a UsageError."""
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise UsageError(f"cannot read the run in {folder}: {error}") from error


def connect_run(folder: Path) -> sqlite3.Connection:
    with reading(folder):
        return schema.connect(
            folder / schema.FILE_NAME, schema.FORMAT_VERSION, partial(upgrade_run, folder=folder)
        )


def read_about(connection: sqlite3.Connection) -> dict[str, str]:
    """Empty for a run that was never begun."""
    return dict(connection.execute("SELECT name, value FROM about")) if schema.version_of(connection) else {}


def relocation_of(about: dict[str, str], folder: Path) -> Relocation | None:
    return Relocation.of(msgspec.json.decode(about["folder"]), folder)


class Run:
    """A run opened for reading, which is safe while a scan writes to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.expanduser()
        if not is_run(folder):
            raise UsageError(f"{folder} is not a run; make one with --run {folder}")
        self.connection = connect_run(folder)
        self._locator = Locator()
        try:
            self.refresh()
        except UsageError:
            self.connection.close()
            raise

    def refresh(self) -> None:
        """Reads `about`, `settings` and `model_id` anew, which a scan may have changed."""
        with reading(self.folder):
            self.about = read_about(self.connection)
            if not self.about:
                raise UsageError(f"the run in {self.folder} is empty; run its scan again")
            self._relocation = relocation_of(self.about, self.folder)
            self._setups = read_setups(self.connection, self._relocation)
        self._setup = self._setups[int(self.about["setup"])]
        self.settings, self.model_id = self._setup.settings, self._setup.model_id
        self.identity, self.has_moved = self.about["identity"], self._relocation is not None
        self.rows = PageRows(self.connection, self.settings.analysis)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Damage shows only when a query reaches it, wherever in the block that is."""
        self.connection.close()
        if isinstance(error, sqlite3.DatabaseError):
            with reading(self.folder):
                raise error

    # Pages

    def pages(self, where: str = "1", values: tuple[object, ...] = ()) -> Iterator[StoredPage]:
        """Streamed in the order of all exports. `where` is SQL of ours, never a user's text."""
        with reading(self.folder):
            query = f"SELECT {_PAGE_COLUMNS} FROM pages WHERE {where} ORDER BY {_ORDER}"
            for cells in self.connection.execute(query, values):
                yield self._stored_page(*cells)

    def _stored_page(
        self, is_copied: bool, number: int, identity: str, ref_json: str, stored: str, *rest: Any
    ) -> StoredPage:
        ref = self.relocated(written := ref_from_json(ref_json))
        result = result_from_json(stored, self.settings.analysis.name)
        if result.source != ref.source:
            result = replace(result, source=ref.source)
        page = StoredPage(number, identity, ref, result, *rest)
        if page.setup not in self._setups and not result.error:
            self.refresh()
        if not is_copied and ref is written:
            return page
        copies = [(self.relocated(copy), stamp) for copy, stamp in self.rows.copies_of(number)]
        return replace(page, copies=(*copies, (written, page.stamp)))

    def page(self, number: int) -> StoredPage | None:
        return next(iter(list(self.pages("id = ?", (number,)))), None)

    def neighbours(self, page: StoredPage) -> tuple[int | None, int | None]:
        """The ids of the pages before and after it, in the order of all exports."""
        query = (
            f"SELECT (SELECT id FROM pages WHERE ({_ORDER}) < (here.sort_key, here.record_key, here.id)"
            "  ORDER BY sort_key DESC, record_key DESC, id DESC LIMIT 1),"
            f" (SELECT id FROM pages WHERE ({_ORDER}) > (here.sort_key, here.record_key, here.id)"
            f" ORDER BY {_ORDER} LIMIT 1) FROM pages AS here WHERE here.id = ?"
        )
        before, after = self.connection.execute(query, (page.id,)).fetchone() or (None, None)
        return before, after

    def record_names(self) -> list[str]:
        """Every name that some page's record has, in the order first met."""
        query = f"SELECT json_extract(ref, '$.record') FROM pages ORDER BY {_ORDER}"
        names: dict[str, str] = {}
        for (record,) in self.connection.execute(query):
            names |= msgspec.json.decode(record)
        return list(names)

    def signatures(self, page_id: int, version: str) -> list[bytes | None] | None:
        """For grouping, one for each of the machine's findings; None unless the scan made that version."""
        if stored := self.rows.signatures(page_id):
            made, signatures = msgspec.msgpack.decode(stored, type=tuple[str, list[bytes | None]])
            return signatures if made == version else None
        return None

    # Their images. These ask the database nothing, so any thread may call them, even once the run is closed.

    def relocated(self, ref: PageRef) -> PageRef:
        """A stored reference as it holds from where the run now lies."""
        return self._relocation.ref(ref) if self._relocation else ref

    def settings_of(self, page: StoredPage) -> Settings:
        """What the page was read with: the run's own settings, unless a redo has yet to reach it."""
        return self._setups.get(page.setup, self._setup).settings

    def located(self, page: StoredPage) -> PageRef:
        """Where the image that was analysed lies now. Raises UnreadableError if it is gone or changed."""
        if page.result.error:
            raise UnreadableError(page.result.error)
        return self._locator.locate([(page.ref, page.stamp), *page.copies], page.content)

    def open(self, page: StoredPage) -> Any:
        """The picture or capture that was analysed. Raises UnreadableError if it is gone or changed."""
        subject = self.settings_of(page).open(self.located(page))
        is_compared = page.thumbnail and not page.ref.service  # A service would cost a request more.
        seen = thumbnails.thumbnail_of(self.settings.analysis, page.ref, subject) if is_compared else ""
        is_resized = (subject.width, subject.height) != (page.result.width, page.result.height)
        if is_resized or thumbnails.differ(page.thumbnail, seen):
            raise UnreadableError(f"{CHANGED} with --redo")
        return subject

    def has_changed(self, page: StoredPage) -> bool:
        """Whether another image has taken the page's place on disk. Asks no server."""
        with suppress(UnreadableError):
            if disk_path(page.ref.location) and not page.result.error:
                return not holds(page.ref, page.stamp, page.content)
        return False

    # Whether it is complete

    def unfinished(self) -> list[Request]:
        """The scans that have not reached the end of their sources."""
        query = "SELECT request FROM scans WHERE NOT finished ORDER BY id"
        return [Request.from_json(text) for (text,) in self.connection.execute(query).fetchall()]

    def scan_state(self) -> ScanState:
        """Read anew on each call."""
        if not self.unfinished():
            return "finished"
        from filelock import FileLock, Timeout

        try:
            with FileLock(self.folder / schema.LOCK_NAME, timeout=_LOCK_PROBE_SECONDS):
                return "cut short" if self.unfinished() else "finished"
        except Timeout:
            return "running"
        except OSError:  # Nor could a scan write here.
            return "cut short"

    def notices(self) -> list[str]:
        """A sentence for each reason not to take the run as whole and uniform."""
        self.refresh()
        notices = []
        if (state := self.scan_state()) == "running":
            notices.append("A scan is still running, so pages are missing.")
        elif state == "cut short":
            names = "; ".join(request.name for request in self.unfinished())
            notices.append(
                f"The scan of {names} was cut short, so pages may be missing. Run it again to go on."
            )
        count = "SELECT count(*) FROM pages WHERE status = 'ok' AND setup = ?"
        earlier: dict[str, int] = {}
        for number, setup in self._setups.items():
            if difference := setup.difference(self._setup):
                pages = self.connection.execute(count, (number,)).fetchone()[0]
                earlier[difference] = earlier.get(difference, 0) + pages
        return notices + [
            f"Results are mixed: {counted(pages, 'page')} read with {difference}. Scan their sources again."
            for difference, pages in earlier.items()
            if pages
        ]

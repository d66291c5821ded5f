"""What a scan that has listed all its sources can tell of the pages that it did not meet."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.jsonlines import to_json
from foliolens.runs.addresses import is_missing, is_stored, sort_key
from foliolens.runs.identity import files_of
from foliolens.runs.requests import Request
from foliolens.runs.rows import UPGRADED_SCAN, PageRows, Row
from foliolens.runs.upgrade import UNKNOWN
from foliolens.runs.writer import PageWriter
from foliolens.sources import locations

_SHARES_ITS_PLACE = "EXISTS (SELECT 1 FROM pages AS twin WHERE sort_key = pages.sort_key AND id != pages.id)"


class Tidying:
    """Results are only marked as unlisted, for `forget`, unless their own file no longer has them."""

    def __init__(self, rows: PageRows, writer: PageWriter, manifests: set[str], scan: int) -> None:
        requests = rows.requests()
        self._rows, self._writer, self._was_listed = rows, writer, writer.was_listed
        self._manifests, self._requests, self._scan, self._request = manifests, requests, scan, requests[scan]
        covered = (n for n, other in requests.items() if other.sources and self._request.covers(other))
        self._covered = {scan, *covered}

    def run(self) -> None:
        rows = self._rows
        for (number,) in rows.execute("SELECT id FROM scans WHERE NOT finished").fetchall():
            if number == self._scan or (number in self._covered and not self._is_out_of_reach(number)):
                rows.execute("UPDATE scans SET finished = 1, redo_setup = NULL WHERE id = ?", (number,))
        for row in self._unmet("status = 'error'"):
            if _is_moot(row, self._requests.get(row.scan), row.scan == self._scan):
                rows.delete(row.id)
        # A page on disk that is alone in its file needs no mark, since its absence shows.
        for row in self._unmet(
            f"+status = 'ok' AND (page > 1 OR location LIKE '%://%' OR {_SHARES_ITS_PLACE})"
        ):
            if self._has_left_its_file(row):
                if not rows.move_to_copy(row):
                    rows.delete(row.id)
            elif not self._request.is_filtered and self._is_unlisted(row):
                rows.execute("UPDATE pages SET unlisted = 1 WHERE id = ?", (row.id,))
        for row in () if self._request.is_filtered else self._unmet("+status = 'ok'", self._request.reaches):
            self._settle_passed_over(row)
        rows.execute("DELETE FROM displaced")
        rows.execute(
            "DELETE FROM setups WHERE id != (SELECT value + 0 FROM about WHERE name = 'setup')"
            " AND id NOT IN (SELECT redo_setup FROM scans WHERE redo_setup)"
            " AND NOT EXISTS (SELECT 1 FROM pages WHERE status = 'ok' AND setup = setups.id)"
        )

    def _unmet(self, condition: str, is_wanted: Callable[[str], bool] = bool) -> Iterator[Row]:
        """`is_wanted` is asked of each location."""
        found = self._rows.execute(f"SELECT id, location FROM pages WHERE {condition}")
        for number in array("q", (n for n, at in found if not self._was_listed(n) and is_wanted(at))):
            yield from self._rows.where("id = ?", number)

    def _is_out_of_reach(self, scan: int) -> bool:
        """Whether all its pages are missing: its folder is then unplugged or moved, and not done with."""
        pages = self._rows.each("scan = ? AND +status = 'ok'", scan)
        first = next(pages, None)
        return first is not None and all(is_missing(row.ref) for row in chain([first], pages))

    def _settle_passed_over(self, row: Row) -> None:
        """A page whose files lie in a scanned folder, which now makes another page of them, or none."""
        files = [file for file in files_of(row.ref) if locations.is_path(file) and Path(file).exists()]
        if files and (successor := self._capture_with(row, files)):
            self._writer.supersede(row, successor)
        elif files and row.scan in (self._scan, UPGRADED_SCAN):
            self._rows.execute("UPDATE pages SET unlisted = 1 WHERE id = ?", (row.id,))

    def _capture_with(self, row: Row, files: list[str]) -> Row | None:
        """The listed set of bands that has all that is left of this one, as when a band was added."""
        if not row.ref.bands:
            return None
        others = self._rows.where("content != '' AND instr(ref, ?)", to_json(files[0]).decode())
        return next(
            (one for one in others if self._was_listed(one.id) and {*files} <= {*files_of(one.ref)}), None
        )

    def _has_left_its_file(self, row: Row) -> bool:
        """Whether the file has been replaced by one that has fewer pages."""
        if row.ref.page == 1 or row.ref.canvas or row.content.startswith(UNKNOWN):
            return False
        firsts = self._rows.where("sort_key = ? AND content != ''", sort_key(replace(row.ref, page=1)))
        return any(
            self._was_listed(first.id) and not row.content.startswith(first.content) for first in firsts
        )

    def _is_unlisted(self, row: Row) -> bool:
        ref, twins = row.ref, self._rows.where("sort_key = ?", row.sort_key)
        if row.scan in self._covered and any(self._was_listed(twin.id) for twin in twins):
            return True
        if ref.canvas:
            return ref.canvas.manifest in self._manifests
        with suppress(UnreadableError):
            is_in_store = is_stored(ref.location) and self._request.reaches(ref.location)
            return is_in_store and not locations.exists(ref.location)
        return False


def _is_moot(failure: Row, came_from: Request | None, is_same_scan: bool) -> bool:
    """A failure holds no work, so it goes with its file, or once its sources are listed without it."""
    if is_same_scan and came_from and came_from.sources:
        return True
    ref = failure.ref
    # A file that a table or an issue lists, and that was never there, stays a failure of that source.
    was_named = came_from is None or ref.location in came_from.sources
    return bool(ref.fingerprint or was_named) and is_missing(ref)

"""What a scan that has listed all its sources can tell of the pages that it did not meet."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.runs.addresses import is_missing, is_stored, lies_within, sort_key
from foliolens.runs.requests import Request
from foliolens.runs.rows import PageRows, Row
from foliolens.runs.upgrade import UNKNOWN
from foliolens.sources import locations

_SHARES_ITS_PLACE = "EXISTS (SELECT 1 FROM pages AS twin WHERE sort_key = pages.sort_key AND id != pages.id)"


class Tidying:
    """Results are only marked as unlisted, for `forget`, unless their own file no longer has them."""

    def __init__(
        self, rows: PageRows, was_listed: Callable[[int], bool], manifests: set[str], scan: int
    ) -> None:
        self._rows, self._was_listed, self._manifests, self._scan = rows, was_listed, manifests, scan
        stored = rows.execute("SELECT id, request FROM scans")
        self._requests = {number: Request.from_json(text) for number, text in stored}
        self._request = self._requests[scan]
        self._stores = list(filter(is_stored, self._request.sources))
        covered = (n for n, other in self._requests.items() if other.sources and self._request.covers(other))
        self._covered = {scan, *covered}

    def run(self) -> None:
        rows = self._rows
        for number in self._covered:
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
        rows.execute("DELETE FROM displaced")
        rows.execute(
            "DELETE FROM setups WHERE id != (SELECT value + 0 FROM about WHERE name = 'setup')"
            " AND id NOT IN (SELECT redo_setup FROM scans WHERE redo_setup)"
            " AND NOT EXISTS (SELECT 1 FROM pages WHERE status = 'ok' AND setup = setups.id)"
        )

    def _unmet(self, condition: str) -> Iterator[Row]:
        found = self._rows.execute(f"SELECT id FROM pages WHERE {condition}")
        for number in array("q", (number for (number,) in found if not self._was_listed(number))):
            yield from self._rows.where("id = ?", number)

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
            is_in_store = any(lies_within(ref.location, store) for store in self._stores)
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

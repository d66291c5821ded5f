"""What a scan that has listed all its sources can tell of the pages that it did not meet."""

from contextlib import suppress
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.runs.addresses import is_missing, is_stored, lies_within, sort_key
from foliolens.runs.planner import Planner
from foliolens.runs.requests import Request
from foliolens.runs.rows import PageRows, Row
from foliolens.sources import locations

_SHARES_ITS_PLACE = "EXISTS (SELECT 1 FROM pages AS twin WHERE sort_key = pages.sort_key AND id != pages.id)"


def tidy_after_scan(rows: PageRows, planner: Planner, request: Request, scan: int) -> None:
    """Results are only marked as unlisted, for `forget`, unless their own file no longer has them."""
    requests = {n: Request.from_json(text) for n, text in rows.execute("SELECT id, request FROM scans")}
    covered = {
        number
        for number, other in requests.items()
        if number == scan or (other.sources and request.covers(other))
    }
    for number in covered:
        rows.execute("UPDATE scans SET finished = 1, redo_setup = NULL WHERE id = ?", (number,))
    for row in rows.where("status = 'error'"):
        if not planner.was_listed(row.id) and _is_moot(row, requests.get(row.scan), row.scan == scan):
            rows.delete(row.id)
    stores = [source for source in request.sources if is_stored(source)]
    # A page on disk that is alone in its file needs no mark, since its absence shows.
    for row in rows.each(f"status = 'ok' AND (page > 1 OR location LIKE '%://%' OR {_SHARES_ITS_PLACE})"):
        if planner.was_listed(row.id):
            continue
        if _has_left_its_file(rows, planner, row):
            if not rows.move_to_copy(row):
                rows.delete(row.id)
        elif not request.is_filtered and _is_unlisted(rows, planner, row, stores):
            rows.execute("UPDATE pages SET unlisted = 1 WHERE id = ?", (row.id,))
    rows.execute("DELETE FROM displaced")
    rows.execute(
        "DELETE FROM setups WHERE id != (SELECT value + 0 FROM about WHERE name = 'setup')"
        " AND id NOT IN (SELECT redo_setup FROM scans WHERE redo_setup)"
        " AND NOT EXISTS (SELECT 1 FROM pages WHERE status = 'ok' AND setup = setups.id)"
    )


def _is_moot(failure: Row, came_from: Request | None, is_same_scan: bool) -> bool:
    """A failure holds no work, so it goes with its file, or once its sources are listed without it."""
    if is_same_scan and came_from and came_from.sources:
        return True
    ref = failure.ref
    # A file that a table or an issue lists, and that was never there, stays a failure of that source.
    was_named = came_from is None or ref.location in came_from.sources
    return bool(ref.fingerprint or was_named) and is_missing(ref)


def _has_left_its_file(rows: PageRows, planner: Planner, row: Row) -> bool:
    """Whether the file has been replaced by one that has fewer pages."""
    if row.ref.page == 1 or row.ref.canvas:
        return False
    firsts = rows.where("sort_key = ? AND status = 'ok'", sort_key(replace(row.ref, page=1)))
    return any(planner.was_listed(first.id) and not row.content.startswith(first.content) for first in firsts)


def _is_unlisted(rows: PageRows, planner: Planner, row: Row, stores: list[str]) -> bool:
    ref = row.ref
    if any(planner.was_listed(twin.id) for twin in rows.where("sort_key = ?", row.sort_key)):
        return True
    if ref.canvas:
        return ref.canvas.manifest in planner.manifests
    with suppress(UnreadableError):
        return any(lies_within(ref.location, store) for store in stores) and not locations.exists(
            ref.location
        )
    return False

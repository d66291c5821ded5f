"""Pages whose files are gone, and taking them out of a run. Their review decisions always stay."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.runs.addresses import disk_path, is_missing
from foliolens.runs.identity import stamp_of
from foliolens.runs.recorder import writable_run
from foliolens.runs.requests import Request
from foliolens.runs.rows import PageRows, Row, ref_from_json
from foliolens.runs.schema import transaction
from foliolens.runs.store import Run
from foliolens.sources.locations import is_loc_title, split_member
from foliolens.sources.tables.lists import is_list


def missing_pages(run: Run, step: int = 1) -> Iterator[Row]:
    """Pages that are no longer on disk or in their source, and sources that could not be found at all.

    With a `step`, only one page in so many is looked for.
    """
    is_plain = """status = 'ok' AND NOT unlisted AND instr(ref, '"bands":[]')"""
    query = f"SELECT id, location, {is_plain} FROM pages WHERE id % ? = 0"
    for number, location, plain in run.connection.execute(query, (step,)):
        # Most pages are settled without decoding them, which is five times faster.
        if plain and not run.has_moved and (not disk_path(location) or os.path.exists(location)):  # noqa: PTH110
            continue
        for row in run.rows.where("id = ?", number):
            if row.unlisted or (row.ref.error and not row.ref.fingerprint) or _has_gone(run, row):
                yield row


def _has_gone(run: Run, row: Row) -> bool:
    ref = run.relocated(row.ref)
    if split_member(ref.location) and stamp_of(ref) == row.stamp:  # Saves opening the archive.
        return False
    return is_missing(ref) and all(is_missing(run.relocated(copy)) for copy, _ in run.rows.copies_of(row.id))


def forget(run: Path, sources: Sequence[str] = ()) -> list[str]:
    """Takes out the missing pages, or else all pages of `sources`. Gives the `source` of each."""
    with Run(run) as opened, writable_run(opened.folder) as connection, transaction(connection):
        opened.refresh()
        rows = PageRows(connection, opened.settings.analysis)
        named = Request.of(sources)
        pages = _named(rows, named, sources) if sources else _missing(opened)
        _forget_copies(rows, named)
        pages = [row for row in pages if not (sources and rows.move_to_copy(row))]
        for row in pages:
            rows.delete(row.id)
        for number, request in rows.requests().items():
            if request.sources and named.covers(request):
                connection.execute("UPDATE scans SET finished = 1 WHERE id = ?", (number,))
        return [row.ref.source for row in pages]


def _forget_copies(rows: PageRows, named: Request) -> None:
    for key, stored in rows.execute("SELECT sort_key, ref FROM copies").fetchall():
        ref = ref_from_json(stored)
        if is_missing(ref) or named.reaches(ref.location):
            rows.execute("DELETE FROM copies WHERE sort_key = ?", (key,))
    for row in rows.where("id IN (SELECT page_id FROM copies)"):
        if is_missing(row.ref):
            rows.move_to_copy(row)


def _named(rows: PageRows, named: Request, as_given: Sequence[str]) -> list[Row]:
    """The pages in those files and folders, and those that were read because those lists name them."""
    lists = {source for source in named.sources if is_list(source) or is_loc_title(source)}
    own = {
        number for number, scan in rows.requests().items() if scan.sources and lists.issuperset(scan.sources)
    }

    def is_named(row: Row) -> bool:
        ref = row.ref
        places = (ref.location, ref.canvas.manifest) if ref.canvas else (ref.location,)
        return row.scan in own or ref.source in as_given or any(map(named.reaches, places))

    return list(filter(is_named, rows.each()))


def _missing(run: Run) -> list[Row]:
    pages = list(missing_pages(run))
    (read,) = run.connection.execute("SELECT count(*) FROM pages WHERE status = 'ok'").fetchone()
    if read > 1 and read == sum(bool(row.content) for row in pages):
        raise UsageError(
            f"all {read:,} pages are missing, as when a disk is not connected or a folder has moved; scan "
            "their new place with the same --run, or name the folder to forget it all the same"
        )
    return pages

"""Decides, for each page that a scan lists, whether the run holds it already.

A listed page is a page of the run if it has the same content and a description that agrees. So a file that
is moved or copied stays one page, and a placeholder image that two issues list is two.
"""

import pickle
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from foliolens.errors import UnreadableError
from foliolens.runs.addresses import is_missing, sort_key
from foliolens.runs.identity import Content, image_digest, is_sampled, may_hide_a_change, stamp_of
from foliolens.runs.locating import holds
from foliolens.runs.rows import PageRows, Row, description, record_key
from foliolens.runs.tally import Tally
from foliolens.runs.tasks import TO_BE_READ, Listing, Task, Wanted
from foliolens.runs.writer import PageWriter
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.lists import is_list

_MOST_TWINS_COMPARED = 16  # A placeholder may stand for thousands of pages.
_ISSUE_FIELDS = ("lccn", "date", "edition", "page_number")


class Planner:
    """Works inside the caller's transactions."""

    def __init__(self, rows: PageRows, writer: PageWriter, wanted: Wanted, tally: Tally) -> None:
        self._rows, self._writer, self._wanted, self._tally = rows, writer, wanted, tally
        self._being_read: dict[str, list[tuple[Listing, list[Listing]]]] = defaultdict(list)
        """By content: each listing that a worker has, with those that wait for its answer."""
        self.waiting = 0
        self.manifests: set[str] = set()
        """Those that this scan has listed."""
        self._met_scans: set[int] = set()
        """The scans that read the pages listed so far, postponed ones apart."""
        rows.execute("CREATE TEMP TABLE postponed (listing BLOB)")

    def look_up(self, ref: PageRef) -> Listing | None:
        """None for a page that is finished and just as it was, as most are when a scan is resumed."""
        listing = Listing(ref, sort_key(ref), record_key(ref), stamp_of(ref), TO_BE_READ)
        if ref.canvas:
            self.manifests.add(ref.canvas.manifest)
        if ref.error:
            return listing
        unchanged, place = "sort_key = ? AND stamp = ? AND inputs != ''", (listing.sort_key, listing.stamp)
        for row in self._rows.where(f"{unchanged} AND record_key = ?", *place, listing.record_key):
            if not (row.unlisted or self._needs_work(row, ref) or self._must_ask_server(row)):
                self._writer.mark_listed(row.id)
                self._met_scans.add(row.scan)
                self._tally.skipped += 1
                return None
        for row in self._rows.where(f"{unchanged} LIMIT 1", *place):
            if self._must_ask_server(row):
                return listing._replace(ref=replace(ref, served=row.ref.served))
            return listing._replace(content=Content(row.content, row.inputs))
        if (copy := self._rows.copy_at(listing.sort_key)) and copy.stamp == listing.stamp:
            [row] = self._rows.where("id = ?", copy.page_id)
            return listing._replace(content=Content(row.content, copy.inputs))
        return listing

    def _must_ask_server(self, row: Row) -> bool:
        """Not while a scan that was cut short goes on, or a server's ration could be spent on asking."""
        may_be_served = "://" in row.ref_json  # Saves decoding the reference of a page on disk.
        return not self._wanted.goes_on and may_be_served and bool(row.ref.served)

    def _needs_work(self, row: Row, ref: PageRef) -> bool:
        return row.setup not in self._wanted.good_setups or self._lacks_pictures(row, ref)

    def _lacks_pictures(self, row: Row, ref: PageRef) -> bool:
        wanted = self._wanted.pictures
        return bool(wanted.key) and (
            row.pictures != wanted.key or wanted.are_missing(replace(ref, lasting_key=row.picture_key))
        )

    def plan(self, listing: Listing, may_postpone: bool = True) -> Task | None:
        """None where there is nothing to do for the page, or nothing yet."""
        if listing.ref.error:
            return self._new_task(listing)
        for leader, followers in self._being_read.get(listing.content.digest, ()):
            if _agree(leader.ref, listing.ref):
                followers.append(listing)
                self.waiting += 1
                return None
        twins = self._with_content(listing)
        row = next((row for row in twins if _agree(row.ref, listing.ref)), None)
        if row and (whole := self._whole_digest_if_other(row, listing)):
            return self.plan(listing._replace(content=listing.content._replace(digest=whole)), may_postpone)
        unclaimed = [] if row else [row for row in twins if self._may_be_redescribed(row, listing)]
        is_shortened = row and listing.record_key and _says_less(listing.ref, row.ref)
        if may_postpone and (unclaimed or is_shortened):
            # Its record was corrected, unless the old one is listed too. Only the whole listing can tell.
            self._rows.execute("INSERT INTO postponed VALUES (?)", (pickle.dumps(listing),))
            return None
        if unclaimed := [row for row in unclaimed if not self._is_of_another_list(row, listing)]:
            given = description(listing.ref).items()
            row = max(unclaimed, key=lambda row: len(description(row.ref).items() & given))
        row = row or self._writer.restore(listing)
        if may_postpone:
            self._met_scans.add(row.scan if row else self._wanted.scan)
        return self._update(row, listing) if row else self._new_task(listing)

    def take_postponed(self, most: int) -> list[Listing]:
        """To be planned once all other pages have been."""
        found = self._rows.execute("SELECT rowid, listing FROM postponed LIMIT ?", (most,)).fetchall()
        self._rows.execute("DELETE FROM postponed WHERE rowid <= ?", (found[-1][0] if found else 0,))
        return [pickle.loads(listing) for _, listing in found]

    def _with_content(self, listing: Listing) -> list[Row]:
        """The likeliest first."""
        digest, limit, where = listing.content.digest, f"LIMIT {_MOST_TWINS_COMPARED}", self._rows.where
        if not (others := where(f"content = ? {limit}", digest)):
            return []
        here = where(f"sort_key = ? AND +content = ? {limit}", listing.sort_key, digest)
        alike = where(f"content = ? AND record_key = ? {limit}", digest, listing.record_key)
        rows = {row.id: row for row in (*here, *alike, *others)}.values()
        return sorted(rows, key=lambda row: row.record_key != listing.record_key)

    def _whole_digest_if_other(self, row: Row, listing: Listing) -> str | None:
        """Files that are known by samples are copies only if all their bytes are equal."""
        copy = self._rows.copy_at(listing.sort_key)
        is_known = row.sort_key == listing.sort_key or (copy and copy.stamp == listing.stamp)
        if is_known or not is_sampled(listing.ref) or not self._is_in_place(row):
            return None
        with suppress(UnreadableError):
            whole = image_digest(listing.ref, whole=True)
            return None if whole in (row.content, image_digest(row.ref, whole=True)) else whole
        return None

    def _is_in_place(self, row: Row) -> bool:
        with suppress(UnreadableError):
            return not is_missing(row.ref) and holds(row.ref, row.stamp, row.content)
        return False

    def _may_be_redescribed(self, row: Row, listing: Listing) -> bool:
        old, new = row.ref, listing.ref
        if self._writer.was_listed(row.id):
            return False
        if old.location == new.location and _manifest(old) == _manifest(new):
            return True
        # A placeholder in one batch must not take the place of one in a batch that is no longer mounted.
        return not ("lccn" in old.record and _is_other_issue(old, new)) and not self._is_in_place(row)

    def _is_of_another_list(self, row: Row, listing: Listing) -> bool:
        """A corrected table shares its other pages with the old one. Another issue's has pages of its own."""
        shares_none = bool(self._met_scans) and row.scan not in self._met_scans
        return (
            shares_none and row.scan in self._scans_of_other_lists and _is_other_issue(row.ref, listing.ref)
        )

    @cached_property
    def _scans_of_other_lists(self) -> set[int]:
        requests = self._rows.requests()
        own = set(requests[self._wanted.scan].sources)
        return {number for number, other in requests.items() if any(map(is_list, set(other.sources) - own))}

    def _update(self, before: Row, listing: Listing) -> Task | None:
        """Records where and as what the page is listed now, and says whether it needs any work."""
        self._writer.vacate(listing)
        if self._is_copy(before, listing):
            row, inputs = self._add_copy(before, listing), before.inputs
        else:
            row, inputs = self._relist(before, listing), listing.content.inputs
        self._writer.mark_listed(row.id)
        # An analysis may use a table's columns, but a page that is only renamed is not read again.
        is_in_place = row.sort_key == before.sort_key
        is_redescribed = is_in_place and row.record_key != before.record_key
        is_rewritten = is_in_place and may_hide_a_change(before.ref, row.ref, row.stamp)
        is_changed = inputs != row.inputs or is_redescribed or is_rewritten or listing.content.is_outdated
        settled = Listing(row.ref, row.sort_key, row.record_key, row.stamp, Content(row.content, inputs))
        if is_changed or row.setup not in self._wanted.good_setups:
            self._rows.execute("UPDATE pages SET inputs = '' WHERE id = ?", (row.id,))  # Until it is read.
            return self._task(settled, row.id, row.picture_key)
        self._tally.unchecked += listing.content.is_outdated is None
        if self._lacks_pictures(row, row.ref):
            return self._task(settled, row.id, row.picture_key, stored=self._rows.result(row.id))
        self._tally.skipped += 1
        return None

    def _add_copy(self, row: Row, listing: Listing) -> Row:
        self._rows.add_copy(row.id, listing.ref, listing.content.inputs, listing.stamp)
        self._tally.copies += 1
        if _says_less(row.ref, listing.ref):
            return self._rows.relist(row, replace(row.ref, record=listing.ref.record), row.stamp)
        return row

    def _relist(self, row: Row, listing: Listing) -> Row:
        ref = listing.ref
        if _says_less(ref, row.ref) and (self._writer.was_listed(row.id) or not listing.record_key):
            ref = replace(ref, record=ref.record | description(row.ref))  # A bare listing erases no record.
        self._tally.moved += row.sort_key != listing.sort_key
        return self._rows.relist(row, ref, listing.stamp if listing.content.is_read else "")

    def _is_copy(self, row: Row, listing: Listing) -> bool:
        """Whether the page stays listed where it was, with this as another place of it."""
        if row.sort_key == listing.sort_key:
            return False
        if not self._writer.was_listed(row.id) and row.ref.location == listing.ref.location:
            return False  # A canvas that has another number in its manifest.
        if not self._is_in_place(row):
            return False
        known = self._rows.copy_at(listing.sort_key)
        brings_text = listing.ref.alto and listing.content.inputs not in (row.inputs, known and known.inputs)
        if brings_text and not (row.ref.alto and self._writer.was_listed(row.id)):
            self._rows.add_copy(row.id, row.ref, row.inputs, row.stamp)
            return False
        return True

    def _new_task(self, listing: Listing) -> Task:
        failures = self._rows.where("sort_key = ? AND +content = ''", listing.sort_key)
        own = next((row.id for row in failures if row.record_key == listing.record_key), None)
        return self._task(
            listing, own or self._writer.free_id(), listing.content.digest, failed_before=bool(failures)
        )

    def _task(self, listing: Listing, number: int, picture_key: str, **more: Any) -> Task:
        if not listing.ref.error:
            self._being_read[listing.content.digest].append((listing, []))
        return Task(replace(listing.ref, lasting_key=picture_key), listing, number, **more)

    def release(self, listing: Listing) -> list[Task]:
        """Once the answer on a listing is saved, plans those that waited for it."""
        if listing.ref.error:
            return []
        leaders = self._being_read[listing.content.digest]
        _, followers = leaders.pop(next(at for at, (leader, _) in enumerate(leaders) if leader is listing))
        if not leaders:
            del self._being_read[listing.content.digest]
        self.waiting -= len(followers)
        return list(filter(None, map(self.plan, followers)))


def _manifest(ref: PageRef) -> str | None:
    return ref.canvas.manifest if ref.canvas else None


def _is_other_issue(first: PageRef, second: PageRef) -> bool:
    return any(first.record.get(field) != second.record.get(field) for field in _ISSUE_FIELDS)


def _says_less(first: PageRef, second: PageRef) -> bool:
    return description(first).items() < description(second).items()


def _agree(first: PageRef, second: PageRef) -> bool:
    """Whether two descriptions can be of one page: one says nothing that the other does not."""
    ours, theirs = description(first).items(), description(second).items()
    return ours <= theirs or theirs <= ours

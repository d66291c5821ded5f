"""Puts a scan's answers into the run, in the place of whatever they replace."""

from dataclasses import replace

from foliolens.registry import result_from_json
from foliolens.runs import thumbnails
from foliolens.runs.addresses import disk_path, is_missing
from foliolens.runs.identity import digest_of
from foliolens.runs.jobs import Answer
from foliolens.runs.naming import Names
from foliolens.runs.rows import UPGRADED_SCAN, PageRows, Row
from foliolens.runs.tasks import Listing, Task, Wanted
from foliolens.runs.upgrade import UNKNOWN, unknown_content
from foliolens.sources.web import versions


class PageWriter:
    """Works inside the caller's transactions, and remembers which pages this scan has listed."""

    def __init__(self, rows: PageRows, names: Names, wanted: Wanted) -> None:
        self._rows, self._names, self._wanted = rows, names, wanted
        self._last_id: int = rows.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0]
        self._listed = bytearray()  # By id: a set would take 2 GB for the largest runs.

    def was_listed(self, number: int) -> bool:
        return number < len(self._listed) and bool(self._listed[number])

    def mark_listed(self, number: int) -> None:
        self._listed.extend(bytes(max(number + 1 - len(self._listed), 0)))
        self._listed[number] = True

    def free_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def save(self, task: Task, listing: Listing, answer: Answer) -> None:
        held = self._rows.where("id = ? AND content = ?", task.id, listing.content.digest)
        if answer.result.error and (kept := held or self._out_of_reach(listing)):
            for row in kept:
                self.mark_listed(row.id)
            return
        if not held:
            self._add(task.id, listing, answer)
        elif task.stored:
            self._rows.execute(
                "UPDATE pages SET pictures = ? WHERE id = ?", (self._wanted.pictures.key, task.id)
            )
        else:
            self._renew(held[0], listing, answer)

    def _out_of_reach(self, listing: Listing) -> list[Row]:
        """A page that cannot be read just now keeps its result, unless its image is known to be another."""
        content, rows = listing.content, self._rows.where("sort_key = ? AND content != ''", listing.sort_key)
        return [
            row
            for row in rows
            if not content.is_read or row.content == content.digest or row.content.startswith(UNKNOWN)
        ]

    def _renew(self, row: Row, listing: Listing, answer: Answer) -> None:
        # A IIIF server's pictures differ with the size that a model asks for, too.
        may_be_other = not row.ref.service or _has_new_version(row.ref.served, answer.served or {})
        if may_be_other and thumbnails.differ(row.thumbnail, answer.thumbnail):
            identity = self._names.unused_identity(row.ref, row.content)
            row = replace(row, identity=identity, replaced=self._names.decided_identity(row))
        wanted = self._wanted
        row = replace(row, inputs=listing.content.inputs, thumbnail=answer.thumbnail)
        row = replace(row, setup=wanted.setup, scan=wanted.scan, pictures=wanted.pictures.key)
        self._rows.write(row, replace(row.ref, served=answer.served or {}), answer.result, answer.signatures)

    def _add(self, number: int, listing: Listing, answer: Answer) -> None:
        ref, content, result = (
            replace(listing.ref, served=answer.served or {}),
            listing.content,
            answer.result,
        )
        gone = sorted(self.vacate(listing), key=lambda row: row.record_key != listing.record_key)
        for row in gone:
            self._remove_pictures(row)
        if gone:
            number = gone[0].id
        elif self._rows.where("id = ?", number):
            number = self.free_id()
        if result.error:
            identity = f"failed-{digest_of(listing.sort_key, listing.record_key, number)}"
        else:
            self._drop_if_moved_before_upgrade(listing)
            identity = self._names.identity(ref, content.digest, result)
        row = Row(
            id=number,
            identity=identity,
            replaced=self._names.decided_identity(gone[0]) if gone else "",
            content="" if result.error else content.digest,
            inputs="" if result.error else content.inputs,
            thumbnail=answer.thumbnail,
            sort_key=listing.sort_key,
            record_key=listing.record_key,
            stamp=listing.stamp if content.is_read else "",  # So that the next scan tries again.
            setup=self._wanted.setup,
            scan=self._wanted.scan,
            pictures=self._wanted.pictures.key,
        )
        self._rows.write(row, ref, result, answer.signatures)
        self.mark_listed(number)

    def supersede(self, old: Row, new: Row) -> None:
        """Takes a page out in favour of one at another place, where its decisions are then offered."""
        self._remove_pictures(old)
        self._rows.delete(old.id)
        replaced = self._names.decided_identity(old)
        self._rows.execute("UPDATE pages SET replaced = ? WHERE id = ?", (replaced, new.id))

    def _remove_pictures(self, row: Row) -> None:
        if row.content and (row.pictures or row.scan == UPGRADED_SCAN):
            self._wanted.pictures.remove(replace(row.ref, lasting_key=row.picture_key))

    def _drop_if_moved_before_upgrade(self, listing: Listing) -> None:
        if disk_path(listing.ref.location):
            for row in self._rows.where("content = ?", unknown_content(listing.ref)):
                if is_missing(row.ref):
                    self._rows.delete(row.id)

    def vacate(self, listing: Listing) -> list[Row]:
        """Clears the listing's place of what it no longer holds, and gives the pages that left the run."""
        gone, digest = [], listing.content.digest
        self._rows.execute(
            "DELETE FROM copies WHERE sort_key = ? AND (SELECT content FROM pages WHERE id = page_id) != ?",
            (listing.sort_key, digest),
        )
        for row in self._rows.where("sort_key = ? AND +content != ?", listing.sort_key, digest):
            if row.content and not self._rows.move_to_copy(row):
                self._rows.displace(row)
                gone.append(row)
            elif not row.content and (row.record_key == listing.record_key or not self.was_listed(row.id)):
                self._rows.delete(row.id)
                gone.append(row)
        return gone

    def restore(self, listing: Listing) -> Row | None:
        """Brings back a page whose place another image took, now that its own image is listed elsewhere."""
        displaced = self._rows.take_displaced(listing.content.digest, listing.record_key)
        if displaced is None or self._rows.where("identity = ?", displaced.row.identity):
            return None
        row = displaced.row
        if row.id > self._last_id or self._rows.where("id = ?", row.id):
            row = replace(row, id=self.free_id())
        result = result_from_json(displaced.result, self._rows.analysis.name)
        self._rows.write(row, row.ref, result, displaced.signatures)
        return row


def _has_new_version(before: versions.Served, now: versions.Served) -> bool:
    return any(versions.differ(before[address], now[address]) for address in before.keys() & now.keys())

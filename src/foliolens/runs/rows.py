"""Reads and writes single pages of a run's tables, inside the caller's transaction."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import msgspec

from foliolens.analysis import AnyAnalysis
from foliolens.findings import PageResult
from foliolens.jsonlines import to_json
from foliolens.registry import result_from_json
from foliolens.runs.addresses import sort_key
from foliolens.runs.identity import digest_of, stamp_of
from foliolens.runs.requests import Request
from foliolens.runs.searchable import searchable
from foliolens.sources.dates import iso_date
from foliolens.sources.refs import PageRef

ref_from_json = msgspec.json.Decoder(PageRef).decode
UPGRADED = "v1-"
"""Begins the identity of a page from run format 1, which did not know its pages' contents."""
UPGRADED_SCAN = 0
"""Format 1 did not record which scan read a page."""
_ROWS_AT_ONCE = 1000


def description(ref: PageRef) -> dict[str, str]:
    """What the source says of a page. A capture's name comes from its files, and so changes with them."""
    return {name: value for name, value in ref.record.items() if value and name != "capture"}


def record_key(ref: PageRef) -> str:
    """Equal for equal descriptions."""
    described = description(ref)
    return digest_of(sorted(described.items()))[:16] if described else ""


@dataclass(frozen=True)
class Row:
    """A page as the run holds it. The columns are explained in `schema`."""

    id: int
    identity: str
    content: str
    sort_key: str
    record_key: str
    setup: int
    replaced: str = ""
    inputs: str = ""
    thumbnail: str = ""
    stamp: str = ""
    unlisted: int = 0
    scan: int = UPGRADED_SCAN
    pictures: str = ""
    ref_json: str = ""

    @cached_property
    def ref(self) -> PageRef:
        return ref_from_json(self.ref_json)

    @property
    def picture_key(self) -> str:
        """Names its figure and cut-outs. An upgraded page keeps the names that they had."""
        return self.ref.lasting_key if self.identity.startswith(UPGRADED) else self.content


_COLUMNS = ", ".join(field.name.removesuffix("_json") for field in fields(Row))


class Copy(NamedTuple):
    page_id: int
    inputs: str
    stamp: str


class Displaced(NamedTuple):
    row: Row
    result: str
    signatures: bytes | None


class PageRows:
    def __init__(self, connection: sqlite3.Connection, analysis: AnyAnalysis) -> None:
        self.execute, self.analysis = connection.execute, analysis

    def where(self, condition: str, *values: object) -> list[Row]:
        return [Row(*row) for row in self.execute(f"SELECT {_COLUMNS} FROM pages WHERE {condition}", values)]

    def each(self, condition: str = "1", *values: object) -> Iterator[Row]:
        """Streamed, and safe while the caller changes or deletes them."""
        last = 0
        while rows := self.where(
            f"id > ? AND ({condition}) ORDER BY id LIMIT {_ROWS_AT_ONCE}", last, *values
        ):
            yield from rows
            last = rows[-1].id

    def requests(self) -> dict[int, Request]:
        """By the id of each scan, which is what a page's `scan` holds."""
        return {
            number: Request.from_json(text) for number, text in self.execute("SELECT id, request FROM scans")
        }

    def result(self, number: int) -> PageResult[Any]:
        (stored,) = self.execute("SELECT result FROM pages WHERE id = ?", (number,)).fetchone()
        return result_from_json(stored, self.analysis.name)

    def signatures(self, number: int) -> bytes | None:
        found = self.execute("SELECT signatures FROM signatures WHERE page_id = ?", (number,)).fetchone()
        return bytes(found[0]) if found else None

    def write(self, row: Row, ref: PageRef, result: PageResult[Any], signatures: bytes | None) -> None:
        """Adds the page or replaces the one with its id. A new page's `row` needs no `ref_json`."""
        # Files made from the page keep their names when it moves, and two pages never share one.
        lasting = row.content + row.record_key
        if row.identity.startswith(UPGRADED):  # With the names that its files had in format 1.
            lasting = row.ref.lasting_key if row.ref_json else row.identity
        ref = replace(ref, lasting_key=lasting if row.content else "")
        if (result.source, result.page, result.record) != (ref.source, ref.page, ref.record):
            result = replace(result, source=ref.source, page=ref.page, record=ref.record)
        values = (
            *(row.id, row.identity, row.replaced, row.content, row.inputs, row.thumbnail),
            *(row.sort_key, row.record_key, row.stamp, row.unlisted, ref.source, ref.location, ref.page),
            *(ref.record.get("title", ""), iso_date(ref.record.get("date", ""))),
            *(row.setup, row.scan, row.pictures, result.status, len(result.findings), bool(result.warnings)),
            *(to_json(ref).decode(), to_json(result).decode()),
        )
        copies = self.execute("SELECT * FROM copies WHERE page_id = ?", (row.id,)).fetchall()
        self.execute(f"REPLACE INTO pages VALUES ({', '.join('?' * len(values))})", values)
        for copy in copies:  # The replaced row took them with it, as it did its findings.
            self.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", copy)
        for position, found in enumerate(result.findings):
            text = searchable(self.analysis.text(found.evidence).joined())
            cells = row.id, position, found.label, found.score, *found.box, text
            self.execute("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", cells)
        if signatures:
            self.execute("REPLACE INTO signatures VALUES (?, ?)", (row.id, signatures))

    def relist(self, row: Row, ref: PageRef, stamp: str) -> Row:
        """Gives the page another place or description, and keeps its result."""
        ref = replace(ref, lasting_key=row.ref.lasting_key, served=row.ref.served)
        key, text = sort_key(ref), to_json(ref).decode()
        row = replace(row, sort_key=key, record_key=record_key(ref), stamp=stamp, unlisted=0, ref_json=text)
        self.execute("DELETE FROM copies WHERE sort_key = ?", (key,))
        self.write(row, ref, self.result(row.id), self.signatures(row.id))
        return row

    def delete(self, number: int) -> None:
        self.execute("DELETE FROM pages WHERE id = ?", (number,))

    def copy_at(self, key: str) -> Copy | None:
        found = self.execute(
            "SELECT page_id, inputs, stamp FROM copies WHERE sort_key = ?", (key,)
        ).fetchone()
        return Copy(*found) if found else None

    def add_copy(self, number: int, ref: PageRef, inputs: str, stamp: str) -> None:
        values = sort_key(ref), number, inputs, stamp, to_json(ref).decode()
        self.execute("REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", values)

    def copies_of(self, number: int) -> list[tuple[PageRef, str]]:
        """Each one's reference and stamp."""
        query = "SELECT ref, stamp FROM copies WHERE page_id = ? ORDER BY sort_key"
        return [(ref_from_json(ref), stamp) for ref, stamp in self.execute(query, (number,))]

    def move_to_copy(self, row: Row) -> bool:
        """Lists the page at a copy that is still as it was, if there is one."""
        for ref, stamp in self.copies_of(row.id):
            if stamp_of(ref) == stamp:
                self.relist(row, replace(ref, record=row.ref.record | ref.record), stamp)
                return True
        return False

    def displace(self, row: Row) -> None:
        """Takes the page out of the run, but keeps its result until the scan ends."""
        kept = to_json((row, to_json(self.result(row.id)).decode())).decode()
        self.execute(
            "INSERT INTO displaced VALUES (NULL, ?, ?, ?)", (row.content, kept, self.signatures(row.id))
        )
        self.delete(row.id)

    def take_displaced(self, content: str, key: str) -> Displaced | None:
        """A displaced page with this content; of several, the one with this `record_key`."""
        query = (
            "SELECT id, row, signatures FROM displaced WHERE content = ?"
            " ORDER BY json_extract(row, '$[0].record_key') != ? LIMIT 1"
        )
        for number, kept, signatures in self.execute(query, (content, key)).fetchall():
            self.execute("DELETE FROM displaced WHERE id = ?", (number,))
            return Displaced(*msgspec.json.decode(kept, type=tuple[Row, str]), signatures)
        return None

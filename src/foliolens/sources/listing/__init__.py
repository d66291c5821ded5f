"""From what the user names to a stream of page references."""

import os
from collections.abc import Iterable, Iterator, Sequence

from foliolens.sources.dates import DateRange, read_date
from foliolens.sources.listing.entries import EntryLister
from foliolens.sources.listing.overlaps import without_overlaps
from foliolens.sources.local.folders import absolute
from foliolens.sources.local.names import suffix_of
from foliolens.sources.locations import is_path
from foliolens.sources.notes import Listed, ListingNotes, Note, Reason
from foliolens.sources.refs import PageRef, SubjectKind
from foliolens.sources.tables.lists import Entry, is_list, read_list

_OF_LISTS = (Reason.TABLE, Reason.NO_PICTURE)


def list_pages(
    sources: Iterable[str],
    subject: SubjectKind,
    *,
    wavelengths: Sequence[str] = (),
    dates: tuple[str | None, str | None] = (None, None),
    notes: ListingNotes | None = None,
) -> Iterator[PageRef]:
    """The pages of the sources, streamed and always in the same order.

    What cannot be listed gives a reference with `error`, and the rest goes on; only a server's order to stop
    raises, as StopError. Every other file that gives no page is added to `notes`. Sources that are given as
    a list or tuple may overlap: each page then comes once.
    """
    limit = DateRange.parse(*dates)
    lister = EntryLister(subject, limit, wavelengths)
    listed = _each_once(sources, lister) if isinstance(sources, Sequence) else _in_turn(sources, lister)
    return _pages_within(listed, limit, notes or ListingNotes())


def _in_turn(sources: Iterable[str], lister: EntryLister) -> Iterator[Listed]:
    for source in sources:
        yield from _source_pages(source, lister)
    yield from lister.gathered()


def _each_once(given: Sequence[str], lister: EntryLister) -> Iterator[Listed]:
    """Tables and METS files come first, so that a page that a named folder also holds has their record."""
    indexes: list[str] = []
    others: list[str] = []
    for source in without_overlaps(given):
        if isinstance(source, Note):
            yield source
        else:
            (indexes if is_list(source) or suffix_of(source) == ".xml" else others).append(source)
    folders = [path for path in others if indexes and is_path(path) and os.path.isdir(absolute(path))]  # noqa: PTH112
    described: set[int] = set()  # Hashes, since a table may have millions of rows.
    for source in indexes:
        for item in _source_pages(source, lister, folders):
            if others and isinstance(item, PageRef) and not item.error:
                described.add(hash(item.key))
            yield item
    for item in lister.gathered():
        if isinstance(item, PageRef) and not item.error:
            described.add(hash(item.key))
        yield item
    named = set(map(absolute, indexes))
    for item in _in_turn(others, lister):
        if isinstance(item, Note):
            is_read = bool(named) and item.reason in _OF_LISTS and absolute(item.source) in named
        else:
            is_read = bool(described) and hash(item.key) in described
        if not is_read:
            yield item


def _source_pages(source: str, lister: EntryLister, folders: Sequence[str] = ()) -> Iterator[Listed]:
    for entry in read_list(source, folders) if is_list(source) else [Entry(source)]:
        yield from lister.pages(entry)


def _pages_within(listed: Iterable[Listed], dates: DateRange, notes: ListingNotes) -> Iterator[PageRef]:
    for item in listed:
        if isinstance(item, Note):
            notes.add(item)
        elif not dates.is_limited:
            yield item
        else:
            date = item.record.get("date", "")
            name = item.source if item.page == 1 else f"{item.source}, page {item.page}"
            if (readings := len(read_date(date))) != 1 and not item.error:
                notes.add(Note(name, Reason.AMBIGUOUS_DATE if readings else Reason.UNDATED))
            if dates.holds(date):
                yield item
            else:
                notes.add(Note(name, Reason.OUTSIDE_DATES))

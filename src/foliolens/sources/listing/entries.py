"""The pages of one entry: a source as the user named it, or a row of a table."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from foliolens.errors import UnreadableError, UsageError
from foliolens.sources import limits, locations
from foliolens.sources.archives import archive_kind
from foliolens.sources.dates import DateRange
from foliolens.sources.listing.pages import PageWalk, PhotographWalk
from foliolens.sources.listing.patterns import matches_of
from foliolens.sources.local.files import ONE_PAGE_SUFFIXES, PagesOnce, file_pages, name_of
from foliolens.sources.local.folders import Folder, absolute
from foliolens.sources.local.names import is_system_file, suffix_of
from foliolens.sources.local.paths import parent_of
from foliolens.sources.local.walk import Walk
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.mets.lookup import MetsLookup
from foliolens.sources.refs import PageRef, SubjectKind
from foliolens.sources.tables.lists import LIST_SUFFIXES, Entry
from foliolens.sources.web.jsonvalues import Node, parse_json

if TYPE_CHECKING:
    from foliolens.sources.captures.gathering import BandGatherer


class EntryLister:
    """Captures and network code are imported only where an entry needs them."""

    def __init__(self, subject: SubjectKind, dates: DateRange, wavelengths: Sequence[str]) -> None:
        self._subject, self._dates, self._wavelengths = subject, dates, wavelengths
        self._mets, self._once = MetsLookup(), PagesOnce()
        self._band_files: BandGatherer | None = None
        if subject == "capture":
            from foliolens.sources.captures import gathering

            self._band_files = gathering.BandGatherer(wavelengths)

    def pages(self, entry: Entry) -> Iterator[Listed]:
        """Each has the entry's record, which overrides the source's own."""
        date = entry.record.get("date", "")
        if is_system_file(os.path.basename(entry.source)):  # noqa: PTH119
            yield Note(entry.source, Reason.HIDDEN)
            return
        if locations.is_web(entry.source) and not self._dates.holds(date):  # Saves the request.
            yield Note(entry.source, Reason.OUTSIDE_DATES)
            return
        waiting = self._waiting()
        found = False
        for item in self._listed(entry):
            if isinstance(item, Note):
                found |= item.reason in (Reason.OUTSIDE_DATES, Reason.REPEAT)
                yield item
            else:
                found = True
                yield _described(item, entry.record) if entry.record else item
        if not found and waiting == self._waiting():
            yield _failed(entry, "no pages are found here")

    def gathered(self) -> Iterable[Listed]:
        """The captures among the single files so far. They wait until all of each capture's are known."""
        return self._band_files.captures() if self._band_files else ()

    def _waiting(self) -> int:
        return self._band_files.added if self._band_files else 0

    def _walk(self) -> Walk:
        if self._subject != "capture":
            return PageWalk(self._dates) if self._subject == "page" else PhotographWalk(self._dates)
        from foliolens.sources.captures.listing import CaptureWalk

        return CaptureWalk(self._wavelengths)

    def _listed(self, entry: Entry) -> Iterator[Listed]:
        try:
            if entry.error or not entry.source.strip():
                raise UnreadableError(entry.error or "the path is empty")
            if locations.is_web(entry.source) or locations.is_loc_title(entry.source):
                yield from _chosen(self._web_pages(entry.source), entry)
                return
            for match in matches_of(entry.source):
                if isinstance(match, Folder):
                    yield from self._mets.described_below(match, self._walk().tree(match))
                else:
                    yield from [match] if isinstance(match, Note) else self._file_pages(match, entry)
        except (UnreadableError, UsageError) as error:
            yield _failed(entry, str(error))

    def _file_pages(self, file: PageRef, entry: Entry) -> Iterator[Listed]:
        suffix = suffix_of(file.source)
        try:
            _refuse_list(suffix)
            if self._band_files and self._band_files.is_band_row(entry.record):
                self._band_files.add(file, entry.record)  # Even a missing one, so that its capture fails.
            elif file.error:
                yield file
            elif archive_kind(file.source):
                yield from self._walk().archive(file, name_of(file.source))
            elif suffix in (".json", ".jsonld"):
                document = parse_json(locations.read_bytes(file.location, limits.MAX_JSON_BYTES))
                yield from self._iiif_pages(document, file)
            elif self._band_files:
                self._band_files.add(file, entry.record)
            elif suffix == ".xml":
                yield from PageWalk(self._dates).index_file(*parent_of(file.source, file.location))
            else:
                yield from _chosen(self._once.pages(self._mets.described(file)), entry)
        except UnreadableError as error:
            yield replace(file, error=file.error or str(error))

    def _web_pages(self, source: str) -> Iterable[Listed]:
        from foliolens.sources.remote.iiif.discovery import content_at
        from foliolens.sources.remote.loc.addresses import loc_pages

        if (pages := loc_pages(source, self._dates)) is not None:
            return pages
        file, name = PageRef(source, source), source.partition("?")[0].rpartition("/")[2]
        if suffix_of(name) in ONE_PAGE_SUFFIXES:
            return [file]
        if archive_kind(name):
            return self._walk().archive(file, name)
        _refuse_list(suffix_of(name))
        address, content = content_at(source)
        if isinstance(content, dict):
            return self._iiif_pages(content, PageRef(source, address))
        return [file] if content is None else file_pages(file, content)

    def _iiif_pages(self, document: Node, origin: PageRef) -> Iterator[Listed]:
        from foliolens.sources.captures.names import parse_band
        from foliolens.sources.remote.iiif.collections import document_pages

        return document_pages(document, origin, self._dates, parse_band if self._band_files else None)


def _described(page: PageRef, record: dict[str, str]) -> PageRef:
    given = {key: value for key, value in record.items() if value or key not in page.record}
    return replace(page, record=page.record | given)


def _chosen(pages: Iterable[Listed], entry: Entry) -> Iterable[Listed]:
    """A table's `page` picks one page of a file that has several; for any other source it only describes."""
    if not (isinstance(pages, list) and len(pages) > 1 and (cell := entry.record.get("page"))):
        return pages
    number = re.fullmatch(r"(\d{1,9})([.,]0*)?", cell)
    if not number or not 1 <= int(number[1]) <= len(pages):
        problem = f"`page` is {cell!r}, but the file's pages are 1 to {len(pages)}"
        return [replace(pages[0], page=len(pages) + 1, error=problem)]
    return [pages[int(number[1]) - 1]]


def _refuse_list(suffix: str) -> None:
    if suffix in LIST_SUFFIXES:
        raise UnreadableError(
            "a list of sources must be a local file, and be named itself, not in another list"
        )


def _failed(entry: Entry, error: str) -> PageRef:
    location = absolute(entry.source) if locations.is_path(entry.source) else entry.source
    return PageRef(entry.source, location, record=entry.record, error=error)

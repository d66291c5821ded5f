"""From what the user names to a stream of page references."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from foliolens.errors import UnreadableError, UsageError
from foliolens.sources import limits, locations
from foliolens.sources.dates import DateRange
from foliolens.sources.local.files import ONE_PAGE_SUFFIXES, PagesOnce, Walk, file_pages, suffix_of
from foliolens.sources.local.folders import Folder, absolute, is_system_file
from foliolens.sources.local.overlaps import without_overlaps
from foliolens.sources.local.places import Place, find_places
from foliolens.sources.notes import ListingNotes
from foliolens.sources.packages.named import IssueLookup, xml_pages
from foliolens.sources.refs import PageRef, SubjectKind
from foliolens.sources.tables.lists import LIST_SUFFIXES, Entry, is_list, read_list
from foliolens.sources.web.jsonvalues import Node, parse_json


def list_pages(
    sources: Iterable[str],
    subject: SubjectKind,
    *,
    wavelengths: Sequence[str] = (),
    dates: tuple[str | None, str | None] = (None, None),
    notes: ListingNotes | None = None,
) -> Iterator[PageRef]:
    """The pages of each source in turn, streamed and always in the same order.

    What cannot be listed gives a reference with `error`, and the rest goes on. Only a server's order to stop
    raises, as StopError.
    """
    lister = _Lister(subject, DateRange.parse(*dates))
    entries = _entries(without_overlaps(sources) if isinstance(sources, Sequence) else sources)
    if subject == "capture":
        from foliolens.sources.captures.entries import ink_pages

        return ink_pages(entries, wavelengths, lister.pages)
    return (page for entry in entries for page in lister.pages(entry))


def _entries(sources: Iterable[str]) -> Iterator[Entry]:
    for source in sources:
        for entry in read_list(source) if is_list(source) else [Entry(source)]:
            if not is_system_file(os.path.basename(entry.source)):  # noqa: PTH119
                yield entry


class _Lister:
    def __init__(self, subject: SubjectKind, dates: DateRange) -> None:
        self._subject, self._dates = subject, dates
        self._walk = Walk(dates) if subject == "page" else Walk(dates, _band_folder)
        self._issues, self._once = IssueLookup(), PagesOnce()

    def pages(self, entry: Entry) -> Iterator[PageRef]:
        """With the entry's record, which overrides the source's own."""
        found = False
        for page in self._source_pages(entry):
            found = True
            if entry.record:
                given = {key: value for key, value in entry.record.items() if value or key not in page.record}
                page = replace(page, record=page.record | given)
            if self._dates.holds(page.record.get("date", "")):
                yield page
        # Of many folders or manifests, most may have nothing within the dates; a PDF may repeat a JP2.
        may_be_empty = self._dates != DateRange() and not locations.is_loc_title(entry.source)
        if not (found or may_be_empty or suffix_of(entry.source) == ".pdf"):
            yield _failed(entry, "no pages are found here")

    def _source_pages(self, entry: Entry) -> Iterator[PageRef]:
        try:
            if entry.error or not entry.source.strip():
                raise UnreadableError(entry.error or "the path is empty")
            if locations.is_web(entry.source) or locations.is_loc_title(entry.source):
                yield from _chosen(self._web_pages(entry.source), entry)
            else:
                for place in find_places(entry.source):
                    yield from _chosen(self._place_pages(place), entry)
        except (UnreadableError, UsageError) as error:
            yield _failed(entry, str(error))

    def _place_pages(self, place: Place) -> Iterable[PageRef]:
        if isinstance(place, Folder):
            return self._walk.tree(place)
        suffix = suffix_of(place.source)
        try:
            if place.error:
                return [place]
            if suffix == ".zip":
                return self._walk.archive(place)
            if suffix == ".xml" and locations.scheme_of(place.location) != "zip":
                return xml_pages(place, self._walk)
            if suffix in (".json", ".jsonld"):
                return self._iiif_pages(
                    parse_json(locations.read_bytes(place.location, limits.MAX_JSON_BYTES)), place
                )
            _refuse_list(suffix)
        except UnreadableError as error:
            return [replace(place, error=str(error))]
        return self._once.pages(self._issues.described(place))

    def _web_pages(self, source: str) -> Iterable[PageRef]:
        from foliolens.sources.remote import chronicling
        from foliolens.sources.web.client import fetch_unknown

        if search := chronicling.parse_search(source, self._dates):
            return chronicling.search_pages(search)
        address = chronicling.manifest_for(source) or source
        place, suffix = PageRef(source, address), suffix_of(address.partition("?")[0])
        if suffix in ONE_PAGE_SUFFIXES:
            return [place]
        if suffix == ".zip":
            return self._walk.archive(place)
        _refuse_list(suffix)
        content = fetch_unknown(address)
        if isinstance(content, dict):
            return self._iiif_pages(content, place)
        return [place] if content is None else file_pages(place, content)

    def _iiif_pages(self, document: Node, place: PageRef) -> Iterator[PageRef]:
        from foliolens.sources.captures.names import parse_band
        from foliolens.sources.remote.iiif.collections import document_pages

        return document_pages(
            document, place, self._dates, parse_band if self._subject == "capture" else None
        )


def _chosen(pages: Iterable[PageRef], entry: Entry) -> Iterable[PageRef]:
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


def _band_folder(folder: Folder) -> PageRef | None:
    from foliolens.sources.captures.listing import band_folder

    return band_folder(folder)


def _failed(entry: Entry, error: str) -> PageRef:
    location = absolute(entry.source) if locations.is_path(entry.source) else entry.source
    return PageRef(entry.source, location, record=entry.record, error=error)

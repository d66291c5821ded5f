"""Sources for the ink analysis, where several files may be one capture."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from foliolens.errors import UsageError
from foliolens.sources.captures.listing import capture_from_bands, list_captures
from foliolens.sources.captures.wavelengths import parse_wavelengths
from foliolens.sources.local.files import suffix_of
from foliolens.sources.local.folders import Folder, absolute
from foliolens.sources.local.places import find_places
from foliolens.sources.locations import is_path
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.lists import Entry


def ink_pages(
    entries: Iterable[Entry], wavelengths: Sequence[str], other_pages: Callable[[Entry], Iterable[PageRef]]
) -> Iterator[PageRef]:
    """Folders and remote sources come at once; single files last, when all of each capture's are known."""
    rows_by_capture: dict[str, list[Entry]] = {}
    loose: dict[str, Entry] = {}
    for entry in entries:
        is_local = is_path(entry.source)
        if entry.error or not entry.source.strip() or suffix_of(entry.source) in (".json", ".jsonld"):
            yield from other_pages(entry)
        elif entry.record.get("capture") and _is_one_band(entry) and is_local:
            rows_by_capture.setdefault(entry.record["capture"], []).append(entry)
        elif not is_local:
            yield from other_pages(entry)
        else:
            for place in find_places(entry.source):
                if isinstance(place, Folder) or suffix_of(place.source) == ".zip":
                    yield from (_described(page, entry) for page in list_captures(place.source, wavelengths))
                elif place.error:
                    yield _described(place, entry)
                else:
                    loose[place.location] = replace(entry, source=place.source)
    yield from map(_capture_of_rows, rows_by_capture.values())
    for page in list_captures([entry.source for entry in loose.values()], wavelengths):
        yield _described(page, loose.get(page.location, Entry("")))


def _is_one_band(entry: Entry) -> bool:
    try:
        return len(parse_wavelengths(entry.record.get("band_nm", ""))) == 1
    except UsageError:
        return False


def _capture_of_rows(rows: list[Entry]) -> PageRef:
    """A table with a row for each band. Its record is what the rows agree on."""
    record = {
        key: value
        for key, value in rows[0].record.items()
        if all(row.record.get(key) == value for row in rows)
    }
    try:
        bands = dict.fromkeys(f"{row.record['band_nm']}={row.source}" for row in rows)
        return replace(capture_from_bands(list(bands)), record=record)
    except UsageError as error:
        return PageRef(rows[0].source, absolute(rows[0].source), record=record, error=str(error))


def _described(page: PageRef, entry: Entry) -> PageRef:
    return replace(page, record=page.record | entry.record)

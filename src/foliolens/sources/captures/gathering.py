"""Captures from what the user names: paths, files one by one, rows of a table, or `--band`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from foliolens.errors import UsageError
from foliolens.sources.archives import archive_kind
from foliolens.sources.captures import cube_files
from foliolens.sources.captures.listing import CaptureWalk, captures_among, joined, whole_file
from foliolens.sources.captures.wavelengths import Wavelengths, checked_band, parse_wavelengths
from foliolens.sources.local.files import name_of
from foliolens.sources.local.folders import Folder, absolute, local_file
from foliolens.sources.local.names import in_page_order
from foliolens.sources.local.paths import file_or_folder
from foliolens.sources.locations import scheme_of
from foliolens.sources.notes import Listed
from foliolens.sources.refs import PageRef

_AnyPath = str | os.PathLike[str]


def list_captures(source: _AnyPath | Iterable[_AnyPath], wavelengths: Wavelengths = ()) -> Iterator[PageRef]:
    """The captures at one or more paths, a folder at a time; a problem is a reference with `error`.

    Band files that are given one by one, as by a shell's `*`, are grouped as they would be in their folder.
    """
    gatherer = BandGatherer(wavelengths)
    sources = [source] if isinstance(source, str | os.PathLike) else source
    for path in (os.fspath(one) for one in sources):
        named, walk = file_or_folder(path), CaptureWalk(wavelengths)
        if isinstance(named, Folder) or archive_kind(path):
            listed = walk.tree(named) if isinstance(named, Folder) else walk.archive(named, name_of(path))
            refs = (item for item in listed if isinstance(item, PageRef))
            nothing = PageRef(
                path, named.location, error="the folder holds no band files, cubes or TIFF stacks"
            )
            yield next(refs, nothing)
            yield from refs
        elif named.error:
            yield named
        else:
            gatherer.add(named, {})
    yield from (item for item in gatherer.captures() if isinstance(item, PageRef))


def capture_at(source: str, wavelengths: Wavelengths = ()) -> PageRef:
    """The one capture at a path."""
    refs = list_captures(source, wavelengths)
    first, second = next(refs), next(refs, None)
    if second:
        raise UsageError(f"{source} holds several captures; name one, or give its files with --band")
    return first


def capture_from_bands(specs: Sequence[str]) -> PageRef:
    """From `445=FILE` or `VIS=FILE` for each band."""
    bands = []
    for spec in specs:
        name, _, path = spec.partition("=")
        if not path:
            raise UsageError(f"--band takes BAND=FILE, such as 924=leaf.tif or VIS=leaf.jpg; got {spec!r}")
        bands.append((name, PageRef(path, path) if scheme_of(path) else local_file(path, absolute(path))))
    return _capture_of(bands)


def _capture_of(bands: Sequence[tuple[str, PageRef]]) -> PageRef:
    files: dict[str, PageRef] = {}
    for name, file in bands:
        if (band := checked_band(name)) in files:
            raise UsageError(f"band {band} is given twice")
        files[band] = file
    if len({file.location for file in files.values()}) < max(len(files), 1):
        raise UsageError("give each band a file of its own")
    return joined(list(files.values()), list(files))


class BandGatherer:
    """Holds single files until all of each capture's are known."""

    def __init__(self, wavelengths: Wavelengths) -> None:
        self._given = parse_wavelengths(wavelengths)
        self._rows: dict[str, dict[tuple[str, str], PageRef]] = {}
        self._folders: dict[str, dict[str, PageRef]] = {}
        self.added = 0

    @staticmethod
    def is_band_row(record: dict[str, str]) -> bool:
        """Whether a table's row says which band of which capture its file is. Otherwise the names do."""
        try:
            return bool(record.get("capture")) and len(parse_wavelengths(record.get("band_nm", ""))) == 1
        except UsageError:
            return False

    def add(self, file: PageRef, record: dict[str, str]) -> None:
        self.added += 1
        file, name = replace(file, record=record, alto=None), name_of(file.location)
        if self.is_band_row(record):
            self._rows.setdefault(record["capture"], {})[record["band_nm"], file.location] = file
        else:
            path = file.source if scheme_of(file.location) else file.location
            self._folders.setdefault(path.removesuffix(name), {})[name] = file

    def captures(self) -> Iterator[Listed]:
        """Gives all that it holds, and is then empty."""
        rows, folders, self._rows, self._folders = self._rows, self._folders, {}, {}
        yield from (_capture_of_rows(list(files.values())) for files in rows.values())
        for files in folders.values():
            yield from self._side_by_side(files)

    def _side_by_side(self, files: dict[str, PageRef]) -> Iterator[Listed]:
        alone = [name for name, file in files.items() if len(files) == 1 or _lacks_its_header(file, files)]
        others = {name: files[name] for name in in_page_order(files.keys() - alone)}
        refs, rest = captures_among(others, self._given)
        records = {file.location: file.record for file in files.values()}
        yield from (replace(ref, record=ref.record | records[ref.location]) for ref in refs)
        yield from rest if refs or alone else map(whole_file, others.values())
        yield from (whole_file(files[name]) for name in alone)


def _lacks_its_header(file: PageRef, named: dict[str, PageRef]) -> bool:
    """True for an ENVI cube that was named by its data file alone."""
    header = None if scheme_of(file.location) else cube_files.header_of(Path(file.location))
    return header is not None and header.name not in named


def _capture_of_rows(files: list[PageRef]) -> PageRef:
    """Its record is what the rows agree on."""
    first = files[0]
    record = {
        key: cell for key, cell in first.record.items() if all(f.record.get(key) == cell for f in files)
    }
    try:
        return replace(_capture_of([(file.record["band_nm"], file) for file in files]), record=record)
    except UsageError as error:
        return replace(first, record=record, error=str(error))

"""Finds the captures among local files and folders."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from foliolens.errors import UnreadableError, UsageError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.captures import envi, hdf5
from foliolens.sources.captures.grouping import BandSet, group_pictures
from foliolens.sources.captures.names import accompanies, is_derived, read_band_name
from foliolens.sources.captures.wavelengths import (
    Wavelengths,
    ask_for_wavelengths,
    checked_band,
    parse_wavelengths,
)
from foliolens.sources.local.files import file_pages, is_page_file, suffix_of
from foliolens.sources.local.folders import Folder, ZipFolder, absolute, local_file, walk_folders
from foliolens.sources.locations import scheme_of
from foliolens.sources.refs import BandRef, PageRef

# Fewer bare numbers than this could be a few pages picked from a book.
LEAST_BARE_BANDS = 6
TIFF_SUFFIXES = (".tif", ".tiff", ".btf")
_PICTURE_SUFFIXES = IMAGE_SUFFIXES - {".pdf"}


def list_captures(source: str | Sequence[str], wavelengths: Wavelengths = ()) -> Iterator[PageRef]:
    """The captures at one or more local paths, a folder at a time; a problem is a reference with `error`.

    Band files that are given one by one, as by a shell's `*`, are grouped as they would be in their folder.
    """
    given = parse_wavelengths(wavelengths)
    loose: dict[Path, dict[str, PageRef]] = {}
    for path in [source] if isinstance(source, str) else source:
        location = Path(absolute(path))
        if location.is_dir():
            yield from _in_folders(PageRef(path, str(location)), walk_folders(path), given)
        elif suffix_of(path) == ".zip":
            yield from _in_archive(local_file(path, str(location)), given)
        else:
            loose.setdefault(location.parent, {})[location.name] = local_file(path, str(location))
    for files in loose.values():
        yield from (ref for ref in files.values() if ref.error)
        readable = {name: ref for name, ref in files.items() if not ref.error}
        if len(readable) > 1 and (found := _among(readable, given)):
            yield from found
            # An ENVI cube that was named by its data file alone.
            headers = {name: envi.header_of(Path(ref.location)) for name, ref in readable.items()}
            readable = {name: readable[name] for name, at in headers.items() if at and at.name not in files}
        yield from map(_whole_file, readable.values())


def capture_at(source: str, wavelengths: Wavelengths = ()) -> PageRef:
    """The one capture at a path."""
    refs = list_captures(source, wavelengths)
    first, second = next(refs), next(refs, None)
    if second:
        raise UsageError(f"{source} holds several captures; name one, or give its files with --band")
    return first


def capture_from_bands(specs: Sequence[str]) -> PageRef:
    """From `445=FILE` or `VIS=FILE` for each band."""
    files: dict[str, PageRef] = {}
    for spec in specs:
        name, _, path = spec.partition("=")
        if not path:
            raise UsageError(f"--band takes BAND=FILE, such as 924=leaf.tif or VIS=leaf.jpg; got {spec!r}")
        if (band := checked_band(name)) in files:
            raise UsageError(f"--band {band} is given twice")
        files[band] = PageRef(path, path) if scheme_of(path) else local_file(path, absolute(path))
    if len({ref.location for ref in files.values()}) < max(len(files), 1):
        raise UsageError("give each --band a file of its own")
    return _joined(list(files.values()), list(files))


def band_folder(folder: Folder) -> PageRef | None:
    """The folder as a capture, only if its names show one set of bands and no other document."""
    pages = [name for name in folder.contents.files if is_page_file(name)]
    sets = group_pictures([name for name in pages if _is_picture(name)])
    if len(sets) != 1 or len(sets[0].bands) < (2 if sets[0].basis == "stated" else LEAST_BARE_BANDS):
        return None
    found = sets[0]
    for name in set(pages) - set(found.files):
        stem = Path(name).stem
        if not (read_band_name(stem) or is_derived(stem) or stem == found.name):
            return None
    return replace(_joined([folder.file(name) for name in found.files], found.bands), source=folder.source)


def _in_archive(archive: PageRef, given: tuple[str, ...]) -> Iterator[PageRef]:
    try:
        folders: list[Folder] = [ZipFolder.of(archive)]
    except UnreadableError as error:
        yield replace(archive, error=str(error))
        return
    for folder in folders:  # Grows as it is walked.
        folders += folder.subfolders()
    yield from _in_folders(archive, folders, given)


def _in_folders(top: PageRef, folders: Iterable[Folder], given: tuple[str, ...]) -> Iterator[PageRef]:
    any_found = False
    for place, folder in enumerate(folders):
        try:
            found = _among({name: folder.file(name) for name in folder.contents.files}, given)
        except UnreadableError as error:
            found = [PageRef(folder.source, folder.location, error=str(error))]
        if place and is_derived(folder.name):  # Such as `masks` or `thumbnails`.
            found = [ref for ref in found if not ref.error]
        if len(found) == 1 and "capture" in found[0].record:
            name = found[0].record["capture"] or folder.name
            found = [replace(found[0], source=folder.source, record={"capture": name})]
        any_found |= bool(found)
        yield from found
    if not any_found:
        yield replace(top, error="the folder holds no band files, cubes or TIFF stacks")


def _among(files: dict[str, PageRef], given: tuple[str, ...]) -> list[PageRef]:
    """The captures among files that lie side by side, in the order of their names."""
    cubes = [name for name in files if _is_cube(Path(name), files)]
    pictures = [name for name in files if _is_picture(name)]
    in_named_sets = {
        name for found in group_pictures(pictures) if len(found.bands) > 1 for name in found.files
    }
    stacks = {name for name in pictures if name not in in_named_sets and _is_stack(Path(name), files[name])}
    whole = {name: Path(name).stem for name in [*cubes, *stacks]}
    sets = group_pictures([name for name in pictures if name not in stacks], len(given))
    if whole:  # Cameras save previews beside their cubes.
        sets = [found for found in sets if found.bands or len(found.files) == len(given) > 1]
    names = {*whole.values(), *(found.name for found in sets)}
    refs = {name: _whole_file(files[name]) for name, stem in whole.items() if not accompanies(stem, names)}
    refs |= {found.files[0]: _set_ref(found, files, given) for found in sets}
    return [refs[name] for name in files if name in refs]


def _is_picture(name: str) -> bool:
    return suffix_of(name) in _PICTURE_SUFFIXES


def _is_cube(path: Path, files: dict[str, PageRef]) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".hdr":
        return not any(path.stem + end in files for end in (".sli", ".SLI")) and not _is_picture(path.stem)
    return suffix in hdf5.SUFFIXES


def _is_stack(name: Path, ref: PageRef) -> bool:
    if name.suffix.lower() not in TIFF_SUFFIXES:
        return False
    if scheme_of(ref.location):
        return len(file_pages(ref)) > 1
    from foliolens.sources.captures.tiff import is_stack

    return is_stack(Path(ref.location))


def _whole_file(ref: PageRef) -> PageRef:
    """An ENVI cube changes when either of its two files does."""
    header = None if scheme_of(ref.location) else envi.header_of(Path(ref.location))
    data = header and envi.data_of(header)
    if not data:
        return ref
    return replace(
        ref, fingerprint=_digest([local_file("", str(file)).fingerprint for file in (header, data)])
    )


def _set_ref(found: BandSet, files: dict[str, PageRef], given: tuple[str, ...]) -> PageRef:
    members = [files[name] for name in found.files]
    record = {"capture": found.name}
    if not found.bands and len(given) != len(members):
        return replace(members[0], record=record, error=ask_for_wavelengths(len(members), given))
    return replace(_joined(members, found.bands or given), record=record)


def _joined(files: Sequence[PageRef], bands: Sequence[str]) -> PageRef:
    pairs = list(zip(files, bands, strict=True))
    return replace(
        files[0],
        bands=tuple(BandRef(file.location, band) for file, band in pairs),
        fingerprint=_digest([f"{band} {file.location} {file.fingerprint}" for file, band in pairs]),
        error=next((f"{file.source}: {file.error}" for file in files if file.error), None),
    )


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]

"""Finds the captures in folders and archives, and among files that lie side by side."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.captures import cube_files, specim
from foliolens.sources.captures.grouping import BandSet, group_pictures
from foliolens.sources.captures.names import accompanying, is_derived_folder
from foliolens.sources.captures.wavelengths import Wavelengths, ask_for_wavelengths, parse_wavelengths
from foliolens.sources.local.files import PICTURE_SUFFIXES, file_pages, name_of, no_page
from foliolens.sources.local.folders import Folder, local_file
from foliolens.sources.local.names import stem_of, suffix_of
from foliolens.sources.local.walk import Walk
from foliolens.sources.locations import scheme_of
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import BandRef, PageRef

# Fewer bare numbers than this could be a few pages picked from a book.
LEAST_BARE_BANDS = 6
# Lamps are named by round wavelengths, where picked pages have any number.
_LAMP_STEP_NM = 5
TIFF_SUFFIXES = (".tif", ".tiff", ".btf")


class CaptureWalk(Walk):
    """A capture that is alone in its folder has the folder as its `source`."""

    def __init__(self, wavelengths: Wavelengths) -> None:
        super().__init__()
        self._given = parse_wavelengths(wavelengths)

    def _with_packages(self, folder: Folder, unclaimed: Iterator[Listed]) -> Iterator[Listed]:
        shots = [shot for shot in specim.find_shots(folder) if shot.cube.source not in self.claims]
        for shot in shots:
            self.claims |= shot.claims
            cube = whole_file(shot.cube)
            is_folder = len(shots) == 1 and not folder.find(name_of(cube.location))
            yield replace(cube, source=folder.source, record={"capture": folder.name}) if is_folder else cube
        yield from unclaimed

    def _loose(self, folder: Folder, names: list[str], depth: int) -> Iterable[Listed]:
        files = {name: folder.file(name) for name in names}
        refs, rest = captures_among(files, self._given, folder.contents.folders)
        if depth and is_derived_folder(folder.name) and all(ref.error for ref in refs):
            return [Note(file.source, Reason.DERIVED) for file in files.values()]
        if len(refs) == 1 and "capture" in refs[0].record:
            name = refs[0].record["capture"] or folder.name
            refs = [replace(refs[0], source=folder.source, record={"capture": name})]
        return [*refs, *rest]


def captures_among(
    files: dict[str, PageRef], given: tuple[str, ...], folders: Sequence[str] = ()
) -> tuple[list[PageRef], list[Listed]]:
    """The captures among files that lie side by side, in the order of their names; and the other files.

    `files` are by name, in page order. `given` are the wavelengths that the user gave, and
    `folders` the names of those beside the files.
    """
    pictures = [name for name in files if _is_picture(name)]
    in_named_sets = {
        name for found in group_pictures(pictures).sets if found.bands[1:] for name in found.files
    }
    stacks = {name for name in pictures if name not in in_named_sets and _is_stack(name, files[name])}
    whole = [name for name in files if name in stacks or _is_cube(name, files)]
    sets, left_out = group_pictures([name for name in pictures if name not in stacks], len(given), folders)
    for found in list(sets) if whole else ():
        if not found.bands and not len(found.files) == len(given) > 1:  # Cameras save previews beside cubes.
            sets.remove(found)
            left_out |= dict.fromkeys(found.files, Reason.NO_BAND)
    names = {*map(stem_of, whole), *(found.name for found in sets)}
    refs = {found.files[0]: _set_ref(found, files, given) for found in sets}
    read = {name for found in sets for name in found.files}
    for name in whole:
        parts = [name, *_data_files(name, files)]
        if reason := accompanying(stem_of(name), names):
            left_out |= dict.fromkeys(parts, reason)
        else:
            refs[name] = whole_file(files[name])
            read.update(parts)
    left_out |= {name: Reason.NO_BAND for name in files if suffix_of(name) == ".pdf"}
    rest = [
        Note(file.source, left_out[name]) if name in left_out else _no_capture(name, file)
        for name, file in files.items()
        if name not in read
    ]
    return [refs[name] for name in files if name in refs], rest


def band_folder(folder: Folder, names: Sequence[str]) -> list[Listed]:
    """The folder as one capture, with notes on its other files; empty unless the names leave no doubt.

    They must show one set of bands, and beside it only that set's own masks, renderings and references.
    """
    pictures = [name for name in names if suffix_of(name) in IMAGE_SUFFIXES]
    sets, left_out = group_pictures([name for name in pictures if _is_picture(name)])
    if len(sets) != 1 or not _is_certain(sets[0]) or Reason.NO_BAND in left_out.values():
        return []
    found = sets[0]
    if len(found.files) + len(left_out) < len(pictures):
        return []
    capture = replace(joined([folder.file(name) for name in found.files], found.bands), source=folder.source)
    rest = (name for name in names if name not in found.files)
    return [
        capture,
        *(Note(folder.source_of(n), left_out[n]) if n in left_out else no_page(folder.file(n)) for n in rest),
    ]


def joined(files: Sequence[PageRef], bands: Sequence[str]) -> PageRef:
    """One capture from a file for each band."""
    pairs = list(zip(files, bands, strict=True))
    return replace(
        files[0],
        alto=None,
        bands=tuple(BandRef(file.location, band) for file, band in pairs),
        fingerprint=_digest([f"{band} {file.location} {file.fingerprint}" for file, band in pairs]),
        error=next((f"{file.source}: {file.error}" for file in files if file.error), None),
    )


def whole_file(ref: PageRef) -> PageRef:
    """A file that is a capture by itself. An ENVI cube changes when either of its two files does."""
    header = None if scheme_of(ref.location) else cube_files.header_of(Path(ref.location))
    data = header and cube_files.data_of(header)
    if not data:
        return ref
    return replace(
        ref, fingerprint=_digest([local_file("", str(file)).fingerprint for file in (header, data)])
    )


def _is_certain(found: BandSet) -> bool:
    if found.basis == "stated":
        return len(found.bands) > 1
    return len(found.bands) >= LEAST_BARE_BANDS and not any(int(band) % _LAMP_STEP_NM for band in found.bands)


def _is_picture(name: str) -> bool:
    return suffix_of(name) in PICTURE_SUFFIXES


def _is_cube(name: str, files: dict[str, PageRef]) -> bool:
    stem = stem_of(name)
    if suffix_of(name) == ".hdr":
        return not any(stem + end in files for end in (".sli", ".SLI")) and not _is_picture(stem)
    return suffix_of(name) in cube_files.HDF5_SUFFIXES


def _data_files(header: str, files: dict[str, PageRef]) -> list[str]:
    names = (
        stem_of(header) + spelt for suffix in cube_files.DATA_SUFFIXES for spelt in {suffix, suffix.upper()}
    )
    return [name for name in names if name in files and suffix_of(header) == ".hdr"]


def _no_capture(name: str, file: PageRef) -> Listed:
    """A cube's data without its header is a failure, which opening it explains."""
    return file if suffix_of(name) in cube_files.CUBE_ONLY_SUFFIXES else no_page(file)


def _is_stack(name: str, ref: PageRef) -> bool:
    if suffix_of(name) not in TIFF_SUFFIXES:
        return False
    if scheme_of(ref.location):
        return len(file_pages(ref)) > 1
    from foliolens.sources.captures.tiff import is_stack

    return is_stack(Path(ref.location))


def _set_ref(found: BandSet, files: dict[str, PageRef], given: tuple[str, ...]) -> PageRef:
    members = [files[name] for name in found.files]
    record = {"capture": found.name}
    if found.bands or len(given) == len(members):
        return replace(joined(members, found.bands or given), record=record)
    error = ask_for_wavelengths(len(members), given)
    if len(members) > 1:
        error += f". The files are {found.files[0]} to {found.files[-1]}"
    return replace(members[0], record=record, error=error)


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]

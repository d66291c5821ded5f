"""Sources that add nothing to the others of a command, as a shell's `*` names many."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.sources.archives import archive_kind
from foliolens.sources.local.files import CAMERA_SUFFIXES, TABLE_SUFFIXES, is_page_file, lacks_a_suffix
from foliolens.sources.local.folders import LocalFolder, absolute
from foliolens.sources.local.names import is_clutter, suffix_of
from foliolens.sources.local.outputs import CROPS_TABLE, PICTURE_NAME, RUN_FILE, is_own_picture
from foliolens.sources.local.paths import parent_of
from foliolens.sources.local.unpacked import with_archives
from foliolens.sources.locations import is_path
from foliolens.sources.notes import OUTPUT_MARK, Note, Reason
from foliolens.sources.packages import internet_archive, ndnp
from foliolens.sources.packages.mets.discovery import INDEX_FOLDER, package_indexes

_GLANCE_FILES = 8
_SIDECAR_SUFFIXES = {".xml", ".xmp", ".txt", ".json", ".hocr", ".aae", ".md5", ".sha1", ".sha256"}
_SIDECAR_SUFFIXES |= CAMERA_SUFFIXES  # Cameras save a raw file beside each JPEG.


def without_overlaps(sources: Sequence[str]) -> Iterator[str | Note]:
    """Leaves out repeats, what a named folder holds anyway, and the text and metadata of named images."""
    if len(sources) < 2:
        yield from sources
        return
    sources = _with_whole_packages(sources)
    paths = {source: Path(absolute(source)) for source in sources if source and is_path(source)}
    files = {path for source, path in paths.items() if is_page_file(source)}
    folders = {path for path in paths.values() if path not in files and os.path.isdir(path)}  # noqa: PTH112
    stems = {path.with_suffix("") for path in files if suffix_of(path.name) not in CAMERA_SUFFIXES}
    outputs = {*filter(_is_all_output, folders), *filter(_is_own_picture, files)}
    met: set[Path | str] = set()
    for source in sources:
        path, suffix = paths.get(source), suffix_of(source)
        if (path or source) in met:
            continue
        met.add(path or source)
        if path is None:
            yield source
        elif (path in files or path in folders or lacks_a_suffix(source)) and _is_walked(path, folders):
            continue
        elif path in outputs and len(outputs) < len(paths):
            yield Note(source, Reason.OUTPUT)
        elif suffix not in _SIDECAR_SUFFIXES or path in folders or not _is_beside(path, stems, files):
            yield source
        elif suffix != ".xml":  # ALTO is read with its image.
            yield Note(source, Reason.REPEAT if suffix in CAMERA_SUFFIXES else Reason.NO_PICTURE)


def _is_beside(path: Path, stems: set[Path], files: set[Path]) -> bool:
    """Whether a file is named after a named picture, as `a.xml`, `a.alto.xml` and `a.png.md5` are."""
    stem = path.with_name(path.stem.removesuffix(".alto") or path.stem)
    return stem in stems or stem in files


def _is_own_picture(path: Path) -> bool:
    is_named_so = PICTURE_NAME.fullmatch(path.name) is not None
    return is_named_so and is_own_picture(path.name, str(path), path.with_name(CROPS_TABLE).exists())


def _is_all_output(path: Path) -> bool:
    with suppress(UnreadableError, OSError):
        with os.scandir(path) as entries:  # A glance, since the folder may hold a million pages.
            has_pictures = any(PICTURE_NAME.fullmatch(entry.name) for entry in islice(entries, _GLANCE_FILES))
        if has_pictures or (path / OUTPUT_MARK).is_file() or (path / RUN_FILE).is_file():
            parent, name = parent_of(str(path), str(path))
            contents = parent.folder(name).contents
            return not contents.files and not contents.folders
    return False


def _with_whole_packages(sources: Sequence[str]) -> list[str]:
    """Where all that a package's folder holds is named, the folder stands for it; tables stay named."""
    by_folder: defaultdict[str, set[str]] = defaultdict(set)
    for source in filter(is_path, sources):
        start, name = os.path.split(source.rstrip("/"))
        by_folder[start].add(name)
    whole = {
        start for start, names in by_folder.items() if len(names) > 1 and _is_whole_package(start, names)
    }

    def stand_in(source: str) -> str:
        start = os.path.dirname(source.rstrip("/"))  # noqa: PTH120
        return (start or ".") if start in whole and suffix_of(source) not in TABLE_SUFFIXES else source

    return [stand_in(source) if source and is_path(source) else source for source in sources]


def _is_whole_package(start: str, names: set[str]) -> bool:
    signs = (
        suffix_of(name) in (".xml", ".pdf") or archive_kind(name) or INDEX_FOLDER.match(name)
        for name in names
    )
    if "capture" not in names and not any(signs):
        return False
    from foliolens.sources.captures.specim import find_shots

    folder = LocalFolder(start, absolute(start))
    with suppress(UnreadableError):
        if names >= {*folder.contents.files, *folder.contents.folders}:
            indexes = ndnp.batch_files(folder) or package_indexes(folder) or with_archives(folder)[1]
            return bool(indexes or internet_archive.claim_items(folder, {}) or find_shots(folder))
    return False


def _is_walked(path: Path, folders: set[Path]) -> bool:
    for step in (path, *path.parents) if folders else ():
        if step != path and step in folders:
            return path.exists()
        if is_clutter(step.name) or (step != path and os.path.isfile(step / OUTPUT_MARK)):  # noqa: PTH113
            return False
    return False

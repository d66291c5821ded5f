"""Sources that add nothing to the others of a command, as a shell's `*` names many."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from foliolens.sources.local.files import UNREAD_SUFFIXES, is_page_file, suffix_of
from foliolens.sources.local.folders import absolute, is_clutter
from foliolens.sources.locations import is_path
from foliolens.sources.packages import ndnp

_SIDECAR_SUFFIXES = {".xml", ".xmp", ".txt", ".json", ".hocr", ".aae", ".md5", ".sha1", ".sha256"}
_SIDECAR_SUFFIXES |= UNREAD_SUFFIXES  # Cameras save a raw file beside each JPEG.


def without_overlaps(sources: Sequence[str]) -> Iterator[str]:
    """Leaves out repeats, what a named folder holds anyway, and the text and metadata of named images."""
    places = {
        absolute(source) if source and is_path(source) else source: source for source in reversed(sources)
    }
    paths = {place: Path(place) for place in places if place and is_path(place)}
    pages = {path for place, path in paths.items() if is_page_file(place)}
    folders = {path for path in paths.values() if path not in pages and _is_folder(path)}
    stems = {path.with_suffix("") for path in pages}
    indexed = {path.parent for path in folders} | {path.parent for path in pages if path.suffix == ".jp2"}

    def adds_nothing(path: Path) -> bool:
        if path in pages or path in folders:
            return bool(folders) and _is_walked(path, folders)
        if suffix_of(path.name) not in _SIDECAR_SUFFIXES:
            return False
        stem = path.with_suffix("")
        return stem in stems or stem in pages or (ndnp.is_index(path.name) and path.parent in indexed)

    for source in dict.fromkeys(sources):
        place = absolute(source) if source and is_path(source) else source
        if places[place] == source and not (place in paths and adds_nothing(paths[place])):
            yield source


def _is_folder(path: Path) -> bool:
    try:
        return path.is_dir()
    except OSError:
        return False  # The listing reports why.


def _is_walked(path: Path, folders: set[Path]) -> bool:
    for step in (path, *path.parents):
        if step != path and step in folders:
            return path.exists()
        if is_clutter(step.name):
            return False
    return False

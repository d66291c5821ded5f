"""Where a run's pages lie: their order, and their new places once the run has moved with them."""

import ntpath
import os
import posixpath
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from xxhash import xxh3_64_hexdigest

from foliolens.errors import UnreadableError
from foliolens.settings import Settings
from foliolens.sources.locations import exists, is_path, is_web, scheme_of, split_member
from foliolens.sources.refs import PageRef

_ARCHIVE_MEMBER = re.compile(r"((?:(?:zip|tar)://.*?::)+)(.*)", re.DOTALL)
_SEPARATOR = re.compile(f"/|{re.escape(os.sep)}")
_NUMBER = re.compile(r"0*([0-9]+)")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
# These sort before any character of a name, and a folder's files before its subfolders.
_END, _FILE, _FOLDER = "\x01", "\x02", "\x03"


def _split(location: str) -> tuple[str, str]:
    """What names the member, if the location is in an archive, and the file that holds the bytes."""
    member = _ARCHIVE_MEMBER.fullmatch(location)
    return (member[1], member[2]) if member else ("", location)


def disk_path(location: str) -> str | None:
    """The local file that holds a location's bytes: itself, or its archive."""
    outer = _split(location)[1]
    return outer if is_path(outer) else None


def is_stored(location: str) -> bool:
    """Whether it is an object in a store such as S3."""
    return bool(scheme_of(location)) and not is_web(location) and not _split(location)[0]


def is_missing(ref: PageRef) -> bool:
    """Whether a file of the page should be on disk and is not."""
    files = [band.location for band in ref.bands] or [ref.location]
    with suppress(UnreadableError):
        return any(disk_path(file) is not None and not exists(file) for file in files)
    return False


def enclosing(location: str) -> list[str]:
    """An absolute location, or its archive, and each folder above that."""
    outer = _split(location)[1]
    return [outer, *(outer[: separator.start()] for separator in _SEPARATOR.finditer(outer))]


def sort_key(ref: PageRef) -> str:
    """Stands for the place where a page is listed. Keys sort by path as people count, then by page."""
    path = _as_path(ref.canvas.manifest if ref.canvas else ref.location)
    folder, _, name = path.lower().replace("\\", "/").rpartition("/")
    counted = _NUMBER.sub(_sortable, f"{folder.replace('/', _FOLDER)}{_FILE}{name}{_END}{ref.page}")
    exact = f"{path} {ref.canvas and ref.canvas.region} {ref.part}"
    counted = counted.encode(errors="backslashreplace").decode()
    return f"{counted}{_END}{xxh3_64_hexdigest(exact.encode(errors='surrogatepass'))}"


def _as_path(location: str) -> str:
    packed = split_member(location)
    return f"{_as_path(packed[0])}/{packed[1]}" if packed else location


def _sortable(number: re.Match[str]) -> str:
    return f"0{chr(ord('0') + len(number[1]))}{number[1]}"


def with_paths(ref: PageRef, moved: Callable[[str], str]) -> PageRef:
    """The reference with `moved` applied to each path on disk."""

    def place(location: str) -> str:
        member, outer = _split(location)
        return member + moved(outer) if is_path(outer) else location

    location = place(ref.location)
    return replace(
        ref,
        source=location if ref.source == ref.location else ref.source,
        location=location,
        alto=ref.alto and place(ref.alto),
        bands=tuple(replace(band, location=place(band.location)) for band in ref.bands),
        canvas=ref.canvas and replace(ref.canvas, manifest=place(ref.canvas.manifest)),
    )


def folder_names(folder: Path) -> list[str]:
    """A run folder's real path, then the path by which it was reached, if a link makes that another."""
    return list(dict.fromkeys((os.path.realpath(folder), os.path.abspath(folder))))  # noqa: PTH100


def path_rules(path: str) -> ModuleType:
    """Of the system that wrote an absolute path."""
    return ntpath if _WINDOWS_PATH.match(path) else posixpath


@dataclass(frozen=True)
class Relocation:
    """Finds files that were moved or copied together with their run, perhaps to another kind of system."""

    before: Sequence[str]
    """The run's `folder_names` when it was last written."""
    now: str
    is_copy: bool
    """False where the run has left its old place. A file that stayed behind there is still the page's."""

    @staticmethod
    def of(before: Sequence[str], folder: Path) -> "Relocation | None":
        """None where the run is where it was."""
        now = os.path.realpath(folder)
        return None if now == before[0] else Relocation(before, now, Path(before[0]).is_dir())

    def path(self, old: str) -> str:
        """The same path relative to the run, if the file or its own folder is there; else the old one."""
        if not self.is_copy and os.path.exists(old):  # noqa: PTH110
            return old
        for folder in self.before:
            rules = path_rules(folder)
            try:
                steps = rules.relpath(old, folder).split(rules.sep)
            except ValueError:  # On another drive.
                continue
            new = os.path.normpath(os.path.join(self.now, *steps))  # noqa: PTH118 (a Path is slow)
            has_own_folder = len(steps) > 1 and steps[-2] != os.pardir
            if os.path.exists(os.path.dirname(new) if has_own_folder else new):  # noqa: PTH110, PTH120
                return new
        return old

    def ref(self, ref: PageRef) -> PageRef:
        return with_paths(ref, self.path)

    def settings(self, settings: Settings) -> Settings:
        files = {name: getattr(settings.options, name) for name in settings.analysis.file_options}
        options = replace(settings.options, **{name: self.path(path) for name, path in files.items() if path})
        return replace(settings, options=options, model=settings.model and self.path(settings.model))

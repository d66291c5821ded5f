"""The walk over a tree of folders and archives, which accounts for every file in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from foliolens.errors import LimitError, UnreadableError
from foliolens.sources import locations
from foliolens.sources.archives import archive_kind, archive_stem
from foliolens.sources.limits import MAX_ARCHIVE_DEPTH, MAX_FOLDER_DEPTH
from foliolens.sources.local.folders import ArchiveFolder, Folder
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import PageRef

Claims = dict[str, Reason | None]
"""By `source`, what belongs to a package: why each file or folder is skipped, or None if it is read."""

# Uncompressed scans of one size differ within their first rows.
_COMPARED_BYTES = 64 * 1024


class Walk(ABC):
    """A folder's packages come first, then its loose files, its archives and its subfolders."""

    def __init__(self) -> None:
        self.claims: Claims = {}

    @abstractmethod
    def _with_packages(self, folder: Folder, unclaimed: Iterator[Listed]) -> Iterable[Listed]:
        """Lists the packages in a folder and claims their files, then goes on to all that is `unclaimed`."""

    @abstractmethod
    def _loose(self, folder: Folder, names: list[str], depth: int) -> Iterable[Listed]:
        """Accounts for the files of a folder that are no archives and belong to no package."""

    def tree(self, folder: Folder, depth: int = 0) -> Iterator[Listed]:
        try:
            if depth > MAX_FOLDER_DEPTH:
                raise LimitError(f"the folder lies deeper than the limit of {MAX_FOLDER_DEPTH} levels")
            skipped = folder.contents.skipped
        except UnreadableError as error:
            yield PageRef(folder.source, folder.location, error=str(error))
            return
        yield from (Note(folder.source_of(name), reason) for name, reason in skipped.items())
        yield from self._with_packages(folder, self._unclaimed(folder, depth))

    def archive(self, file: PageRef, name: str, depth: int = 0) -> Iterable[Listed]:
        """`name` is the archive's file name, which tells its format."""
        if file.error:
            return [file]
        try:
            if _archive_depth(file.location) >= MAX_ARCHIVE_DEPTH:
                raise LimitError(f"archives are read {MAX_ARCHIVE_DEPTH} deep at most; unpack the outer one")
            return self.tree(ArchiveFolder.of(file, name), depth)
        except UnreadableError as error:
            return [replace(file, error=str(error))]

    def _unclaimed(self, folder: Folder, depth: int) -> Iterator[Listed]:
        loose: list[str] = []
        archives: list[str] = []
        for name in folder.contents.files:
            if not self.claims or (source := folder.source_of(name)) not in self.claims:
                (archives if archive_kind(name) else loose).append(name)
            elif reason := self.claims.pop(source):
                yield Note(source, reason)
        yield from self._loose(folder, loose, depth)
        for name in archives:
            members = self.archive(folder.file(name), name, depth + 1)
            yield from _not_unpacked(members, folder, name)
        unvisited = dict.fromkeys(folder.contents.folders)
        for below in folder.subfolders():
            del unvisited[below.name]
            if reason := self.claims.pop(below.source, None):
                yield Note(below.source, reason)
            else:
                yield from self.tree(below, depth + 1)
        # Links to folders that the walk reaches anyway.
        yield from (Note(folder.source_of(name), Reason.REPEAT) for name in unvisited)


def _archive_depth(location: str) -> int:
    packed = locations.split_member(location)
    return 1 + _archive_depth(packed[0]) if packed else 0


def _not_unpacked(members: Iterable[Listed], folder: Folder, archive: str) -> Iterator[Listed]:
    """An archive beside its own unpacked files would give those pages twice, so only the rest are read."""
    last_files: list[str] = []
    is_repeat = False
    for member in members:
        if isinstance(member, PageRef):
            files = [band.location for band in member.bands] or [member.location]
            if files != last_files:
                last_files = files
                is_repeat = all(_lies_unpacked(file, folder, archive) for file in files)
                if is_repeat:
                    yield Note(member.source, Reason.REPEAT)
            if is_repeat:
                continue
        yield member


def _lies_unpacked(location: str, folder: Folder, archive: str) -> bool:
    """Unpacking puts a member beside the archive, or in a folder of the archive's name."""
    packed = locations.split_member(location)
    if not packed or packed[0] != folder.location_of(archive):
        return False
    path = [part for part in packed[1].replace("\\", "/").split("/") if part.strip(".")]
    stem = archive_stem(archive)
    with suppress(UnreadableError):
        for found in filter(
            None, (folder.find(stem, *path), folder.find(*path), folder.find(stem, *path[1:]))
        ):
            twin = found[0].file(found[1])
            size = locations.open_archive(archive_kind(archive), packed[0]).members[packed[1]].size
            if twin.fingerprint.startswith(f"{size}:") and _start(twin.location) == _start(location):
                return True
    return False


def _start(location: str) -> bytes:
    return locations.read_start(location, _COMPARED_BYTES)

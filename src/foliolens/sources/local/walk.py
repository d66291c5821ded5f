"""The walk over a tree of folders and archives, which accounts for every file in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace

from foliolens.errors import LimitError, UnreadableError
from foliolens.sources.archives import archive_kind
from foliolens.sources.limits import MAX_FOLDER_DEPTH
from foliolens.sources.local.archived import ArchiveFolder
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.unpacked import with_archives
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.refs import PageRef

Claims = dict[str, Reason | None]
"""By `source`, what belongs to a package: why each file or folder is skipped, or None if it is read."""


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
            folder, merged = with_archives(folder)
            skipped = folder.contents.skipped
        except UnreadableError as error:
            yield PageRef(folder.source, folder.location, error=str(error))
            return
        self.claims.update(dict.fromkeys(map(folder.source_of, merged)))
        yield from (Note(folder.source_of(name), reason) for name, reason in skipped.items())
        yield from self._with_packages(folder, self._unclaimed(folder, depth))

    def archive(self, file: PageRef, name: str, depth: int = 0) -> Iterable[Listed]:
        """`name` is the archive's file name, which tells its format."""
        if file.error:
            return [file]
        try:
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
            yield from self.archive(folder.file(name), name, depth + 1)
        unvisited = dict.fromkeys(folder.contents.folders)
        for below in folder.subfolders():
            del unvisited[below.name]
            if reason := self.claims.pop(below.source, None):
                yield Note(below.source, reason)
            else:
                yield from self.tree(below, depth + 1)
        # Links to folders that the walk reaches anyway.
        yield from (Note(folder.source_of(name), Reason.REPEAT) for name in unvisited)

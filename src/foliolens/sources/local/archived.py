"""The folders inside a ZIP or TAR file."""

from __future__ import annotations

from collections.abc import Collection

from foliolens.errors import LimitError
from foliolens.sources import locations
from foliolens.sources.archives import Member, archive_kind, archive_stem
from foliolens.sources.limits import MAX_ARCHIVE_DEPTH, MAX_FOLDER_DEPTH
from foliolens.sources.local.folders import Folder
from foliolens.sources.refs import PageRef


class ArchiveFolder(Folder):
    """Its `location` is the archive's."""

    def __init__(self, source: str, archive: str, name: str, kind: str, above: Folder | None = None) -> None:
        super().__init__(source, archive, name, above)
        self._kind = kind
        self._files: dict[str, tuple[str, Member]] = {}
        self._folders: dict[str, ArchiveFolder] = {}

    @staticmethod
    def of(archive: PageRef, name: str) -> ArchiveFolder:
        """The top folder of the archive that has this file name. Raises UnreadableError."""
        if _depth(archive.location) >= MAX_ARCHIVE_DEPTH:
            raise LimitError(f"archives are read {MAX_ARCHIVE_DEPTH} deep at most; unpack the outer one")
        kind = archive_kind(name)
        top = ArchiveFolder(archive.source, archive.location, archive_stem(name), kind)
        for path, member in locations.open_archive(kind, archive.location).members.items():
            # Windows PowerShell writes backslashes.
            *parents, file_name = path.replace("\\", "/").split("/", MAX_FOLDER_DEPTH + 1)
            folder = top
            for parent in parents:
                folder = folder._open(parent) if parent.strip(".") else folder
            if file_name:
                folder._files[file_name] = path, member
        return top

    def _names(self) -> tuple[Collection[str], Collection[str]]:
        return self._files, self._folders

    def file(self, name: str) -> PageRef:
        path, member = self._files[name]
        location = locations.member_location(self._kind, self.location, path)
        return PageRef(self.source_of(name), location, fingerprint=member.fingerprint)

    def _open(self, name: str) -> ArchiveFolder:
        if name not in self._folders:
            self._folders[name] = ArchiveFolder(self.source_of(name), self.location, name, self._kind, self)
        return self._folders[name]


def _depth(location: str) -> int:
    """The number of archives around a file."""
    packed = locations.split_member(location)
    return 1 + _depth(packed[0]) if packed else 0

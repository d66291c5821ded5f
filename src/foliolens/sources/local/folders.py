"""Folders on disk, in a ZIP file and in an object store, behind one interface, and the walk over them."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from foliolens.errors import UnreadableError
from foliolens.sources import locations
from foliolens.sources.limits import MAX_FOLDER_DEPTH
from foliolens.sources.refs import PageRef

# What operating systems and file servers leave in folders. Some of these hold thumbnails.
_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store"}
_CLUTTER = _SYSTEM_FILES | {"__macosx", "@eadir", "$recycle.bin", "#recycle", "#snapshot", "lost+found"}
_CLUTTER |= {"system volume information"}
_NUMBER = re.compile(r"[0-9]+")


def is_system_file(name: str) -> bool:
    """Never meant as a page, even where a shell's `*` or a list names it."""
    return name.startswith("._") or name.lower() in _SYSTEM_FILES


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def in_page_order(names: Iterable[str]) -> list[str]:
    """Without clutter, and sorted as people count: `p2` before `p10`."""
    kept = sorted(name for name in names if not is_clutter(name))
    kept.sort(key=lambda name: _NUMBER.sub(lambda number: number[0].zfill(12), name.lower()))
    return kept


def alto_names(image: str) -> tuple[str, str]:
    stem = os.path.splitext(image)[0]  # noqa: PTH122 (a Path for each page is slow)
    return f"{stem}.alto.xml", f"{stem}.xml"


def local_file(source: str, location: str) -> PageRef:
    try:
        with locations.explained(location):
            status = locations.file_status(location)
    except UnreadableError as error:
        return PageRef(source, location, error=str(error))
    return PageRef(source, location, fingerprint=locations.fingerprint_of(status))


def stored_file(source: str, location: str, details: dict[str, Any]) -> PageRef:
    """`details` is what fsspec says of the object; each driver has its own names."""
    version = next((details[key] for key in ("ETag", "etag", "mtime", "created") if key in details), "")
    return PageRef(source, location, fingerprint=f"{details.get('size')}:{version}")


@dataclass(frozen=True)
class Contents:
    files: list[str]
    folders: list[str]


class Folder(ABC):
    def __init__(self, source: str, location: str, name: str) -> None:
        self.source, self.location, self.name = source, location, name

    @cached_property
    def contents(self) -> Contents:
        """Names in page order. Raises UnreadableError."""
        with locations.explained(self.location):
            files, folders = self._names()
        return Contents(in_page_order(files), in_page_order(folders))

    @cached_property
    def xml_files(self) -> dict[str, str]:
        """By their names in lower case."""
        return {name.lower(): name for name in self.contents.files if name[-4:].lower() == ".xml"}

    def scan(self, name: str) -> PageRef:
        """The file, with the ALTO text that lies beside it."""
        file = self.file(name)
        if not self.xml_files:
            return file
        alto = next(filter(None, map(self.xml_files.get, alto_names(name.lower()))), None)
        return replace(file, alto=self.location_of(alto)) if alto else file

    @abstractmethod
    def _names(self) -> tuple[Iterable[str], Iterable[str]]: ...

    @abstractmethod
    def file(self, name: str) -> PageRef:
        """The first page of one of `contents.files`."""

    @abstractmethod
    def folder(self, name: str) -> Folder: ...

    def location_of(self, name: str) -> str:
        return self.file(name).location

    def absent(self, name: str) -> PageRef:
        """A page that should be here and is not."""
        return PageRef(
            self.source_of(name), f"{self.location}/{name}", error="the issue lists this file, but lacks it"
        )

    def subfolders(self) -> Iterator[Folder]:
        return map(self.folder, self.contents.folders)

    def source_of(self, *names: str) -> str:
        """The `source` that a file or folder below this one would have."""
        return "/".join((self.source.rstrip("/"), *names)) if names else self.source


class LocalFolder(Folder):
    def __init__(self, source: str, location: str, parent: LocalFolder | None = None) -> None:
        name = os.path.basename(location.rstrip(os.sep))  # noqa: PTH119
        super().__init__(source, location, name)
        # On Windows a junction is no link to `islink`.
        self._may_be_link = parent is None or os.name == "nt" or os.path.islink(location)  # noqa: PTH114
        self._real: Path = (
            parent._real / name if parent and not self._may_be_link else Path(location).resolve()
        )
        # The real places of the walk's start and of the links that it has followed.
        self._roots: set[Path] = parent._roots if parent else {self._real}
        self._location_prefix = location.rstrip(os.sep) + os.sep
        self._source_prefix = source if not source or source.endswith(("/", os.sep)) else source + os.sep

    def _names(self) -> tuple[list[str], list[str]]:
        files: list[str] = []
        folders: list[str] = []
        with os.scandir(self.location) as entries:
            for entry in entries:
                # DirEntry.is_dir raises on a link that points at itself.
                is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
                (folders if is_folder else files).append(entry.name)
        return files, folders

    def file(self, name: str) -> PageRef:
        return local_file(self._source_prefix + name, self._location_prefix + name)

    def location_of(self, name: str) -> str:
        return self._location_prefix + name

    def source_of(self, *names: str) -> str:
        return self._source_prefix + os.sep.join(names) if names else self.source  # noqa: PTH118

    def folder(self, name: str) -> LocalFolder:
        return LocalFolder(self._source_prefix + name, self._location_prefix + name, self)

    def subfolders(self) -> Iterator[LocalFolder]:
        """Follows a link only where it leads to a folder that the walk reaches in no other way."""
        for below in map(self.folder, self.contents.folders):
            real = below._real
            if real in self._roots:
                continue
            if below._may_be_link and real != self._real / below.name:
                leads_back = any(path.is_relative_to(real) for path in (self._real, Path(self.location)))
                if leads_back or not self._roots.isdisjoint(real.parents):
                    continue
                self._roots.add(real)
            yield below


class StoreFolder(Folder):
    def __init__(self, source: str, location: str) -> None:
        location = location.rstrip("/")
        super().__init__(source, location, location.rpartition("/")[2])
        self._files: dict[str, PageRef] = {}

    def _names(self) -> tuple[Iterable[str], list[str]]:
        folders = []
        for details in locations.object_store(self.location).ls(self.location, detail=True):
            # Web consoles mark a folder with an empty object whose name ends in a slash.
            name = details["name"].rpartition("/")[2]
            if details["type"] == "directory":
                folders.append(details["name"].rstrip("/").rpartition("/")[2])
            elif name:
                self._files[name] = stored_file(self.source_of(name), f"{self.location}/{name}", details)
        return self._files, [name for name in folders if name]

    def file(self, name: str) -> PageRef:
        return self._files.get(name) or PageRef(self.source_of(name), f"{self.location}/{name}")

    def folder(self, name: str) -> StoreFolder:
        return StoreFolder(self.source_of(name), f"{self.location}/{name}")


class ZipFolder(Folder):
    def __init__(self, source: str, archive: str, name: str) -> None:
        super().__init__(source, archive, name)
        self._files: dict[str, PageRef] = {}
        self._folders: dict[str, ZipFolder] = {}

    @staticmethod
    def of(archive: PageRef) -> ZipFolder:
        root = ZipFolder(archive.source, archive.location, Path(archive.source).stem)
        for path, member in locations.open_archive("zip", archive.location).members.items():
            # Windows PowerShell writes backslashes.
            *parents, name = path.replace("\\", "/").split("/", MAX_FOLDER_DEPTH + 1)
            folder = root
            for parent in parents:
                folder = folder.folder(parent) if parent.strip(".") else folder
            if name:
                folder._files[name] = PageRef(
                    folder.source_of(name),
                    locations.member_location("zip", archive.location, path),
                    fingerprint=member.fingerprint,
                )
        return root

    def _names(self) -> tuple[Iterable[str], Iterable[str]]:
        return self._files, self._folders

    def file(self, name: str) -> PageRef:
        return self._files[name]

    def folder(self, name: str) -> ZipFolder:
        if name not in self._folders:
            self._folders[name] = ZipFolder(self.source_of(name), self.location, name)
        return self._folders[name]


def walk_folders(source: str) -> Iterator[LocalFolder]:
    """A local folder and all below it, parents first, in page order, each once whatever links there are.

    A folder that cannot be read is given too: its `contents` raises the UnreadableError.
    """
    waiting = [iter([LocalFolder(source, absolute(source))])]
    while waiting:
        folder = next(waiting[-1], None)
        if folder is None:
            waiting.pop()
            continue
        yield folder
        if os.access(folder.location, os.R_OK):
            waiting.append(folder.subfolders())


def absolute(path: str) -> str:
    """Links stay as they are, so that sidecars are looked for beside the name that the user gave."""
    expanded = os.path.expanduser(path)  # noqa: PTH111
    if ".." in expanded and "\0" not in expanded:
        # `link/..` is the parent of the link's target, which no tidying of the text can know.
        parent, name = os.path.split(expanded)
        expanded = os.path.join(os.path.realpath(parent), name)  # noqa: PTH118
    return os.path.abspath(expanded)  # noqa: PTH100

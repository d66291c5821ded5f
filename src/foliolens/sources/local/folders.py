"""The interface of every folder, and the folders on disk and in object stores."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from foliolens.errors import UnreadableError
from foliolens.sources import locations
from foliolens.sources.local.names import alto_names, in_page_order, is_clutter, name_key
from foliolens.sources.local.outputs import own_output
from foliolens.sources.notes import OUTPUT_MARK, Reason
from foliolens.sources.refs import PageRef


def local_file(source: str, location: str) -> PageRef:
    """The first page of a file on disk, with an `error` if the file is not there."""
    try:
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
    """The names in a folder, in page order."""

    files: list[str]
    folders: list[str]
    skipped: dict[str, Reason]
    """Clutter and foliolens's own output, which are in neither list."""


class Folder(ABC):
    def __init__(self, source: str, location: str, name: str, above: Folder | None) -> None:
        self.source, self.location, self.name = source, location, name
        self.above = above
        """None for the folder or archive that was named as the source."""
        self._opened: dict[str, Folder] = {}

    @abstractmethod
    def _names(self) -> tuple[Collection[str], Collection[str]]:
        """Of the files, and of the folders."""

    @abstractmethod
    def file(self, name: str) -> PageRef:
        """The first page of one of `contents.files`."""

    @abstractmethod
    def _open(self, name: str) -> Folder: ...

    @cached_property
    def contents(self) -> Contents:
        """Raises UnreadableError."""
        with locations.explained(self.location):
            files, folders = self._names()
        skipped = {name: Reason.HIDDEN for name in (*files, *folders) if is_clutter(name)}
        if own := own_output(self, files, folders):
            shown = {*files, *folders} - skipped.keys()
            if self.above or shown - own:
                skipped |= dict.fromkeys(shown & own, Reason.OUTPUT)
        if OUTPUT_MARK in files:
            skipped[OUTPUT_MARK] = Reason.OUTPUT
        kept = (in_page_order(name for name in names if name not in skipped) for names in (files, folders))
        return Contents(next(kept), next(kept), dict(sorted(skipped.items())))

    @cached_property
    def xml_files(self) -> dict[str, str]:
        """By their names in lower case."""
        return {name.lower(): name for name in self.contents.files if name[-4:].lower() == ".xml"}

    @cached_property
    def _spellings(self) -> tuple[dict[str, str], dict[str, str]]:
        """Of files and of folders: each name by itself, and by its `name_key`."""
        files, folders = (
            {name_key(name): name for name in names} | {name: name for name in names}
            for names in (self.contents.files, self.contents.folders)
        )
        return files, folders

    def find(self, name: str) -> str | None:
        """The true name of a file, given in any letter case."""
        return self._spellings[0].get(name) or self._spellings[0].get(name_key(name))

    def find_folder(self, name: str) -> Folder | None:
        """A subfolder, named in any letter case; or for `..` the folder above, within the source."""
        found = self._spellings[1].get(name) or self._spellings[1].get(name_key(name))
        return self.above if name == ".." else self.folder(found) if found else None

    def alto_beside(self, name: str) -> str | None:
        marked, plain = alto_names(name.lower())
        return self.xml_files.get(marked) or self.xml_files.get(plain)

    def scan(self, name: str) -> PageRef:
        """The file, with the ALTO text that lies beside it."""
        file = self.file(name)
        alto = self.xml_files and self.alto_beside(name)
        return self.with_alto(file, alto) if alto else file

    def with_alto(self, page: PageRef, name: str, **changes: Any) -> PageRef:
        """The page, with a file of this folder as its text, and any other `changes`."""
        return replace(page, alto=self.location_of(name), **changes)

    def folder(self, name: str) -> Folder:
        """One of `contents.folders`. It is kept until the walk reaches it, so that it is listed only once."""
        if name not in self._opened:
            self._opened[name] = self._open(name)
        return self._opened[name]

    def subfolders(self) -> Iterator[Folder]:
        return (
            self._opened.pop(name) if name in self._opened else self._open(name)
            for name in self.contents.folders
        )

    def location_of(self, name: str) -> str:
        return self.file(name).location

    def source_of(self, *names: str) -> str:
        """The `source` that a file or folder below this one would have."""
        return "/".join((self.source.rstrip("/"), *names)) if names else self.source


class LocalFolder(Folder):
    def __init__(self, source: str, location: str, parent: LocalFolder | None = None) -> None:
        name = os.path.basename(location.rstrip(os.sep))  # noqa: PTH119
        super().__init__(source, location, name, parent)
        # On Windows a junction is no link to `islink`.
        self._may_be_link = parent is None or os.name == "nt" or os.path.islink(location)  # noqa: PTH114
        self._real: str = (
            f"{parent._real.rstrip(os.sep)}{os.sep}{name}"
            if parent and not self._may_be_link
            else os.path.realpath(location)
        )
        # The real paths of the walk's start and of the links that it has followed.
        self._roots: set[str] = parent._roots if parent else {self._real}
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

    def _open(self, name: str) -> LocalFolder:
        return LocalFolder(self._source_prefix + name, self._location_prefix + name, self)

    def subfolders(self) -> Iterator[LocalFolder]:
        """Follows a link only where it leads to a folder that the walk reaches in no other way."""
        for below in super().subfolders():
            assert isinstance(below, LocalFolder)
            if below._real in self._roots:
                continue
            if below._may_be_link and (real := Path(below._real)) != Path(self._real, below.name):
                leads_back = any(Path(path).is_relative_to(real) for path in (self._real, self.location))
                if leads_back or not self._roots.isdisjoint(map(str, real.parents)):
                    continue
                self._roots.add(below._real)
            yield below


class StoreFolder(Folder):
    def __init__(self, source: str, location: str, above: Folder | None = None) -> None:
        location = location.rstrip("/")
        super().__init__(source, location, location.rpartition("/")[2], above)
        self._files: dict[str, PageRef] = {}

    def _names(self) -> tuple[Collection[str], list[str]]:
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

    def with_alto(self, page: PageRef, name: str, **changes: Any) -> PageRef:
        return super().with_alto(page, name, alto_fingerprint=self.file(name).fingerprint, **changes)

    def _open(self, name: str) -> StoreFolder:
        return StoreFolder(self.source_of(name), f"{self.location}/{name}", self)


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

"""The files and folders that a path, an object-store URL or a pattern names."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.sources import locations
from foliolens.sources.local.files import is_page_file
from foliolens.sources.local.folders import (
    Folder,
    LocalFolder,
    StoreFolder,
    ZipFolder,
    absolute,
    alto_names,
    local_file,
    stored_file,
)
from foliolens.sources.packages.ndnp import is_reel
from foliolens.sources.refs import PageRef

Place = Folder | PageRef

_WILDCARD = re.compile(r"[*?[]")
_SEPARATOR = re.compile(r"[/\\]" if os.sep == "\\" else "/")


def find_places(source: str) -> Iterator[Place]:
    """A name that exists is never taken for a pattern, so that `scan [1].jpg` is a file."""
    is_stored = locations.scheme_of(source) not in ("", "file")
    place = _stored_place(source) if is_stored else _local_place(source)
    if isinstance(place, PageRef) and place.error and _WILDCARD.search(source):
        matches = _matches(source, is_stored)
        yield next(matches, replace(place, error="nothing matches this pattern"))
        yield from matches
    else:
        yield place


def parent_of(file: PageRef) -> tuple[Folder, str]:
    """The folder that holds a file, and the file's name."""
    name = _SEPARATOR.split(file.location)[-1]
    source = file.source[: len(file.source) - len(_SEPARATOR.split(file.source)[-1])]
    kind = StoreFolder if locations.scheme_of(file.location) else LocalFolder
    return kind(source, file.location.removesuffix(name)), name


def _local_place(source: str) -> Place:
    location = absolute(_path_of(source) if locations.scheme_of(source) else source)
    file = local_file(source, location)
    if file.error:
        return LocalFolder(source, location) if os.path.isdir(location) else _in_archive(source) or file  # noqa: PTH112
    alto = next(filter(os.path.isfile, alto_names(location)), None)
    return replace(file, alto=alto) if alto and alto != location else file


def _path_of(file_url: str) -> str:
    from urllib.request import url2pathname  # Slow to import.

    return url2pathname(file_url[len("file://") :].removeprefix("localhost"))


def _in_archive(source: str) -> Place | None:
    """Results name a member as `scans.zip/box/1.jpg`, and such a name can be given again."""
    match = re.fullmatch(r"(.+?\.zip)/(.+?)/?", source, re.IGNORECASE)
    if not match:
        return None
    *parents, name = match[2].split("/")
    try:
        folder = _archive_root(match[1], absolute(match[1]), local_file("", absolute(match[1])).fingerprint)
    except UnreadableError:
        return None
    for parent in parents:
        if parent not in folder.contents.folders:
            return None
        folder = folder.folder(parent)
    if name in folder.contents.folders:
        return folder.folder(name)
    return folder.scan(name) if name in folder.contents.files else None


@lru_cache(maxsize=1)
def _archive_root(source: str, location: str, fingerprint: str) -> Folder:
    return ZipFolder.of(PageRef(source, location))


def _stored_place(source: str) -> Place:
    try:
        with locations.explained(source):
            store = locations.object_store(source)
            details = store.info(source)
            if details["type"] == "directory" or source.endswith("/"):
                return StoreFolder(source, source)
            alto = next(filter(store.isfile, alto_names(source)), None) if is_page_file(source) else None
    except UnreadableError as error:
        return PageRef(source, source, error=str(error))
    return replace(stored_file(source, source, details), alto=alto)


def _matches(pattern: str, is_stored: bool) -> Iterator[Place]:
    parts = _SEPARATOR.split(pattern.rstrip("/"))
    fixed = next(index for index, part in enumerate(parts) if _WILDCARD.search(part))
    start = "".join(f"{part}/" for part in parts[:fixed])
    # A folder's own name may hold brackets.
    while not is_stored and fixed < len(parts) - 1 and Path(absolute(start + parts[fixed])).is_dir():
        start, fixed = f"{start}{parts[fixed]}/", fixed + 1
    root = StoreFolder(start, start) if is_stored else LocalFolder(start, absolute(start))
    wanted = [part.lower() for part in parts[fixed:]]
    return _match_below(root, wanted if wanted[-1] != "**" else [*wanted[:-1], "*"], {0})


def _match_below(folder: Folder, parts: list[str], reached: set[int]) -> Iterator[Place]:
    """`reached` holds the parts of the pattern that a name in this folder may match. Case does not count."""
    for index in range(len(parts) - 1):
        if index in reached and parts[index] == "**":
            reached = reached | {index + 1}
    last = len(parts) - 1
    try:
        names = folder.contents.files if last in reached and not is_reel(folder) else []
        subfolders = list(folder.subfolders())
    except UnreadableError as error:
        yield PageRef(folder.source, folder.location, error=str(error))
        return
    names_a_suffix = not _WILDCARD.search(parts[last].rpartition(".")[2])
    for name in names:
        if fnmatchcase(name.lower(), parts[last]) and (names_a_suffix or is_page_file(name)):
            yield folder.scan(name) if is_page_file(name) else folder.file(name)
    while subfolders:
        below = subfolders.pop(0)
        matched = {index for index in reached if fnmatchcase(below.name.lower(), parts[index])}
        if last in matched:
            yield below
        elif matched:
            yield from _match_below(below, parts, {index + (parts[index] != "**") for index in matched})

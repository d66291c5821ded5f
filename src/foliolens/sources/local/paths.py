"""The file or folder that a path or an object-store URL names."""

import os
import re
from dataclasses import replace
from functools import lru_cache

from foliolens.errors import UnreadableError
from foliolens.sources import locations
from foliolens.sources.archives import archive_kind
from foliolens.sources.local.archived import ArchiveFolder
from foliolens.sources.local.files import is_page_file
from foliolens.sources.local.folders import (
    Folder,
    LocalFolder,
    StoreFolder,
    absolute,
    local_file,
    stored_file,
)
from foliolens.sources.local.names import alto_names
from foliolens.sources.refs import PageRef

SEPARATOR = re.compile(r"[/\\]" if os.sep == "\\" else "/")


def is_stored(source: str) -> bool:
    return locations.scheme_of(source) not in ("", "file")


def file_or_folder(source: str) -> Folder | PageRef:
    """A file comes as its first page, with the ALTO beside it; or with an `error` where nothing is there."""
    return _in_store(source) if is_stored(source) else _on_disk(source)


def parent_of(source: str, location: str) -> tuple[Folder, str]:
    """The folder that holds a file or folder, and the name that it has there."""
    if locations.split_member(location) and (packed := _archived(source)):
        return packed
    name = SEPARATOR.split(location)[-1]
    kind = StoreFolder if locations.scheme_of(location) else LocalFolder
    return kind(source.removesuffix(SEPARATOR.split(source)[-1]), location.removesuffix(name)), name


def folder_above(folder: Folder) -> Folder | None:
    """None for the top of an archive."""
    if isinstance(folder, LocalFolder):
        source = os.path.normpath(os.path.join(folder.source, os.pardir))  # noqa: PTH118
        return LocalFolder(source, os.path.dirname(folder.location.rstrip(os.sep)))  # noqa: PTH120
    return (
        parent_of(folder.source.rstrip("/"), folder.location)[0] if isinstance(folder, StoreFolder) else None
    )


def _on_disk(source: str) -> Folder | PageRef:
    location = absolute(_path_of(source) if locations.scheme_of(source) else source)
    file = local_file(source, location)
    if file.error:
        return LocalFolder(source, location) if os.path.isdir(location) else _in_archive(source) or file  # noqa: PTH112
    alto = next(filter(os.path.isfile, alto_names(location)), None)
    return replace(file, alto=alto) if alto and alto != location else file


def _path_of(file_url: str) -> str:
    from urllib.request import url2pathname  # Slow to import.

    return url2pathname(file_url[len("file://") :].removeprefix("localhost"))


def _in_archive(source: str) -> Folder | PageRef | None:
    """Results name a member as `scans.zip/box/1.jpg`, and such a name can be given again."""
    if not (packed := _archived(source)):
        return None
    folder, name = packed
    return folder.find_folder(name) or (folder.scan(file) if (file := folder.find(name)) else None)


def _archived(source: str) -> tuple[Folder, str] | None:
    """The folder inside an archive on disk that a path leads into, and the path's last name."""
    *parts, name = SEPARATOR.split(source.rstrip("/"))
    last = next((at for at in reversed(range(len(parts))) if archive_kind(parts[at])), None)
    if last is None or not isinstance(archive := _on_disk("/".join(parts[: last + 1])), PageRef):
        return None
    try:
        folder: Folder | None = _archive_top(
            archive.source, archive.location, parts[last], archive.fingerprint
        )
    except UnreadableError:
        return None
    for part in parts[last + 1 :]:
        folder = folder and folder.find_folder(part)
    return (folder, name) if folder else None


@lru_cache(maxsize=2)
def _archive_top(source: str, location: str, name: str, fingerprint: str) -> Folder:
    return ArchiveFolder.of(PageRef(source, location), name)


def _in_store(source: str) -> Folder | PageRef:
    try:
        with locations.explained(source):
            store = locations.object_store(source)
            details = store.info(source)
            if details["type"] == "directory" or source.endswith("/"):
                return StoreFolder(source, source)
            file = stored_file(source, source, details)
            if is_page_file(source) and (alto := next(filter(store.isfile, alto_names(source)), None)):
                return replace(
                    file, alto=alto, alto_fingerprint=stored_file(alto, alto, store.info(alto)).fingerprint
                )
            return file
    except UnreadableError as error:
        return PageRef(source, source, error=str(error))

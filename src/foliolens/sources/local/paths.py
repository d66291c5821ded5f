"""The file or folder that a path or an object-store URL names."""

import os
import re
from dataclasses import replace
from functools import lru_cache

from foliolens.errors import UnreadableError
from foliolens.sources import locations
from foliolens.sources.archives import archive_kind
from foliolens.sources.local.files import is_page_file
from foliolens.sources.local.folders import (
    ArchiveFolder,
    Folder,
    LocalFolder,
    StoreFolder,
    absolute,
    alto_names,
    local_file,
    stored_file,
)
from foliolens.sources.refs import PageRef

SEPARATOR = re.compile(r"[/\\]" if os.sep == "\\" else "/")


def is_stored(source: str) -> bool:
    return locations.scheme_of(source) not in ("", "file")


def file_or_folder(source: str) -> Folder | PageRef:
    """A file comes as its first page, with the ALTO beside it; or with an `error` where nothing is there."""
    return _in_store(source) if is_stored(source) else _on_disk(source)


def parent_of(source: str, location: str) -> tuple[Folder, str]:
    """The folder on disk or in a store that holds a file or folder, and the name that it has there."""
    name = SEPARATOR.split(location)[-1]
    kind = StoreFolder if locations.scheme_of(location) else LocalFolder
    return kind(source.removesuffix(SEPARATOR.split(source)[-1]), location.removesuffix(name)), name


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
    parts = SEPARATOR.split(source.rstrip("/"))
    last = next((at for at in reversed(range(len(parts) - 1)) if archive_kind(parts[at])), None)
    if last is None or not isinstance(archive := _on_disk("/".join(parts[: last + 1])), PageRef):
        return None
    try:
        folder = _archive_top(archive.source, archive.location, parts[last], archive.fingerprint)
    except UnreadableError:
        return None
    for at, name in enumerate(parts[last + 1 :], last + 2):
        if name not in folder.contents.folders:
            found = folder.find(name) if at == len(parts) else None
            return found and folder.scan(found[1])
        folder = folder.folder(name)
    return folder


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

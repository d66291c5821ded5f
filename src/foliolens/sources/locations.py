"""Bytes from a location: a local path, a web address, an object-store URL or a member of an archive."""

import io
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote, unquote

from foliolens.errors import FoliolensError, UnreadableError
from foliolens.imaging.files import FileRanges, Ranges
from foliolens.sources import limits
from foliolens.sources.archives import RangedFile, TarArchive, ZipArchive, temporary_copy

# Two letters at least, so that a Windows drive is no scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_ARCHIVES: dict[str, type[ZipArchive | TarArchive]] = {"zip": ZipArchive, "tar": TarArchive}
# s3fs would fetch 50 MB for each header that is read.
_READ_AHEAD_BYTES = 256_000


def scheme_of(location: str) -> str:
    """In lower case; empty for a local path."""
    match = "://" in location and _SCHEME.match(location)
    return match[1].lower() if match else ""


def is_web(location: str) -> bool:
    return scheme_of(location) in ("http", "https")


def is_loc_title(source: str) -> bool:
    return source[:4].lower() == "loc:"


def is_path(source: str) -> bool:
    return not scheme_of(source) and not is_loc_title(source)


def member_location(kind: str, archive: str, member: str) -> str:
    """`kind` is `zip` or `tar`, and `archive` is a location."""
    return f"{kind}://{quote(member, safe='/ ', errors='surrogateescape')}::{archive}"


def split_member(location: str) -> tuple[str, str] | None:
    """The archive's location and the member's name in it; None for what lies in no archive."""
    if scheme_of(location) not in _ARCHIVES:
        return None
    member, _, archive = location.partition("://")[2].partition("::")
    return archive, unquote(member, errors="surrogateescape")


def read_bytes(location: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    """The whole file, or an UnreadableError that names the cause."""
    with open_file(location, limit) as file, explained(location):
        return file.read()


def read_start(location: str, count: int) -> bytes:
    """The first `count` bytes, or all of a shorter file."""
    with open_file(location) as file, explained(location):
        return file.read(count)


def open_file(location: str, limit: int = limits.MAX_FILE_BYTES) -> BinaryIO:
    """A seekable file. Only a web address is read whole at once."""
    if is_web(location):
        from foliolens.sources.web.client import fetch

        return io.BytesIO(fetch(location, limit))
    with explained(location):
        if packed := split_member(location):
            archive, name = open_archive(scheme_of(location), packed[0]), packed[1]
            if name not in archive.members:
                raise FileNotFoundError(name)
            limits.check_size(archive.members[name].size, limit)
            return archive.open(name)
        if scheme_of(location):
            file: BinaryIO = object_store(location).open(location, "rb", block_size=_READ_AHEAD_BYTES)
            limits.check_size(getattr(file, "size", 0), limit)
            return file
        limits.check_size(file_status(location).st_size, limit)
        return open(location, "rb")  # noqa: PTH123


def open_ranges(location: str, limit: int = limits.MAX_FILE_BYTES) -> Ranges:
    """For a web address or an object in a store. Any other file is read whole, if it is within `limit`."""
    if is_web(location):
        from foliolens.sources.web.ranges import WebRanges

        return WebRanges(location, limit)
    if scheme_of(location) and not split_member(location):
        return _StoreRanges(location)
    return FileRanges(read_bytes(location, limit))


def exists(location: str) -> bool:
    """Whether a file is there. Raises UnreadableError where that cannot be told, as when a server is down."""
    if is_web(location):
        from foliolens.sources.web.client import MissingError, fetch_range

        try:
            return bool(fetch_range(location, 0, 1))
        except MissingError:
            return False
    with explained(location):
        if packed := split_member(location):
            return exists(packed[0]) and packed[1] in open_archive(scheme_of(location), packed[0]).members
        try:
            return bool(
                object_store(location).info(location) if scheme_of(location) else Path(location).stat()
            )
        except (FileNotFoundError, NotADirectoryError):
            return False


def file_status(path: str) -> os.stat_result:
    """Raises UnreadableError."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path for each page would halve the listing's speed)
    except (OSError, ValueError):
        with explained(path):
            raise
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableError("this is not an ordinary file")
    return status


def fingerprint_of(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}"


def object_store(url: str) -> Any:
    """The fsspec file system of a URL's scheme alone: `::` in an object's name chains to no other."""
    import fsspec

    scheme = scheme_of(url)
    try:
        return fsspec.filesystem(scheme, use_listings_cache=False)
    except ImportError as error:
        advice = "pip install 'foliolens[s3]'" if scheme == "s3" else error
        raise UnreadableError(f"{scheme}:// needs a driver: {advice}") from error


def open_archive(kind: str, location: str) -> ZipArchive | TarArchive:
    """Kept open between pages, since its index takes longer to read than a member does."""
    outermost = location
    while packed := split_member(outermost):
        outermost = packed[0]
    with explained(location):
        return _archive(
            kind, location, "" if scheme_of(outermost) else fingerprint_of(file_status(outermost))
        )


@contextmanager
def explained(location: str) -> Iterator[None]:
    """Turns what reading a location raises into an UnreadableError."""
    try:
        yield
    except FoliolensError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UnreadableError("there is no such file or folder") from error
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError) as error:
        raise UnreadableError(f"the archive is damaged or cut off ({error})") from error
    except (OSError, ValueError, NotImplementedError) as error:
        raise UnreadableError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error
    except Exception as error:
        if not scheme_of(location):
            raise
        # Each object store's driver has exceptions of its own.
        raise UnreadableError(f"cannot be read: {error}") from error


@lru_cache(maxsize=3)
def _archive(kind: str, location: str, version: str) -> ZipArchive | TarArchive:
    if is_web(location):
        file: BinaryIO = io.BufferedReader(RangedFile(open_ranges(location)), _READ_AHEAD_BYTES)
    elif split_member(location):
        file = temporary_copy(open_file(location))
    else:
        file = open_file(location, limits.MAX_ARCHIVE_BYTES)
    return _ARCHIVES[kind](file)


class _StoreRanges:
    def __init__(self, url: str) -> None:
        with explained(url):
            self._url, self._store = url, object_store(url)
            self.size: int = self._store.size(url)

    def read(self, spans: Sequence[tuple[int, int]]) -> list[bytes]:
        lengths = [max(min(stop, self.size) - start, 0) for start, stop in spans]
        starts = [start for (start, _), length in zip(spans, lengths, strict=True) if length]
        stops = [start + length for start, length in zip(starts, filter(None, lengths), strict=True)]
        with explained(self._url):
            fetched = iter(self._store.cat_ranges([self._url] * len(starts), starts, stops, on_error="raise"))
        parts = [next(fetched) if length else b"" for length in lengths]
        if not all(
            isinstance(part, bytes) and len(part) == n for part, n in zip(parts, lengths, strict=True)
        ):
            raise UnreadableError("the object changed or vanished while it was being read")
        return parts

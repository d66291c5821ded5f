"""Bytes from a location: a local path, a web address, an object-store URL or a member of a ZIP file."""

import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, cast
from urllib.parse import quote, unquote

from foliolens.errors import FoliolensError, LimitError, UnreadableError
from foliolens.sources import limits

# Two letters at least, so that a Windows drive is no scheme.
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
# s3fs would fetch 50 MB for each header that is read.
_READ_AHEAD_BYTES = 256_000


def scheme_of(location: str) -> str:
    """In lower case; empty for a local path."""
    match = _SCHEME.match(location)
    return match[1].lower() if match else ""


def is_web(location: str) -> bool:
    return scheme_of(location) in ("http", "https")


def is_loc_title(source: str) -> bool:
    return source[:4].lower() == "loc:"


def is_path(source: str) -> bool:
    return not scheme_of(source) and not is_loc_title(source)


def member_location(archive: str, member: str) -> str:
    return f"zip://{quote(member, safe='/ ')}::{archive}"


def read_bytes(location: str, limit: int = limits.MAX_FILE_BYTES) -> bytes:
    """The whole file, or an UnreadableError that names the cause."""
    with open_file(location, limit) as file, explained(location):
        return file.read()


def open_file(location: str, limit: int = limits.MAX_FILE_BYTES) -> BinaryIO:
    """A seekable file. Only a web address is read whole at once."""
    scheme = scheme_of(location)
    if is_web(location):
        from foliolens.sources.remote.web.client import fetch

        return io.BytesIO(fetch(location, limit))
    with explained(location):
        if scheme == "zip":
            return _open_member(location, limit)
        if scheme:
            store = object_store(location)
            file: BinaryIO = store.open(location, "rb", block_size=_READ_AHEAD_BYTES)
            limits.check_size(getattr(file, "size", 0), limit)
            return file
        limits.check_size(file_status(location).st_size, limit)
        return Path(location).open("rb")


def file_status(path: str) -> os.stat_result:
    status = os.stat(path)  # noqa: PTH116 (a Path for each page would halve the listing's speed)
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


def open_archive(location: str) -> zipfile.ZipFile:
    """Kept open between pages, since its index takes longer to read than a member does."""
    with explained(location):
        version = "" if scheme_of(location) else fingerprint_of(file_status(location))
        return _archive(location, version)


@contextmanager
def explained(location: str) -> Iterator[None]:
    """Turns what reading a location raises into an UnreadableError."""
    try:
        yield
    except FoliolensError:
        raise
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UnreadableError("there is no such file or folder") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UnreadableError(f"the ZIP file is damaged or cut off ({error})") from error
    except (OSError, ValueError, NotImplementedError) as error:
        raise UnreadableError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from error
    except Exception as error:
        if not scheme_of(location):
            raise
        # Each object store's driver has exceptions of its own.
        raise UnreadableError(f"cannot be read: {error}") from error


@lru_cache(maxsize=2)
def _archive(location: str, version: str) -> zipfile.ZipFile:
    stored = scheme_of(location) and object_store(location).open(location, block_size=_READ_AHEAD_BYTES)
    archive = zipfile.ZipFile(stored or location)
    if len(archive.filelist) > limits.MAX_ARCHIVE_MEMBERS:
        raise LimitError(f"the ZIP file holds more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files")
    return archive


def _open_member(location: str, limit: int) -> BinaryIO:
    name, _, archive_location = location[len("zip://") :].partition("::")
    archive = open_archive(archive_location)
    member = archive.NameToInfo.get(unquote(name))
    if member is None:
        raise FileNotFoundError(name)
    if member.flag_bits & 1:
        raise UnreadableError("the ZIP file has a password; unpack it first")
    limits.check_size(member.file_size, limit)
    if member.file_size > max(
        limits.PACKING_RATIO_FROM_BYTES, limits.MAX_PACKING_RATIO * member.compress_size
    ):
        raise LimitError(
            f"the file unpacks to {member.file_size // limits.MEGABYTE:,} MB, more than the limit of "
            f"{limits.MAX_PACKING_RATIO} times its packed size; unpack it first if it is genuine"
        )
    return cast(BinaryIO, archive.open(member))

"""ZIP and TAR files, read in place."""

import io
import tarfile
import threading
import zipfile
from collections.abc import Sequence
from importlib import import_module
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, NamedTuple, cast

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.files import Ranges, Span, read_span
from foliolens.sources import limits

ZIP_SUFFIXES = (".zip", ".cbz")
TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz")
_DECOMPRESSORS = {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2", b"\xfd7z": "lzma"}
_COPY_BYTES = 1 << 20


class Member(NamedTuple):
    size: int
    fingerprint: str


def archive_kind(name: str) -> str:
    """`zip` or `tar`; empty where the name is no archive's."""
    name = name.lower()
    return "zip" if name.endswith(ZIP_SUFFIXES) else "tar" if name.endswith(TAR_SUFFIXES) else ""


def archive_stem(name: str) -> str:
    """`scans` for `scans.tar.gz`. Any other name stays as it is."""
    suffix = next((end for end in ZIP_SUFFIXES + TAR_SUFFIXES if name.lower().endswith(end)), "")
    return name[: len(name) - len(suffix)]


def temporary_copy(stream: BinaryIO) -> BinaryIO:
    """For an archive inside a compressed stream, where each step back would start the unpacking again."""
    copy = TemporaryFile()  # noqa: SIM115 (it lives as long as its archive)
    while block := stream.read(_COPY_BYTES):
        copy.write(block)
        if copy.tell() > limits.MAX_FILE_BYTES:
            megabytes = limits.MAX_FILE_BYTES // limits.MEGABYTE
            raise LimitError(
                f"the archive unpacks to more than the limit of {megabytes:,} MB; unpack it first"
            )
    copy.seek(0)
    return cast(BinaryIO, copy)


class ZipArchive:
    def __init__(self, file: BinaryIO) -> None:
        self._zip = zipfile.ZipFile(file)
        _check_count(len(self._zip.filelist))
        self.members = {
            entry.filename: Member(entry.file_size, f"{entry.file_size}:{entry.CRC:08x}")
            for entry in self._zip.filelist
        }

    def open(self, name: str) -> BinaryIO:
        entry = self._zip.getinfo(name)
        if entry.flag_bits & 1:
            raise UnreadableError("the ZIP file has a password; unpack it first")
        if entry.file_size > max(
            limits.PACKING_RATIO_FROM_BYTES, limits.MAX_PACKING_RATIO * entry.compress_size
        ):
            raise LimitError(
                f"the file unpacks to {entry.file_size // limits.MEGABYTE:,} MB, more than the limit of "
                f"{limits.MAX_PACKING_RATIO} times its packed size; unpack it first if it is genuine"
            )
        return cast(BinaryIO, self._zip.open(entry))


class TarArchive:
    def __init__(self, file: BinaryIO) -> None:
        module = _DECOMPRESSORS.get(file.read(3))
        file.seek(0)
        if module:
            with file:
                file = temporary_copy(import_module(module).open(file))
        self._tar, self._lock = tarfile.TarFile(fileobj=file), threading.Lock()
        entries = list(islice(self._tar, limits.MAX_ARCHIVE_MEMBERS + 1))
        _check_count(len(entries))
        # tarfile takes a header that is cut off or damaged for the archive's end, which is a block of zeros.
        file.seek(self._tar.offset)
        if file.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("it has no end mark")
        self._entries = {entry.name: entry for entry in entries if not entry.isdir()}
        self.members = {
            name: Member(entry.size, f"{entry.size}:{entry.mtime}") for name, entry in self._entries.items()
        }

    def open(self, name: str) -> BinaryIO:
        """Links lead only to other members."""
        try:
            with self._lock:
                member = self._tar.extractfile(self._entries[name])
        except (KeyError, RecursionError):
            member = None
        if member is None:
            raise UnreadableError("this is not an ordinary file")
        return io.BufferedReader(RangedFile(_TarMember(member, self._lock)))


class _TarMember:
    """All members share one position in the archive, so threads take turns."""

    def __init__(self, member: IO[bytes], lock: threading.Lock) -> None:
        self._member, self._lock = member, lock
        self.size = member.seek(0, io.SEEK_END)

    def read(self, spans: Sequence[Span]) -> list[bytes]:
        with self._lock:
            return [self._member.read(stop - self._member.seek(start)) for start, stop in spans]


class RangedFile(io.RawIOBase):
    """`Ranges` as a file, for zipfile and tarfile."""

    def __init__(self, ranges: Ranges) -> None:
        self._ranges, self._position = ranges, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(offset + (0, self._position, self._ranges.size)[whence], 0)
        return self._position

    def readinto(self, buffer: Any) -> int:
        part = self._next(len(buffer))
        buffer[: len(part)] = part
        return len(part)

    def readall(self) -> bytes:
        return self._next(self._ranges.size)

    def _next(self, count: int) -> bytes:
        start = min(self._position, self._ranges.size)
        part = read_span(self._ranges, start, min(start + count, self._ranges.size))
        self._position += len(part)
        return part


def _check_count(members: int) -> None:
    if members > limits.MAX_ARCHIVE_MEMBERS:
        raise LimitError(f"the archive holds more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files")

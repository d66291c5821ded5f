"""The forms in which a file reaches a decoder, and reading parts of one. Imports nothing heavy."""

import os
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Protocol

from foliolens.errors import FoliolensError, LimitError, UnreadableError

File = Path | bytes | BinaryIO
"""An open file must be seekable, and stays the caller's to close."""
Span = tuple[int, int]
"""The first byte, and the one after the last."""

ENDS_EARLY = "the file ends early"


class Ranges(Protocol):
    """A file of `size` bytes, of which only the parts that are asked for are read."""

    size: int

    def read(self, spans: Sequence[Span]) -> list[bytes]:
        """The bytes of each span, or as many as lie before the file's end."""


class FileRanges:
    """The `Ranges` of a file on disk or in memory. No handle stays open between reads."""

    def __init__(self, file: File) -> None:
        self._file = file
        with stream_of(file) as stream:
            self.size = stream.seek(0, os.SEEK_END)

    def read(self, spans: Sequence[Span]) -> list[bytes]:
        parts = []
        with stream_of(self._file) as stream:
            for start, stop in spans:
                stream.seek(start)
                parts.append(stream.read(max(min(stop, self.size) - start, 0)))
        return parts


def read_span(file: Ranges, start: int, stop: int) -> bytes:
    return file.read([(max(start, 0), stop)])[0]


def stream_of(file: File) -> AbstractContextManager[BinaryIO]:
    """The file, open at its first byte."""
    if isinstance(file, Path):
        return file.open("rb")
    if isinstance(file, bytes):
        return BytesIO(file)
    file.seek(0)
    return nullcontext(file)


def version_of(file: File) -> Hashable:
    """With the file itself, a key for what is remembered of it. It changes when the content may have."""
    if isinstance(file, Path):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None if isinstance(file, bytes) else object()


@contextmanager
def decoding() -> Iterator[None]:
    """Turns the many exceptions that decoders raise on a damaged file into an UnreadableError."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="PIL")  # Odd camera metadata, which touches no pixel.
            yield
    except FoliolensError:
        raise
    except MemoryError as error:
        raise LimitError("there is not enough memory to decode the image") from error
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableError(error.strerror.lower()) from error
        if isinstance(error, EOFError) or "truncated" in str(error).lower():
            raise UnreadableError(ENDS_EARLY) from error
        raise UnreadableError(f"the file is damaged or cut off ({error})") from error

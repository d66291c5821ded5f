"""Files that are never left half written, with names that are safe on every system."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from foliolens.sources.refs import PageRef

_NAME_CHARACTERS = 60
_NAME_BYTES = 180  # File systems allow 255, and a character can take four.


@dataclass
class Exported:
    """What an export wrote, in words, and what it had to leave out."""

    message: str = ""
    failures: list[str] = field(default_factory=list)
    """A line for each page whose image was needed and could not be read."""


def file_stem(ref: PageRef) -> str:
    """A name for files made from a page: readable, valid on every system, and no other page's."""
    name = ref.source.rstrip("/\\").replace("\\", "/").rpartition("/")[2]
    readable = re.sub(r"[^\w-]+", "_", name.rpartition(".")[0] or name).strip("_-")[:_NAME_CHARACTERS]
    readable = readable.encode()[:_NAME_BYTES].decode(errors="ignore") or "page"
    number = f"-p{ref.page}" if ref.page > 1 else ""
    return f"{readable}{number}-{hashlib.sha256(ref.key.encode(errors='surrogatepass')).hexdigest()[:12]}"


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Opens a file for writing, which takes its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    """Writes the whole file, or leaves what was there."""
    with new_file(path) as file:
        file.write(content)

"""Where an export goes: never over a user's file unasked, and never left half written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from foliolens.errors import UsageError


@dataclass
class Exported:
    message: str = ""
    failures: list[str] = field(default_factory=list)
    """A line for each page whose image was needed and could not be read."""


def check_free(path: Path, run_folder: Path, *, is_folder: bool, overwrite: bool) -> None:
    if path.resolve().parent == run_folder.resolve() and ".sqlite" in path.name:
        raise UsageError(f"{path} is part of the run; choose another name")
    if not path.exists():
        return
    if not (path.is_dir() if is_folder else path.is_file()):
        raise UsageError(f"{path} is not a {'folder' if is_folder else 'file'}, which this format needs")
    if not overwrite and not (is_folder and not any(path.iterdir())):
        state = "is not empty" if is_folder else "exists"
        raise UsageError(f"{path} {state}; choose another name, or add --overwrite")


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Takes its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_file(path: Path, content: bytes) -> None:
    with new_file(path) as file:
        file.write(content)

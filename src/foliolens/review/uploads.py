"""Keeps dropped files in their subfolders, under names that are safe on any file system."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import IO

_LONGEST_STEM_BYTES = 200
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


@dataclass(frozen=True)
class Upload:
    path: str
    """Below what was dropped, with `/` between its parts."""
    content: IO[bytes]
    band: str = ""


def keep(uploads: Sequence[Upload], folder: Path) -> list[Path]:
    """Where each now lies. Files share a folder only if they shared one before."""
    folders: dict[tuple[str, ...], Path] = {(): folder}

    def made(names: tuple[str, ...]) -> Path:
        if names not in folders:
            folders[names] = unused(made(names[:-1]), names[-1])
            folders[names].mkdir()
        return folders[names]

    kept = []
    for upload in uploads:
        *parents, name = upload.path.split("/")
        kept.append(unused(made(tuple(parents)), name))
        with kept[-1].open("xb") as file:
            shutil.copyfileobj(upload.content, file)
    return kept


def unused(folder: Path, name: str) -> Path:
    """A path directly in `folder` that does not exist yet, with a name as near to `name` as is safe."""
    safe = Path(_NOT_IN_FILE_NAMES.sub("_", name).strip(". ") or "unnamed")
    stem = safe.stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    paths = (folder / (stem + f" ({number})" * (number > 1) + safe.suffix) for number in count(1))
    return next(path for path in paths if not path.exists())

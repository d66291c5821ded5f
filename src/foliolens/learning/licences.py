"""Which files may stand behind shipped weights, and how a model remembers the files that did."""

import hashlib
import re
from pathlib import Path

_MEASURING_ONLY = re.compile(r"non-?commercial|\bNC\b|educational", re.IGNORECASE)


def may_ship(licence: str) -> bool:
    return not _MEASURING_ONLY.search(licence)


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]

"""File names: their parts, their order, and those that are no user's."""

import re
from collections.abc import Iterable
from unicodedata import normalize

# What operating systems and file servers leave in folders. Some of these hold thumbnails.
_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store"}
_CLUTTER = _SYSTEM_FILES | {"__macosx", "@eadir", "$recycle.bin", "#recycle", "#snapshot", "lost+found"}
_CLUTTER |= {"system volume information"}
_NUMBER = re.compile(r"([0-9]+)")


def stem_of(name: str) -> str:
    """A name or path less its suffix. `os.path.splitext` would take a third of a listing's time."""
    stem, _, end = name.rpartition(".")
    return stem if stem and "/" not in end and "\\" not in end else name


def suffix_of(name: str) -> str:
    """In lower case, with its dot."""
    return name[len(stem_of(name)) :].lower()


def is_system_file(name: str) -> bool:
    """Never meant as a page, even where a shell's `*` or a list names it. `~$` marks Excel's lock files."""
    return name.startswith(("._", "~$")) or name.lower() in _SYSTEM_FILES


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def in_page_order(names: Iterable[str]) -> list[str]:
    """Sorted as people count: `p2` before `p10`."""
    return sorted(sorted(names), key=_with_padded_numbers)


def _with_padded_numbers(name: str) -> str:
    parts = _NUMBER.split(name.lower())
    for at in range(1, len(parts), 2):
        parts[at] = parts[at].zfill(12)
    return "".join(parts)


def name_key(name: str) -> str:
    """Alike for names that differ only in letter case, or in how their accents are encoded."""
    return name.lower() if name.isascii() else normalize("NFC", name).casefold()


def alto_names(image: str) -> tuple[str, str]:
    stem = stem_of(image)
    return f"{stem}.alto.xml", f"{stem}.xml"


def path_parts(path: str) -> list[str]:
    """The names in a path that a document gives, with either kind of slash; at least one."""
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")] or [""]

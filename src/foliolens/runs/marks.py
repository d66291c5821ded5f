"""Marks the files that foliolens writes, so that no scan takes them for pages."""

from collections.abc import Iterable
from pathlib import Path

from foliolens.sources.notes import OUTPUT_MARK

# What `file_stem` ends with, then a cut-out's or a crop's number.
PICTURE_PATTERN = f"*-{'[0-9a-f]' * 12}*.png"


def marked_names(folder: Path) -> list[str]:
    """Names, and patterns of names, of what foliolens has written in the folder."""
    mark = folder / OUTPUT_MARK
    return mark.read_text("utf-8", "surrogateescape").splitlines() if mark.is_file() else []


def set_marked_names(folder: Path, names: Iterable[str]) -> None:
    lines = "".join(f"{name}\n" for name in dict.fromkeys(names))
    if lines:
        (folder / OUTPUT_MARK).write_text(lines, "utf-8", "surrogateescape")
    else:  # An empty mark would stand for the whole folder.
        (folder / OUTPUT_MARK).unlink(missing_ok=True)


def mark_pictures(folder: Path) -> None:
    """Makes a folder for figures or cut-outs, which may also be one that holds pages."""
    folder.mkdir(parents=True, exist_ok=True)
    if PICTURE_PATTERN not in marked_names(folder):
        with (folder / OUTPUT_MARK).open("a", encoding="utf-8") as mark:  # Other workers may be at it too.
            mark.write(f"{PICTURE_PATTERN}\n")

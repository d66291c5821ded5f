"""Recognises what foliolens has written beside the pages, so that no scan takes it for pages.

An export lists its files in a hidden mark. Figures and cut-outs, and exports that have no mark, are known by
their names and their first bytes. A name alone is not enough: a time or a UUID looks like our digest.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING

from foliolens.errors import UnreadableError
from foliolens.sources.locations import read_bytes, read_start
from foliolens.sources.notes import OUTPUT_MARK

if TYPE_CHECKING:
    from foliolens.sources.local.folders import Folder

CROPS_TABLE = "crops.csv"
RUN_FILE = "run.sqlite"
_STEM = re.compile(r".+-[0-9a-f]{12}")  # As `file_stem` makes it.
PICTURE_NAME = re.compile(rf"{_STEM.pattern}(?P<number>-\d+(?P<mask>-mask)?(\.\d+)?)?\.png")
_PNG_START_BYTES = 128  # Takes in the name of the program that wrote it.
_COLOUR_TYPE, _RGBA = slice(25, 26), b"\x06"


def own_output(folder: Folder, files: Collection[str], folders: Collection[str]) -> set[str]:
    """Those of the folder's files and folders that foliolens wrote."""
    own = set()
    if OUTPUT_MARK in files:
        own = set(read_bytes(folder.location_of(OUTPUT_MARK)).decode(errors="replace").splitlines())
    has_table = CROPS_TABLE in files
    named = (name for name in filter(PICTURE_NAME.fullmatch, files) if name not in own)
    own.update([name for name in named if is_own_picture(name, folder.location_of(name), has_table)])
    if own and has_table:
        own.add(CROPS_TABLE)
    if RUN_FILE in files:
        own.update(name for name in files if ".sqlite" in name or name == "run.lock")
    if folder.name == "images":
        own.update(name for name in filter(_STEM.fullmatch, folders) if _is_iiif_copy(folder.folder(name)))
    return own


def is_own_picture(name: str, location: str, is_beside_crops_table: bool) -> bool:
    """Whether a file is a figure, a crop, a cut-out or its mask."""
    if not (match := PICTURE_NAME.fullmatch(name)):
        return False
    if match["mask"] or (match["number"] and is_beside_crops_table):
        return True
    with suppress(UnreadableError):
        start = read_start(location, _PNG_START_BYTES)
        return start[_COLOUR_TYPE] == _RGBA if match["number"] else b"Matplotlib" in start
    return False


def _is_iiif_copy(folder: Folder) -> bool:
    with suppress(UnreadableError):
        return (folder.contents.files, folder.contents.folders) == (["info.json"], ["full"])
    return False

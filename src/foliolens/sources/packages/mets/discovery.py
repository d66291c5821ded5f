"""Which XML files of a folder are METS, told without opening its OCR files."""

import re
from collections.abc import Container
from contextlib import suppress

from foliolens.errors import UnreadableError
from foliolens.sources.local.files import PICTURE_SUFFIXES
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import suffix_of
from foliolens.sources.locations import read_start
from foliolens.sources.packages.markup import read_document
from foliolens.sources.packages.ndnp import issue_date

METS_NAME = re.compile(r"(?<![a-z])mets(?![a-z])")
INDEX_FOLDER = re.compile(r"mets|meta|xml|alto|ocr|te?xt|toc|struct|desc", re.IGNORECASE)
# A folder with more XML files than this holds OCR, and only those that are named like METS are opened.
_MOST_FILES_OPENED = 8
_UPWARDS = re.compile(rb"""href=["'](?:file:/*)?(?:\./)?\.\.[/\\]""")
_ROOT_BYTES = 4096
_METS_ROOT = re.compile(rb"<(?:\w+:)?mets[\s>]")


def package_indexes(
    folder: Folder, taken: Container[str] = (), listed_stem: str = ""
) -> list[tuple[Folder, str]]:
    """The METS files of a folder: its own, or those in a subfolder such as `mets` that name `../` files.

    Those whose `source` is `taken` are left out. A batch may list one's stem.
    """
    if names := mets_files(folder, taken, listed_stem):
        return [(folder, name) for name in names]
    indexes = []
    for name in filter(INDEX_FOLDER.match, folder.contents.folders):
        with suppress(UnreadableError):
            below = folder.folder(name)
            found = mets_files(below, taken) if below.xml_files and not _pictures(below) else ()
            indexes += [
                (below, one) for one in found if _UPWARDS.search(read_document(below.location_of(one)))
            ]
    return indexes


def mets_files(folder: Folder, taken: Container[str] = (), listed_stem: str = "") -> list[str]:
    """As `package_indexes`, in this folder alone."""
    if not folder.xml_files:
        return []
    texts = set(map(folder.alto_beside, _pictures(folder)))
    named: list[str] = []
    others: list[str] = []
    for key, name in folder.xml_files.items():
        stem = key[:-4].removesuffix("_1")
        is_listed = stem == listed_stem.lower()
        is_validated_copy = stem != key[:-4] and issue_date(stem) and f"{stem}.xml" in folder.xml_files
        if (name in texts and not is_listed) or is_validated_copy or folder.source_of(name) in taken:
            continue
        (named if is_listed or issue_date(stem) or METS_NAME.search(stem) else others).append(name)
    if named or len(others) > _MOST_FILES_OPENED:
        return named
    return [name for name in others if _starts_as_mets(folder.location_of(name))]


def _pictures(folder: Folder) -> list[str]:
    return [name for name in folder.contents.files if suffix_of(name) in PICTURE_SUFFIXES]


def _starts_as_mets(location: str) -> bool:
    with suppress(UnreadableError):
        return bool(_METS_ROOT.search(read_start(location, _ROOT_BYTES).replace(b"\0", b"")))
    return False

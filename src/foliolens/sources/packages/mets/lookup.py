"""Gives pages that are named apart from their package the title, date and text that its METS has for them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from foliolens.errors import UnreadableError
from foliolens.sources.local.folders import Folder, LocalFolder, StoreFolder
from foliolens.sources.local.names import stem_of
from foliolens.sources.locations import scheme_of, split_member
from foliolens.sources.notes import Listed
from foliolens.sources.packages.mets.discovery import INDEX_FOLDER, package_indexes
from foliolens.sources.packages.mets.pages import Reach, package_pages
from foliolens.sources.packages.ndnp import issue_date
from foliolens.sources.refs import PageRef

# A larger folder is no one issue or book, and listing it for the sake of one page would be slow.
_MOST_PACKAGE_ENTRIES = 5000
_FOLDERS_REMEMBERED = 16


class MetsLookup:
    def __init__(self) -> None:
        self._pages_in = lru_cache(_FOLDERS_REMEMBERED)(_pages_by_stem)
        self._pages_around = lru_cache(_FOLDERS_REMEMBERED)(self._nearest)

    def described(self, file: PageRef) -> PageRef:
        """From a METS file beside this one, or a folder or two above."""
        return _described(file, self._pages_around(os.path.dirname(file.location)))  # noqa: PTH120

    def described_below(self, folder: Folder, listed: Iterable[Listed]) -> Iterable[Listed]:
        """From a METS file a folder or two above this one."""
        if not (pages := self._pages_around(os.path.dirname(folder.location.rstrip(os.sep)), 2)):  # noqa: PTH120
            return listed
        return (_described(one, pages) if isinstance(one, PageRef) else one for one in listed)

    def _nearest(self, location: str, levels: int = 3) -> dict[str, PageRef]:
        pages = self._pages_in(location)
        return pages if pages or levels == 1 else self._nearest(os.path.dirname(location), levels - 1)  # noqa: PTH120


def _described(file: PageRef, pages: dict[str, PageRef]) -> PageRef:
    page = pages.get(stem_of(file.location)) if pages and not file.record else None
    text = page if page and page.alto else file
    return (
        replace(file, record=page.record, alto=text.alto, alto_fingerprint=text.alto_fingerprint)
        if page
        else file
    )


def _pages_by_stem(location: str) -> dict[str, PageRef]:
    """Of the files that are one page each. The user asked for the image, so a broken METS is no failure."""
    pages: dict[str, list[PageRef]] = {}
    with suppress(UnreadableError, OSError):
        folder = _package_folder(location)
        for home, name in package_indexes(folder) if folder else ():
            for page in package_pages(home, name, {}, Reach.SOURCE):
                if isinstance(page, PageRef):
                    pages.setdefault(stem_of(page.location), []).append(page)
    return {stem: found[0] for stem, found in pages.items() if len(found) == 1}


def _package_folder(location: str) -> Folder | None:
    if scheme_of(location):
        is_issue = not split_member(location) and issue_date(location.rpartition("/")[2])
        return StoreFolder(location, location) if is_issue else None
    with os.scandir(location) as entries:
        names = [entry.name for entry in islice(entries, _MOST_PACKAGE_ENTRIES)]
    has_index = any(name.lower().endswith(".xml") or INDEX_FOLDER.match(name) for name in names)
    may_be_one = has_index and len(names) < _MOST_PACKAGE_ENTRIES
    return LocalFolder(location, location) if may_be_one else None

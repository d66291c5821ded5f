"""The structure of a METS file: its pages in order, and the files of each."""

from collections.abc import Iterator
from typing import NamedTuple

from foliolens.sources.packages.markup import Element
from foliolens.sources.packages.mets.files import ListedFile, listed_files
from foliolens.sources.packages.mets.records import Record, Records


class ListedPage(NamedTuple):
    pictures: list[ListedFile]
    """Those that could be the page, best first. A page that was never filmed has none."""
    files: list[ListedFile]
    record: Record


class MetsDocument:
    """`pages` are in reading order, and `unpaged` are the files that belong to no one page."""

    def __init__(self, root: Element, location: str) -> None:
        self._files: dict[str | None, ListedFile] = {}
        for section in root.iterchildren("{*}fileSec"):
            self._files |= listed_files(section)
        maps = list(root.iterchildren("{*}structMap"))
        physical = [one for one in maps if one.get("TYPE", "").lower() == "physical"] or maps
        found = dict(self._page_divisions(physical[0])) if physical else {}
        self.unpaged = self._add_other_versions(list(found.values()))
        records = Records(root, location)
        self.pages = [
            ListedPage(_best_first(found[division]), found[division], records.of_page(division, number))
            for number, division in _numbered(list(found))
        ]

    def _page_divisions(self, parent: Element) -> Iterator[tuple[Element, list[ListedFile]]]:
        """A page's own divisions are its articles and blocks, which point at parts of its files."""
        for division in parent.iterchildren("{*}div"):
            files = self._own_files(division)
            is_page = division.get("TYPE", "").lower().endswith("page") and not any(
                below.get("TYPE") == "page" for below in division.iterchildren("{*}div")
            )
            below = [] if is_page and files else list(self._page_divisions(division))
            if not below and (is_page or any(file.role.rank is not None for file in files)):
                yield division, files
            yield from below

    def _own_files(self, division: Element) -> list[ListedFile]:
        names = [
            pointer.get("FILEID") for fptr in division.iterchildren("{*}fptr") for pointer in fptr.iter()
        ]
        return [self._files[name] for name in dict.fromkeys(names) if name and name in self._files]

    def _add_other_versions(self, pages: list[list[ListedFile]]) -> list[ListedFile]:
        """Adds each file that no page points at, such as a viewing copy, to the one page of its name.

        Gives those that fit no page.
        """
        paged = {file.address for files in pages for file in files}
        others = [file for file in self._files.values() if file.address not in paged]
        by_stem: dict[str, set[int]] = {}
        for at, files in enumerate(pages if others else ()):
            for file in files:
                by_stem.setdefault(file.stem, set()).add(at)
        unpaged: list[ListedFile] = []
        for file in others:
            named = by_stem.get(file.stem, set())
            (pages[min(named)] if len(named) == 1 else unpaged).append(file)
        return unpaged


def _numbered(divisions: list[Element]) -> list[tuple[int, Element]]:
    """By their ORDER where each has one of its own, and otherwise as they stand."""
    orders = [int(order) if (order := one.get("ORDER", "")).isdecimal() else 0 for one in divisions]
    if len(set(orders) - {0}) < len(orders):
        return list(enumerate(divisions, 1))
    return sorted(zip(orders, divisions, strict=True))


def _best_first(files: list[ListedFile]) -> list[ListedFile]:
    return sorted(
        [file for file in files if file.role.rank is not None], key=lambda file: file.role.rank or 0
    )

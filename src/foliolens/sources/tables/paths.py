"""The file that a cell of a table names, as people type it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from foliolens.errors import UnreadableError
from foliolens.sources.local.files import is_page_file
from foliolens.sources.local.folders import LocalFolder, absolute, walk_folders
from foliolens.sources.local.names import name_key, stem_of
from foliolens.sources.locations import is_path

_FOLDERS_REMEMBERED = 64
# A table may lie in a home folder, which is no survey and would take minutes to search.
_MOST_FOLDERS_SEARCHED = 1000


class PathFinder:
    """`folder` is the table's own, as it was named; `others` are folders that were named with the table."""

    def __init__(self, folder: str, others: Sequence[str] = ()) -> None:
        self._folder, self._others = folder, others
        self._names_in = lru_cache(_FOLDERS_REMEMBERED)(_names_by_key)

    def find(self, cell: str) -> str:
        """The file as it is typed, or else the only one that fits; what is not found is beside the table.

        Letter case, the encoding of accents and a picture's suffix do not count. A name without a folder may
        be anywhere below the other folders or, where there are none, below the table's.
        """
        if not is_path(cell):
            return cell
        if exact := self.find_exactly(cell):
            return exact
        path = cell.replace("\\", os.sep)
        beside = path if path.startswith("~") else os.path.join(self._folder, path)  # noqa: PTH118
        elsewhere = (self._as_typed(os.path.join(other, path)) for other in self._others)  # noqa: PTH118
        found = self._as_typed(beside) or _only(list(filter(None, elsewhere)))
        if not found and os.sep not in path:
            found = _only(self._below.get(name_key(path), []))
        return found or beside

    def rivals(self, cell: str) -> list[str]:
        """The files that fit a bare name equally well, where `find` could not choose."""
        return (
            sorted(set(self._below.get(name_key(cell), ())))
            if os.sep not in cell.replace("\\", os.sep)
            else []
        )

    def find_exactly(self, cell: str) -> str | None:
        """Beside the table or, as `find` writes paths, in the working folder."""
        path = cell.replace("\\", os.sep)
        return next(filter(os.path.lexists, (os.path.join(self._folder, path), path)), None)  # noqa: PTH118

    def _as_typed(self, path: str) -> str | None:
        if not path or os.path.lexists(path):
            return path
        start, name = os.path.split(path)
        folder = self._as_typed(start) if name else None
        found = folder is not None and _only(self._names_in(folder).get(name_key(name), []))
        return os.path.join(folder or "", found) if found else None  # noqa: PTH118

    @cached_property
    def _below(self) -> dict[str, list[str]]:
        """Pictures by name; empty where there are too many folders to know that a name is the only one."""
        paths: dict[str, list[str]] = {}
        for top in self._others or [self._folder]:
            for count, folder in enumerate(walk_folders(top)):
                if count > _MOST_FOLDERS_SEARCHED and not self._others:
                    return {}
                for key, names in _names_by_key(folder.source).items():
                    paths.setdefault(key, []).extend(folder.source_of(n) for n in names if is_page_file(n))
        return paths


def _names_by_key(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    with suppress(UnreadableError, ValueError):
        contents = LocalFolder(folder, absolute(folder)).contents
        for name in (*contents.files, *contents.folders):
            stem = stem_of(name) if is_page_file(name) else name
            # A spreadsheet turns `0007` into `7`.
            for spelling in {name, stem, stem.lstrip("0") if stem.isdecimal() else stem}:
                names.setdefault(name_key(spelling), []).append(name)
    return names


def _only(paths: list[str]) -> str | None:
    return paths[0] if len(set(paths)) == 1 else None

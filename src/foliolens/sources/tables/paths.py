"""The file that a cell of a table names, as people type it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache

from foliolens.errors import UnreadableError
from foliolens.sources.local.files import is_page_file, stem_of
from foliolens.sources.local.folders import LocalFolder, name_key, walk_folders
from foliolens.sources.locations import is_path

_FOLDERS_REMEMBERED = 64


class PathFinder:
    """`folder` is the table's own, as it was named; `others` are folders that were named with the table."""

    def __init__(self, folder: str, others: Sequence[str] = ()) -> None:
        self._folder, self._others = folder, others
        self._names_in = lru_cache(_FOLDERS_REMEMBERED)(_names_by_key)

    def find(self, cell: str) -> str:
        """The first that exists: beside the table, in the working folder, or in one of the other folders.

        Letter case, the Unicode form of accents and a picture's suffix do not count, as long as only one
        file fits. What is not found is taken to be beside the table.
        """
        if not is_path(cell):
            return cell
        path = cell.replace("\\", os.sep)
        beside = path if path.startswith("~") else os.path.join(self._folder, path)  # noqa: PTH118
        if os.path.lexists(beside):
            return beside
        if os.path.lexists(path):
            return path
        elsewhere = (self._as_typed(os.path.join(other, path)) for other in self._others)  # noqa: PTH118
        found = self._as_typed(beside) or _only(list(filter(None, elsewhere)))
        return found or _only(self._below_others.get(name_key(path), [])) or beside

    def _as_typed(self, path: str) -> str | None:
        if not path or os.path.lexists(path):
            return path
        start, name = os.path.split(path)
        folder = self._as_typed(start) if name else None
        found = folder is not None and _only(self._names_in(folder).get(name_key(name), []))
        return os.path.join(folder or "", found) if found else None  # noqa: PTH118

    @cached_property
    def _below_others(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for folder in (below for other in self._others for below in walk_folders(other)):
            for key, names in _names_by_key(folder.source).items():
                paths.setdefault(key, []).extend(
                    folder.source_of(name) for name in names if is_page_file(name)
                )
        return paths


def _names_by_key(folder: str) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    with suppress(UnreadableError, ValueError):
        contents = LocalFolder(folder, folder or os.curdir).contents
        for name in (*contents.files, *contents.folders):
            for spelling in {name, stem_of(name) if is_page_file(name) else name}:
                names.setdefault(name_key(spelling), []).append(name)
    return names


def _only(paths: list[str]) -> str | None:
    return paths[0] if len(set(paths)) == 1 else None

"""Finds the files that a stored page was read from, and refuses any others."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.runs.addresses import disk_path, is_missing, with_paths
from foliolens.runs.identity import shows, stamp_of
from foliolens.runs.upgrade import UNKNOWN, may_be_unchanged
from foliolens.sources.refs import PageRef

CHANGED = "the image has changed since it was read; scan it again"
MISSING = "there is no such file or folder; if it has moved, scan its new place with the same --run"
_MOST_FILES_SEARCHED = 20_000  # Under a second on a local disk.
_MOST_FILES_TRIED = 20


def holds(ref: PageRef, stamp: str, content: str) -> bool:
    """Whether the page's files still hold that content. Raises UnreadableError where they cannot be read."""
    if content.startswith(UNKNOWN):
        return may_be_unchanged(ref)
    if disk_path(ref.location) and stamp_of(ref) == stamp:
        return True
    return shows(replace(ref, fingerprint=""), content)


class Locator:
    """Remembers the folders that it has searched, so that a renamed folder costs one search."""

    def __init__(self) -> None:
        self._searched: dict[tuple[Path, int], dict[str, list[str]]] = {}

    def locate(self, listed: Sequence[tuple[PageRef, str]], content: str) -> PageRef:
        """`listed` has the reference and stamp of the page, then of each copy. Raises UnreadableError."""
        page, stamp = listed[0]
        problem: UnreadableError | None = None
        for ref, then in chain(listed, ((ref, "") for ref in self._nearby(page, stamp, content))):
            try:
                if is_missing(ref):
                    raise UnreadableError(MISSING)
                if holds(ref, then, content):
                    return replace(ref, source=page.source, record=page.record, lasting_key=page.lasting_key)
                raise UnreadableError(CHANGED)
            except UnreadableError as error:
                problem = problem or error
        assert problem
        raise problem

    def _nearby(self, ref: PageRef, stamp: str, content: str) -> Iterator[PageRef]:
        """The page at each file of its size, below the nearest folder that is still there."""
        old = disk_path(ref.location)
        top = old and next(filter(os.path.isdir, Path(old).parents), None)
        if not (old and top) or top == top.parent or content.startswith(UNKNOWN):
            return
        key = top, top.stat().st_mtime_ns
        if key not in self._searched:
            self._searched[key] = _files_by_size(top)
        same_size = self._searched[key].get(stamp.partition(":")[0], [])
        named = [new for new in same_size if Path(new).name == Path(old).name]
        # Uncompressed scans all have one size, and trying each would read the whole collection.
        for new in dict.fromkeys([*named, *same_size[:_MOST_FILES_TRIED]]):
            yield with_paths(ref, _Moved(Path(old), Path(new)))


class _Moved:
    """Moves one file, and with it the files that lay beside it."""

    def __init__(self, old: Path, new: Path) -> None:
        self._old, self._new = old, new

    def __call__(self, path: str) -> str:
        if Path(path) == self._old:
            return str(self._new)
        return str(self._new.with_name(Path(path).name)) if Path(path).parent == self._old.parent else path


def _files_by_size(top: Path) -> dict[str, list[str]]:
    files = defaultdict(list)
    for entry in islice(_entries(top), _MOST_FILES_SEARCHED):
        if os.path.isfile(entry):  # noqa: PTH113 (never raises)
            files[str(entry.stat().st_size)].append(entry.path)
    return files


def _entries(top: Path) -> Iterator[os.DirEntry[str]]:
    """The nearest first."""
    folders = [str(top)]
    for folder in folders:  # Grows as it is walked.
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                        folders.append(entry.path)
                    yield entry
        except OSError:
            continue

"""The files and folders that a source names, by itself or as a pattern.

Patterns are matched on `Folder`s, since no library's glob ignores case, skips clutter and foliolens's own
output, survives looping links and works in object stores too.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from foliolens.errors import UnreadableError
from foliolens.sources.local.files import UNREAD_SUFFIXES, is_page_file, no_page
from foliolens.sources.local.folders import Folder, LocalFolder, StoreFolder, absolute
from foliolens.sources.local.names import suffix_of
from foliolens.sources.local.paths import SEPARATOR, file_or_folder, is_stored
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.ndnp import is_reel
from foliolens.sources.refs import PageRef

_WILDCARD = re.compile(r"[*?[]")


def matches_of(source: str) -> Iterator[Folder | Listed]:
    """A name that exists is never taken for a pattern, so that `scan [1].jpg` is a file."""
    named = file_or_folder(source)
    if isinstance(named, PageRef) and named.error and _WILDCARD.search(source):
        matches = _matches(source)
        yield next(matches, replace(named, error="nothing matches this pattern"))
        yield from matches
    else:
        yield named


def _matches(pattern: str) -> Iterator[Folder | Listed]:
    parts = SEPARATOR.split(pattern.rstrip("/"))
    fixed = next(index for index, part in enumerate(parts) if _WILDCARD.search(part))
    start = "".join(f"{part}/" for part in parts[:fixed])
    # A folder's own name may hold brackets.
    while not is_stored(pattern) and fixed < len(parts) - 1 and Path(absolute(start + parts[fixed])).is_dir():
        start, fixed = f"{start}{parts[fixed]}/", fixed + 1
    top = StoreFolder(start, start) if is_stored(pattern) else LocalFolder(start, absolute(start))
    wanted = [part.lower() for part in parts[fixed:]]
    return _match_below(top, wanted if wanted[-1] != "**" else [*wanted[:-1], "*"], {0})


def _match_below(folder: Folder, parts: list[str], reached: set[int]) -> Iterator[Folder | Listed]:
    """`reached` holds the parts of the pattern that a name in this folder may match."""
    last = len(parts) - 1
    for index in range(last):
        if index in reached and parts[index] == "**":
            reached = reached | {index + 1}
    if last in reached and parts[last] == "*":
        yield folder
        return

    def matched_by(name: str) -> set[int]:
        return {index for index in reached if fnmatchcase(name.lower(), parts[index])}

    try:
        contents = folder.contents
    except UnreadableError as error:
        yield PageRef(folder.source, folder.location, error=str(error))
        return
    for name, reason in contents.skipped.items():
        if last in matched_by(name):
            yield Note(folder.source_of(name), reason)
    names_a_suffix, holds_targets = not _WILDCARD.search(parts[last].rpartition(".")[2]), is_reel(folder)
    names = [name for name in contents.files if last in matched_by(name)]
    texts = {folder.alto_beside(name) for name in names if is_page_file(name)}
    for name in names:
        if holds_targets:
            yield Note(folder.source_of(name), Reason.TARGET)
        elif is_page_file(name):
            yield folder.scan(name)
        elif names_a_suffix or suffix_of(name) in UNREAD_SUFFIXES:
            yield folder.file(name)
        elif name not in texts:
            yield no_page(folder.file(name))
    for below in folder.subfolders():
        matched = matched_by(below.name)
        if last in matched:
            yield below
        elif matched:
            yield from _match_below(below, parts, {index + (parts[index] != "**") for index in matched})

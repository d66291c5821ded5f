"""NDNP files that are named one by one: a batch file, an issue's METS, or a page of an issue."""

import re
from collections.abc import Iterable
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.sources.dates import DateRange
from foliolens.sources.local.files import Walk
from foliolens.sources.local.places import parent_of
from foliolens.sources.packages import ndnp
from foliolens.sources.packages.markup import kind_of, read_xml
from foliolens.sources.refs import PageRef

_IN_ISSUE_FOLDER = re.compile(r"(.*[/\\]\d{10})[/\\]([^/\\]+)\.\w+")


def xml_pages(file: PageRef, walk: Walk) -> Iterable[PageRef]:
    folder, name = parent_of(file)
    if kind_of(read_xml(file.location, recover=True)) == "batch":
        return walk.batch(folder, name)
    root = read_xml(file.location)
    if not ndnp.is_issue(root):
        raise UnreadableError("this XML is no NDNP batch or issue; name the image, and its ALTO is found too")
    return ndnp.issue_pages(folder, root, walk.dates)


class IssueLookup:
    """Gives a page the title and date from its issue's METS. Remembers one issue, as pages come in order."""

    def __init__(self) -> None:
        self._folder = ""
        self._pages: dict[str, PageRef] = {}

    def described(self, file: PageRef) -> PageRef:
        match = _IN_ISSUE_FOLDER.fullmatch(file.location)
        if not match:
            return file
        if match[1] != self._folder:
            self._folder, self._pages = match[1], _pages_by_stem(file)
        page = self._pages.get(match[2])
        return replace(file, record=page.record, alto=page.alto) if page else file


def _pages_by_stem(file: PageRef) -> dict[str, PageRef]:
    folder, _ = parent_of(file)
    try:
        name = ndnp.mets_file(folder)
        pages = (
            list(ndnp.issue_pages(folder, read_xml(folder.location_of(name)), DateRange())) if name else []
        )
    except UnreadableError:
        return {}  # The user asked for the image, which is read without its issue.
    return {match[2]: page for page in pages if (match := _IN_ISSUE_FOLDER.fullmatch(page.location))}

"""The pages in a file, and in a tree of folders, wherever it is kept."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES, count_pages
from foliolens.sources import locations
from foliolens.sources.dates import DateRange
from foliolens.sources.folders import Folder, ZipFolder
from foliolens.sources.limits import MAX_PAGES_PER_FILE
from foliolens.sources.refs import PageRef

PAGED_SUFFIXES = frozenset({".tif", ".tiff", ".ptif", ".btf", ".pdf", ".heic", ".heif", ".hif"})
ONE_PAGE_SUFFIXES = IMAGE_SUFFIXES - PAGED_SUFFIXES


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (a Path for each page is slow)


def file_pages(file: PageRef, content: bytes | None = None) -> list[PageRef]:
    """Opens the file only if its name allows that it has several pages."""
    if file.error or (content is None and suffix_of(file.location.partition("::")[0]) in ONE_PAGE_SUFFIXES):
        return [file]
    try:
        count = _count_pages(file.location) if content is None else count_pages(content)
        if count > MAX_PAGES_PER_FILE:
            raise LimitError(f"the file has {count:,} pages; the limit is {MAX_PAGES_PER_FILE:,}")
    except UnreadableError as error:
        return [replace(file, error=str(error))]
    return [file, *(replace(file, page=page) for page in range(2, count + 1))]


def _count_pages(location: str) -> int:
    return count_pages(locations.read_bytes(location) if locations.scheme_of(location) else Path(location))


@dataclass(frozen=True)
class Walk:
    """Lists folders, with the NDNP batches and ZIP files in them."""

    dates: DateRange
    as_one_page: Callable[[Folder], PageRef | None] = lambda folder: None
    """Gives a reference for a folder whose images are the bands of one page."""

    def tree(self, root: Folder) -> Iterator[PageRef]:
        waiting: list[Iterator[Folder]] = [iter([root])]
        while waiting:
            folder = next(waiting[-1], None)
            if folder is None:
                waiting.pop()
                continue
            try:
                yield from self._folder(folder)
                waiting.append(folder.subfolders())
            except UnreadableError as error:
                yield PageRef(folder.source, folder.location, error=str(error))

    def archive(self, file: PageRef) -> Iterable[PageRef]:
        if file.error:
            return [file]
        try:
            if locations.scheme_of(file.location) in ("zip", "http", "https"):
                raise UnreadableError("a ZIP file is read only on disk or in an object store; copy it there")
            return self.tree(ZipFolder.of(file))
        except UnreadableError as error:
            return [replace(file, error=str(error))]

    def _folder(self, folder: Folder) -> Iterator[PageRef]:
        from foliolens.sources import ndnp
        from foliolens.sources.markup import read_xml

        if mets_name := ndnp.mets_file(folder):
            if not self.dates.holds(ndnp.issue_date(folder)):
                return
            try:
                mets = read_xml(folder.location_of(mets_name))
            except UnreadableError as error:
                yield replace(folder.file(mets_name), error=f"the issue's pages have no record: {error}")
            else:
                if ndnp.is_issue(mets):
                    yield from ndnp.issue_pages(folder, mets, self.dates)
                    return
        if ndnp.is_reel(folder):
            return
        for name in ndnp.batch_files(folder):
            yield from ndnp.missing_issues(folder, name, self.dates)
        if page := self.as_one_page(folder):
            yield page
        else:
            yield from self.files(folder, folder.contents.files)

    def files(self, folder: Folder, names: Iterable[str]) -> Iterator[PageRef]:
        """The pages of those of these names that are images or ZIP files."""
        companions = {name.lower(): name for name in folder.contents.files if name[-4:].lower() == ".xml"}
        last_jp2_stem = None
        for name in names:
            suffix = suffix_of(name)
            stem = name[: -len(suffix)]
            if suffix == ".zip" and stem not in folder.contents.folders:
                yield from self.archive(folder.file(name))
            elif suffix in IMAGE_SUFFIXES:
                file = folder.file(name)
                if alto := companions.get(f"{stem.lower()}.xml") or companions.get(
                    f"{stem.lower()}.alto.xml"
                ):
                    file = replace(file, alto=folder.location_of(alto))
                pages = file_pages(file)
                if suffix == ".jp2":
                    last_jp2_stem = stem
                if not (suffix == ".pdf" and stem == last_jp2_stem and len(pages) == 1):
                    yield from pages

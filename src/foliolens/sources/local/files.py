"""The pages in a file, and in a tree of folders, wherever it is kept."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from foliolens.errors import LimitError, UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES, count_pages
from foliolens.sources import locations
from foliolens.sources.dates import DateRange
from foliolens.sources.limits import MAX_FOLDER_DEPTH, MAX_PAGES_PER_FILE
from foliolens.sources.local.folders import Folder, ZipFolder
from foliolens.sources.packages import ndnp
from foliolens.sources.packages.markup import read_xml
from foliolens.sources.refs import PageRef

PAGED_SUFFIXES = frozenset({".tif", ".tiff", ".ptif", ".btf", ".pdf", ".heic", ".heif", ".hif"})
ONE_PAGE_SUFFIXES = IMAGE_SUFFIXES - PAGED_SUFFIXES
# Pictures that a survey must not pass over in silence. Many raw files are TIFFs that start with a thumbnail.
UNREAD_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2", ".iiq", ".3fr", ".pef"}
    | {".jxl", ".psd", ".djvu", ".sid"}
)


def suffix_of(name: str) -> str:
    return os.path.splitext(name)[1].lower()  # noqa: PTH122 (a Path for each page is slow)


def file_pages(file: PageRef, content: bytes | None = None) -> list[PageRef]:
    """Opens the file only if its name allows that it has several pages."""
    suffix = suffix_of(file.location.partition("::")[0])
    if file.error or (content is None and suffix in ONE_PAGE_SUFFIXES):
        return [file]
    if suffix in UNREAD_SUFFIXES:
        return [replace(file, error=f"{suffix} files are not read; save the picture as TIFF or JPEG")]
    try:
        count = _count_pages(file.location) if content is None else count_pages(content)
        if count > MAX_PAGES_PER_FILE:
            raise LimitError(f"the file has {count:,} pages; the limit is {MAX_PAGES_PER_FILE:,}")
    except UnreadableError as error:
        return [replace(file, error=str(error))]
    return [file, *(replace(file, page=page) for page in range(2, count + 1))]


def _count_pages(location: str) -> int:
    if not locations.scheme_of(location):
        return count_pages(Path(location))
    with locations.open_file(location) as file:
        return count_pages(file)


def is_page_file(name: str) -> bool:
    return suffix_of(name) in IMAGE_SUFFIXES or suffix_of(name) == ".zip"


class PagesOnce:
    """A one-page PDF that follows a JP2 of its name is that page again, at half the size."""

    def __init__(self) -> None:
        self._last_jp2 = ""

    def pages(self, file: PageRef) -> list[PageRef]:
        stem, suffix = file.source[:-4], file.source[-4:].lower()
        if suffix == ".jp2":
            self._last_jp2 = stem
        pages = file_pages(file)
        return [] if suffix == ".pdf" and stem == self._last_jp2 and len(pages) == 1 else pages


@dataclass(frozen=True)
class Walk:
    """Lists folders, with the NDNP batches and ZIP files in them."""

    dates: DateRange
    as_one_page: Callable[[Folder], PageRef | None] = lambda folder: None
    """Gives a reference for a folder whose images are the bands of one page."""

    def tree(self, folder: Folder) -> Iterator[PageRef]:
        return self._tree(folder, ndnp.Batch(), 0)

    def batch(self, folder: Folder, name: str) -> Iterator[PageRef]:
        """Only the issues that one batch file lists."""
        batch = ndnp.Batch()
        return self._in_batches(folder, [name], batch, self._listed_issues(folder, batch))

    def archive(self, file: PageRef) -> Iterable[PageRef]:
        if file.error:
            return [file]
        try:
            if locations.scheme_of(file.location) in ("zip", "http", "https"):
                raise UnreadableError("a ZIP file is read only on disk or in an object store; copy it there")
            return self.tree(ZipFolder.of(file))
        except UnreadableError as error:
            return [replace(file, error=str(error))]

    def _tree(self, folder: Folder, batch: ndnp.Batch, depth: int) -> Iterator[PageRef]:
        try:
            if depth > MAX_FOLDER_DEPTH:
                raise LimitError(f"the folder lies deeper than the limit of {MAX_FOLDER_DEPTH} levels")
            batch_files = ndnp.batch_files(folder)
        except UnreadableError as error:
            yield PageRef(folder.source, folder.location, error=str(error))
            return
        batch = ndnp.Batch() if batch_files else batch

        def pages() -> Iterator[PageRef]:
            yield from self._own_pages(folder, batch)
            for below in folder.subfolders():
                yield from self._tree(below, batch, depth + 1)

        yield from self._in_batches(folder, batch_files, batch, pages())

    def _in_batches(
        self, folder: Folder, names: list[str], batch: ndnp.Batch, pages: Iterator[PageRef]
    ) -> Iterator[PageRef]:
        """The pages, then one failure for all the issues that a batch lists and lacks."""
        listed = {}
        for name in names:
            try:
                listed[name] = batch.read(folder, name)
            except UnreadableError as error:
                yield replace(folder.file(name), error=str(error))
        yield from pages
        for name, issues in listed.items():
            unmet = (batch.issues[issue] for issue in issues if issue in batch.issues)
            if missing := [path for path in unmet if self.dates.holds(ndnp.issue_date(path.parent.name))]:
                problem = (
                    f"{len(missing)} of the batch's {len(issues)} issues are missing, such as {missing[0]}"
                )
                yield replace(folder.file(name), error=problem)

    def _listed_issues(self, folder: Folder, batch: ndnp.Batch) -> Iterator[PageRef]:
        listed = set(batch.issues)
        above = {folder.source_of(*step.parts) for path in batch.issues.values() for step in path.parents}
        waiting = [folder]
        while waiting:
            place = waiting.pop()
            try:
                if place.source in listed:
                    yield from self._own_pages(place, batch)
                waiting += reversed([below for below in place.subfolders() if below.source in above])
            except UnreadableError as error:
                yield PageRef(place.source, place.location, error=str(error))

    def _own_pages(self, folder: Folder, batch: ndnp.Batch) -> Iterator[PageRef]:
        if mets_name := ndnp.mets_file(folder, batch.issues.get(folder.source)):
            batch.issues.pop(folder.source, None)
            if not self.dates.holds(ndnp.issue_date(folder.name)):
                return
            try:
                mets = read_xml(folder.location_of(mets_name))
            except UnreadableError as error:
                yield replace(
                    folder.file(mets_name), error=f"the issue's pages get no title or date: {error}"
                )
            else:
                if ndnp.is_issue(mets):
                    yield from ndnp.issue_pages(folder, mets, self.dates)
                    return
        if folder.source in batch.reels or ndnp.is_reel(folder):
            return
        if page := self.as_one_page(folder):
            yield page
        else:
            yield from self._loose_pages(folder)

    def _loose_pages(self, folder: Folder) -> Iterator[PageRef]:
        once, unread = PagesOnce(), []
        for name in folder.contents.files:
            suffix = suffix_of(name)
            # An archive beside its own unpacked folder would give every page twice.
            if suffix == ".zip" and name[:-4] not in folder.contents.folders:
                yield from self.archive(folder.file(name))
            elif suffix in IMAGE_SUFFIXES:
                yield from once.pages(folder.scan(name))
            elif suffix in UNREAD_SUFFIXES:
                unread.append(name)
        if unread:
            read = {name.rpartition(".")[0] for name in folder.contents.files if is_page_file(name)}
            for name in unread:
                if name.rpartition(".")[0] not in read:
                    yield from file_pages(folder.file(name))

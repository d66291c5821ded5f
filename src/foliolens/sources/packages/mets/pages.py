"""The pages of a METS package: which of its files is each page's image, and which its text."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.archives import archive_kind
from foliolens.sources.local.archived import ArchiveFolder
from foliolens.sources.local.files import PICTURE_SUFFIXES, file_pages
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import name_key, stem_of, suffix_of
from foliolens.sources.local.walk import Claims
from foliolens.sources.locations import is_web
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.markup import kind_of, read_xml
from foliolens.sources.packages.mets.discovery import METS_NAME, mets_files
from foliolens.sources.packages.mets.document import ListedPage, MetsDocument
from foliolens.sources.packages.mets.files import THUMBNAIL, ListedFile
from foliolens.sources.refs import PageRef

_NOT_SOUGHT = "outside its own folder; name the METS file itself, and it reaches one folder up"


class Reach(IntEnum):
    """Where a METS file's images are sought. Each takes in those before it."""

    FOLDER = 1
    """For one that the walk meets in its turn, when the images in the folders around may have been read."""
    SOURCE = 2
    WEB = 3


def package_pages(folder: Folder, name: str, claims: Claims, reach: Reach) -> list[Listed]:
    """The pages that a METS file lists and that are not claimed yet; claims their files.

    Raises UnreadableError where the XML is broken.
    """
    claims[folder.source_of(name)] = None
    root = read_xml(location := folder.location_of(name))
    if kind_of(root) != "mets":
        claims[folder.source_of(name)] = Reason.NO_PICTURE
        return []
    return list(_Package(folder, name, MetsDocument(root, location), claims, reach).pages())


class _File(NamedTuple):
    folder: Folder
    name: str
    source: str


def _file(folder: Folder, name: str) -> _File:
    return _File(folder, name, folder.source_of(name))


class _Package:
    def __init__(
        self, folder: Folder, name: str, document: MetsDocument, claims: Claims, reach: Reach
    ) -> None:
        self._folder, self._name, self._document = folder, name, document
        self._claims, self._reach = claims, reach
        self._folders: dict[tuple[str, ...], Folder | None] = {(): folder}
        listed = [*(file for page in document.pages for file in page.files), *document.unpaged]
        self._found = {one.address: file for one in listed if (file := self._find(one))}

    def pages(self) -> Iterator[Listed]:
        listed, claims = self._document.pages, self._claims
        images = [self._images(page) for page in listed]
        uses = Counter([file.source for files in images for file in files])
        claimed_before = {source for source in uses if claims.get(source, Reason.REPEAT) is None}
        self._claim_the_rest(images)
        if whole := self._whole_pdf(len(listed)):
            claims[whole[0].source] = Reason.REPEAT if all(images) else None
        turns = dict.fromkeys(uses, 0)
        for position, (page, files) in enumerate(zip(listed, images, strict=True)):
            for file in files:
                if file.source not in claimed_before:
                    yield from self._pages_in(file, page, turns[file.source], uses[file.source])
                    turns[file.source] += 1
            if not files and (stand_in := whole[position] if whole else self._absent(page)):
                yield stand_in if isinstance(stand_in, Note) else self._described(stand_in, page)

    def _pages_in(self, file: _File, page: ListedPage, turn: int, uses: int) -> list[PageRef]:
        """`uses` pages of the METS point at this file, and `turn` of them have come before."""
        self._claims[file.source] = None
        beside = file.folder.alto_beside(file.name)
        if beside:
            self._claims[file.folder.source_of(beside)] = None
        pages = file_pages(file.folder.file(file.name))
        if len(pages) == uses:
            return [self._described(pages[turn], page, _file(file.folder, beside) if beside else None)]
        # The METS does not say which of the file's pages is which.
        record = {key: value for key, value in page.record.items() if key not in ("page_number", "link")}
        return [] if turn else file_pages(replace(file.folder.scan(file.name), record=record))

    def _images(self, page: ListedPage) -> list[_File]:
        """The best version that is there. A page may be made of several images of that version."""
        there = [one for one in page.pictures if one.address in self._found]
        if there:
            return list({self._found[one.address]: None for one in there if one.role == there[0].role})
        # Packages are often passed on with their images converted, moved or packed.
        small = {self._found.get(one.address) for one in page.files if one.role.no_page}
        stems = (name_key(one.stem) for one in (*page.pictures, *page.files))
        return [file for stem in stems for file in self._pictures.get(stem, ()) if file not in small][:1]

    def _described(self, ref: PageRef, page: ListedPage, beside: _File | None = None) -> PageRef:
        """With the page's record and text. Each ALTO file that is listed holds one page."""
        texts = [one for one in page.files if one.role.may_be_alto]
        for one in sorted(texts, key=lambda one: "alto" not in f"{one.role.use} {one.address}".lower()):
            if file := self._found.get(one.address):
                alto_page = None if ref.page == 1 else 1
                return file.folder.with_alto(ref, file.name, record=page.record, alto_page=alto_page)
            if self._reach is Reach.WEB and is_web(one.address):
                return replace(ref, record=page.record, alto=one.address)
        ref = replace(ref, record=page.record)
        return beside.folder.with_alto(ref, beside.name) if beside else ref

    def _absent(self, page: ListedPage) -> Listed | None:
        if not page.pictures:
            name = f"{self._folder.source_of(self._name)}, page {page.record['page_number']}"
            return Note(name, Reason.NO_IMAGE)
        address, folders, name, *_ = page.pictures[0]
        if is_web(address):
            return PageRef(address, address) if self._reach is Reach.WEB else None
        path = [part for part in (*folders, name) if part != ".."]
        is_sought = ".." not in folders or (
            self._reach > Reach.FOLDER and self._folder_at(("..",) * folders.count(".."))
        )
        problem = "it is missing" if is_sought else _NOT_SOUGHT
        location = "/".join([self._folder.location, *path])
        source = self._folder.source_of(*folders, name)
        return PageRef(source, location, error=f"the METS file lists this file, but {problem}")

    def _whole_pdf(self, count: int) -> list[PageRef]:
        """The pages of a PDF of the whole issue, which is named like the METS file or its folder."""
        stems = {name_key(self._folder.name), METS_NAME.sub("", name_key(stem_of(self._name))).strip("-_. ")}
        files = [
            _file(self._folder, name) for stem in sorted(stems) if (name := self._folder.find(f"{stem}.pdf"))
        ]
        listed = (one.address for one in self._document.unpaged if one.role.suffix == ".pdf")
        for file in (*files, *filter(None, map(self._found.get, listed))):
            if len(pages := file_pages(file.folder.file(file.name))) == count and not pages[0].error:
                return pages
        return []

    def _claim_the_rest(self, images: list[list[_File]]) -> None:
        """Other versions of the pages, thumbnails, targets and text. Unlisted pictures stay loose pages."""
        groups = [(page.files, bool(read)) for page, read in zip(self._document.pages, images, strict=True)]
        for files, is_read in (*groups, (self._document.unpaged, False)):
            for one in files:
                if not (file := self._found.get(one.address)):
                    continue
                if one.role.no_page or (is_read and one.role.rank is not None):
                    self._claims.setdefault(file.source, one.role.no_page or Reason.REPEAT)
                elif one.role.suffix == ".xml":
                    self._claims.setdefault(file.source, None)
        stems: dict[Folder, set[str]] = {}
        for file in (file for files in images for file in files):
            stems.setdefault(file.folder, set()).add(stem_of(file.name))
        for folder, read in stems.items():
            for name in folder.contents.files:
                if stem_of(name) in read and suffix_of(name) in IMAGE_SUFFIXES:
                    self._claims.setdefault(folder.source_of(name), Reason.REPEAT)

    def _find(self, listed: ListedFile) -> _File | None:
        """The BnF's text comes compressed. An address or absolute path still names a file in the package."""
        folders, name = listed.folders, listed.name
        if ".." in folders and self._reach is Reach.FOLDER and not listed.role.may_be_alto:
            return None
        for start in range(len(folders) + 1 if folders and listed.is_absolute else 1):
            folder = self._folder_at(folders[start:])
            if folder and (
                found := folder.find(name) or folder.find(f"{name}.gz") or folder.find(unquote(name))
            ):
                return _file(folder, found)
        return None

    def _folder_at(self, path: tuple[str, ...]) -> Folder | None:
        """None where there is no such folder, or it cannot be read."""
        if path not in self._folders:
            folder: Folder | None = self._folder
            try:
                for name in path:
                    folder = folder and (folder.find_folder(name) or folder.find_folder(unquote(name)))
                self._folders[path] = folder if folder and folder.contents else None
            except UnreadableError:
                self._folders[path] = None
        return self._folders[path]

    @cached_property
    def _pictures(self) -> dict[str, list[_File]]:
        """By stem: in the package's folder, and in its subfolders and archives that are no packages."""
        top = self._folder
        folders = [top, *map(top.folder, top.contents.folders)]
        for name in filter(archive_kind, top.contents.files):
            with suppress(UnreadableError):
                packed = ArchiveFolder.of(top.file(name), name)
                folders += [] if mets_files(packed) else [packed, *packed.subfolders()]
        pictures: dict[str, list[_File]] = {}
        for folder in folders:
            with suppress(UnreadableError):
                is_own = folder is top or not (THUMBNAIL.search(folder.name.lower()) or mets_files(folder))
                for name in folder.contents.files if is_own else ():
                    if suffix_of(name) in PICTURE_SUFFIXES:
                        pictures.setdefault(name_key(stem_of(name)), []).append(_file(folder, name))
        return pictures

"""The pages of a METS package: which of its files is each page's image, and which its text."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from urllib.parse import unquote

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.local.files import PICTURE_SUFFIXES, file_pages, stem_of, suffix_of
from foliolens.sources.local.folders import Folder, name_key
from foliolens.sources.local.walk import Claims
from foliolens.sources.locations import is_web, read_start
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages.markup import kind_of, read_xml
from foliolens.sources.packages.mets_document import ListedFile, ListedPage, MetsDocument
from foliolens.sources.packages.ndnp import issue_date
from foliolens.sources.refs import PageRef

# A folder with more XML files than this holds OCR, and only those that are named like METS are opened.
_MOST_FILES_OPENED = 8
_ROOT_BYTES = 4096
_METS_ROOT = re.compile(rb"<(?:\w+:)?mets[\s>]")
_METS_NAME = re.compile(r"(?<![a-z])mets(?![a-z])")
_THUMBNAIL = re.compile(r"thumb|preview|teaser")
_TARGET = re.compile(r"colou?rprofile|target")
# By a file's USE, lowest first. NDNP's `service` JP2 has the master's pixels, and decodes faster.
_RANKS = {"service": 0} | dict.fromkeys(("master", "preserv", "original", "max"), 1)
_RANKS |= dict.fromkeys(("view", "min", "access", "bin", "crop", "deskew", "seg"), 3)
_OTHER_RANK = 2


def mets_files(folder: Folder, taken: Container[str] = (), listed_stem: str = "") -> list[str]:
    """The METS files in a folder, but for those whose `source` is `taken`. A batch may list one's stem."""
    pictures = (name for name in folder.contents.files if suffix_of(name) in PICTURE_SUFFIXES)
    texts = set(map(folder.alto_beside, pictures))
    named, others = [], []
    for key, name in folder.xml_files.items():
        stem = key[:-4].removesuffix("_1")
        is_validated_copy = stem != key[:-4] and issue_date(stem) and f"{stem}.xml" in folder.xml_files
        if is_validated_copy or folder.source_of(name) in taken:
            continue
        if stem == listed_stem.lower() or (
            name not in texts and (issue_date(stem) or _METS_NAME.search(stem))
        ):
            named.append(name)
        elif name not in texts:
            others.append(name)
    if named or len(others) > _MOST_FILES_OPENED:
        return named
    return [name for name in others if _starts_as_mets(folder.location_of(name))]


def _starts_as_mets(location: str) -> bool:
    with suppress(UnreadableError):
        return bool(_METS_ROOT.search(read_start(location, _ROOT_BYTES).replace(b"\0", b"")))
    return False


def package_pages(folder: Folder, name: str, claims: Claims, follow_addresses: bool = False) -> list[Listed]:
    """The pages that a METS file lists and that are not claimed yet; claims their files.

    It can name files only in its own folder and below, and with `follow_addresses` on the web. Raises
    UnreadableError where the XML is broken.
    """
    claims[folder.source_of(name)] = None
    root = read_xml(folder.location_of(name))
    if kind_of(root) != "mets":
        claims[folder.source_of(name)] = Reason.NO_PICTURE
        return []
    document = MetsDocument(root, folder.location_of(name))
    return list(_Package(folder, name, document, claims, follow_addresses).pages())


@dataclass(frozen=True)
class _File:
    folder: Folder
    name: str

    @property
    def source(self) -> str:
        return self.folder.source_of(self.name)


@dataclass
class _Package:
    folder: Folder
    name: str
    document: MetsDocument
    claims: Claims
    follow_addresses: bool

    def pages(self) -> Iterator[Listed]:
        listed = self.document.pages()
        images = [self._images(page) for page in listed]
        whole = self._whole_pdf(len(listed))
        uses = Counter(file.source for files in images for file in files)
        turns: Counter[str] = Counter()
        claimed_before = {source for source in uses if self.claims.get(source, Reason.REPEAT) is None}
        self._claim_the_rest(listed, images)
        if whole:
            self.claims[whole[0].source] = Reason.REPEAT if all(images) else None
        for position, (page, files) in enumerate(zip(listed, images, strict=True)):
            for file in (file for file in files if file.source not in claimed_before):
                self.claims[file.source] = None
                if beside := file.folder.alto_beside(file.name):
                    self.claims[file.folder.source_of(beside)] = None
                pages = file_pages(file.folder.scan(file.name))
                if len(pages) == uses[file.source]:
                    yield self._described(pages[turns[file.source]], page)
                elif not turns[file.source]:  # The METS does not say which of the file's pages is which.
                    yield from (replace(one, record=page.issue_record) for one in pages)
                turns[file.source] += 1
            if not files and (stand_in := whole[position] if whole else self._absent(page)):
                yield stand_in if isinstance(stand_in, Note) else self._described(stand_in, page)

    def _images(self, page: ListedPage) -> list[_File]:
        """The best version that is there. A page may be made of several images of that version."""
        versions: dict[tuple[str, str], list[_File]] = {}
        for listed in _best_first(page.files):
            if file := self._find(listed):
                versions.setdefault((listed.use, suffix_of(file.name)), []).append(file)
        if not versions:  # Packages are often passed on with their images converted or moved.
            moved = (file for stem in _stems(page) for file in self._pictures_by_stem.get(stem, ()))
            small = {self._find(listed) for listed in page.files if _no_page_reason(listed)}
            return [
                file
                for file in moved
                if file not in small and not _THUMBNAIL.search(file.folder.name.lower())
            ][:1]
        return list(dict.fromkeys(next(iter(versions.values()))))

    def _described(self, ref: PageRef, page: ListedPage) -> PageRef:
        """With the page's record and text. Each ALTO file holds one page."""
        ref = replace(ref, record=page.record)
        texts = [file for file in page.files if file.may_be_alto]
        for listed in sorted(texts, key=lambda file: "alto" not in f"{file.use} {file.address}".lower()):
            if file := self._find(listed):
                return file.folder.with_alto(ref if ref.page == 1 else replace(ref, alto_page=1), file.name)
            if self.follow_addresses and is_web(listed.address):
                return replace(ref, alto=listed.address)
        return ref

    def _absent(self, page: ListedPage) -> Listed | None:
        listed = next(iter(_best_first(page.files)), None)
        if listed is None:
            name = f"{self.folder.source_of(self.name)}, page {page.record['page_number']}"
            return Note(name, Reason.NO_IMAGE)
        if is_web(listed.address):
            return PageRef(listed.address, listed.address) if self.follow_addresses else None
        path = [part for part in listed.path if part != ".."]
        problem = "it is missing" if path == listed.path else "outside its own folder, where it is not sought"
        location = "/".join([self.folder.location, *path])
        return PageRef(
            self.folder.source_of(*path), location, error=f"the METS file lists this file, but {problem}"
        )

    def _whole_pdf(self, count: int) -> list[PageRef]:
        """The pages of a PDF of the whole issue, which is named like the METS file or its folder."""
        stems = {name_key(self.folder.name), _METS_NAME.sub("", name_key(stem_of(self.name))).strip("-_. ")}
        found = [self.folder.find(f"{stem}.pdf") for stem in sorted(stems)]
        files = [_File(*file) for file in found if file]
        files += filter(None, (self._find(file) for file in self.document.unpaged_files if file.is_pdf))
        for file in files:
            if len(pages := file_pages(file.folder.file(file.name))) == count and not pages[0].error:
                return pages
        return []

    def _claim_the_rest(self, listed: list[ListedPage], images: list[list[_File]]) -> None:
        """Other versions of the pages, thumbnails, targets and text. Unlisted pictures stay loose pages."""
        read = {id(file) for page, files in zip(listed, images, strict=True) if files for file in page.files}
        for one in self.document.files.values():
            if not (file := self._find(one)):
                continue
            if one.is_picture:
                if reason := _no_page_reason(one) or (Reason.REPEAT if id(one) in read else None):
                    self.claims.setdefault(file.source, reason)
            elif ".xml" in file.name.lower():
                self.claims.setdefault(file.source, None)
        chosen = [file for files in images for file in files]
        stems = {(file.folder.source, stem_of(file.name)) for file in chosen}
        for folder in {file.folder.source: file.folder for file in chosen}.values():
            for name in folder.contents.files:
                if suffix_of(name) in IMAGE_SUFFIXES and (folder.source, stem_of(name)) in stems:
                    self.claims.setdefault(folder.source_of(name), Reason.REPEAT)

    def _find(self, listed: ListedFile) -> _File | None:
        """The BnF's text comes compressed. An address or absolute path still names a file in the package."""
        path = listed.path
        starts = range(len(path)) if listed.is_absolute else (0,)
        with suppress(UnreadableError):
            for start in starts:
                *parents, name = path[start:]
                for spelling in dict.fromkeys((name, f"{name}.gz", unquote(name))):
                    if found := self.folder.find(*map(unquote, parents), spelling):
                        return _File(*found)
        return None

    @cached_property
    def _pictures_by_stem(self) -> dict[str, list[_File]]:
        """In the package's folder, and in those subfolders that are no packages themselves."""
        pictures: dict[str, list[_File]] = {}
        for folder in (self.folder, *map(self.folder.folder, self.folder.contents.folders)):
            with suppress(UnreadableError):
                for name in folder.contents.files if folder is self.folder or not mets_files(folder) else ():
                    if suffix_of(name) in PICTURE_SUFFIXES:
                        pictures.setdefault(name_key(stem_of(name)), []).append(_File(folder, name))
        return pictures


def _stems(page: ListedPage) -> list[str]:
    return [name_key(stem_of(file.path[-1])) for file in (*_best_first(page.files), *page.files)]


def _no_page_reason(file: ListedFile) -> Reason | None:
    if _THUMBNAIL.search(file.use):
        return Reason.THUMBNAIL
    return Reason.TARGET if _TARGET.search(file.use) else None


def _best_first(files: tuple[ListedFile, ...]) -> list[ListedFile]:
    """The pictures that could be the page. A page's PDF comes last, as it mostly holds a smaller image."""

    def rank(file: ListedFile) -> tuple[bool, int]:
        return file.is_pdf, min((at for use, at in _RANKS.items() if use in file.use), default=_OTHER_RANK)

    return sorted((file for file in files if file.is_picture and not _no_page_reason(file)), key=rank)

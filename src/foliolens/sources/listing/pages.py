"""The walks that find pages and photographs: in NDNP batches, METS packages, downloads and loose files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from foliolens.errors import UnreadableError
from foliolens.imaging.reader import IMAGE_SUFFIXES
from foliolens.sources.dates import DateRange
from foliolens.sources.local.files import loose_pages
from foliolens.sources.local.folders import Folder
from foliolens.sources.local.names import stem_of, suffix_of
from foliolens.sources.local.paths import folder_above
from foliolens.sources.local.walk import Walk
from foliolens.sources.notes import Listed, Note, Reason
from foliolens.sources.packages import internet_archive, ndnp
from foliolens.sources.packages.markup import kind_of, read_xml
from foliolens.sources.packages.mets.discovery import package_indexes
from foliolens.sources.packages.mets.pages import Reach, package_pages
from foliolens.sources.refs import PageRef


class PageWalk(Walk):
    def __init__(self, dates: DateRange) -> None:
        super().__init__()
        self._dates = dates
        self._batches = ndnp.Batches()

    def index_file(self, folder: Folder, name: str) -> Iterable[Listed]:
        """Only the pages that one batch file or METS file lists. Raises UnreadableError for other XML."""
        kind = kind_of(read_xml(folder.location_of(name), recover=True))
        if kind == "batch":
            return self._in_batches(folder, [name], self._listed_issues(folder))
        if kind != "mets":
            raise UnreadableError(
                "this XML is no METS or batch file; name the image, and its ALTO is found too"
            )
        folder.above = folder.above or folder_above(folder)  # It may lie in a subfolder of its package.
        return package_pages(folder, name, {}, Reach.WEB)

    def _with_packages(self, folder: Folder, unclaimed: Iterator[Listed]) -> Iterator[Listed]:
        def pages() -> Iterator[Listed]:
            is_issue = folder.source in self._batches.issues
            if is_issue or not (folder.source in self._batches.reels or ndnp.is_reel(folder)):
                yield from self._issue_pages(folder)
            else:
                targets = (name for name in folder.contents.files if suffix_of(name) in IMAGE_SUFFIXES)
                self.claims.update(dict.fromkeys(map(folder.source_of, targets), Reason.TARGET))
            records = internet_archive.claim_items(folder, self.claims)
            yield from (
                (internet_archive.described(page, records) for page in unclaimed) if records else unclaimed
            )

        names = ndnp.batch_files(folder)
        return self._in_batches(folder, names, pages()) if names else pages()

    def _loose(self, folder: Folder, names: list[str], depth: int) -> Iterable[Listed]:
        return loose_pages(folder, names)

    def _in_batches(self, folder: Folder, names: list[str], pages: Iterator[Listed]) -> Iterator[Listed]:
        """The pages, then one failure for all the issues that a batch lists and lacks."""
        listed = {}
        for name in names:
            self.claims[folder.source_of(name)] = None
            try:
                listed[name] = self._batches.read(folder, name)
            except UnreadableError as error:
                yield replace(folder.file(name), error=str(error))
        yield from pages
        for name, issues in listed.items():
            if problem := self._batches.close(issues, self._dates):
                yield replace(folder.file(name), error=problem)

    def _listed_issues(self, folder: Folder) -> Iterator[Listed]:
        issues = dict(self._batches.issues)
        above = {folder.source_of(*path[:end]) for path in issues.values() for end in range(len(path))}
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            try:
                if folder.source in issues:
                    yield from self._issue_pages(folder)
                    yield from (Note(source, reason) for source, reason in self.claims.items() if reason)
                    self.claims.clear()
                waiting += reversed([below for below in folder.subfolders() if below.source in above])
            except UnreadableError as error:
                yield PageRef(folder.source, folder.location, error=str(error))

    def _issue_pages(self, folder: Folder) -> Iterator[Listed]:
        listed = self._batches.issues.get(folder.source)
        indexes = package_indexes(folder, self.claims, stem_of(listed[-1]) if listed else "")
        for home, _ in indexes:
            self._batches.issues.pop(home.source, None)
        if indexes and not self._dates.holds(ndnp.issue_date(folder.name)):
            held = map(folder.source_of, (*folder.contents.files, *folder.contents.folders))
            self.claims.update(dict.fromkeys(held, Reason.OUTSIDE_DATES))
            return
        for home, name in indexes:
            try:
                yield from package_pages(
                    home, name, self.claims, Reach.FOLDER if home is folder else Reach.SOURCE
                )
            except UnreadableError as error:
                yield replace(home.file(name), error=f"its pages get no title, date or text: {error}")


class PhotographWalk(PageWalk):
    """A folder whose pictures are the bands of one capture is one photograph, and so is a Specim shot."""

    def _with_packages(self, folder: Folder, unclaimed: Iterator[Listed]) -> Iterator[Listed]:
        from foliolens.sources.captures.specim import find_shots

        for shot in find_shots(folder):
            self.claims.update(dict.fromkeys(shot.previews[1:], Reason.REPEAT))
        return super()._with_packages(folder, unclaimed)

    def _loose(self, folder: Folder, names: list[str], depth: int) -> Iterable[Listed]:
        from foliolens.sources.captures.listing import band_folder

        return band_folder(folder, names) or loose_pages(folder, names)

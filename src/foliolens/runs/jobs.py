"""The work that a worker process does on each page."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec
from xxhash import xxh3_64_hexdigest

from foliolens.errors import StopError
from foliolens.findings import PageResult
from foliolens.output.files import file_stem, new_file
from foliolens.registry import draw
from foliolens.runs.identity import files_of
from foliolens.runs.thumbnails import thumbnail_of
from foliolens.settings import Settings, read_page
from foliolens.sources.refs import PageRef
from foliolens.sources.web import versions


class Answer(NamedTuple):
    result: PageResult[Any]
    signatures: bytes | None = None
    """For grouping, as the run stores them."""
    thumbnail: str = ""
    served: versions.Served | None = None


class PageReader(Protocol):
    @property
    def model_id(self) -> str: ...

    def __call__(self, ref: PageRef, stored: PageResult[Any] | None = None) -> Answer:
        """With a `stored` result the page is not analysed, and only its pictures are saved."""


@dataclass(frozen=True)
class Pictures:
    """The folders in which a scan saves pictures of each page."""

    figures: Path | None = None
    cutouts: Path | None = None

    @property
    def folders(self) -> list[Path]:
        return [folder for folder in (self.figures, self.cutouts) if folder]

    @cached_property
    def key(self) -> str:
        """Empty for no folders."""
        return xxh3_64_hexdigest(ascii(self).encode()) if self.folders else ""

    def figure_of(self, ref: PageRef) -> Path | None:
        return self.figures and self.figures / f"{file_stem(ref)}.png"

    def remove(self, ref: PageRef) -> None:
        for folder in self.folders:
            for file in folder.glob(f"{file_stem(ref)}*.png"):
                file.unlink()

    def are_missing(self, ref: PageRef) -> bool:
        return any(path and not path.exists() for path in (self.figure_of(ref), self.cutouts))


class Job(Protocol):
    """Small and picklable."""

    @property
    def settings(self) -> Settings: ...

    @property
    def pictures(self) -> Pictures: ...

    def start(self, for_run: bool = False) -> PageReader:
        """Loads the model, once in each worker. `for_run` asks for all that a run keeps of a page."""


def failed_page(ref: PageRef, analysis: str, model_id: str, cause: str) -> PageResult[Any]:
    return PageResult(
        source=ref.source,
        page=ref.page,
        status="error",
        error=cause.encode(errors="backslashreplace").decode(),
        analysis=analysis,
        model=model_id,
        record=ref.record,
    )


@dataclass(frozen=True)
class AnalysisJob:
    settings: Settings
    figures: Path | None = None
    cutouts: Path | None = None

    @property
    def pictures(self) -> Pictures:
        return Pictures(
            *(folder and folder.expanduser().absolute() for folder in (self.figures, self.cutouts))
        )

    def start(self, for_run: bool = False) -> PageReader:
        return _AnalysisReader(self.settings, self.pictures, for_run)


class _AnalysisReader:
    def __init__(self, settings: Settings, pictures: Pictures, for_run: bool) -> None:
        self._settings, self._pictures, self._for_run = settings, pictures, for_run
        self._reader = settings.load()
        self._grouping = settings.analysis.grouping() if for_run else None
        self.model_id = self._reader.model_id
        self._served: versions.Served = {}
        """Kept from page to page, since a file of many pages is fetched only for the first."""

    def __call__(self, ref: PageRef, stored: PageResult[Any] | None = None) -> Answer:
        try:
            with versions.watching(self._served):
                answer = self._answer(ref, stored)
        finally:
            self._served = versions.of_files(self._served, filter(None, (*files_of(ref), ref.alto)))
        return answer._replace(served=dict(self._served))

    def _answer(self, ref: PageRef, stored: PageResult[Any] | None) -> Answer:
        subject = self._settings.open(ref)
        result = stored or read_page(self._reader, self._settings.analysis.name, subject, ref)
        try:
            self._save_pictures(result, subject, ref)
        except OSError as error:
            raise StopError(f"cannot write {error.filename or 'a picture'}: {error.strerror}") from error
        if stored or not self._for_run:
            return Answer(result)
        return Answer(
            result, self._signatures(result, subject), thumbnail_of(self._settings.analysis, ref, subject)
        )

    def _save_pictures(self, result: PageResult[Any], subject: Any, ref: PageRef) -> None:
        if path := self._pictures.figure_of(ref):
            from foliolens.figures import save

            with new_file(path) as file:
                save(draw(result, subject, self._settings.options), file, format="png")
        if cutouts := self._pictures.cutouts:
            cutouts.mkdir(parents=True, exist_ok=True)
            self._settings.analysis.save_cutouts(result, subject, cutouts, file_stem(ref))

    def _signatures(self, result: PageResult[Any], subject: Any) -> bytes | None:
        if self._grouping and self._grouping.version and result.findings:
            with suppress(Exception):  # The result stands without them; grouping tries again, and reports.
                signatures = self._grouping.sign(result.findings, lambda: subject, self._settings.options)
                return msgspec.msgpack.encode((self._grouping.version, signatures))
        return None

"""The work that a worker process does on each page."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from foliolens.errors import StopError
from foliolens.figures import save
from foliolens.findings import PageResult
from foliolens.output.files import file_stem
from foliolens.registry import draw
from foliolens.settings import Settings, read_page
from foliolens.sources.refs import PageRef

_MADE_NAME = re.compile(r"-[0-9a-f]{12}(-[\w.-]+)?\.png$")


class PageReader(Protocol):
    @property
    def model_id(self) -> str: ...

    def __call__(self, ref: PageRef) -> PageResult[Any]: ...


class Job(Protocol):
    """Small and picklable; `start` loads the model, once in each worker."""

    @property
    def settings(self) -> Settings: ...

    def start(self) -> PageReader: ...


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

    def start(self) -> PageReader:
        return _AnalysisReader(self)

    def made(self, ref: PageRef) -> bool:
        """Whether a file is one of this job's own pictures, whose folder may lie among the pages."""
        if not _MADE_NAME.search(ref.location):
            return False
        folder = Path(ref.location).parent.resolve()
        return any(folder == own.resolve() for own in (self.figures, self.cutouts) if own)


class _AnalysisReader:
    def __init__(self, job: AnalysisJob) -> None:
        self._job = job
        self._reader = job.settings.load()
        self.model_id = self._reader.model_id

    def __call__(self, ref: PageRef) -> PageResult[Any]:
        subject = self._job.settings.open(ref)
        result = read_page(self._reader, self._job.settings.analysis.name, subject, ref)
        try:
            self._save_pictures(result, subject, ref)
        except OSError as error:
            raise StopError(f"cannot write {error.filename or 'a picture'}: {error.strerror}") from error
        return result

    def _save_pictures(self, result: PageResult[Any], subject: Any, ref: PageRef) -> None:
        job = self._job
        if job.figures:
            job.figures.mkdir(parents=True, exist_ok=True)
            save(draw(result, subject, job.settings.options), job.figures / f"{file_stem(ref)}.png")
        if job.cutouts:
            job.settings.analysis.save_cutouts(result, subject, job.cutouts, file_stem(ref))

"""The work that a worker process does on each page."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from foliolens.errors import StopError
from foliolens.figures import draw, save
from foliolens.findings import AnalysisName, PageResult
from foliolens.sources.refs import PageRef
from foliolens.workflows.settings import Settings, read_page

_NAME_LENGTH = 60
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


def failed_page(ref: PageRef, analysis: AnalysisName, model_id: str, cause: str) -> PageResult[Any]:
    return PageResult(
        source=ref.source,
        page=ref.page,
        status="error",
        error=cause.encode(errors="backslashreplace").decode(),
        analysis=analysis,
        model=model_id,
        record=ref.record,
    )


def file_stem(ref: PageRef) -> str:
    """A name for files made from a page: readable, valid on every system, and no other page's."""
    name = ref.source.rstrip("/\\").replace("\\", "/").rpartition("/")[2]
    readable = re.sub(r"[^\w-]+", "_", name.rpartition(".")[0] or name).strip("_-")[:_NAME_LENGTH] or "page"
    number = f"-p{ref.page}" if ref.page > 1 else ""
    return f"{readable}{number}-{hashlib.sha256(ref.key.encode()).hexdigest()[:12]}"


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
        self._worker = job.settings.load()
        self.model_id = self._worker.model_id

    def __call__(self, ref: PageRef) -> PageResult[Any]:
        subject = self._worker.open(ref)
        result = read_page(self._worker, self._job.settings.analysis, subject, ref)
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
            from foliolens.workflows.material_cutouts import save_cutouts

            save_cutouts(result, subject, job.cutouts, file_stem(ref))

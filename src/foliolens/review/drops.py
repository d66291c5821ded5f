"""Images dropped into the browser: each drop is kept as an ordinary run, with copies of its files."""

import re
import shutil
import threading
import traceback
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import IO

from foliolens.analysis import AnyAnalysis
from foliolens.api import list_sources
from foliolens.errors import FoliolensError, UsageError
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import is_run
from foliolens.runs.tally import Tally
from foliolens.settings import Settings
from foliolens.sources.captures import capture_from_bands
from foliolens.sources.refs import PageRef

MOST_FILES, MOST_GIGABYTES = 500, 4
_LONGEST_STEM_BYTES = 200
_NOT_IN_FILE_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


@dataclass(frozen=True)
class Upload:
    name: str
    content: IO[bytes]
    band: str = ""


@dataclass
class Progress:
    name: str
    pages: int | None = None
    done: int = 0
    finished: bool = False
    error: str | None = None


class Drops:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.progress: dict[str, Progress] = {}

    def runs(self) -> list[str]:
        """Newest first."""
        return sorted((path.name for path in self.folder.glob("*") if is_run(path)), reverse=True)

    def start(self, analysis: AnyAnalysis, uploads: Sequence[Upload]) -> Progress:
        bands = [
            upload.band.strip() for upload in uploads if analysis.subject == "capture" and upload.band.strip()
        ]
        if not uploads:
            raise UsageError("choose at least one image")
        if bands and len(bands) < len(uploads):
            raise UsageError("give the band of every file, or of none if their names say it")
        run = self._new_folder(analysis)
        try:
            files = [_keep(upload, run / "images") for upload in uploads]
            settings = Settings.of(analysis.name)
            if bands:
                refs = [
                    capture_from_bands([f"{band}={file}" for band, file in zip(bands, files, strict=True)])
                ]
            else:
                refs = list(list_sources(settings, [run / "images"]))
            if all(ref.error for ref in refs):
                raise UsageError(_why_nothing(refs, analysis))
        except (FoliolensError, OSError):
            shutil.rmtree(run)
            raise
        progress = self.progress[run.name] = Progress(run.name, len(refs))
        threading.Thread(target=_scan, args=(refs, settings, run, progress), daemon=True).start()
        return progress

    def _new_folder(self, analysis: AnyAnalysis) -> Path:
        name = f"{datetime.now():%Y-%m-%d-%H%M%S}-{analysis.name}"
        run = _unused(self.folder, name, "")
        (run / "images").mkdir(parents=True)
        return run


def _why_nothing(refs: Sequence[PageRef], analysis: AnyAnalysis) -> str:
    if analysis.subject == "capture":
        return "these files are not a capture: give two or more bands, and each one's wavelength, VIS or IR"
    causes = (f"{Path(ref.source).name}: {ref.error}" for ref in refs if Path(ref.location).is_file())
    return next(causes, "none of these files is an image or a PDF")


def _keep(upload: Upload, folder: Path) -> Path:
    name = Path(_NOT_IN_FILE_NAMES.sub("_", upload.name).strip(". ") or "image")
    stem = name.stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    path = _unused(folder, stem, name.suffix)
    with path.open("xb") as file:
        shutil.copyfileobj(upload.content, file)
    return path


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    paths = (folder / (f"{stem}{suffix}" if n == 1 else f"{stem} ({n}){suffix}") for n in count(1))
    return next(path for path in paths if not path.exists())


def _scan(refs: Iterable[PageRef], settings: Settings, run: Path, progress: Progress) -> None:
    try:
        for _ in run_pages(iter(refs), AnalysisJob(settings), RunOptions(run, keep_going=True), Tally()):
            progress.done += 1
    except Exception as error:  # Else the browser would wait for ever.
        progress.error = str(error)
        if not isinstance(error, FoliolensError):
            traceback.print_exc()
    progress.finished = True

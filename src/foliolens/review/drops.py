"""Images dropped into the browser: each drop is kept as an ordinary run, with copies of its files."""

import os
import shutil
import threading
import traceback
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from foliolens.analysis import AnyAnalysis
from foliolens.api import list_sources
from foliolens.errors import FoliolensError, UsageError
from foliolens.review.uploads import Upload, keep, unused
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.store import Run, is_run
from foliolens.settings import Settings
from foliolens.sources.captures import capture_from_bands
from foliolens.sources.captures.wavelengths import checked_band
from foliolens.sources.refs import PageRef

MOST_FILES, MOST_GIGABYTES = 500, 4
_IMAGES = "images"
_NAMES_SHOWN = 3


@dataclass
class Progress:
    name: str
    pages: int = 0
    done: int = 0
    read: int = 0
    """Of those that are done, the pages that did not fail. A drop with none is not kept."""
    finished: bool = False
    error: str | None = None
    """Why the whole scan stopped."""
    failed: list[tuple[str, str]] = field(default_factory=list)
    """A file's path in the drop, and the cause."""
    left_out: list[str] = field(default_factory=list)
    """The files that are no part of any page."""


@dataclass(frozen=True)
class EarlierDrop:
    name: str
    analysis: str
    first_files: list[str]
    files: int
    findings: int
    failed: int


class Drops:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.progress: dict[str, Progress] = {}

    def names(self) -> list[str]:
        """Newest first."""
        return sorted((path.name for path in self.folder.glob("*") if is_run(path)), reverse=True)

    def earlier(self) -> Iterator[EarlierDrop]:
        for name in self.names():
            images = self.folder / name / _IMAGES
            files = sorted(
                path.relative_to(images).as_posix() for path in images.rglob("*") if path.is_file()
            )
            with suppress(UsageError), Run(self.folder / name) as run:  # One bad run must not hide the rest.
                counts = "SELECT total(found), total(status != 'ok') FROM pages"
                findings, failed = map(int, run.connection.execute(counts).fetchone())
                yield EarlierDrop(
                    name, run.settings.analysis.name, files[:_NAMES_SHOWN], len(files), findings, failed
                )

    def start(self, analysis: AnyAnalysis, uploads: Sequence[Upload]) -> Progress:
        """Copies the files, and scans them on another thread."""
        if not uploads:
            raise UsageError("choose at least one image")
        run = unused(self.folder, f"{datetime.now():%Y-%m-%d-%H%M%S}-{analysis.name}").absolute()
        images, settings = run / _IMAGES, Settings.of(analysis.name)
        images.mkdir(parents=True)
        try:
            files = keep(uploads, images)
            refs = _pages(settings, images, dict(zip(files, uploads, strict=True)))
        except (FoliolensError, OSError):
            shutil.rmtree(run)
            raise
        progress = self.progress[run.name] = Progress(run.name, len(refs))
        progress.left_out = [file.relative_to(images).as_posix() for file in _left_out(files, refs)]
        threading.Thread(target=_scan, args=(refs, settings, run, progress), daemon=True).start()
        return progress


def _pages(settings: Settings, images: Path, uploads: dict[Path, Upload]) -> list[PageRef]:
    """The files of one folder whose bands were typed in are one capture. The rest is listed as usual."""
    typed: dict[Path, dict[str, Path]] = defaultdict(dict)
    for file, upload in uploads.items():
        if settings.analysis.subject == "capture" and upload.band.strip():
            band = checked_band(upload.band.strip())
            if (other := typed[file.parent].setdefault(band, file)) != file:
                raise UsageError(
                    f"{uploads[other].path} and {upload.path} both have the band {band}; "
                    "put each capture in a folder of its own, and add those folders"
                )
    refs = [
        capture_from_bands([f"{band}={file}" for band, file in bands.items()]) for bands in typed.values()
    ]
    taken = {str(path) for folder, bands in typed.items() for path in (folder, *bands.values())}
    refs += [
        ref
        for ref in list_sources(settings, [images])
        if taken.isdisjoint(_locations(ref)) and not (ref.error and ref.location == str(images) and typed)
    ]
    return [replace(ref, source=_below(images, ref.source)) for ref in refs]


def _locations(ref: PageRef) -> list[str]:
    """A member of a ZIP file stands for that file."""
    locations = ref.location, ref.alto or ref.location, *(band.location for band in ref.bands)
    return [location.rpartition("::")[2] for location in locations]


def _left_out(files: Sequence[Path], refs: Sequence[PageRef]) -> list[Path]:
    used = {Path(location) for ref in refs for location in _locations(ref)}
    # A cube's data goes with its header, and an issue's XML with its ALTO.
    headers = {path.with_suffix("") for path in used if path.suffix.lower() == ".hdr"}
    has_alto = any(ref.alto for ref in refs)
    return [
        file
        for file in files
        if file not in used
        and headers.isdisjoint((file, file.with_suffix("")))
        and not (has_alto and file.suffix.lower() == ".xml")
    ]


def _below(images: Path, text: str) -> str:
    """Without the folder of the copies, which means nothing to whoever dropped the files."""
    return text.replace(f"{images}{os.sep}", "").replace(str(images), "the dropped files")


def _scan(refs: Sequence[PageRef], settings: Settings, run: Path, progress: Progress) -> None:
    try:
        for ref, result in run_pages(iter(refs), AnalysisJob(settings), RunOptions(run, keep_going=True)):
            progress.done += 1
            if result.error:
                progress.failed.append((ref.source, _below(run / _IMAGES, result.error)))
            else:
                progress.read += 1
    except FoliolensError as error:
        progress.error = str(error)
    except Exception:  # Else the browser would wait for ever.
        traceback.print_exc()
        progress.error = "the analysis stopped on a fault in foliolens itself"
    if not progress.read:
        shutil.rmtree(run, ignore_errors=True)
    progress.finished = True

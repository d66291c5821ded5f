"""Images dropped into the browser: each drop is kept as an ordinary run, with copies of its files."""

import os
import re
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
from foliolens.sources.notes import ListingNotes, Note
from foliolens.sources.refs import PageRef

MOST_FILES, MOST_GIGABYTES = 500, 4
_IMAGES = "images"
_NAMES_SHOWN = 3
_ASIDE = re.compile(r" \(.*\)")
"""What a reason says in brackets is for the command line."""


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
    left_out: dict[str, str] = field(default_factory=dict)
    """The files that are no part of any page, with the reasons."""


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
            refs, left_out = _listed(settings, images, dict(zip(files, uploads, strict=True)))
        except (FoliolensError, OSError):
            shutil.rmtree(run)
            raise
        progress = self.progress[run.name] = Progress(run.name, len(refs), left_out=left_out)
        threading.Thread(target=_scan, args=(refs, settings, run, progress), daemon=True).start()
        return progress


def _listed(
    settings: Settings, images: Path, uploads: dict[Path, Upload]
) -> tuple[list[PageRef], dict[str, str]]:
    """The pages, and the files that were left out with the reasons. Both go by their paths in the drop.

    In a folder where bands were typed in, those files are one capture. The rest is listed as usual.
    """
    typed = _typed_bands(uploads) if settings.analysis.subject == "capture" else {}
    refs = [
        capture_from_bands([f"{band}={file}" for band, file in bands.items()]) for bands in typed.values()
    ]
    untyped = [file for file, upload in uploads.items() if file.parent in typed and not upload.band.strip()]
    left_out = {str(file): "with no band typed in, beside files that have one" for file in untyped}
    settled = {str(path) for file in uploads if file.parent in typed for path in (file, file.parent, images)}
    notes: list[Note] = []
    for ref in list_sources(settings, [images], notes=ListingNotes(notes.append)):
        if settled.isdisjoint([band.location for band in ref.bands] or [ref.location]):
            refs.append(ref)
    left_out |= {source: _ASIDE.sub("", reason) for source, reason in notes if source not in settled}
    return (
        [replace(ref, source=_below(images, ref.source)) for ref in refs],
        {_below(images, source): reason for source, reason in left_out.items()},
    )


def _typed_bands(uploads: dict[Path, Upload]) -> dict[Path, dict[str, Path]]:
    """For each folder, its files by their bands."""
    typed: dict[Path, dict[str, Path]] = defaultdict(dict)
    for file, upload in uploads.items():
        if not upload.band.strip():
            continue
        band = checked_band(upload.band.strip())
        if (other := typed[file.parent].setdefault(band, file)) != file:
            raise UsageError(
                f"{uploads[other].path} and {upload.path} both have the band {band}; "
                "put each capture in a folder of its own, and add those folders"
            )
    return typed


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

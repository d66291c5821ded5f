"""The Python API. The command line is a thin shell over it."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foliolens.analysis import Reader
from foliolens.errors import UnreadableError, UsageError
from foliolens.findings import MethodName
from foliolens.ink.evidence import InkEvidence
from foliolens.material.evidence import MaterialEvidence
from foliolens.results import Result
from foliolens.runs import PAGE_SECONDS
from foliolens.runs.jobs import AnalysisJob
from foliolens.runs.requests import Request
from foliolens.runs.runner import RunOptions, run_pages
from foliolens.runs.tally import Tally
from foliolens.settings import Settings, read_page
from foliolens.sources.notes import ListingNotes, Note
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence

if TYPE_CHECKING:
    from PIL.Image import Image

    from foliolens.imaging.picture import Samples

    AnyImage = str | os.PathLike[str] | Samples | Image
    AnyCapture = AnyImage | Mapping[Any, AnyImage]

AnyPath = str | os.PathLike[str]
IN_MEMORY = "<image>"


def find_verse(
    image: AnyImage,
    *,
    page: int | None = None,
    method: MethodName | None = None,
    model: AnyPath | None = None,
    **options: Any,
) -> Result[VerseEvidence]:
    """The poems on one page. `options` are the fields of `VerseOptions`, such as `threshold`."""
    return _read_one(Settings.of("verse", method, model, **options), image, page)


def identify_material(
    image: AnyImage,
    *,
    page: int | None = None,
    method: MethodName | None = None,
    model: AnyPath | None = None,
    **options: Any,
) -> Result[MaterialEvidence]:
    """The writing support of each fragment. `options` are the fields of `MaterialOptions`."""
    return _read_one(Settings.of("material", method, model, **options), image, page)


def identify_ink(
    capture: AnyCapture, *, method: MethodName | None = None, model: AnyPath | None = None, **options: Any
) -> Result[InkEvidence]:
    """The inks of one capture: a path, a mapping such as `{"VIS": image, 940: image}`, or an array of (rows,
    columns, bands) with `wavelengths`. `options` are the fields of `InkOptions`."""
    return _read_one(Settings.of("ink", method, model, **options), capture, None)


@lru_cache(maxsize=4)
def _reader(settings: bytes, file_stamps: str) -> Reader[Any, Any]:
    return Settings.from_json(settings).load()


def _read_one(settings: Settings, image: AnyCapture, page: int | None) -> Result[Any]:
    stamps = settings.reference_stamps(), settings.model and Path(settings.model).stat().st_mtime_ns
    reader = _reader(settings.to_json(), repr(stamps))
    if not isinstance(image, str | os.PathLike):
        if page is not None:
            from foliolens.imaging.reader import as_picture

            image = as_picture(image, page)  # type: ignore[arg-type,assignment]
        subject = partial(settings.analysis.from_memory, image, settings.options)
        result = read_page(reader, settings.analysis.name, subject(), None, IN_MEMORY)
        return Result.of(result, subject, settings.options)
    ref = only_page(settings, image, page)
    try:
        result = read_page(reader, settings.analysis.name, settings.open(ref), ref)
    except UnreadableError as error:
        raise type(error)(f"{ref.source}: {error}") from error
    return Result.of(result, partial(settings.open, ref), settings.options)


def only_page(settings: Settings, path: AnyPath, page: int | None) -> PageRef:
    if page is not None and page < 1:
        raise UsageError("pages are counted from 1")
    first = (page or 1) - 1
    refs = list(islice(list_sources(settings, [path]), first, first + (1 if page else 2)))
    if not refs:
        raise UsageError(
            f"{path} has no page {page}" if page else f"{path} holds nothing that foliolens reads"
        )
    if len(refs) > 1:
        raise UsageError(
            f"{path} holds several pages; choose one with `page`, or read all with foliolens.scan"
        )
    return refs[0]


def list_sources(
    settings: Settings,
    sources: Iterable[AnyPath],
    dates: tuple[str | None, str | None] = (None, None),
    notes: ListingNotes | None = None,
) -> Iterator[PageRef]:
    from foliolens.sources.listing import list_pages

    wavelengths = settings.analysis.wavelengths(settings.options)
    given = (os.fspath(source) for source in sources)
    return list_pages(
        list(given) if isinstance(sources, Sequence) else given,
        settings.analysis.subject,
        wavelengths=wavelengths,
        dates=dates,
        notes=notes,
    )


def scan(
    sources: AnyPath | Iterable[AnyPath],
    analysis: str = "verse",
    *,
    method: MethodName | None = None,
    model: AnyPath | None = None,
    run: AnyPath | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    dates: tuple[str | None, str | None] = (None, None),
    timeout: float = PAGE_SECONDS,
    redo: bool = False,
    keep_going: bool = False,
    pace: float = 0.0,
    on_skip: Callable[[Note], object] | None = None,
    **options: Any,
) -> Iterator[Result[Any]]:
    """Streams results over a collection as pages finish. A page that fails is a result with an `error`.

    With `run`, results are kept there and pages that it already holds are skipped; `read_run` gives all.
    `redo` reads them again, as with another model. `jobs` is the number of worker processes, and `cluster`
    the address of a Dask scheduler to use instead. `timeout` is the seconds that a page may take, and `pace`
    the least seconds between two requests to one server. `dates` is the first and last year or day to read.
    `on_skip` is called, on another thread, with the `source` and `reason` of each file that is passed over.
    """
    settings = Settings.of(analysis, method, model, **options)
    how = RunOptions(None if run is None else Path(run), jobs, cluster, timeout, redo, keep_going, pace)
    given = [sources] if isinstance(sources, str | os.PathLike) else sources
    request = Request.of(given if isinstance(given, Sequence) else (), dates)
    refs = list_sources(settings, given, dates, ListingNotes(on_skip) if on_skip else None)
    pages = run_pages(refs, AnalysisJob(settings), how, tally := Tally(), request)

    def results() -> Iterator[Result[Any]]:
        for ref, result in pages:
            yield Result.of(result, partial(settings.open, ref), settings.options)
        for notice in tally.notices():
            warnings.warn(notice, stacklevel=2)

    return results()


def read_run(run: AnyPath) -> Iterator[Result[Any]]:
    """Every page of a run, failed ones too, with review decisions applied.

    Warns if the run was cut short, or holds the results of two models.
    """
    from foliolens.runs.reviewed import reviewed_pages
    from foliolens.runs.store import Run

    with Run(Path(run)) as opened:
        for notice in opened.notices():
            warnings.warn(notice, stacklevel=2)
        for page in reviewed_pages(opened):
            yield Result.of(page.result, partial(opened.open, page), opened.settings_of(page).options)

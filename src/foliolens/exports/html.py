"""One self-contained report, to send to a colleague."""

import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from io import BytesIO
from typing import Any, BinaryIO

from jinja2 import Environment, PackageLoader, StrictUndefined

from foliolens.analysis import Sized
from foliolens.errors import UnreadableError
from foliolens.exports.pictures import on_copy, with_margin
from foliolens.exports.rows import details
from foliolens.figures import save
from foliolens.findings import Box, PageResult
from foliolens.imaging.picture import Picture
from foliolens.imaging.resizing import crop_within
from foliolens.output.files import Exported
from foliolens.output.pictures import encoded
from foliolens.output.wording import counted
from foliolens.registry import draw
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run, StoredPage
from foliolens.runs.summary import summarise

ILLUSTRATED_PAGES = 300  # About 60 MB; browsers stall on much more, and later pages are listed as text.
_CROP_WIDTH, _CROP_HEIGHT = 520, 1600
_FIGURE_PIXELS, _BAND_PIXELS = 1100, 4096


@dataclass
class _Counts:
    labels: Counter[str] = field(default_factory=Counter)
    pages: Counter[tuple[str, str]] = field(default_factory=Counter)
    findings: Counter[tuple[tuple[str, str], str]] = field(default_factory=Counter)
    reviewed: int = 0


@dataclass(frozen=True)
class _Entry:
    result: PageResult[Any]
    crops: list[dict[str, str]]
    """For each finding, its pictures by caption."""
    figure: str | None = None


def _count(run: Run) -> _Counts:
    counts = _Counts()
    for page in reviewed_pages(run):
        record = page.result.record
        year = re.search(r"\d{4}", record.get("date", ""))
        place = record.get("title", ""), year[0] if year else ""
        counts.pages[place] += page.result.error is None
        for finding in page.result.findings:
            counts.labels[finding.label] += 1
            counts.findings[place, finding.label] += 1
            counts.reviewed += finding.review is not None
    return counts


def _inline(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + b64encode(jpeg).decode()


def _crop(box: Box, view: Picture, subject: Sized) -> str:
    box = on_copy(box, (subject.width, subject.height), (view.width, view.height))
    return _inline(encoded(crop_within(view, box, _CROP_WIDTH, _CROP_HEIGHT), "JPEG"))


def _illustrated(run: Run, page: StoredPage) -> _Entry:
    subject, analysis = run.open(page), run.settings.analysis
    views = dict(analysis.view(page.result, subject, name, _BAND_PIXELS) for name in analysis.card_views)
    crops = [
        {
            caption: _crop(with_margin(analysis, finding, subject), view, subject)
            for caption, view in views.items()
        }
        for finding in page.result.findings
    ]
    figure, file = draw(page.result, subject, run.settings.options), BytesIO()
    save(figure, file, format="jpeg", dpi=_FIGURE_PIXELS / max(figure.get_size_inches()))
    return _Entry(page.result, crops, _inline(file.getvalue()))


def _entries(run: Run, failures: list[str]) -> Iterator[_Entry]:
    pages = (page for page in reviewed_pages(run) if page.result.findings)
    for number, page in enumerate(pages):
        entry = _Entry(page.result, [{} for _ in page.result.findings])
        if number < ILLUSTRATED_PAGES:
            try:
                entry = _illustrated(run, page)
            except UnreadableError as error:
                failures.append(f"the pictures of {page.ref.source}: {error}")
        yield entry


def write(run: Run, file: BinaryIO) -> Exported:
    templates = Environment(
        loader=PackageLoader("foliolens.exports", "."), autoescape=True, undefined=StrictUndefined
    )
    counts, summary = _count(run), summarise(run)
    exported = Exported(f"a report on {counted(counts.labels.total(), 'finding')}")
    report = templates.get_template("report.html").generate(
        analysis=run.settings.analysis,
        title=run.settings.analysis.words.findings,
        today=date.today().isoformat(),
        summary=summary,
        counts=counts,
        entries=_entries(run, exported.failures),
        troubled=(page.result for page in run.pages("status != 'ok' OR (warned AND NOT found)")),
        illustrated=ILLUSTRATED_PAGES,
        details=details,
    )
    file.writelines(piece.encode() for piece in report)
    return exported

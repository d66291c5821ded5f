"""A CSV of the pages read, and the poems and lines found, by title and year."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from foliolens.analysis import ReviewedPage
from foliolens.imaging.picture import Picture
from foliolens.output.files import Exported
from foliolens.output.tables import Value, write_rows
from foliolens.output.wording import counted
from foliolens.sources.dates import title_and_year
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.exports.citing import VerseRun
from foliolens.verse.poems import assemble

_COUNTS = ("pages", "poems", "lines", "pages_with_verse", "pages_failed")
"""`pages` are those that were read, so that poems over pages is a true rate."""


def write(run: VerseRun, file: BinaryIO) -> Exported:
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def counted_pages() -> Iterator[ReviewedPage[VerseEvidence, Picture]]:
        for page in run.pages():
            result = page.result
            own = counts[title_and_year(result.record)]
            own["pages" if result.status == "ok" else "pages_failed"] += 1
            own["pages_with_verse"] += bool(result.findings)
            yield page

    for poem in assemble(counted_pages()):
        counts[title_and_year(poem.record)].update(poems=1, lines=poem.lines)
    rows: list[dict[str, Value]] = [
        {"title": title, "year": year, **{name: own[name] for name in _COUNTS}}
        for (title, year), own in sorted(counts.items())
    ]
    return Exported(counted(write_rows(file, ("title", "year", *_COUNTS), rows), "row"))

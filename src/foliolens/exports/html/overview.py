"""The counts, the chart and the table of contents that open a report."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from natsort import natsorted, ns

from foliolens.analysis import AnyAnalysis, Record, ReviewedRun
from foliolens.exports.html.naming import object_name, order_of
from foliolens.findings import UNDETERMINED, Finding
from foliolens.sources.dates import title_and_year

LISTED_RECORDS = 20_000
"""A table of this many rows opens in a few seconds. The CSV export has the rest."""
DESCRIBED_RECORDS = 3_000
"""Browsers stall on much more. Later records are only listed."""
_MOST_BARS = 60
_MOST_TITLE_YEARS = 60  # About two printed pages.
_YEARS_TO_A_BAR = (1, 2, 5, 10, 25, 50, 100, 200)


class Row(NamedTuple):
    """A record in the table of contents."""

    name: str
    part: str
    """Such as `fragment 2 of 3`; empty for the only one of its page."""
    title: str | None
    label: str
    score: float | None
    review: str | None
    record: Record[Any, Any] | None
    """Kept where the report describes it."""


class Bar(NamedTuple):
    first_year: int
    last_year: int
    records: int
    pages: int


class Count(NamedTuple):
    title: str
    years: str
    """Such as `1859` or `1859 to 1864`; empty where there is no date."""
    pages: int
    records: int


@dataclass
class Overview:
    labels: Counter[str] = field(default_factory=Counter)
    """Records by label."""
    reviewed: int = 0
    pages_with_findings: int = 0
    pages: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Those that were read, by title and year; either may be blank."""
    records: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Likewise."""
    rows: list[Row] = field(default_factory=list)
    """In the order of shelfmarks or titles."""

    def counts(self) -> list[Count]:
        """By title and year, or by title alone where that would be a long table."""
        by_year, counts = len(self.pages) <= _MOST_TITLE_YEARS, []
        for _, grouped in groupby(sorted(self.pages), lambda key: key if by_year else key[0]):
            keys = list(grouped)
            years = [year for _, year in keys if year]
            span = " to ".join(dict.fromkeys(years[:1] + years[-1:]))
            pages, records = (sum(tally[key] for key in keys) for tally in (self.pages, self.records))
            counts.append(Count(keys[0][0], span, pages, records))
        return counts

    def bars(self) -> list[Bar]:
        """Records over time, in equal spans of years. Empty where all are of one year."""
        years = {int(year) for _, year in self.pages if year}
        if len(years) < 2:
            return []
        span = next(span for span in _YEARS_TO_A_BAR if (max(years) - min(years)) // span < _MOST_BARS)
        records, pages = _by_span(self.records, span), _by_span(self.pages, span)
        starts = range(min(years) // span * span, max(years) + 1, span)
        return [Bar(start, start + span - 1, records[start], pages[start]) for start in starts]


def _by_span(counts: Counter[tuple[str, str]], span: int) -> Counter[int]:
    totals: Counter[int] = Counter()
    for (_, year), count in counts.items():
        if year:
            totals[int(year) // span * span] += count
    return totals


def first_finding(record: Record[Any, Any]) -> Finding[Any]:
    page, index = record.parts[0]
    return page.result.findings[index]


def score_of(finding: Finding[Any]) -> float | None:
    """None where it would mislead: on a person's own label or box, and on no answer."""
    return (
        None if finding.label == UNDETERMINED or finding.review in ("relabelled", "drawn") else finding.score
    )


def _part_of(analysis: AnyAnalysis, record: Record[Any, Any]) -> str:
    page, index = record.parts[0]
    count = len(page.result.findings)
    return "" if analysis.sought or count == 1 else f"{analysis.words.finding} {index + 1} of {count}"


def _row(analysis: AnyAnalysis, record: Record[Any, Any], is_described: bool) -> Row:
    finding = first_finding(record)
    return Row(
        object_name(record.parts[0][0].result),
        _part_of(analysis, record),
        record.title or (record.text or "").partition("\n")[0],
        finding.label,
        score_of(finding),
        finding.review,
        record if is_described else None,
    )


def overview_of(analysis: AnyAnalysis, run: ReviewedRun[Any, Any, Any]) -> Overview:
    overview, listed = Overview(), []
    for page in run.pages():
        if page.result.error is None:
            overview.pages[title_and_year(page.result.record)] += 1
            overview.pages_with_findings += bool(page.result.findings)
    for number, record in enumerate(analysis.records(run), 1):
        result, finding = record.parts[0][0].result, first_finding(record)
        overview.labels[finding.label] += 1
        overview.records[title_and_year(result.record)] += 1
        overview.reviewed += finding.review is not None
        if number <= LISTED_RECORDS:
            listed.append((order_of(result), _row(analysis, record, number <= DESCRIBED_RECORDS)))
    overview.rows = [row for _, row in natsorted(listed, key=lambda pair: pair[0], alg=ns.IGNORECASE)]
    return overview

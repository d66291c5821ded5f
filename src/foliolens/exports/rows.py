"""A result as flat rows, for spreadsheets and data frames."""

from collections.abc import Iterator, Mapping
from typing import Any

from foliolens.analysis import AnyAnalysis
from foliolens.findings import Finding, PageResult
from foliolens.output.tables import Value
from foliolens.registry import analysis_named

COMMON_COLUMNS: dict[str, type] = {
    "title": str, "date": str, "source": str, "page": int, "finding": int, "label": str, "score": float,
    "x": int, "y": int, "w": int, "h": int,
}  # fmt: skip
CLOSING_COLUMNS: dict[str, type] = dict.fromkeys(
    ("link", "review", "note", "status", "error", "warnings", "model"), str
)
_FROM_RECORD = ("title", "date", "link")


def own_columns(analysis: AnyAnalysis, more: Mapping[str, type] | None = None) -> dict[str, type]:
    return COMMON_COLUMNS | dict(analysis.columns) | dict(more or {}) | CLOSING_COLUMNS


def record_column(name: str, own: Mapping[str, type]) -> str:
    """A source's own column that has a name of ours becomes `record_NAME`."""
    return f"record_{name}" if name in own and name not in _FROM_RECORD else name


def finding_rows(
    result: PageResult[Any], own: Mapping[str, type] | None = None
) -> Iterator[dict[str, Value]]:
    """A row for each finding. A page with none gets a row only if it failed or has a warning, so that it does
    not pass for a page with nothing on it. `own` is the table's columns, where it has more than usual."""
    if not (result.findings or result.error or result.warnings):
        return
    analysis = analysis_named(result.analysis)
    own = own or own_columns(analysis)
    page: dict[str, Value] = dict.fromkeys(own)
    page |= {record_column(name, own): value for name, value in result.record.items()}
    page |= {"source": result.source, "page": result.page, "status": result.status, "error": result.error}
    page |= {"warnings": "; ".join(result.warnings) or None, "model": result.model}
    for number, finding in enumerate(result.findings, 1):
        cells = {
            "finding": number,
            "label": finding.label,
            "score": round(finding.score, 4),
            **finding.box._asdict(),
        }
        review = {"review": finding.review, "note": finding.note}
        yield page | cells | review | analysis.cells(finding) | analysis.band_cells(finding)
    if not result.findings:
        yield page


def details(analysis: str, finding: Finding[Any]) -> str:
    """A few words on a finding, for people."""
    return finding.reason or analysis_named(analysis).details(finding)

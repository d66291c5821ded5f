"""A result as flat rows, for spreadsheets and data frames."""

from collections.abc import Iterable, Iterator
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


def _own_columns(analysis: AnyAnalysis) -> dict[str, type]:
    return COMMON_COLUMNS | dict(analysis.columns) | CLOSING_COLUMNS


def _record_column(name: str, own: dict[str, type]) -> str:
    return f"record_{name}" if name in own and name not in _FROM_RECORD else name


def columns(analysis: AnyAnalysis, record_names: Iterable[str]) -> dict[str, type]:
    """Ours, then the source's own; one of theirs that has a name of ours becomes `record_NAME`."""
    own = _own_columns(analysis)
    return own | {_record_column(name, own): str for name in record_names}


def finding_rows(result: PageResult[Any]) -> Iterator[dict[str, Value]]:
    """A row for each finding. A page with none gets a row only if it failed or has a warning, so that it does
    not pass for a page with nothing on it."""
    if not (result.findings or result.error or result.warnings):
        return
    analysis = analysis_named(result.analysis)
    own = _own_columns(analysis)
    page: dict[str, Value] = dict.fromkeys(own)
    page |= {_record_column(name, own): value for name, value in result.record.items()}
    page |= {"source": result.source, "page": result.page, "status": result.status, "error": result.error}
    page |= {"warnings": "; ".join(result.warnings) or None, "model": result.model}
    for number, finding in enumerate(result.findings, 1):
        cells = {
            "finding": number,
            "label": finding.label,
            "score": round(finding.score, 4),
            **finding.box._asdict(),
        }
        yield page | cells | {"review": finding.review, "note": finding.note} | analysis.cells(finding)
    if not result.findings:
        yield page


def details(analysis: str, finding: Finding[Any]) -> str:
    """A few words on a finding, for people."""
    return finding.reason or analysis_named(analysis).details(finding)

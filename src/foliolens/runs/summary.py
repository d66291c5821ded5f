"""A run in figures."""

from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from foliolens.runs.forgetting import missing_pages
from foliolens.runs.reviewed import decision_counts
from foliolens.runs.schema import FORMAT_VERSION
from foliolens.runs.store import Run, ScanState

_CAUSES_SHOWN, _MISSING_NAMED = 10, 20


@dataclass(frozen=True)
class Cause:
    message: str
    pages: int
    example: str


@dataclass(frozen=True)
class Summary:
    analysis: str
    model: str
    options: dict[str, Any]
    format_version: int
    versions: list[str]
    """Of foliolens: every one that has written to the run."""
    started: str
    state: ScanState
    notices: list[str]
    """Why the run cannot be taken as whole and uniform, a sentence each."""
    pages: int
    copies: int
    """Files that are copies of a page, and so are not pages of their own."""
    missing: int
    """Pages whose files are gone, and sources that could not be found."""
    missing_sources: list[str]
    """The first of them."""
    failed: int
    with_findings: int
    with_warnings: int
    findings: dict[str, int]
    """The machine's, by label, before review."""
    decisions: dict[str, int]
    errors: list[Cause]
    warnings: list[Cause]


def summarise(run: Run) -> Summary:
    query = run.connection.execute
    pages, failed, found, warned = query(
        "SELECT count(*), total(status != 'ok'), total(found > 0), total(warned) FROM pages"
    ).fetchone()
    commonest = f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_CAUSES_SHOWN}"
    counts = "count(*), min(source)"
    errors = f"SELECT json_extract(result, '$.error'), {counts} FROM pages WHERE status != 'ok' {commonest}"
    warnings = f"SELECT value, {counts} FROM pages, json_each(result, '$.warnings') WHERE warned {commonest}"
    missing = (row.ref.source for row in missing_pages(run))
    named = list(islice(missing, _MISSING_NAMED))
    return Summary(
        analysis=run.settings.analysis.name,
        model=run.model_id,
        options={
            name: value for name, value in asdict(run.settings.options).items() if value not in (None, ())
        },
        format_version=FORMAT_VERSION,
        versions=run.about["versions"].split(),
        started=run.about["started"],
        state=run.scan_state(),
        notices=run.notices(),
        pages=pages,
        copies=query("SELECT count(*) FROM copies").fetchone()[0],
        missing=len(named) + sum(1 for _ in missing),
        missing_sources=list(dict.fromkeys(named)),
        failed=int(failed),
        with_findings=int(found),
        with_warnings=int(warned),
        findings=dict(query("SELECT label, count(*) FROM findings GROUP BY 1 ORDER BY 2 DESC, 1")),
        decisions=decision_counts(run),
        errors=[Cause(*row) for row in query(errors)] if failed else [],
        warnings=[Cause(*row) for row in query(warnings)] if warned else [],
    )

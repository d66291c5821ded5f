"""A run in figures."""

from dataclasses import asdict, dataclass
from typing import Any

from foliolens.runs.reviewed import decision_counts
from foliolens.runs.store import FORMAT_VERSION, Run

_CAUSES_SHOWN = 10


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
    pages: int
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
    commonest = f"GROUP BY 1 ORDER BY 2 DESC LIMIT {_CAUSES_SHOWN}"
    counts = "count(*), json_extract(result, '$.source')"
    errors = f"SELECT json_extract(result, '$.error'), {counts} FROM pages WHERE status != 'ok' {commonest}"
    warnings = f"SELECT value, {counts} FROM pages, json_each(result, '$.warnings') WHERE warned {commonest}"
    return Summary(
        analysis=run.settings.analysis.name,
        model=run.model_id,
        options={
            name: value for name, value in asdict(run.settings.options).items() if value not in (None, ())
        },
        format_version=FORMAT_VERSION,
        versions=run.about["versions"].split(),
        started=run.about["started"],
        pages=pages,
        failed=int(failed),
        with_findings=int(found),
        with_warnings=int(warned),
        findings=dict(query("SELECT label, count(*) FROM findings GROUP BY 1 ORDER BY 2 DESC")),
        decisions=decision_counts(run),
        errors=[Cause(*row) for row in query(errors)] if failed else [],
        warnings=[Cause(*row) for row in query(warnings)] if warned else [],
    )

"""A whole run as one table, for the CSV, Parquet and crops exports."""

from collections.abc import Iterator
from typing import Self

from foliolens.exports.rows import finding_rows, own_columns, record_column
from foliolens.groups.view import Groups
from foliolens.output.tables import Value
from foliolens.runs.reviewed import reviewed_pages
from foliolens.runs.store import Run, StoredPage

NOTICE = "run_notice"
"""The column, and the field in JSON, that only an incomplete or mixed run has."""


class RunTable:
    def __init__(self, run: Run) -> None:
        self._run, self._notice = run, " ".join(run.notices())
        self._groups = Groups(run)
        self._is_grouped = self._groups.formed
        more: dict[str, type] = self._band_columns()
        more |= {"group": str, "group_name": str} if self._is_grouped else {}
        self._own = own_columns(run.settings.analysis, more) | ({NOTICE: str} if self._notice else {})
        self.columns = self._own | {record_column(name, self._own): str for name in run.record_names()}
        """Ours, then the sources' own, each with the type of its values."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._groups.__exit__(*error)

    def _band_columns(self) -> dict[str, type]:
        analysis = self._run.settings.analysis
        pages = reviewed_pages(self._run) if analysis.subject == "capture" else ()
        return {
            name: float for page in pages for one in page.result.findings for name in analysis.band_cells(one)
        }

    def rows_of(self, page: StoredPage) -> list[dict[str, Value]]:
        """`page` has its review decisions applied."""
        rows = list(finding_rows(page.result, self._own))
        if self._is_grouped and page.result.findings:
            for row, membership in zip(rows, self._groups.of_findings(page), strict=True):
                row |= {"group": membership.group, "group_name": membership.name}
        return [row | {NOTICE: self._notice} for row in rows] if self._notice else rows

    def rows(self) -> Iterator[dict[str, Value]]:
        return (row for page in reviewed_pages(self._run) for row in self.rows_of(page))

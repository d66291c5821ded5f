"""Lists, filters and counts a run's findings and pages, as they stand after the decisions.

The run's own tables answer for pages that nobody has touched. Decided pages are worked out into temporary
tables, so there is no second index on disk to fall out of step.
"""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from foliolens.findings import UNDETERMINED
from foliolens.review.filters import Condition, Filters, all_of, has_words
from foliolens.review.views import Cursor, FindingCard, PageCard, finding_card, page_card
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.items import PERSONS_SCORE, ReviewItem, review_items
from foliolens.runs.store import Run, StoredPage

MOST_TITLES = 1000

_TEMPORARY = """
PRAGMA temp_store=MEMORY;
CREATE TEMP TABLE decided (page_id INTEGER PRIMARY KEY, checked INTEGER, standing INTEGER);
CREATE TEMP TABLE places (
    page_id INTEGER, position INTEGER, label TEXT, score REAL, state TEXT, text TEXT,
    PRIMARY KEY (page_id, position)
);
CREATE TEMP VIEW untouched AS
    SELECT page_id, position, label, score, 'unreviewed' AS state, text FROM findings
    WHERE page_id NOT IN (SELECT page_id FROM decided);
"""
_FINDING_TABLES = "untouched", "places"
_HAS_FINDINGS = "coalesce((SELECT standing FROM decided WHERE page_id = id), found) > 0"
_IS_CHECKED = "id IN (SELECT page_id FROM decided WHERE checked)"
_PAGE_KINDS = {
    "": "1",
    "found": _HAS_FINDINGS,
    "empty": f"status = 'ok' AND NOT {_HAS_FINDINGS}",
    "failed": "status != 'ok'",
    "warned": "warned",
    "checked": _IS_CHECKED,
    "unchecked": f"status = 'ok' AND NOT {_IS_CHECKED}",
}


class Catalogue:
    """Needs a run and a log that nothing else uses, so that a slow search never holds up a decision."""

    def __init__(self, run: Run, log: DecisionLog) -> None:
        self._run, self._log, self._lock = run, log, threading.Lock()
        self._execute = run.connection.execute
        run.connection.executescript(_TEMPORARY)
        run.connection.create_function("has_words", 2, has_words, deterministic=True)
        self._versions: object = None
        self._worked_out: dict[int, object] = {}

    def findings(self, filters: Filters) -> list[FindingCard]:
        key = self._sort_key(filters.sort)
        # The index gives the best scores at once, but reaches the texts in a slow order.
        order = "score DESC" if filters.sort == "score" and not filters.words else key
        with self._current():
            conditions = self._on_findings(filters) + filters.on_label_and_state()
            if filters.after:
                conditions.append((f"({key}, page_id, position) > (?, ?, ?)", [*filters.after]))
            where, values = all_of(conditions)
            cursors: list[Cursor] = []
            for table in _FINDING_TABLES:
                cursors += self._execute(
                    f"SELECT {key}, page_id, position FROM {table} WHERE {where}"
                    f" ORDER BY {order}, page_id, position LIMIT ?",
                    [*values, filters.limit],
                )
            cursors = sorted(cursors)[: filters.limit]
            opened = {number: self._open(number) for _, number, _ in cursors}
        return [
            finding_card(opened[number][0], opened[number][1][position], (value, number, position))
            for value, number, position in cursors
            if position < len(opened[number][1])  # Else it was withdrawn this instant.
        ]

    def _sort_key(self, sort: str) -> str:
        if sort != "doubt":
            return "-score" if sort == "score" else "page_id"
        if self._run.settings.analysis.sought:
            return "abs(score - 0.5)"
        return f"(score - (label = '{UNDETERMINED}'))"

    def finding_counts(self, filters: Filters) -> list[tuple[str, str, int]]:
        """For each label and state together, under the other filters."""
        counts: Counter[tuple[str, str]] = Counter()
        with self._current():
            where, values = all_of(self._on_findings(filters))
            for table in _FINDING_TABLES:
                query = f"SELECT label, state, count(*) FROM {table} WHERE {where} GROUP BY label, state"
                counts.update({(label, state): n for label, state, n in self._execute(query, values)})
        return [(*kind, count) for kind, count in sorted(counts.items())]

    def pages(self, filters: Filters) -> list[PageCard]:
        with self._current():
            conditions = [*self._on_pages(filters), (_PAGE_KINDS[filters.show], [])]
            where, values = all_of([*conditions, ("id > ?", [filters.after[1] if filters.after else 0])])
            query = f"SELECT id FROM pages WHERE {where} ORDER BY id LIMIT ?"
            numbers = self._execute(query, [*values, filters.limit]).fetchall()
            return [page_card(*self._open(number)) for (number,) in numbers]

    def page_counts(self, filters: Filters) -> dict[str, int]:
        with self._current():
            where, values = all_of(self._on_pages(filters))
            sums = ", ".join(f"count(*) FILTER (WHERE {kind})" for kind in _PAGE_KINDS.values())
            counts = self._execute(f"SELECT {sums} FROM pages WHERE {where}", values).fetchone()
        return dict(zip(_PAGE_KINDS, counts, strict=True))

    def choices(self) -> dict[str, Any]:
        """What there is to filter by."""
        with self._current():
            query = "SELECT DISTINCT title FROM pages WHERE title != '' ORDER BY title LIMIT ?"
            titles = [title for (title,) in self._execute(query, (MOST_TITLES,))]
            dates = self._execute(
                "SELECT min(date), max(date) FROM pages WHERE date GLOB '[0-9]*'"
            ).fetchone()
        return {"titles": titles, "dates": dates}

    def _on_pages(self, filters: Filters) -> list[Condition]:
        query = "SELECT 1 FROM pages WHERE title = ? LIMIT 1"
        return filters.on_pages(bool(filters.title and self._execute(query, (filters.title,)).fetchone()))

    def _on_findings(self, filters: Filters) -> list[Condition]:
        if not (on_pages := self._on_pages(filters)):
            return filters.on_score_and_text()
        where, values = all_of(on_pages)
        return [(f"page_id IN (SELECT id FROM pages WHERE {where})", values), *filters.on_score_and_text()]

    def _open(self, number: int) -> tuple[StoredPage, list[ReviewItem], bool]:
        page = self._run.page(number)
        assert page is not None
        decided = self._log.on_page(page)
        return page, review_items(page.result, decided), decided.checked

    @contextmanager
    def _current(self) -> Iterator[None]:
        """One view of the run, whatever a scan writes meanwhile, with the decided pages up to date."""
        with self._lock:
            self._execute("BEGIN")
            try:
                versions = self._execute("PRAGMA data_version").fetchone(), self._log.outside_changes()
                if versions != self._versions:
                    self._work_out_decided_pages()
                    self._versions = versions
                yield
            finally:
                self._run.connection.commit()

    def _work_out_decided_pages(self) -> None:
        query = "SELECT identity, result FROM pages WHERE id = ?"
        marks = {
            number: (step, hash(self._execute(query, (number,)).fetchone()))
            for number, step in self._log.latest_steps().items()
        }
        for number in marks.keys() | self._worked_out.keys():
            if marks.get(number) != self._worked_out.get(number):
                self._execute("DELETE FROM decided WHERE page_id = ?", (number,))
                self._execute("DELETE FROM places WHERE page_id = ?", (number,))
                self._worked_out.pop(number, None)
                if number in marks:
                    self._work_out(number)
                    self._worked_out[number] = marks[number]

    def _work_out(self, number: int) -> None:
        _, places, checked = self._open(number)
        standing = sum(place.stands for place in places)
        self._execute("INSERT INTO decided VALUES (?, ?, ?)", (number, checked, standing))
        for position, place in enumerate(places):
            words = place.analysis.text(place.contents) if place.contents else ()
            text = "\n".join(filter(None, (*words, place.note)))
            score = place.machine.score if place.machine else PERSONS_SCORE
            row = number, position, place.label, score, place.state, text
            self._execute("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", row)

"""Lists, filters and counts a run's findings and pages, as they stand after the decisions.

The run's own tables answer for pages that nobody has touched. Decided pages are worked out into temporary
tables, so there is no second index on disk to fall out of step.
"""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from foliolens.errors import UsageError
from foliolens.findings import UNDETERMINED
from foliolens.review.filters import Filters, all_of
from foliolens.review.search import Condition, has_parts
from foliolens.review.views import Cursor, FindingCard, PageCard, page_card, shown_path
from foliolens.runs.decisions import DecisionLog
from foliolens.runs.items import PERSONS_SCORE, review_items
from foliolens.runs.searchable import searchable
from foliolens.runs.store import Run

MOST_TITLES = 1000

_TEMPORARY = f"""
PRAGMA temp_store=MEMORY;
CREATE TEMP TABLE decided (page_id INTEGER PRIMARY KEY, checked INTEGER, standing INTEGER);
CREATE TEMP TABLE places (
    page_id INTEGER, position INTEGER, label TEXT, score REAL, scored INTEGER, state TEXT, text TEXT,
    PRIMARY KEY (page_id, position)
);
CREATE TEMP VIEW untouched AS
    SELECT page_id, position, label, score, label != '{UNDETERMINED}' AS scored, 'unreviewed' AS state, text
    FROM findings WHERE page_id NOT IN (SELECT page_id FROM decided);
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
        run.connection.create_function(
            "searchable", 1, lru_cache(MOST_TITLES)(searchable), deterministic=True
        )
        run.connection.create_function("has_parts", 2, has_parts, deterministic=True)
        self._folder = run.folder.resolve()
        run.connection.create_function("shown_path", 1, partial(shown_path, run_folder=self._folder))
        self._worked_out_at: dict[str, object] = {}
        self._worked_out: dict[int, tuple[int, int]] = {}

    def _editions(self) -> dict[str, object]:
        """Each changes when the run's `results`, or its `decisions`, are written to."""
        [(results,)] = self._execute("PRAGMA data_version")
        return {"results": results, "decisions": self._log.outside_changes()}

    def forget(self, number: int) -> None:
        """After an undo on that page, which may leave another tab's step as its latest."""
        with self._lock:
            if number in self._worked_out:
                self._worked_out[number] = -1, 0
                self._worked_out_at["decisions"] = None

    def findings(self, filters: Filters) -> list[FindingCard]:
        key = self._sort_key(filters.sort)
        # The index gives the best scores at once, but reaches the texts in a slow order.
        order = "score DESC" if filters.sort == "score" and not filters.words else key
        by_page = filters.sort == "page"
        with self._current():
            conditions = self._on_findings(filters) + filters.on_label_and_state()
            if filters.after:
                value, *place = filters.after
                conditions.append(
                    (
                        f"({key}, page_id, position) > (?, ?, ?)",
                        [value if by_page else _number(value), *place],
                    )
                )
            where, values = all_of(conditions)
            cursors: list[Cursor] = []
            for table in _FINDING_TABLES:
                rows = f"pages JOIN {table} ON id = page_id" if by_page else table
                cursors += self._execute(
                    f"SELECT {key}, page_id, position FROM {rows} WHERE {where}"
                    f" ORDER BY {order}, page_id, position LIMIT ?",
                    [*values, filters.limit],
                )
            cursors = sorted(cursors)[: filters.limit]
            cards = {card.page.id: card for card in self._cards([number for _, number, _ in cursors])}
        return [
            FindingCard(cards[number].page, cards[number].places[position], (value, number, position))
            for value, number, position in cursors
            if position < len(cards[number].places)  # Else it was withdrawn this instant.
        ]

    def _sort_key(self, sort: str) -> str:
        if sort != "doubt":
            return "-score" if sort == "score" else "sort_key"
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
            if filters.after:
                conditions.append(("(sort_key, id) > (?, ?)", [*filters.after[:2]]))
            where, values = all_of(conditions)
            query = f"SELECT id, sort_key FROM pages WHERE {where} ORDER BY sort_key, id LIMIT ?"
            keys = dict(self._execute(query, [*values, filters.limit]))
            return [
                replace(card, cursor=(keys[card.page.id], card.page.id, 0))
                for card in self._cards(list(keys))
            ]

    def cards(self, numbers: Sequence[int]) -> list[PageCard]:
        """Of those of the pages that the run still holds."""
        with self._lock:
            return self._cards(numbers)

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
            *dates, dated = self._execute(
                "SELECT min(date), max(date), count(*) FROM pages WHERE date GLOB '[0-9]*'"
            ).fetchone()
            (pages,) = self._execute("SELECT count(*) FROM pages").fetchone()
        return {"titles": titles, "dates": dates, "undated": pages - dated}

    def _on_pages(self, filters: Filters) -> list[Condition]:
        query = "SELECT 1 FROM pages WHERE title = ? LIMIT 1"
        return filters.on_pages(bool(filters.title and self._execute(query, (filters.title,)).fetchone()))

    def _on_findings(self, filters: Filters) -> list[Condition]:
        if not (on_pages := self._on_pages(filters)):
            return filters.on_score_and_text()
        where, values = all_of(on_pages)
        return [(f"page_id IN (SELECT id FROM pages WHERE {where})", values), *filters.on_score_and_text()]

    def _cards(self, numbers: Sequence[int]) -> list[PageCard]:
        pages = filter(None, map(self._run.page, dict.fromkeys(numbers)))
        return [page_card(page, self._log.on_page(page), self._folder) for page in pages]

    @contextmanager
    def _current(self) -> Iterator[None]:
        """One view of the run, whatever a scan writes meanwhile, with the decided pages up to date."""
        with self._lock:
            self._execute("BEGIN")
            try:
                if (editions := self._editions()) != self._worked_out_at:
                    self._work_out_decided_pages(editions["results"] != self._worked_out_at.get("results"))
                    self._worked_out_at = editions
                yield
            finally:
                self._run.connection.commit()

    def _work_out_decided_pages(self, scanned: bool) -> None:
        """Only those whose latest step, or whose result, has changed."""

        def result_mark(number: int) -> int:
            if number in self._worked_out and not scanned:
                return self._worked_out[number][1]
            return hash(
                self._execute("SELECT identity, result FROM pages WHERE id = ?", (number,)).fetchone()
            )

        marks = {number: (steps, result_mark(number)) for number, steps in self._log.latest_steps().items()}
        for number in marks.keys() | self._worked_out.keys():
            if marks.get(number) != self._worked_out.get(number):
                self._execute("DELETE FROM decided WHERE page_id = ?", (number,))
                self._execute("DELETE FROM places WHERE page_id = ?", (number,))
                self._worked_out.pop(number, None)
                if number in marks:
                    self._work_out(number)
                    self._worked_out[number] = marks[number]

    def _work_out(self, number: int) -> None:
        page = self._run.page(number)
        assert page is not None
        decided = self._log.on_page(page)
        items = review_items(page.result, decided)
        standing = sum(item.stands for item in items)
        self._execute("INSERT INTO decided VALUES (?, ?, ?)", (number, decided.checked, standing))
        for position, item in enumerate(items):
            words = item.analysis.text(contents) if (contents := item.contents) else ()
            text = searchable(" ".join(filter(None, (*words, item.note))))
            score = item.machine.score if item.machine else PERSONS_SCORE
            scored = item.machine is not None and item.machine.label != UNDETERMINED
            row = number, position, item.label, score, scored, item.state, text
            self._execute("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?, ?)", row)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise UsageError("that place in the list belongs to another order") from error

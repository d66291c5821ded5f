"""What people decided, in a file of its own beside the machine's answers.

The file is a log of steps that only grows: a page's decisions are its steps played in order, and undoing
a step marks it. Steps refer to a page by its identity, so no scan can disturb them.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, Self

import msgspec

from foliolens.errors import FoliolensError, UsageError
from foliolens.findings import Box, Finding
from foliolens.jsonlines import to_json
from foliolens.runs.decision_file import FILE_NAME, Image, connect_decisions
from foliolens.runs.rows import record_key
from foliolens.runs.schema import transaction
from foliolens.runs.store import Run, StoredPage

_STEPS_ON_IMAGE = "FROM steps WHERE image_id = ? AND +standing = 'done'"
_OWN_STEPS = "(tab = ? OR id <= ?)"


class ConflictError(FoliolensError):
    """Someone has since changed the same thing in another tab."""


@dataclass(frozen=True)
class Decision:
    """What a person said of one finding, or of a box that they drew."""

    verdict: Literal["kept", "rejected"] | None
    """None where there is only a note or a correction."""
    label: str
    box: Box
    seen: Finding[Any] | None = None
    """The machine's finding as it was then; None for a drawn box."""
    note: str = ""
    transcription: Any = None
    """The analysis's evidence for a box that was drawn or adjusted, where it reads one."""
    corrections: dict[str, Any] = field(default_factory=dict)
    """A person's own values for fields of the evidence, which `Analysis.corrected` applies."""


@dataclass(frozen=True)
class PageDecisions:
    decisions: dict[str, Decision] = field(default_factory=dict)
    checked: bool = False
    """Everything on the page has been decided, and nothing is missing."""


class Step(NamedTuple):
    """One that was just undone or redone."""

    summary: str
    page_ids: list[int]
    """Its page, if the run still holds that."""
    before: PageDecisions
    """The page's decisions until then."""


def has_decisions(run: Run) -> bool:
    return (run.folder / FILE_NAME).is_file()


class DecisionLog:
    """The decisions on a run. Its file is made by the first one. For one thread at a time.

    `tab` names who takes a step, so that each undoes their own. Steps up to the one numbered `inherited`
    count as everyone's: they were taken before the app started.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._path = run.folder / FILE_NAME
        self._evidence_type = run.settings.analysis.evidence_type
        self._finding_type = Finding[self._evidence_type]  # type: ignore[name-defined]
        self._on_disk = has_decisions(run)
        with self._explained():
            self._connection = connect_decisions(self._path if self._on_disk else None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._connection.close()

    def _move_to_disk(self) -> None:
        with self._explained():
            empty, self._connection, self._on_disk = self._connection, connect_decisions(self._path), True
        empty.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise UsageError(f"cannot use the review decisions in {self._path}: {error}") from error

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not self._on_disk and self._path.is_file():
            self._move_to_disk()
        with self._explained():
            return self._connection.execute(query, values).fetchall()

    # Images

    def images(self, where: str = "1", *values: object) -> list[Image]:
        """Newest first."""
        return [
            Image(*row) for row in self._rows(f"SELECT * FROM images WHERE {where} ORDER BY id DESC", *values)
        ]

    def image_of(self, page: StoredPage) -> Image | None:
        size = page.result.width, page.result.height
        return next(
            iter(self.images("identity = ? AND width = ? AND height = ?", page.identity, *size)), None
        )

    def _page_ids(self, identity: str) -> list[int]:
        return [
            row[0]
            for row in self._run.connection.execute("SELECT id FROM pages WHERE identity = ?", (identity,))
        ]

    def replaced_images(self, page: StoredPage) -> list[Image]:
        """Decided images that stood in the page's place before it, and are nowhere in the run now."""
        where = "identity IN (?, ?) OR (location = ? AND page = ?)"
        images = self.images(where, page.identity, page.replaced, page.ref.location, page.ref.page)
        own = self.image_of(page)
        return [
            image for image in images if image != own and set(self._page_ids(image.identity)) <= {page.id}
        ]

    def earlier(self, page: StoredPage) -> tuple[Image, PageDecisions] | None:
        """The latest of `replaced_images` that has decisions, which a person may want applied to the page."""
        images = [] if page.result.error else self.replaced_images(page)
        return next(((image, made) for image in images if (made := self.on_image(image)).decisions), None)

    # Decisions

    def latest_steps(self) -> dict[int, int]:
        """For the id of each page that has been decided on, its latest step that stands; 0 for none."""
        query = (
            "SELECT identity, max(CASE standing WHEN 'done' THEN steps.id ELSE 0 END)"
            " FROM images JOIN steps ON image_id = images.id GROUP BY identity"
        )
        return {number: step for identity, step in self._rows(query) for number in self._page_ids(identity)}

    def latest_step(self) -> int:
        """Of all, whether or not it was undone; 0 for none."""
        return int(self._rows("SELECT coalesce(max(id), 0) FROM steps")[0][0])

    def labels(self) -> list[str]:
        """Those that people have given, in the order of first use. Undoing a step does not take one away."""
        query = (
            "SELECT json_extract(value, '$.label') AS given FROM steps, json_each(changes)"
            " WHERE given IS NOT NULL AND given IS NOT json_extract(value, '$.seen.label')"
            " GROUP BY given ORDER BY min(steps.id)"
        )
        return [label for (label,) in self._rows(query)]

    def on_image(self, image: Image | None) -> PageDecisions:
        if image is None:
            return PageDecisions()
        query = f"SELECT sets_checked, checked, changes {_STEPS_ON_IMAGE} ORDER BY id"
        latest: dict[str, Any] = {}
        is_checked = False
        with self._explained():
            for sets_checked, checked, changes in self._rows(query, image.id):
                latest |= msgspec.json.decode(changes)
                is_checked = bool(checked) if sets_checked else is_checked
            decisions = {key: self._decision(stored) for key, stored in latest.items() if stored}
        return PageDecisions(decisions, is_checked)

    def _decision(self, stored: dict[str, Any]) -> Decision:
        seen = stored["seen"] and msgspec.convert(stored["seen"], self._finding_type)
        read = stored.get("transcription") and msgspec.convert(stored["transcription"], self._evidence_type)
        return replace(msgspec.convert(stored | {"seen": None}, Decision), seen=seen, transcription=read)

    def on_page(self, page: StoredPage) -> PageDecisions:
        return self.on_image(self.image_of(page))

    def outside_changes(self) -> tuple[bool, int]:
        """Differs from its last value once another connection has saved a decision."""
        [(version,)] = self._rows("PRAGMA data_version")
        return self._on_disk, version

    # Steps

    @contextmanager
    def writing(self) -> Iterator[None]:
        """No other process can save within this block, and what it saves is on the disk at its end."""
        if not self._on_disk:
            self._move_to_disk()
        with self._explained(), transaction(self._connection):
            yield

    def save(
        self,
        page: StoredPage,
        changes: Mapping[str, Decision | None],
        checked: bool,
        summary: str,
        tab: str = "",
        inherited: int = 0,
    ) -> None:
        """One step. None withdraws a decision, and `checked` is the page's state after the step."""
        with self.writing():
            image = self.image_of(page) or self._add_image(page)
            sets_checked = checked != self.on_image(image).checked
            made = datetime.now(UTC).isoformat(timespec="seconds")
            abandon = f"UPDATE steps SET standing = 'abandoned' WHERE standing = 'undone' AND {_OWN_STEPS}"
            self._rows(abandon, tab, inherited)
            step = image.id, made, summary, checked, to_json(changes).decode(), tab, sets_checked
            self._rows("INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, 'done', ?, ?)", *step)

    def _add_image(self, page: StoredPage) -> Image:
        ref, size = page.ref, (page.result.width, page.result.height)
        row = ref.location, ref.page, *size, ref.fingerprint, "", page.identity, page.content, record_key(ref)
        self._rows("INSERT INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        return self.images("id = last_insert_rowid()")[0]

    def undo(self, tab: str = "", inherited: int = 0) -> Step | None:
        """Takes back the tab's latest step, on whichever page it was. Raises ConflictError."""
        return self._turn("done", "undone", "DESC", tab, inherited)

    def redo(self, tab: str = "", inherited: int = 0) -> Step | None:
        return self._turn("undone", "done", "ASC", tab, inherited)

    def _turn(self, before: str, after: str, order: str, tab: str, inherited: int) -> Step | None:
        query = (
            "SELECT id, image_id, summary, changes, sets_checked FROM steps"
            f" WHERE standing = ? AND {_OWN_STEPS} ORDER BY id {order} LIMIT 1"
        )
        if not self.latest_step():  # Looking leaves no file behind.
            return None
        with self.writing():
            for number, image_id, summary, changes, sets_checked in self._rows(query, before, tab, inherited):
                keys = list(msgspec.json.decode(changes))
                later = f"SELECT changes, sets_checked {_STEPS_ON_IMAGE} AND id > ?"
                for others, also_sets in self._rows(later, image_id, number):
                    if (sets_checked and also_sets) or not set(keys).isdisjoint(msgspec.json.decode(others)):
                        raise ConflictError(f'"{summary}" has since been changed in another tab')
                [image] = self.images("id = ?", image_id)
                step = Step(summary, self._page_ids(image.identity), self.on_image(image))
                self._rows("UPDATE steps SET standing = ? WHERE id = ?", after, number)
                return step
        return None

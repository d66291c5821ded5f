"""What people decided about groups: a log of steps that only grows, in a file of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import msgspec

from foliolens.errors import UsageError
from foliolens.groups.files import SideFile
from foliolens.groups.members import Anchor
from foliolens.jsonlines import to_json
from foliolens.runs.decisions import ConflictError


@dataclass(frozen=True)
class Hold:
    """Findings that stay in a group, whatever the machine says of them later. A step is a list of these."""

    group: str
    members: Sequence[Anchor]
    confirmed: bool | None = None
    """None leaves each member as it was."""
    name: str | None = None
    """None leaves the group's name as it was, and the empty name takes it away."""


class GroupDecisions(SideFile):
    name = "group-decisions.sqlite"
    schema = """
    CREATE TABLE IF NOT EXISTS steps (
        id INTEGER PRIMARY KEY,
        made TEXT NOT NULL,
        tab TEXT NOT NULL,  -- of the review app: each undoes only its own steps
        summary TEXT NOT NULL,
        holds TEXT NOT NULL,
        standing TEXT NOT NULL DEFAULT 'done'  -- 'undone'; 'abandoned' once it can no longer be redone
    );
    """

    def holds(self) -> list[Hold]:
        """Oldest first; a later one overrides an earlier."""
        return self._holds("standing = 'done'")

    def _holds(self, where: str, *values: object) -> list[Hold]:
        steps = self.rows(f"SELECT holds FROM steps WHERE {where} ORDER BY id", *values)
        try:
            return [hold for (holds,) in steps for hold in msgspec.json.decode(holds, type=list[Hold])]
        except msgspec.DecodeError as error:
            raise UsageError(f"cannot use {self.path}: {error}") from error

    def save(self, holds: Sequence[Hold], summary: str, tab: str) -> None:
        made = datetime.now(UTC).isoformat(timespec="seconds")
        with self.writing() as connection:
            connection.execute(
                "UPDATE steps SET standing = 'abandoned' WHERE standing = 'undone' AND tab = ?", (tab,)
            )
            connection.execute(
                "INSERT INTO steps (made, tab, summary, holds) VALUES (?, ?, ?, ?)",
                (made, tab, summary, to_json(holds).decode()),
            )

    def undo(self, tab: str) -> str | None:
        """The summary of the step that was taken back; None where there was none."""
        return self._turn(tab, "done", "undone", "DESC")

    def redo(self, tab: str) -> str | None:
        return self._turn(tab, "undone", "done", "ASC")

    def _turn(self, tab: str, before: str, after: str, order: str) -> str | None:
        query = f"SELECT id, summary FROM steps WHERE tab = ? AND standing = ? ORDER BY id {order} LIMIT 1"
        for number, summary in self.rows(query, tab, before):
            own, later = self._holds("id = ?", number), self._holds("id > ? AND standing = 'done'", number)
            if {hold.group for hold in own} & {hold.group for hold in later}:
                raise ConflictError(
                    "that group has since been changed in another tab; undo that change first"
                )
            with self.writing() as connection:
                connection.execute("UPDATE steps SET standing = ? WHERE id = ?", (after, number))
            return str(summary)
        return None

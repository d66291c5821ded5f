"""The model and settings that a run's pages were read with."""

import sqlite3
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from foliolens.runs.addresses import Relocation
from foliolens.runs.identity import content_of, digest_of
from foliolens.settings import Settings
from foliolens.sources.refs import PageRef


@dataclass(frozen=True)
class Setup:
    settings: Settings
    model_id: str
    reference_digests: str
    """Of the contents of the masks and references that the options name, so that they may move."""

    @staticmethod
    def of(settings: Settings, model_id: str) -> "Setup":
        files = [file for file in settings.reference_stamps() if Path(file).is_file()]
        return Setup(settings, model_id, digest_of([content_of(PageRef(f, f)).digest for f in files]))

    def difference(self, new: "Setup") -> str | None:
        """What this one has and `new` has not, to follow "made with"; None if both give the same results."""
        if self.model_id != new.model_id:
            return f"the model {self.model_id}, not {new.model_id}"
        was, given = self._options(), new._options()
        if changes := [f"{name} {was[name]}, not {given[name]}" for name in was if was[name] != given[name]]:
            return "other settings: " + "; ".join(changes)
        if self.reference_digests != new.reference_digests:
            return "another mask or reference file"
        return None

    def _options(self) -> dict[str, Any]:
        options = asdict(self.settings.options)
        return options | {name: options[name] and "given" for name in self.settings.analysis.file_options}

    def save(self, connection: sqlite3.Connection, number: int | None = None) -> int:
        """Gives its id, which is new unless `number` is given."""
        row = number, self.settings.to_json().decode(), self.model_id, self.reference_digests
        return connection.execute("REPLACE INTO setups VALUES (?, ?, ?, ?)", row).lastrowid or 0


def read_setups(connection: sqlite3.Connection, relocation: Relocation | None = None) -> dict[int, Setup]:
    setups = {}
    for number, stored, model_id, digests in connection.execute("SELECT * FROM setups").fetchall():
        settings = Settings.from_json(stored)
        setups[number] = Setup(relocation.settings(settings) if relocation else settings, model_id, digests)
    return setups

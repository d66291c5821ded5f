"""The labelled pages and the transcribed poems behind the verse figures."""

import csv
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from datasets import DATA, GATHERED
from foliolens.findings import Box
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples

SET_ASIDE_TITLES = ("Egyptian Gazette", "Cambridge Chronicle", "Blue Mountain Echo", "The Antiquary")
"""Of more.csv. Their errors were not studied, and no score was fitted to them."""
_OTHER_SETS = {
    "periodical": ("L'Illustration", "Little Folks", "The American Missionary", "The Continental", "The Antiq"),
    "clipping": ("Trove article", "Vicksburg"),
    "book": ("NuBIS",),
}


def _rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def network_folds() -> dict[str, int]:
    """For each title that the networks were trained on, the fold whose networks did not see it."""
    return {row["group"]: int(row["fold"]) for row in _rows(DATA / "verse" / "labels.csv")}


def labelled_pages() -> list[Example]:
    """The pages that the networks were trained on, and a few that may only be measured on."""
    return read_examples(DATA / "verse" / "labels.csv", "verse")


def further_pages(name: str = "more") -> list[Example]:
    """From `python -m datasets verse/more verse/ordinary`. On most, only the findings were checked."""
    examples = []
    for example in read_examples(GATHERED / "verse" / f"{name}.csv", "verse"):
        record = example.ref.record
        kind = next((kind for kind, titles in _OTHER_SETS.items() if example.group.startswith(titles)), None)
        examples.append(
            replace(
                example,
                ref=replace(example.ref, record=record | {"set": kind or "newspaper"}),
                partial=record["checked"] != "whole",
                rejected=tuple(Box(*box) for box in json.loads(record.get("false_boxes", "[]"))),
            )
        )
    return examples


def transcribed_poems(set_aside: bool) -> list[dict[str, str]]:
    """Every other row of poems.csv: the half that was set aside, or the half whose errors were studied."""
    return _rows(DATA / "verse" / "poems.csv")[set_aside::2]

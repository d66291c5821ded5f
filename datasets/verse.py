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

_FOLDS = {
    "Beaver County News": 0, "The Stars and Stripes": 1, "Little Folks": 2, "The Continental Monthly": 3,
    "NuBIS": 3, "L'Illustration": 4, "The American Missionary": 4, "New-Yorker Staats-Zeitung": 4,
    "Vicksburg Daily Times": 4, "Feuille d'Avis de Lausanne": 4,
    "Blackwood's Edinburgh Magazine": 0, "Distruzione": 2,
}  # fmt: skip
"""The other titles of more.csv and fresh.csv are set aside: no error was studied, nor any score fitted."""
_ALSO_STUDIED = "park_1292_0", "kkh_kkh_18360720_p4_0", "prairie_p045_0"
"""Besides every other poem."""
CREDITS = {
    **dict.fromkeys(
        ("chic_18560503_p1_0", "chic_18560510_p2_0", "chic_18560517_p1_0", "chic_18560517_p1_1",
         "chic_18560524_p1_0", "chic_18560524_p2_0"),
        "For the Journal",
    ),
    "intl_p541_0": "From the Southern Literary Messenger", "oreg_19091231_0": "Woman's Home Companion",
    "oreg_19091231_2": "Chicago News", "ydn_94987_17_0": "Argo",
}  # fmt: skip
"""Of the transcribed poems that have one, by their file's stem. Model-labelled."""
_OTHER_SETS = {
    "periodical": (
        "L'Illustration",
        "Little Folks",
        "The American Missionary",
        "The Continental",
        "The Antiq",
    ),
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
    """From `python -m datasets verse/NAME`, such as `more` or `fresh`. Some pages are partly checked.

    A page's `fold` is that of the model which never saw its title; None where the shipped one did not.
    """
    examples = []
    for example in read_examples(GATHERED / "verse" / f"{name}.csv", "verse"):
        title = example.group.partition(" ")[0] if example.group.startswith("NuBIS") else example.group
        record = example.ref.record
        kind = next((kind for kind, titles in _OTHER_SETS.items() if example.group.startswith(titles)), None)
        examples.append(
            replace(
                example,
                ref=replace(example.ref, record=record | {"set": kind or "newspaper"}),
                fold=network_folds().get(title, _FOLDS.get(title)),
                partial=record["checked"] != "whole",
                rejected=tuple(Box(*box) for box in json.loads(record.get("false_boxes", "[]"))),
            )
        )
    return examples


def transcribed_poems(set_aside: bool) -> list[dict[str, str]]:
    """The rows of poems.csv that were set aside, or those whose errors were studied."""
    rows = enumerate(_rows(DATA / "verse" / "poems.csv"))
    return [row for at, row in rows if set_aside == (at % 2 and Path(row["file"]).stem not in _ALSO_STUDIED)]

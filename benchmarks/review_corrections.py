"""What a round of corrections gains on titles that the model has not seen.

python -m benchmarks.review_corrections

The corrections are simulated from the model-labelled boxes. Every second page of a title is scanned and
corrected through the app's own actions; a model trained on that run then scans the other pages. The halves
then change places, so that each page is scored before and after, and never by a model that learned from it.
No text is read.
"""

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import foliolens
from datasets import DATA
from datasets.held_out import verse_model_without
from foliolens.learning.metrics import match_boxes
from foliolens.learning.models import Model, save_model
from foliolens.review.actions import Action
from foliolens.review.open_run import OpenRun
from foliolens.runs.reviewed import decision_counts, reviewed_examples
from foliolens.runs.store import Run
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.evaluation import ReadPage, per_poem
from foliolens.verse.options import VerseOptions
from foliolens.verse.training import adapt

TITLES = "Chicopee Weekly Journal", "Pontenovu (booklet)", "Punch"
"""The newspaper, the book and the periodical with the most labelled poems."""


def scan(pages: Sequence[Example], model: Model, folder: Path) -> list[ReadPage]:
    save_model(model, folder.with_suffix(".npz"))
    files = [page.ref.location for page in pages]
    results = foliolens.scan(
        files, "verse", model=folder.with_suffix(".npz"), run=folder, jobs=1, text="none"
    )
    found = {result.source: result.findings for result in results}
    return [ReadPage(page, found[page.ref.location]) for page in pages]


def correct(folder: Path, pages: Sequence[Example]) -> None:
    """As a reviewer would: rejects what is wrong, draws what was missed, and marks the page as checked."""
    with OpenRun(folder) as opened:
        for number, page in enumerate(pages, 1):
            card, poems = opened.detail(number).card, page.boxes or ()
            right = dict(match_boxes([place.box for place in card.places], poems))
            actions: list[dict[str, Any]] = [
                *(
                    {"verb": "reject", "key": place.key}
                    for i, place in enumerate(card.places)
                    if i not in right
                ),
                *(
                    {"verb": "draw", "box": box, "label": "verse"}
                    for i, box in enumerate(poems)
                    if i not in right.values()
                ),
                {"verb": "check"},
            ]
            for action in actions:
                opened.decide(number, Action(version=card.page.version, **action))


def one_round(pages: Sequence[Example], folder: Path) -> tuple[list[ReadPage], list[ReadPage], Counter[str]]:
    assert pages[0].fold is not None
    start = verse_model_without(pages[0].fold)
    before, after, decisions = [], [], Counter[str]()
    for half in (0, 1):
        reviewed = folder / f"reviewed-{half}"
        before += scan(pages[half::2], start, reviewed)
        correct(reviewed, pages[half::2])
        with Run(reviewed) as run:
            decisions.update(decision_counts(run))
            adapted = adapt(start, reviewed_examples(run), VerseOptions(text="none")).model
        after += scan(pages[1 - half :: 2], adapted, folder / f"after-{half}")
    return before, after, decisions


def _show(name: str, before: Sequence[ReadPage], after: Sequence[ReadPage]) -> None:
    print(name)
    for when, pages in (("before", before), ("after", after)):
        precision, recall = per_poem(pages, threshold=0)  # A scan reports only what passes its threshold.
        print(f"  {when:<7}precision {precision}, recall {recall}", flush=True)


def main() -> None:
    examples = read_examples(DATA / "verse/labels.csv", "verse")
    all_before, all_after = [], []
    for title in TITLES:
        with tempfile.TemporaryDirectory() as folder:
            before, after, decisions = one_round(
                [one for one in examples if one.group == title], Path(folder)
            )
        _show(f"{title}; simulated decisions: {dict(decisions)}", before, after)
        all_before += before
        all_after += after
    _show("All three", all_before, all_after)


if __name__ == "__main__":
    main()

"""Accuracy of the default verse method on titles that it never saw, beside the published method."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.held_out import verse_model_without
from datasets.verse import further_pages, labelled_pages
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.evaluation import ReadPage, is_known_wrong, measures
from foliolens.verse.finder import VerseFinder
from foliolens.verse.options import VerseOptions
from foliolens.verse.published import method as verse_published
from foliolens.verse.training import ExaminedPage, examine

_SCORE_BANDS = (0, 0.2, 0.5, 0.8, 0.95, 1.01)
_THRESHOLDS = 0.2, 0.5, 0.8
_DEFAULT = 0.5


@cache
def _finder(fold: int | None) -> VerseFinder:
    return VerseFinder(verse_model_without(fold))


def examined(examples: Sequence[Example]) -> list[ExaminedPage]:
    return [examine(_finder(example.fold), example) for example in examples]


def show(name: str, pages: Sequence[ReadPage], threshold: float = _DEFAULT) -> None:
    """Findings that match no box on a partly checked page are counted apart, as unlabelled."""
    figures = [f"{measure} {value}" for measure, value in measures(pages, threshold).items() if value.count]
    false = unlabelled = 0
    for page in pages:
        boxes = page.boxes(threshold)
        matched = dict(match_boxes(boxes, page.example.boxes or ()))
        wrong = [is_known_wrong(box, page.example) for at, box in enumerate(boxes) if at not in matched]
        false, unlabelled = false + sum(wrong), unlabelled + wrong.count(False)
    counts = f"{len(pages)} pages, {false} false and {unlabelled} unlabelled findings"
    print(f"{name}, threshold {threshold}: {'; '.join([counts, *figures])}", flush=True)


def show_calibration(pages: Sequence[ReadPage]) -> None:
    scores, right = [], []
    for page in pages:
        matched = dict(match_boxes(page.boxes(0), page.example.boxes or ()))
        for index, found in enumerate(page.findings):
            if index in matched or is_known_wrong(found.box, page.example):
                scores.append(found.score)
                right.append(index in matched)
    bands = np.digitize(scores, _SCORE_BANDS)
    for band in sorted(set(bands)):
        share = proportion(np.array(right)[bands == band].sum(), (bands == band).sum())
        print(f"scores from {_SCORE_BANDS[band - 1]}: right {share}")


def show_sets(name: str, pages: Sequence[ExaminedPage]) -> None:
    """With the text's cues, and by the layout alone as under `--text none`."""
    read = [page.read() for page in pages]
    show(f"{name}, newspapers", [page for page in read if page.example.ref.record["set"] == "newspaper"])
    for threshold in _THRESHOLDS:
        show(name, read, threshold)
    unread = [page.read(replace(page.scorer, text_weights=None)) for page in pages]
    show(
        f"{name}, newspapers, no text",
        [page for page in unread if page.example.ref.record["set"] == "newspaper"],
    )
    show(f"{name}, no text", unread)


def studied() -> None:
    """Titles whose errors were studied, each read by the model of a fold without it."""
    first = examined(labelled_pages())
    more = examined([example for example in further_pages() if example.fold is not None])
    show_sets("labels.csv", first)
    show_sets("more.csv", more)
    show_calibration([page.read() for page in (*first, *more)])


def set_aside() -> None:
    """Titles and pages whose errors were not studied."""
    show_sets("other titles", examined([example for example in further_pages() if example.fold is None]))
    show_sets("ordinary pages", examined(further_pages("ordinary")))


def snippets() -> None:
    examples = read_examples(DATA / "verse" / "snippet-labels.csv", "verse")
    pages = [page.read() for page in examined([replace(example, fold=None) for example in examples])]
    print(
        "snippets:",
        "; ".join(f"{name} {value}" for name, value in measures(pages, _DEFAULT).items() if value.count),
    )


def published() -> None:
    report = verse_published.evaluate(labelled_pages(), None, VerseOptions())
    print("published, all pages:", "; ".join(f"{name} {value}" for name, value in report.figures.items()))
    for name, _, *figures in report.tables[0].rows:
        print(f"published, {name}:", "; ".join(map(str, figures)))


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(studied, set_aside, snippets, published)


if __name__ == "__main__":
    main()

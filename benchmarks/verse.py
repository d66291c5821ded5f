"""Accuracy of the default verse method on titles that it never saw.

The published method's figures on the same pages are from `published.verse_tables`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.held_out import verse_model_without
from datasets.verse import further_pages, labelled_pages
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples
from foliolens.verse.evaluation import ReadPage, has_boxes, is_known_wrong, measures
from foliolens.verse.finder import VerseFinder, as_findings, examine_page

_SCORE_BANDS = (0, 0.2, 0.5, 0.8, 0.95, 1.01)
_THRESHOLDS = 0.2, 0.5, 0.8
_DEFAULT = 0.5


@cache
def _finder(fold: int | None) -> VerseFinder:
    return VerseFinder(verse_model_without(fold))


class Judged(NamedTuple):
    """A page's findings at any score."""

    read: ReadPage
    unread: ReadPage
    """By the layout alone, as under `--text none`."""


def judged(examples: Sequence[Example]) -> list[Judged]:
    pages = []
    for example in examples:
        finder, picture = _finder(example.fold), open_page(example.ref)
        examined = examine_page(picture, finder.networks)
        read = [candidate for candidate, _ in finder.blocks(picture, examined)]
        both = (ReadPage(example, as_findings(own, finder.scorer)) for own in (read, examined.candidates))
        pages.append(Judged(*both))
    return pages


def newspapers(pages: Sequence[ReadPage]) -> list[ReadPage]:
    return [page for page in pages if page.example.ref.record["set"] == "newspaper"]


def show(name: str, pages: Sequence[ReadPage], threshold: float = _DEFAULT) -> None:
    """Findings that match no box on a partly checked page are counted apart, as unlabelled."""
    figures = [f"{measure} {value}" for measure, value in measures(pages, threshold).items() if value.count]
    false = unlabelled = 0
    for page in (page for page in pages if has_boxes(page.example)):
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


def studied() -> None:
    """Titles whose errors were studied, each read by the model of a fold without it."""
    read, unread = zip(*judged(labelled_pages()), strict=True)
    further = [page.read for page in judged([page for page in further_pages() if page.fold is not None])]
    show("newspaper pages", newspapers(read))
    for threshold in _THRESHOLDS:
        show("all pages", read, threshold)
    show("all pages, --text none", unread)
    show("further pages", further)
    show_calibration([*read, *further])


def set_aside() -> None:
    """Newspaper pages whose errors were not studied."""
    others = [page for page in further_pages() if page.fold is None and page.ref.record["set"] == "newspaper"]
    show("newspaper pages set aside", [page.read for page in judged([*others, *further_pages("ordinary")])])


def snippets() -> None:
    examples = read_examples(DATA / "verse" / "snippet-labels.csv", "verse")
    show("snippets", [page.read for page in judged([replace(example, fold=None) for example in examples])])


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(studied, set_aside, snippets)


if __name__ == "__main__":
    main()

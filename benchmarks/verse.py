"""Accuracy of the default verse method on titles that it never saw, beside the published method."""

from collections.abc import Sequence

import numpy as np

from datasets import DATA
from datasets.held_out import examine_unseen
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.learning.models import shipped_model
from foliolens.training import read_examples
from foliolens.verse.evaluation import ReadPage, measures
from foliolens.verse.finder import SHIPPED
from foliolens.verse.options import VerseOptions
from foliolens.verse.published import method as verse_published

_SCORE_BANDS = (0, 0.2, 0.5, 0.8, 0.95, 1.01)


def show(name: str, pages: Sequence[ReadPage], threshold: float) -> None:
    figures = (f"{measure} {value}" for measure, value in measures(pages, threshold).items() if value.count)
    print(f"{name}, threshold {threshold}: {'; '.join(figures)}")


def show_calibration(pages: Sequence[ReadPage]) -> None:
    scores, right = [], []
    for page in pages:
        matched = dict(match_boxes(page.boxes(0), page.example.boxes or ()))
        scores += [finding.score for finding in page.findings]
        right += [index in matched for index in range(len(page.findings))]
    bands = np.digitize(scores, _SCORE_BANDS)
    for band in sorted(set(bands)):
        share = proportion(np.array(right)[bands == band].sum(), (bands == band).sum())
        print(f"scores from {_SCORE_BANDS[band - 1]}: right {share}")


def main() -> None:
    model = shipped_model(SHIPPED)
    threshold = model.metadata["threshold"]
    examples, snippets = (
        read_examples(DATA / "verse" / table, "verse") for table in ("labels.csv", "snippet-labels.csv")
    )
    pages = [page.read() for page in examine_unseen(examples)]
    for kind in ("newspaper", "periodical", "book"):
        show(kind, [page for page in pages if page.example.ref.record["set"] == kind], threshold)
    for other in (0.2, threshold, 0.8):
        show("all pages", pages, other)
    show_calibration(pages)
    show("snippets", [page.read() for page in examine_unseen(snippets)], threshold)
    published = verse_published.evaluate(examples, None, VerseOptions())
    print("published, all pages:", "; ".join(f"{name} {value}" for name, value in published.figures.items()))
    for name, _, *figures in published.tables[0].rows:
        print(f"published, {name}:", "; ".join(map(str, figures)))


if __name__ == "__main__":
    main()

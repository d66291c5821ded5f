"""The published verse and material methods: the papers' tables, every variant, and the values left open."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from unittest.mock import patch

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.published import VARIANTS, describe_every_variant, labelled
from foliolens import evaluate
from foliolens.cli.reports import print_report
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.material.evaluation import TWO_SUPPORTS
from foliolens.material.published import spectra
from foliolens.material.published.dictionary import Dictionary
from foliolens.material.published.identifier import fragments_of
from foliolens.material.published.surface import Sampling, UnsampledError, sample_surface
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.published import binarization, classifiers, features, page, snippets
from foliolens.verse.published.binarization import Gaussian
from foliolens.verse.published.detector import Variant
from foliolens.verse.published.method.pages import snippet_label
from foliolens.verse.published.method.protocol import cross_validate
from foliolens.verse.published.method.training import report_by_fold

Change = AbstractContextManager[object]


def verse_tables() -> None:
    for table in ("labels.csv", "snippet-labels.csv"):
        print_report(evaluate("verse", DATA / "verse" / table, method="published"), as_json=False)


def material_tables() -> None:
    print_report(evaluate("material", DATA / "material" / "labels.csv", method="published"), as_json=False)


def verse_variants() -> None:
    pages = describe_every_variant(labelled("verse"))
    for variant in VARIANTS:
        print(variant)
        for folds, outcome in cross_validate(pages, variant).items():
            print(f"  snippets, {folds}: precision {outcome.precision}, recall {outcome.recall}")
        report = report_by_fold(pages, variant, None)
        assert report is not None
        print("  pages, by title:", ", ".join(f"{name} {value}" for name, value in report.figures.items()))


def centre_by_deviations(dark: Gaussian, light: Gaussian) -> float:
    return (dark.mean * light.deviation + light.mean * dark.deviation) / (dark.deviation + light.deviation)


def centre_by_shares(dark: Gaussian, light: Gaussian) -> float:
    return dark.mean * dark.weight + light.mean * light.weight


def other_centres() -> Iterator[tuple[str, Change]]:
    yield "as shipped", nullcontext()
    for centre in (centre_by_deviations, centre_by_shares):
        yield centre.__name__, patch.object(binarization, "mixture_centre", centre)


def other_values(module: object, name: str, *values: float) -> Iterator[tuple[str, Change]]:
    return ((f"{name} {value}", patch.object(module, name, value)) for value in values)


def poems_in_a_column(example: Example, picture: Picture) -> int:
    """Poems that lie within one column's snippets, and span about half of their width or more."""
    cut = [snippet.place.box for snippet in snippets.segment_page(picture)]
    return sum(
        any(
            box.intersection(poem).h and box.intersection(poem).w >= 0.9 * poem.w and poem.w >= 0.45 * box.w
            for box in cut
        )
        for poem in example.boxes or ()
    )


class ReducedPage(ArrayPicture):
    """A page that keeps its own size but only its working pixels, so that it is decoded once."""

    def __init__(self, picture: Picture) -> None:
        super().__init__(snippets.working_page(picture))
        self.width, self.height = picture.width, picture.height


def verse_choices() -> None:
    pages = [(example, ReducedPage(open_page(example.ref))) for example in labelled("verse")]
    with_verse = [(example, picture) for example, picture in pages if example.boxes]
    print(f"Poems that fit a column, of {sum(len(example.boxes or ()) for example, _ in with_verse)}")
    upright = ("no lean correction", patch.object(snippets, "measure_lean", return_value=0.0))
    for name, change in (*other_centres(), *other_values(page, "TOO_BRIGHT", 0, 255), upright):
        with change:
            print(f"  {name}: {sum(poems_in_a_column(*pair) for pair in with_verse)}", flush=True)

    cut = [(example, snippet) for example, picture in pages for snippet in snippets.segment_page(picture)]
    labels = np.array([snippet_label(snippet.place.box, example) for example, snippet in cut])
    poems, others = (np.flatnonzero(labels == side) for side in (True, False))
    drawn = np.r_[poems, np.random.default_rng(0).choice(others, 2 * len(poems), replace=False)]
    is_verse, folds = labels[drawn].astype(bool), np.array([cut[index][0].fold for index in drawn])
    print(f"Area under the ROC curve in folds by title, on {len(drawn)} snippets, a third with verse")
    for name, change in (
        *other_centres(),
        *other_values(features, "SOLID_ROW_OBJECTS", 0.05, 0.2, 0.5),
        *other_values(features, "STRAY_COLUMN_WHITE", 0.9, 0.99),
        *other_values(classifiers, "WEIGHT_DECAY", 0.03, 3.0),
    ):
        with change:
            rows = features.describe_snippets(
                [cut[index][1].pixels for index in drawn], Variant().preparation
            )
            scores = np.zeros(len(drawn))
            for test in (folds == fold for fold in np.unique(folds)):
                scores[test] = classifiers.Perceptron.fit(rows[~test], is_verse[~test]).score(rows[test])
        print(f"  {name}: {roc_auc_score(is_verse, scores):.3f}", flush=True)


def material_alternatives(spectrum: spectra.Spectrum) -> dict[str, spectra.Floats]:
    log_magnitude, grid = spectra.log_spectrum(spectrum), Sampling().grid
    with patch.object(spectra, "RING_REACH", 2**0.5):
        to_the_corners = spectra.ring_means(log_magnitude)
    return {
        "grid means of log(1 + x)": spectra.grid_means(log_magnitude, grid),
        "grid means of log(x)": spectra.grid_means(np.log(np.abs(spectrum) + 1e-6), grid),
        "means of rings to the edge": spectra.ring_means(log_magnitude),
        "means of rings to the corners": to_the_corners,
    }


def material_choices() -> None:
    examples, vectors = [], []
    for example in (example for example in labelled("material") if example.label in TWO_SUPPORTS):
        picture = open_page(example.ref)
        try:
            samples = sample_surface(picture, fragments_of(picture)[0], Sampling()).pixels
        except UnsampledError:
            continue
        spectrum = spectra.centred_spectrum(spectra.saturation(samples))
        examples.append(example)
        vectors.append(material_alternatives(spectrum))
    labels = np.repeat([example.label for example in examples], Sampling().sample_count)
    folds = np.repeat([example.fold for example in examples], Sampling().sample_count)
    print(f"Samples right in folds by collection, from {len(examples)} fragments")
    for name in vectors[0]:
        rows, right = np.concatenate([one[name] for one in vectors]), 0
        for test in (folds == fold for fold in np.unique(folds)):
            dictionary = Dictionary(rows[~test], labels[~test])
            votes = np.array(dictionary.materials)[dictionary.distances(rows[test]).argmin(axis=1)]
            right += (votes == labels[test]).sum()
        print(f"  {name}: {right / len(labels):.1%}")


def main() -> None:
    run_parts(verse_tables, verse_variants, verse_choices, material_tables, material_choices)


if __name__ == "__main__":
    main()

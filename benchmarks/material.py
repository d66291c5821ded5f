"""The default material method: accuracy by fold, what changes its answers, and what it refuses."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.material_changes import CHANGES, Photograph, spoilt_copies, typical_colours
from benchmarks.other_things import FOR_TESTING, everyday_photographs
from benchmarks.shared import run_parts
from datasets import DATA
from datasets.held_out import material_model_without
from foliolens.findings import UNDETERMINED
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.imaging.reader import open_picture
from foliolens.learning.metrics import proportion
from foliolens.material.evaluation import Answer, label_of, measure
from foliolens.material.fragments import find_fragments
from foliolens.material.identifier import SurfaceReader, identify_support, reader_of
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples

SCROLLS = "IAA Dead Sea Scrolls"


def labelled() -> list[Example]:
    return read_examples(DATA / "material" / "labels.csv", "material")


def show(title: str, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
    truth, labels = [example.label for example in examples], [label_of(answer) for answer in answers]
    print(f"\n{title}")
    for name, figure in measure(truth, answers).items():
        print(f"  {name}: {figure}")
    for label in sorted(set(truth)):
        print(
            f"  {label}:", dict(Counter(got for own, got in zip(truth, labels, strict=True) if own == label))
        )
    scrolls = [(one.label, got) for one, got in zip(examples, labels, strict=True) if one.group == SCROLLS]
    print("  Scrolls:", dict(Counter("right" if own == got else got for own, got in scrolls)), flush=True)


def first_in_ranking(answer: Answer) -> Answer:
    """The answer as it would be if the method never declined."""
    ranking = answer.evidence.ranking if answer else ()
    return replace(answer, label=ranking[0].label) if answer and ranking else answer


@cache
def reader_without(fold: int | None) -> SurfaceReader:
    return reader_of(material_model_without(fold))


def largest(picture: Picture, fold: int | None = None) -> Answer:
    return identify_support(picture, find_fragments(picture)[0], reader_without(fold))


@cache
def plain_answers() -> list[Answer]:
    return [largest(open_picture(Path(example.ref.location)), example.fold) for example in labelled()]


def accuracy() -> None:
    show("Default", labelled(), plain_answers())
    show("First in the ranking", labelled(), list(map(first_in_ranking, plain_answers())))


def without_colour() -> None:
    examples = labelled()
    greys = ((open_picture(Path(one.ref.location)).grey().pixels, one.fold) for one in examples)
    show("Greyscale", examples, [largest(ArrayPicture(grey), fold) for grey, fold in greys])
    bands = sorted((DATA / "ink" / "dss").glob("*/*_924nm.tif"))
    unseen = next(one.fold for one in examples if one.group == SCROLLS)
    for name, fold in (("collection unseen", unseen), ("shipped", None)):
        answers = [largest(open_picture(band), fold) for band in bands]
        print(f"Infrared parchment Scrolls, {name}:", dict(Counter(map(label_of, answers))))


def invariance() -> None:
    photographs = [Photograph(example) for example in labelled()]
    colours = typical_colours(photographs)
    for name, change in CHANGES.items():
        counts: Counter[str] = Counter()
        rng = np.random.default_rng(0)
        for own, before in zip(photographs, plain_answers(), strict=True):
            others = [other for other in photographs if other.label != own.label]
            other = others[rng.integers(len(others))]
            after = largest(ArrayPicture(change(own, other, colours)), own.example.fold)
            labels = {label_of(before), label_of(after)}
            firsts = {label_of(first_in_ranking(answer)) for answer in (before, after)}
            counts["changed"] += len(labels) == 2
            counts["to another support"] += len(labels - {UNDETERMINED}) == 2
            counts["first in the ranking changed"] += len(firsts) == 2
            counts["right"] += label_of(after) == own.label
            counts["wrong"] += label_of(after) not in (own.label, UNDETERMINED)
        figures = (f"{kind} {proportion(count, len(photographs))}" for kind, count in counts.items())
        print(f"{name}:", "; ".join(figures), flush=True)


def refusals() -> None:
    kinds = {"everyday": list(everyday_photographs())}
    for example in labelled()[::12]:
        for kind, pixels in spoilt_copies(Photograph(example)).items():
            kinds.setdefault(kind, []).append(ArrayPicture(pixels))
    for kind, pictures in kinds.items():
        show_refused(kind, pictures)


def textures() -> None:
    show_refused("textures of stone, metal, wood and cloth", FOR_TESTING.pictures())


def show_refused(kind: str, pictures: Sequence[Picture]) -> None:
    labels = [label_of(largest(picture)) for picture in pictures]
    print(f"Undetermined, {kind}: {proportion(labels.count(UNDETERMINED), len(labels))}", flush=True)


def main() -> None:
    run_parts(accuracy, refusals, without_colour, invariance, textures)


if __name__ == "__main__":
    main()

"""The default material method on collections it never saw: accuracy, what changes an answer, refusals."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.material_changes import GREY, OTHER_CHANGES, OVERWRITTEN, Change, spoilt_copies
from benchmarks.shared import run_parts
from datasets.held_out import material_model_without, whole_material_model_without
from datasets.material.other_things import FOR_TESTING, everyday_photographs
from datasets.material.photographs import (
    OTHER_THINGS,
    SCROLLS,
    core,
    infrared_scrolls,
    is_early_paper,
    is_left_out,
    later,
    picture_of,
    shippable,
    written_areas,
)
from foliolens.findings import UNDETERMINED
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.learning.metrics import proportion
from foliolens.material.evaluation import NO_SUPPORT, Answer, label_of, measure
from foliolens.material.fragments import find_fragments
from foliolens.material.identifier import SurfaceReader, identify_support, reader_of
from foliolens.sources.tables.examples import Example

_SCORE_BANDS = (0.5, 0.7, 0.9, 0.97, 1.01)


def show(title: str, examples: Sequence[Example], answers: Sequence[Answer]) -> None:
    truth, labels = np.array([one.label for one in examples]), np.array(list(map(label_of, answers)))
    print(f"\n{title}")
    for name, figure in measure(truth.tolist(), answers).items():
        print(f"  {name}: {figure}")
    for label in sorted(set(truth)):
        print(f"  {label}:", dict(Counter(labels[truth == label].tolist())))
    early = labels[list(map(is_early_paper, examples))]
    print("  handwritten paper from before 1600:", dict(Counter(early.tolist())), flush=True)


def first_in_ranking(answer: Answer) -> Answer:
    """The answer as it would be if the method never declined."""
    ranking = answer.evidence.ranking if answer else ()
    return replace(answer, label=ranking[0].label) if answer and ranking else answer


@cache
def reader_without(left_out: str | None) -> SurfaceReader:
    """None for the shipped model."""
    return reader_of(whole_material_model_without(left_out) if left_out else material_model_without(None))


def largest(picture: Picture, reader: SurfaceReader) -> Answer:
    return identify_support(picture, find_fragments(picture)[0], reader)


@cache
def unseen(left_out: str) -> tuple[list[Example], list[Answer]]:
    """The photographs that a model never saw, and its answers."""
    examples = [example for example in core() + later() if is_left_out(example, left_out)]
    return examples, [largest(picture_of(example), reader_without(left_out)) for example in examples]


def accuracy() -> None:
    examples, answers = unseen("set aside")
    show("Set aside", examples, answers)
    documents = [at for at, example in enumerate(examples) if example.label != NO_SUPPORT]
    show(
        "First in the ranking",
        [examples[at] for at in documents],
        [first_in_ranking(answers[at]) for at in documents],
    )
    scores = np.array([answer.score for answer in answers])
    right = np.array(
        [label_of(first_in_ranking(got)) == one.label for one, got in zip(examples, answers, strict=True)]
    )
    for band in range(1, len(_SCORE_BANDS)):
        own = np.digitize(scores, _SCORE_BANDS) == band
        print(
            f"  mean score {scores[own].mean():.2f}: first is right {proportion(right[own].sum(), own.sum())}"
        )


def measuring_only() -> None:
    """The shipped model, on the documents whose licence kept them out of it. Development figures."""
    examples = [one for one in later() if one.label != NO_SUPPORT and not shippable([one])]
    show("For measuring only", examples, [largest(picture_of(one), reader_without(None)) for one in examples])


def scrolls() -> None:
    examples, reader = [example for example in core() if example.group == SCROLLS], reader_without("Scrolls")
    answers = [largest(picture_of(example), reader) for example in examples]
    show("Scrolls, their collection unseen", examples, answers)
    print("  reasons:", dict(Counter(answer.reason for answer in answers if answer.reason)))
    infrared = [label_of(largest(picture_of(example), reader)) for example in infrared_scrolls()]
    print("  in infrared:", dict(Counter(infrared)))


def other_things() -> None:
    refused = Counter[bool]()
    for family in OTHER_THINGS:
        own = Counter(label_of(answer) == UNDETERMINED for answer in unseen(family)[1])
        print(f"Refused, {family} left out: {proportion(own[True], own.total())}", flush=True)
        refused += own
    print(f"Refused in all: {proportion(refused[True], refused.total())}")


def overwritten() -> None:
    show_changes(OVERWRITTEN)


def without_colour() -> None:
    show_changes(GREY)


def other_changes() -> None:
    show_changes(OTHER_CHANGES)


def show_changes(changes: Mapping[str, Change]) -> None:
    documents = [pair for pair in zip(*unseen("set aside"), strict=True) if pair[0].label != NO_SUPPORT]
    for name, change in changes.items():
        counts: Counter[str] = Counter()
        rng = np.random.default_rng(0)
        for example, before in documents:
            others = [area for area in written_areas() if area.example.label != example.label]
            pixels = change(picture_of(example).colour().pixels, others[rng.integers(len(others))])
            after = label_of(largest(ArrayPicture(pixels), reader_without("set aside")))
            labels = {label_of(before), after}
            counts["changed"] += len(labels) == 2
            counts["to another support"] += len(labels - {UNDETERMINED}) == 2
            counts["right"] += after == example.label
            counts["wrong"] += after not in (example.label, UNDETERMINED)
        figures = (f"{kind} {proportion(count, len(documents))}" for kind, count in counts.items())
        print(f"{name}:", "; ".join(figures), flush=True)


def texture_by_fold() -> None:
    """The tile networks without the whole-object tests, which do not judge papyrus against parchment."""
    readers = {fold: reader_of(material_model_without(fold)) for fold in {one.fold for one in core()}}
    show("Texture alone, by fold", core(), [largest(picture_of(one), readers[one.fold]) for one in core()])


def refusals() -> None:
    kinds = {"everyday": list(everyday_photographs())}
    for area in written_areas()[::12]:
        for kind, pixels in spoilt_copies(area.pixels()).items():
            kinds.setdefault(kind, []).append(ArrayPicture(pixels))
    for kind, pictures in kinds.items():
        show_refused(kind, pictures)


def textures() -> None:
    show_refused("textures of stone, metal, wood and cloth", FOR_TESTING.pictures())


def show_refused(kind: str, pictures: Sequence[Picture]) -> None:
    labels = [label_of(largest(picture, reader_without(None))) for picture in pictures]
    print(f"Undetermined, {kind}: {proportion(labels.count(UNDETERMINED), len(labels))}", flush=True)


def main() -> None:
    run_parts(
        accuracy,
        measuring_only,
        scrolls,
        other_things,
        overwritten,
        without_colour,
        other_changes,
        texture_by_fold,
        refusals,
        textures,
    )


if __name__ == "__main__":
    main()

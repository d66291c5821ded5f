"""The default material method on collections it never saw: accuracy, changes, refusals and measurements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.material_changes import (
    Change,
    detail,
    illustrated,
    in_grey,
    mounted,
    on_real_paper,
    overwritten,
    repaired,
    spoilt_copies,
    web_copy,
)
from benchmarks.material_measurements import moulds_on_jpegs_grid, show_measurements, simulated_moulds
from benchmarks.shared import run_parts
from datasets.held_out import material_model_without, whole_material_model_without
from datasets.material.other_things import everyday_photographs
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
    unseen_collections,
    written_areas,
)
from foliolens.findings import UNDETERMINED, Finding
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.learning.metrics import proportion
from foliolens.material.description import Description, working_sampler
from foliolens.material.evaluation import NO_SUPPORT, SURE, TWO_SUPPORTS, Answer, label_of, measure
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fitting import Specimen
from foliolens.material.fragments import Fragment, find_fragments
from foliolens.material.identifier import SurfaceReader, identify_support, reader_of
from foliolens.material.measuring.record import measured
from foliolens.material.training import fit_reader
from foliolens.material.whole_object import SHEETS
from foliolens.sources.tables.examples import Example

_SCORE_BANDS = (0.5, 0.7, 0.9, 0.97, 1.01)
_OWN_PHOTOGRAPHS = 20


class Read(NamedTuple):
    """A photograph, its largest fragment and the answer on that."""

    example: Example
    fragment: Fragment
    answer: Answer
    description: Description | None


@dataclass(frozen=True)
class RecordingReader(SurfaceReader):
    described: list[Description] = field(default_factory=list)

    def classify(self, fragment: Fragment, description: Description) -> Finding[MaterialEvidence]:
        self.described.append(description)
        return super().classify(fragment, description)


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
def read(location: str, left_out: str | None) -> Read:
    example = _by_location()[location]
    picture = picture_of(example)
    fragment = find_fragments(picture)[0]
    reader = RecordingReader(**vars(reader_without(left_out)))
    answer = identify_support(picture, fragment, reader)
    if example.ref.record.get("line_spacing"):
        answer = measured(answer, working_sampler(picture, fragment), None)
    return Read(example, fragment, answer, next(iter(reader.described), None))


@cache
def _by_location() -> dict[str, Example]:
    return {example.ref.location: example for example in core() + later() + unseen_collections()}


def unseen(left_out: str) -> list[Read]:
    """The photographs that a model never saw."""
    return [read(one.ref.location, left_out) for one in core() + later() if is_left_out(one, left_out)]


def never_shipped() -> list[Read]:
    """The documents whose licence kept them out of the shipped model, read by it."""
    kept_out = (one for one in later() if one.label != NO_SUPPORT and not shippable([one]))
    return [read(one.ref.location, None) for one in kept_out if not is_left_out(one, "set aside")]


def documents(reads: Sequence[Read]) -> list[Read]:
    return [one for one in reads if one.example.label != NO_SUPPORT]


def show_reads(title: str, reads: Sequence[Read]) -> None:
    show(title, [one.example for one in reads], [one.answer for one in reads])


def accuracy() -> None:
    reads = [read(example.ref.location, None) for example in unseen_collections()]
    show_reads("Unseen collections, by the shipped model", reads)


def development() -> None:
    show_reads("Set aside; used in development", reads := unseen("set aside"))
    scores = np.array([one.answer.score for one in documents(reads)])
    right = np.array(
        [label_of(first_in_ranking(one.answer)) == one.example.label for one in documents(reads)]
    )
    print(f"  first in the ranking is right: {proportion(right.sum(), len(right))}")
    for band in range(1, len(_SCORE_BANDS)):
        if (own := np.digitize(scores, _SCORE_BANDS) == band).any():
            print(
                f"    at a mean score of {scores[own].mean():.2f}: {proportion(right[own].sum(), own.sum())}"
            )


def measuring_only() -> None:
    show_reads("For measuring only; used in development", never_shipped())


def measurements() -> None:
    print()
    simulated_moulds()
    moulds_on_jpegs_grid()
    for title, reads in (("Set aside", unseen("set aside")), ("For measuring only", never_shipped())):
        show_measurements(title, [(one.example, one.answer) for one in reads])


def changes() -> None:
    """Each on the documents set aside. They keep the outline that was found before the change."""
    print()
    reads = documents(unseen("set aside"))
    show_change("Another class's script written over it", overwritten, reads)
    show_change("In grey", in_grey, reads)
    show_change("A small web copy", web_copy, reads)
    show_change("A close detail", detail, reads)
    parchments = [one for one in reads if one.example.label == "parchment"][::2]
    show_change("A laid repair", repaired, parchments)
    show_change("On a laid mount", mounted, parchments)
    not_paper = [one for one in reads if one.example.label != "paper"]
    show_change("On a mount of real paper", on_real_paper, not_paper)
    show_change("A picture over the middle", illustrated, reads[::3])
    others = [one for one in unseen("stone") if one.example.label == NO_SUPPORT][::2]
    show_change("Stone with a script written over it", overwritten, others, "stone")


def show_change(name: str, change: Change, reads: Sequence[Read], left_out: str = "set aside") -> None:
    counts, rng = Counter[str](), np.random.default_rng(0)
    for example, fragment, before, _ in reads:
        changed = change(rng, picture_of(example), fragment, example.label)
        after = identify_support(*changed, reader_without(left_out))
        is_wrong = after.label not in (example.label, UNDETERMINED)
        counts["changed"] += after.label != label_of(before)
        counts["right"] += after.label == example.label
        counts["wrong"] += is_wrong
        counts[f"wrong at {SURE} or more"] += is_wrong and after.score >= SURE
    print(f"{name}:", "; ".join(f"{kind} {count}/{len(reads)}" for kind, count in counts.items()), flush=True)


def scrolls() -> None:
    reads = [read(example.ref.location, "Scrolls") for example in core() if example.group == SCROLLS]
    show_reads("Scrolls, their collection unseen", reads)
    print("  reasons:", dict(Counter(one.answer.reason for one in reads if one.answer.reason)))
    infrared = (largest(picture_of(example), reader_without("Scrolls")) for example in infrared_scrolls())
    print("  in infrared:", dict(Counter(map(label_of, infrared))))


def genizah() -> None:
    """Their collection lies in the Scrolls' fold."""
    examples = [example for example in later() if "Genizah" in example.ref.record["kind"]]
    show_reads("Genizah, its collection unseen", [read(one.ref.location, "Scrolls") for one in examples])


def own_classes() -> None:
    """Models of two arbitrary classes of one support, shown what they were not taught."""
    print()
    reads, shipped = [one for one in unseen("set aside") if one.description], reader_without("set aside")
    for support in SHEETS:
        own = sorted(
            (one for one in reads if one.example.label == support), key=lambda one: one.example.group
        )
        taught = own[:: len(own) // _OWN_PHOTOGRAPHS][:_OWN_PHOTOGRAPHS]
        specimens = [
            Specimen("AB"[2 * at // len(taught)], one.example.group, one.description)
            for at, one in enumerate(taught)
        ]
        reader = fit_reader(specimens, shipped)
        for name, judged in (
            ("other materials", [one for one in reads if one.example.label != support]),
            (f"more {support}", [one for one in own if not any(one is other for other in taught)]),
        ):
            # A score of 0 is a refusal of the material, and not a doubt between the classes.
            refused = sum(reader.classify(one.fragment, one.description).score == 0 for one in judged)
            print(f"Taught only {support}, refused among {name}: {proportion(refused, len(judged))}")


def parchment_against_papyrus() -> None:
    """By the tile networks of the five folds. The whole-object tests do not judge between these two."""
    readers = {fold: reader_of(material_model_without(fold)) for fold in {one.fold for one in core()}}
    examples = [example for example in core() if example.label in TWO_SUPPORTS]
    answers = [largest(picture_of(example), readers[example.fold]) for example in examples]
    figures = measure([example.label for example in examples], answers)
    print(f"\nParchment against papyrus, by fold: {figures['parchment against papyrus']}")


def refusals() -> None:
    print()
    refused = Counter[bool]()
    for family in OTHER_THINGS:
        own = Counter(label_of(one.answer) == UNDETERMINED for one in unseen(family))
        print(f"Refused, {family} left out: {proportion(own[True], own.total())}", flush=True)
        refused += own
    print(f"Refused in all: {proportion(refused[True], refused.total())}")
    spoilt = (spoilt_copies(area.pixels()).values() for area in written_areas()[::12])
    for kind, pictures in (
        ("everyday photographs", everyday_photographs()),
        ("binarized, blurred and tiny copies", (ArrayPicture(pixels) for some in spoilt for pixels in some)),
    ):
        labels = [label_of(largest(picture, reader_without(None))) for picture in pictures]
        print(f"Undetermined, {kind}: {proportion(labels.count(UNDETERMINED), len(labels))}", flush=True)


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(
        accuracy,
        development,
        own_classes,
        measuring_only,
        measurements,
        changes,
        scrolls,
        genizah,
        parchment_against_papyrus,
        refusals,
    )


if __name__ == "__main__":
    main()

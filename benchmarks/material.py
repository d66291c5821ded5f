"""The default material method: accuracy by fold, what changes its answers, and what it refuses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.material_changes import CHANGES, Photograph, spoilt_copies, typical_colours
from benchmarks.shared import DATA
from foliolens.findings import UNDETERMINED
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.imaging.reader import open_picture
from foliolens.learning.licences import may_ship
from foliolens.learning.metrics import proportion
from foliolens.learning.models import shipped_model
from foliolens.material.classifier import Classifier, classifier_of
from foliolens.material.disguises import Disguiser
from foliolens.material.fragments import find_fragments
from foliolens.material.identifier import identify_support
from foliolens.sources.examples import Example
from foliolens.sources.labels import read_examples
from foliolens.workflows.material import SHIPPED
from foliolens.workflows.material_scoring import Answer, label_of, measure
from foliolens.workflows.material_teaching import Studied, classifiers_by_fold, study

SCROLLS = "IAA Dead Sea Scrolls"
CHANGED_EVERY = 3
"""Each change is made to every third photograph."""
EVERYDAY = (
    "astronaut.png brick.png camera.png cell.png chelsea.png clock_motion.png coffee.png coins.png grass.png "
    "gravel.png hubble_deep_field.jpg ihc.png moon.png motorcycle_left.png retina.jpg rocket.jpg"
)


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


def largest(picture: Picture, network: Network, classifier: Classifier) -> Answer:
    return identify_support(picture, find_fragments(picture)[0], network, classifier)


def accuracy(studied: Sequence[Studied], classifiers: Sequence[Classifier]) -> None:
    examples = [one.example for one in studied]

    def judged(**calibration: float) -> list[Answer]:
        changed = (replace(own, calibration=replace(own.calibration, **calibration)) for own in classifiers)
        return [one.judged_by(classifier) for one, classifier in zip(studied, changed, strict=True)]

    show("Default", examples, judged())
    show("No least score", examples, judged(least_score=0))
    show("First in the ranking", examples, [first_in_ranking(answer) for answer in judged()])
    show(
        "Bare surface alone, first in the ranking", examples, list(map(first_in_ranking, judged(view_gain=0)))
    )


def without_colour(studied: Sequence[Studied], classifiers: Sequence[Classifier], network: Network) -> None:
    examples = [one.example for one in studied]
    greys = (ArrayPicture(open_picture(Path(example.ref.location)).grey().pixels) for example in examples)
    show(
        "Greyscale",
        examples,
        [largest(grey, network, own) for grey, own in zip(greys, classifiers, strict=True)],
    )
    unseen = next(own for one, own in zip(examples, classifiers, strict=True) if one.group == SCROLLS)
    bands = sorted((DATA / "ink" / "dss").glob("*/*_924nm.tif"))
    for name, classifier in (
        ("collection unseen", unseen),
        ("shipped", classifier_of(shipped_model(SHIPPED))),
    ):
        answers = [largest(open_picture(band), network, classifier) for band in bands]
        print(f"Infrared parchment Scrolls, {name}:", dict(Counter(map(label_of, answers))))


def invariance(studied: Sequence[Studied], classifiers: Sequence[Classifier], network: Network) -> None:
    photographs = [Photograph(one.example) for one in studied]
    colours, rng = typical_colours(photographs), np.random.default_rng(0)
    chosen = range(0, len(studied), CHANGED_EVERY)
    for name, change in CHANGES.items():
        counts: Counter[str] = Counter()
        for index in chosen:
            own, before = photographs[index], studied[index].judged_by(classifiers[index])
            others = [other for other in photographs if other.label != own.label]
            other = others[rng.integers(len(others))]
            after = largest(ArrayPicture(change(own, other, colours)), network, classifiers[index])
            answered = {before.label, label_of(after)} - {UNDETERMINED}
            counts["changed"] += before.label != label_of(after)
            counts["to another support"] += len(answered) == 2
            counts["first in the ranking changed"] += label_of(first_in_ranking(before)) != label_of(
                first_in_ranking(after)
            )
            counts["answered"] += label_of(after) != UNDETERMINED
            counts["wrong"] += label_of(after) not in (own.label, UNDETERMINED)
        print(
            f"{name}:", "; ".join(f"{k} {proportion(n, len(chosen))}" for k, n in counts.items()), flush=True
        )


def refusals(examples: Sequence[Example], network: Network) -> None:
    classifier = classifier_of(shipped_model(SHIPPED))
    kinds: dict[str, list[Picture]] = {"everyday": list(everyday_photographs())}
    for example in examples[::12]:
        for kind, pixels in spoilt_copies(Photograph(example)).items():
            kinds.setdefault(kind, []).append(ArrayPicture(pixels))
    for kind, pictures in kinds.items():
        labels = [label_of(largest(picture, network, classifier)) for picture in pictures]
        print(f"Undetermined, {kind}: {proportion(labels.count(UNDETERMINED), len(labels))}", flush=True)


def everyday_photographs() -> Iterator[Picture]:
    """The sample photographs and textures of scikit-image and scikit-learn."""
    import skimage
    from sklearn.datasets import load_sample_images

    yield from (open_picture(Path(skimage.data_dir) / name) for name in EVERYDAY.split())
    yield from map(ArrayPicture, load_sample_images().images)


def main() -> None:
    network, examples = Network(shipped_model(SHIPPED).arrays["network"]), labelled()
    studied = []
    # In two parts, so that the first is exactly what the recipe sees.
    for shippable in (True, False):
        part = [example for example in examples if may_ship(example.ref.record["licence"]) == shippable]
        studied += study(part, network, Disguiser())[0]
    classifiers = classifiers_by_fold(studied) or []
    accuracy(studied, classifiers)
    refusals(examples, network)
    invariance(studied, classifiers, network)
    without_colour(studied, classifiers, network)


if __name__ == "__main__":
    main()

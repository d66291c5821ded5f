"""The whole method: a page in, boxes of verse out."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError
from foliolens.findings import Box, Finding, Reading
from foliolens.imaging.picture import Picture
from foliolens.learning.models import Model
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.options import SnippetClassifier, VerseOptions
from foliolens.verse.published.classifiers import (
    CLASSIFIERS,
    Classifier,
    DecisionTree,
    Scores,
    best_threshold,
)
from foliolens.verse.published.features import BLURS, Features, Preparation, describe_snippets
from foliolens.verse.published.snippets import Place, segment_page


@dataclass(frozen=True)
class Variant:
    """One way to run the method; by default, the one that the paper reports on."""

    blur: int = 5
    consolidation: bool = True
    classifier: SnippetClassifier = "mlp"

    def __post_init__(self) -> None:
        if self.blur not in BLURS:
            raise UsageError(f"the blur is 3, 5 or 7 pixels, not {self.blur}")
        if self.classifier not in CLASSIFIERS:
            raise UsageError(f"the classifier is mlp or tree, not {self.classifier!r}")

    def __str__(self) -> str:
        return f"{self.classifier}, {self.preparation}"

    @property
    def preparation(self) -> Preparation:
        return Preparation(self.blur, self.consolidation)

    def overridden_by(self, options: VerseOptions) -> Self:
        given = {name: getattr(options, name) for name in asdict(self)}
        return type(self)(
            **asdict(self) | {name: value for name, value in given.items() if value is not None}
        )


@dataclass(frozen=True)
class Detector:
    variant: Variant
    classifier: Classifier
    threshold: float

    @classmethod
    def fit(cls, variant: Variant, features: Features, is_verse: NDArray[np.bool_]) -> Self:
        """Fits the classifier, and takes the threshold that gives the best F1 on the same snippets."""
        classifier = CLASSIFIERS[variant.classifier].fit(features, is_verse)
        return cls(variant, classifier, best_threshold(classifier.score(features), is_verse))

    def analyse(self, picture: Picture) -> Reading[VerseEvidence]:
        snippets = segment_page(picture)
        if not snippets:
            return Reading(warnings=("no column of print was found",))
        features = describe_snippets([snippet.pixels for snippet in snippets], self.variant.preparation)
        return Reading(self.find([snippet.place for snippet in snippets], features))

    def find(self, places: Sequence[Place], features: Features) -> tuple[Finding[VerseEvidence], ...]:
        return merge_snippets(places, self.classifier.score(features), self.threshold)


def merge_snippets(
    places: Sequence[Place], scores: Scores, threshold: float
) -> tuple[Finding[VerseEvidence], ...]:
    """A box around each run of positive snippets in a column, with the best of their scores."""
    runs: list[list[int]] = []
    for index in np.flatnonzero(scores >= threshold).tolist():
        if runs and runs[-1][-1] == index - 1 and places[index - 1].column == places[index].column:
            runs[-1].append(index)
        else:
            runs.append([index])
    return tuple(
        Finding(
            "verse",
            float(scores[run].max()),
            Box.around([places[index].box for index in run]),
            VerseEvidence(snippets=len(run)),
        )
        for run in runs
    )


def to_model(detectors: Sequence[Detector], **metadata: Any) -> Model:
    """The first detector is the one used where no option says otherwise."""
    return Model(
        "verse",
        "published",
        {
            "variants": [asdict(detector.variant) for detector in detectors],
            "thresholds": [detector.threshold for detector in detectors],
            **metadata,
        },
        {
            f"{number}.{name}": array
            for number, detector in enumerate(detectors)
            for name, array in vars(detector.classifier).items()
        },
    )


def from_model(model: Model, options: VerseOptions) -> Detector:
    held = [Variant(**variant) for variant in model.metadata["variants"]]
    wanted = held[0].overridden_by(options)
    if wanted not in held:
        raise UsageError(
            f"this model was trained with a {held[0].preparation}; for a {wanted.preparation}, "
            "train one with those options"
        )
    number, kind = held.index(wanted), CLASSIFIERS[wanted.classifier]
    classifier = kind(*(model.arrays[f"{number}.{field.name}"] for field in fields(kind)))
    threshold = model.metadata["thresholds"][number] if options.threshold is None else options.threshold
    return Detector(wanted, classifier, threshold)


def rules_of(model: Model, options: VerseOptions) -> str:
    """The model's decision tree as indented text."""
    detector = from_model(model, replace(options, classifier="tree"))
    assert isinstance(detector.classifier, DecisionTree)
    return detector.classifier.rules(detector.threshold)

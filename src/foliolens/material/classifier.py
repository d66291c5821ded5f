"""From a fragment's description to its support, or to the reason why there is no answer.

The bare surface proposes the label. The view with the writing left in can make that answer surer, tip a near
tie, or withhold the answer, but never overrules: script and layout follow the material only most of the time.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foliolens.evidence.material import Candidate, MaterialEvidence, SampleVote
from foliolens.findings import UNDETERMINED, Finding
from foliolens.learning.models import Model
from foliolens.material.description import Description
from foliolens.material.fragments import Fragment
from foliolens.material.surface import Floats

NEIGHBOURS = 3
NEAR_TIE = 0.5
"""The surface alone must find the answer at least this likely, as a share of its own first choice."""
FIBROUS = "papyrus"
UNFAMILIAR = "unlike any surface that the model was trained on"


@dataclass(frozen=True)
class Head:
    """A linear map from a row of features to a vote for each label."""

    weights: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        return rows @ self.weights + self.bias


@dataclass(frozen=True)
class KnownLooks:
    """How the training fragments look, in units of each feature's standard deviation."""

    mean: Floats
    spread: Floats
    looks: Floats
    ignored: Floats
    """Orthonormal rows: the directions in which tilt, scale and script move a look."""

    def distance(self, description: Description) -> float:
        """Root mean square, to the nearest few."""
        offsets = self.looks - (description.look - self.mean) / self.spread
        offsets -= (offsets @ self.ignored.T) @ self.ignored
        return float(np.sort(np.sqrt(np.square(offsets).mean(axis=1)))[:NEIGHBOURS].mean())


@dataclass(frozen=True)
class Votes:
    by_sample: Floats
    surface: Floats
    view: Floats
    distance: float


@dataclass(frozen=True)
class Voters:
    surface: Head
    view: Head
    known: KnownLooks

    def __call__(self, description: Description) -> Votes:
        by_sample = self.surface(description.textures)
        return Votes(
            by_sample,
            np.average(by_sample, axis=0, weights=description.shares),
            self.view(description.views).mean(axis=0),
            self.known.distance(description),
        )


@dataclass(frozen=True)
class Calibration:
    surface_gain: float
    view_gain: float
    least_score: float
    farthest: float
    """The greatest distance from the known looks that still gets an answer."""

    def chances(self, surface: Floats, view: Floats) -> Floats:
        return softmax(self.surface_gain * surface + self.view_gain * view)

    def surface_agrees(self, surface: Floats, view: Floats) -> bool:
        alone = softmax(self.surface_gain * surface)
        return bool(alone[self.chances(surface, view).argmax()] >= NEAR_TIE * alone.max())


@dataclass(frozen=True)
class Classifier:
    labels: tuple[str, ...]
    voters: Voters
    calibration: Calibration

    def classify(self, fragment: Fragment, description: Description) -> Finding[MaterialEvidence]:
        votes = self.voters(description)
        chances = self.calibration.chances(votes.surface, votes.view)
        ranking = tuple(self._candidate(chances, index) for index in np.argsort(-chances))
        reason = self._doubt(votes, ranking)
        label = UNDETERMINED if reason else ranking[0].label
        sample_chances = softmax(self.calibration.surface_gain * votes.by_sample)
        best = [self._candidate(row, row.argmax()) for row in sample_chances]
        evidence = MaterialEvidence(
            ranking,
            tuple(
                SampleVote(box, one.label, one.score)
                for box, one in zip(description.boxes, best, strict=True)
            ),
            fibre_degrees=description.fibre_degrees if label == FIBROUS else None,
        )
        score = 0.0 if reason == UNFAMILIAR else ranking[0].score
        return Finding(label, score, fragment.box, evidence, fragment.outline, reason)

    def _candidate(self, chances: Floats, index: np.intp) -> Candidate:
        return Candidate(self.labels[index], round(float(chances[index]), 4))

    def _doubt(self, votes: Votes, ranking: tuple[Candidate, ...]) -> str | None:
        if votes.distance > self.calibration.farthest:
            return UNFAMILIAR
        proposed, (first, second) = self.labels[votes.surface.argmax()], ranking[:2]
        if not self.calibration.surface_agrees(votes.surface, votes.view):
            return (
                f"the bare surface suggests {proposed}, but its look with the writing suggests {first.label}"
            )
        if first.score < self.calibration.least_score:
            return f"{first.label} or {second.label}: the surface does not settle which"
        return None


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float32)


def to_model(classifier: Classifier, network: NDArray[np.uint8], **metadata: Any) -> Model:
    voters = classifier.voters
    arrays = {
        f"{part}.{name}": array.astype(np.float16 if name in ("looks", "ignored") else np.float32)
        for part in ("surface", "view", "known")
        for name, array in vars(getattr(voters, part)).items()
    }
    described = {"labels": list(classifier.labels), "calibration": vars(classifier.calibration), **metadata}
    return Model("material", "default", described, {"network": network, **arrays})


def classifier_of(model: Model) -> Classifier:
    def stored(part: str, *names: str) -> list[Floats]:
        return [model.arrays[f"{part}.{name}"].astype(np.float32) for name in names]

    surface, view = (Head(*stored(part, "weights", "bias")) for part in ("surface", "view"))
    voters = Voters(surface, view, KnownLooks(*stored("known", "mean", "spread", "looks", "ignored")))
    return Classifier(tuple(model.metadata["labels"]), voters, Calibration(**model.metadata["calibration"]))

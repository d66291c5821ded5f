"""From a fragment's description to its support, or to the reason why there is no answer."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.material.description import Description
from foliolens.material.evidence import Candidate, MaterialEvidence, SampleVote
from foliolens.material.fibres import FIBRELESS, FIBROUS, Fibres
from foliolens.material.fragments import Fragment
from foliolens.material.surface import Floats
from foliolens.material.whole_object import PAPER, PARCHMENT, SHEETS, WholeObjectTests, has_clear_lines

NEIGHBOURS = 3
PAPYRUS_IN_REACH = 2.5
"""Votes behind the first label. Further back, fibres are not sought, which saves a third of the time."""
PAPER_IN_REACH = 0.1
"""Chance of paper or parchment. Below it, laid lines are not sought."""
UNMISTAKABLE = 0.97
"""A chance. In development no stone or other object reached it for papyrus, but some did for skin."""
LEAST_FOR_PARCHMENT = 0.9
"""A score. In development, smooth paper was 5% of the answers of parchment at 0.8, and 2% at this."""
LEAST_FOR_UNLINED_PAPER = 0.96
"""A score. In development, fine white vellum reached 0.95 as paper."""
CLEARLY_OTHER = 0.65
"""Otherness. Documents of left-out collections reached 0.51, and two other things in three lay above this."""
NO_WRITING_SUPPORT = "not a writing support: it looks like stone, clay, a binding or some other object"
PERHAPS_NO_SUPPORT = (
    "a writing support or some other object, such as stone or a binding: the photograph does not settle which"
)
ON_A_MOUNT = "it seems to lie on a mount, which the outline takes in: mark the piece itself with --region"
UNFAMILIAR = "unlike any surface that the model was trained on"


@dataclass(frozen=True)
class Head:
    """A linear map from a row of features to a vote for each label.

    One more column than there are labels is a vote for something that is no writing support.
    """

    weights: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        return rows @ self.weights + self.bias

    def vote(self, description: Description) -> Floats:
        return np.asarray(self(description.look))


@dataclass(frozen=True)
class KnownLooks:
    """How the training fragments look, in units of each feature's standard deviation."""

    mean: Floats
    spread: Floats
    looks: Floats
    ignored: Floats
    """Orthonormal rows: the directions in which a look moves from one view of a fragment to another."""

    def distance(self, description: Description) -> float:
        """Root mean square, to the nearest few."""
        offsets = self.looks - (description.look - self.mean) / self.spread
        offsets -= (offsets @ self.ignored.T) @ self.ignored
        return float(np.sort(np.sqrt(np.square(offsets).mean(axis=1)))[:NEIGHBOURS].mean())


@dataclass(frozen=True)
class Calibration:
    gain: float
    least_score: float
    farthest: float
    """The greatest distance from the known looks that still gets an answer."""


@dataclass(frozen=True)
class Classifier:
    labels: tuple[str, ...]
    head: Head
    known: KnownLooks
    calibration: Calibration
    fibre_test: Head | None = None
    """From the fibres' directedness to what it adds to papyrus's lead over parchment."""
    whole: WholeObjectTests | None = None
    """Refuse other things, notice a mount, and settle paper against parchment. A user's model has none."""

    def classify(self, fragment: Fragment, description: Description) -> Finding[MaterialEvidence]:
        first, second, *_ = ranking = self._ranking(description)
        score, reason = first.score, None
        if self.is_no_support(description):
            score, reason = (
                0.0,
                NO_WRITING_SUPPORT if self.is_clearly_other(description) else PERHAPS_NO_SUPPORT,
            )
        elif self.strangeness(description) > self.calibration.farthest:
            score, reason = 0.0, UNFAMILIAR
        elif self.whole and first.label in SHEETS and self.whole.is_mounted(description):
            score, reason = 0.0, ON_A_MOUNT
        elif score < self._least_score(first.label, description):
            reason = f"{first.label} or {second.label}: the surface does not settle which"
        label = UNDETERMINED if reason else first.label
        degrees = description.fibres.degrees if description.fibres and label == FIBROUS else None
        evidence = MaterialEvidence(ranking, self._sample_votes(description), fibre_degrees=degrees)
        return Finding(label, score, fragment.box, evidence, fragment.outline, reason)

    def may_be_papyrus(self, description: Description) -> bool:
        vote = self.head.vote(description)
        return FIBROUS in self.labels and bool(
            vote.max() - vote[self.labels.index(FIBROUS)] < PAPYRUS_IN_REACH
        )

    def may_be_paper(self, description: Description) -> bool:
        """Any of a user's own classes may be."""
        if not self.whole:
            return True
        in_reach = self.chances(description)[self._sheets].sum() > PAPER_IN_REACH
        return bool(in_reach) and not self.is_no_support(description)

    def is_no_support(self, description: Description) -> bool:
        """A scrap seen whole can look like a shard, so its neighbours or its fibres can speak for it."""
        if not self.whole or description.beside_document or self.whole.otherness(description) <= 0:
            return False
        first = self._ranking(description)[0]
        return not (first.label == FIBROUS and first.score >= UNMISTAKABLE)

    def is_clearly_other(self, description: Description) -> bool:
        """Whether it is further from a writing support than damaged leather or a drawing ever is."""
        return self.whole is not None and self.whole.otherness(description) >= CLEARLY_OTHER

    def chances(self, description: Description) -> Floats:
        """For each label, given that it has one of them."""
        chances = softmax(self.calibration.gain * self.vote(description))
        if self.whole:
            paper = self.whole.chance_of_paper(description)
            chances[self._sheets] = chances[self._sheets].sum() * np.array([paper, 1 - paper])
        return chances

    def vote(self, description: Description) -> Floats:
        """For each label, from the texture alone."""
        return self._with_fibres(self.head.vote(description), description.fibres)

    def strangeness(self, description: Description) -> float:
        """The distance from the known looks; infinite where the vote is for no writing support."""
        is_other = self.head.vote(description).argmax() == len(self.labels)
        return math.inf if is_other else self.known.distance(description)

    def _least_score(self, label: str, description: Description) -> float:
        if self.whole and label == PARCHMENT:
            return LEAST_FOR_PARCHMENT
        if self.whole and label == PAPER and not has_clear_lines(description.ribbing):
            return LEAST_FOR_UNLINED_PAPER
        return self.calibration.least_score

    def _with_fibres(self, network_vote: Floats, fibres: Fibres | None) -> Floats:
        """Fibres settle the order of papyrus and parchment, and leave the other labels alone."""
        vote = network_vote[: len(self.labels)].copy()
        if self.fibre_test and fibres:
            pair = [self.labels.index(FIBROUS), self.labels.index(FIBRELESS)]
            lead = vote[pair[0]] - vote[pair[1]] + self.fibre_test(fibres.directedness)[0]
            vote[pair] = vote[pair].max() + np.minimum([lead, -lead], 0)
        return vote

    @property
    def _sheets(self) -> list[int]:
        return [self.labels.index(label) for label in SHEETS]

    def _ranking(self, description: Description) -> tuple[Candidate, ...]:
        chances = self.chances(description)
        return tuple(Candidate(self.labels[at], round(float(chances[at]), 4)) for at in np.argsort(-chances))

    def _sample_votes(self, description: Description) -> tuple[SampleVote, ...]:
        """What the answer would be if each window's texture were that of the whole fragment."""
        tiles_of: defaultdict[Box, list[int]] = defaultdict(list)
        for index, box in enumerate(description.boxes):
            tiles_of[box].append(index)
        variations = description.textures - description.look
        alone = {
            box: replace(description, textures=description.textures[at].mean(axis=0) + variations)
            for box, at in tiles_of.items()
        }
        return tuple(SampleVote(box, **vars(self._ranking(one)[0])) for box, one in alone.items())


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float32)

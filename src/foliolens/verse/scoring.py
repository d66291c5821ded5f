"""A candidate's score, and how it is fitted to labels: logistic regression drawn toward what is known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from foliolens.verse.blocks import chance_of
from foliolens.verse.candidates import Candidate

Vector = NDArray[np.float64]

# Prior standard deviations of the change in log odds, when a user's labels adapt the score.
_BIAS_SPREAD, _CUE_SPREAD, _FEATURES_SPREAD = 1.0, 0.3, 2.0
_NEWTON_STEPS = 30


@dataclass(frozen=True)
class Scorer:
    weights: Vector
    """For a constant, each cue and each standardised feature."""
    feature_means: Vector
    feature_spreads: Vector
    text_weights: Vector | None = None
    """For each of a candidate's text cues. None where the model goes by the layout alone."""

    def scores(self, candidates: Sequence[Candidate]) -> list[float]:
        return [float(chance) for chance in chance_of(np.array(list(map(self.log_odds, candidates))))]

    def log_odds(self, candidate: Candidate) -> float:
        cues, weights = candidate.text_cues, self.text_weights
        said = 0 if cues is None or weights is None else cues @ weights
        return float(self._terms(candidate) @ self.weights + said)

    def adapted(self, candidates: Sequence[Candidate], is_verse: Sequence[bool]) -> "Scorer":
        """A few labels move the score a little, and many move it far."""
        if not candidates:
            return self
        cues, features = len(candidates[0].cues), len(self.feature_means)
        spreads = np.repeat(
            [_BIAS_SPREAD, _CUE_SPREAD, _FEATURES_SPREAD / features**0.5], [1, cues, features]
        )
        return self.refitted(candidates, is_verse, spreads)

    def refitted(
        self, candidates: Sequence[Candidate], is_verse: Sequence[bool], spreads: Vector
    ) -> "Scorer":
        """The likeliest weights, given a normal prior of `spreads` around the present ones."""
        terms = np.array([self._terms(candidate) for candidate in candidates])
        start = np.array([self.log_odds(candidate) for candidate in candidates])
        return replace(self, weights=self.weights + likeliest_change(start, terms, is_verse, spreads))

    def _terms(self, candidate: Candidate) -> Vector:
        features = (candidate.features - self.feature_means) / self.feature_spreads
        return np.concatenate([[1.0], candidate.cues, features])


def likeliest_change(start: Vector, terms: Vector, is_verse: Sequence[bool], spreads: Vector) -> Vector:
    """Weights for `terms` (cases, terms) to add to the log odds `start`, given a prior of `spreads`."""
    scaled, truth = terms * spreads, np.array(is_verse, np.float64)

    def cost(change: Vector) -> float:
        logits = start + scaled @ change
        return float((np.logaddexp(0, logits) - truth * logits).sum() + change @ change / 2)

    change = np.zeros(len(spreads))
    for _ in range(_NEWTON_STEPS):
        chances = chance_of(start + scaled @ change)
        curvature = (scaled.T * (chances * (1 - chances))) @ scaled + np.eye(len(change))
        step = np.linalg.solve(curvature, scaled.T @ (truth - chances) - change)
        change = min((change + step / 2**halvings for halvings in range(8)), key=cost)
    return change * spreads

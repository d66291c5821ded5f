"""When two fragments are pieces of one manuscript.

Evidence that many objects share is weak. Books in one type or one formal hand lie close together and
letters' hands far apart, so no one distance will do. A pair's distance is set against two others: that
between the halves of one piece, which is small where the writing is even, and that to the nearest strangers.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED
from foliolens.grouping import Judgements, Points, Verdict
from foliolens.learning.neighbours import nearest_points
from foliolens.learning.reports import Progress
from foliolens.material.relatives.area import Floats
from foliolens.material.relatives.signature import parts

# A distance is one less the cosine. The limits were chosen on the development manuscripts and test papyri.
SAME_DOUBT, ALIKE_DOUBT = 1.0, 1.3
"""Doubt is a pair's distance over the geometric mean of its unevenness and its surroundings."""
UNEVENNESS = 0.06, 0.3
SURROUNDINGS = 0.25, 0.6
"""The least and most that each is taken to be. The neighbours of a piece may all be its relatives."""
STRANGER_RANK = 4
"""A fragment's surroundings lie at the distance of this neighbour."""
SPACING_WEIGHT, WIDEST_MISMATCH = 1.6, 0.15
"""Doubt grows with the logarithm of the ratio of line spacings, up to a limit, where both are regular."""
RULED_REGULARITY, RULED_WEIGHT = 1.65, 4
"""It also grows with regularity beyond this, which only type and the most formal book hands reach."""
CLEAR_LINES, UNCLEAR_WEIGHT = (0.7, 1.2), 0.7
"""And as regularity falls through this range: without clear lines nothing confirms the look, which is then
mostly that of fibres and damage."""
RESIZED_FACTOR = 1.5
"""Times the distance between shapes, which ranks the suggestions where it is still the smaller."""

_NEIGHBOURS, _CANDIDATES = 24, 10
_SEARCHED_LOOK, _SEARCHED_SHAPE = 48, 32  # The leading numbers of each, which say the most.
_PIECES_PER_BATCH = 256

Indexes = NDArray[np.intp]


class RelativesJudge:
    def __init__(
        self, signed: NDArray[np.void], labels: Sequence[str], strangers: Floats, progress: Progress
    ) -> None:
        """Takes each fragment's `SIGNATURE` and its support.

        `strangers` are the looks of other manuscripts, which matter where a collection has few.
        """
        self._looks, self._shapes = parts(signed["look"]), parts(signed["shape"])
        self._unevenness = signed["unevenness"].astype(np.float32).clip(*UNEVENNESS)
        self._spacings, self._regularity = np.log(signed["spacing"]), signed["regularity"].astype(np.float32)
        self._written, self._labels = signed["written"], np.array(labels)
        searched = np.hstack([self._looks[0][:, :_SEARCHED_LOOK], self._shapes[0][:, :_SEARCHED_SHAPE]])
        searched /= np.linalg.norm(searched, axis=1, keepdims=True)
        found, others = nearest_points(searched, _NEIGHBOURS + 1, progress)[1], parts(strangers)
        batches = np.array_split(np.arange(len(signed)), len(signed) // _PIECES_PER_BATCH + 1)
        nearest, surroundings = zip(
            *(self._survey(each, found[each], others) for each in progress(batches, "Ranking neighbours")),
            strict=True,
        )
        self.space = Points(searched, nearest=np.vstack(nearest))
        self._surroundings = np.concatenate(surroundings).clip(*SURROUNDINGS)

    def _survey(
        self, pieces: Indexes, found: NDArray[np.int64], strangers: tuple[Floats, Floats]
    ) -> tuple[Indexes, Floats]:
        """The best of each piece's neighbours in `found`, and the distance of its surroundings."""
        absent = np.where((found < 0) | (found == pieces[:, None]), np.inf, 0)
        looks = _distances(self._looks, pieces[:, None], found) + absent
        shapes = _distances(self._shapes, pieces[:, None], found) + absent
        best = np.argsort(np.minimum(looks, shapes * RESIZED_FACTOR), axis=1)[:, :_CANDIDATES]
        kept, negated = (own[pieces] @ other.T for own, other in zip(self._looks, strangers, strict=True))
        around = np.partition(np.hstack([looks, 1 - kept - np.abs(negated)]), STRANGER_RANK - 1, axis=1)
        return np.take_along_axis(found, best, axis=1), around[:, STRANGER_RANK - 1].astype(np.float32)

    def __call__(self, first: Indexes, second: Indexes) -> Judgements:
        distances = _distances(self._looks, first, second)
        surroundings = np.sqrt(self._surroundings[first] * self._surroundings[second])
        unevenness = np.minimum(self._unevenness[first], self._unevenness[second])
        doubts = distances / np.sqrt(unevenness * surroundings) * self._doubt_from_lines(first, second)
        # Blank surfaces under one camera all look much the same.
        same = (doubts < SAME_DOUBT) & self._written[first] & self._written[second]
        verdicts = np.select([same, doubts < ALIKE_DOUBT], [Verdict.SAME, Verdict.ALIKE], Verdict.UNKNOWN)
        one, other = self._labels[first], self._labels[second]
        verdicts[(one != other) & (one != UNDETERMINED) & (other != UNDETERMINED)] = Verdict.DIFFERENT
        closest = np.minimum(distances, _distances(self._shapes, first, second) * RESIZED_FACTOR)
        scores = 1 / (1 + (closest / surroundings) ** 2)
        return Judgements(scores.astype(np.float32), verdicts.astype(np.int8))

    def _doubt_from_lines(self, first: Indexes, second: Indexes) -> Floats:
        """A factor of 1 or more."""
        one, other = self._regularity[first], self._regularity[second]
        mismatch = np.abs(self._spacings[first] - self._spacings[second]).clip(0, WIDEST_MISMATCH)
        ruled = ((one + other) / 2 - RULED_REGULARITY).clip(0)
        lesser = np.minimum(one, other)
        unclear = CLEAR_LINES[1] - lesser.clip(*CLEAR_LINES)
        exponent = SPACING_WEIGHT * mismatch * lesser**2 + RULED_WEIGHT * ruled + UNCLEAR_WEIGHT * unclear
        return np.asarray(np.exp(exponent), np.float32)


def _distances(vectors: tuple[Floats, Floats], first: NDArray[Any], second: NDArray[Any]) -> Floats:
    """Between looks or shapes in their two `parts`, whichever way up makes them closer."""
    kept, negated = (np.einsum("...i,...i", part[first], part[second]) for part in vectors)
    return np.asarray((1 - kept - np.abs(negated)).clip(0), np.float32)

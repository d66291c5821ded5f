"""When two fragments are pieces of one manuscript.

Book hands of one school lie close together and letters' hands far apart, so no one distance will do. A pair
is judged against its surroundings: how near the nearest strangers are to each of the two.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED
from foliolens.grouping import Judgements, Points, Verdict
from foliolens.learning.neighbours import nearest_points
from foliolens.material.relatives.hand import Floats

# A distance is one less the cosine. These limits were chosen on the development manuscripts.
SAME_RATIO, ALIKE_RATIO = 0.47, 0.62
"""A pair's distance over that of its surroundings."""
FARTHEST_SAME = 0.22
"""However empty the surroundings are."""
STRANGER_RANK = 4
"""A fragment's surroundings lie at the distance of this neighbour."""
NEAREST_SURROUNDINGS, APART_SURROUNDINGS = 0.14, 0.24
"""The least that they are taken to be, as that neighbour may be a relative. The second holds for a fragment
in a crowd that stands apart from the rest."""
NEIGHBOURS, CLEAR_STEP = 64, 1.4
"""A crowd stands apart where the distances to so many neighbours grow by this factor in one step."""


class RelativesJudge:
    def __init__(
        self, vectors: Floats, written: NDArray[np.bool_], labels: Sequence[str], strangers: Floats
    ) -> None:
        """Takes each fragment's unit vector, whether it bears writing, and its support.

        `strangers` are the vectors of other manuscripts, which matter where a collection has few.
        """
        self.space = Points(vectors)
        self._written, self._labels = written, np.array(labels)
        distances = nearest_points(np.vstack([vectors, strangers]), NEIGHBOURS + 1)[0][: len(vectors), 1:] / 2
        self._surroundings = _surroundings(distances.clip(1e-3, 2))

    def __call__(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Judgements:
        distances = (1 - np.einsum("ij,ij->i", self.space.vectors[first], self.space.vectors[second])).clip(0)
        ratios = distances / np.sqrt(self._surroundings[first] * self._surroundings[second])
        # Blank surfaces under one camera all look much the same.
        same = (
            (ratios < SAME_RATIO) & (distances < FARTHEST_SAME) & self._written[first] & self._written[second]
        )
        verdicts = np.where(
            same, Verdict.SAME, np.where(ratios < ALIKE_RATIO, Verdict.ALIKE, Verdict.UNKNOWN)
        )
        one, other = self._labels[first], self._labels[second]
        verdicts[(one != other) & (one != UNDETERMINED) & (other != UNDETERMINED)] = Verdict.DIFFERENT
        return Judgements((1 / (1 + ratios**2)).astype(np.float32), verdicts.astype(np.int8))


def _surroundings(distances: Floats) -> Floats:
    """From each fragment's distances to its neighbours, which ascend."""
    steps = distances[:, STRANGER_RANK:] / distances[:, STRANGER_RANK - 1 : -1]
    least = np.where(steps.max(axis=1) > CLEAR_STEP, APART_SURROUNDINGS, NEAREST_SURROUNDINGS)
    return np.maximum(distances[:, STRANGER_RANK - 1], least, dtype=np.float32)

"""The paper's classifier: a dictionary of labelled samples, nearest neighbours and a majority vote."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED, Box, Finding
from foliolens.material.evidence import Candidate, MaterialEvidence, SampleVote
from foliolens.material.fragments import Fragment
from foliolens.material.published.spectra import Floats

Distances = NDArray[np.float64]


@dataclass(frozen=True)
class Dictionary:
    vectors: Floats
    """A row for each sample."""
    labels: NDArray[np.str_]

    @property
    def materials(self) -> list[str]:
        return sorted(set(self.labels.tolist()))

    def distances(self, vectors: Floats) -> Distances:
        """Euclidean, from each vector (a row) to the closest entry of each of `materials` (a column)."""
        ours, theirs = self.vectors.astype(np.float64), vectors.astype(np.float64)
        squares = (theirs**2).sum(axis=1)[:, None] - 2 * theirs @ ours.T + (ours**2).sum(axis=1)
        closest = [squares[:, self.labels == material].min(axis=1) for material in self.materials]
        return np.asarray(np.sqrt(np.maximum(np.stack(closest, axis=1), 0)))


def nearest_neighbours(distances: Distances, materials: Sequence[str]) -> list[str]:
    """Each sample's vote: the material of its closest match."""
    return [materials[index] for index in distances.argmin(axis=1)]


def beliefs(distances: Distances, materials: Sequence[str]) -> tuple[Candidate, ...]:
    """Each material's share of the votes, highest first. Of two with equal shares, the closer is first."""
    shares = np.bincount(distances.argmin(axis=1), minlength=len(materials)) / len(distances)
    order = np.lexsort((distances.mean(axis=0), -shares))
    return tuple(Candidate(materials[index], float(shares[index])) for index in order)


def majority_vote(
    fragment: Fragment, boxes: Sequence[Box], vectors: Floats, dictionary: Dictionary
) -> Finding[MaterialEvidence]:
    """The score is the paper's belief percentage, as a share."""
    distances, materials = dictionary.distances(vectors), dictionary.materials
    ranking, votes = beliefs(distances, materials), nearest_neighbours(distances, materials)
    # A nearest neighbour's vote is all or nothing.
    samples = tuple(SampleVote(box, vote, 1.0) for box, vote in zip(boxes, votes, strict=True))
    evidence, best = MaterialEvidence(ranking, samples), ranking[0]
    if len(ranking) > 1 and ranking[1].score == best.score:
        reason = f"as many samples match {best.label} as {ranking[1].label}"
        return Finding(UNDETERMINED, best.score, fragment.box, evidence, fragment.outline, reason)
    return Finding(best.label, best.score, fragment.box, evidence, fragment.outline)

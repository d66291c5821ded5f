"""Spots whose inks look alike: the judgement of `compare`, across all of a run's captures."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import UNDETERMINED, Finding
from foliolens.grouping import NO_SIGNATURE, Judge, Judgements, Points, Verdict
from foliolens.ink.evidence import InkEvidence, OpacityPoint
from foliolens.ink.judging.comparison import can_agree, close_misfit
from foliolens.ink.judging.likeness import DIFFERENT_ABOVE, SAME_BELOW, Curve, misfits
from foliolens.learning.reports import Progress

# A memory budget: pairs times bands that are judged at once.
_BATCH = 2000
_CLEAR_LEANING = 0.8
"""A probability. In simulated grey campaigns, weaker leanings put two families together thrice as often."""


class _Signature(NamedTuple):
    opacity: tuple[OpacityPoint, ...]
    family: str | None
    """What the bands say with no references, where a library gave the label."""
    leaning: str
    """The family that is clearly likeliest; empty for a method that ranks none."""


class InkGrouping:
    title = "Inks that look alike"
    caveat = (
        "A group holds spots that these bands cannot tell apart. It need not be one ink: nearly all "
        "carbon inks look alike, and in a few bands so do many others. "
        "Captures with other bands are not compared."
    )
    version = None

    def sign(
        self, findings: Sequence[Finding[InkEvidence]], subject: Callable[[], Any], options: Any
    ) -> list[bytes | None]:
        return [
            msgspec.msgpack.encode(_Signature(one.opacity, one.family, _leaning(one)))
            if Curve.of(one.opacity) and not one.fault
            else NO_SIGNATURE
            for one in (finding.evidence for finding in findings)
        ]

    def judge(self, signatures: Sequence[bytes], labels: Sequence[str], progress: Progress) -> Judge:
        return _CurveJudge([msgspec.msgpack.decode(one, type=_Signature) for one in signatures], labels)


def _leaning(evidence: InkEvidence) -> str:
    if evidence.families and evidence.families[0].posterior < _CLEAR_LEANING:
        return UNDETERMINED
    return evidence.likeliest_family or ""


class _CurveJudge:
    def __init__(self, signatures: Sequence[_Signature], labels: Sequence[str]) -> None:
        self._curves = [curve for one in signatures if (curve := Curve.of(one.opacity))]
        self._kinds = np.unique([", ".join(curve.bands) for curve in self._curves], return_inverse=True)[1]
        families = [one.family or UNDETERMINED for one in signatures]
        self._names = np.array([labels, families], str)
        self._leanings = np.array([one.leaning for one in signatures], str)

    @property
    def space(self) -> Points:
        """Each curve's direction, which thickness changes far less than its length."""
        vectors = np.zeros((len(self._curves), max((len(c.nm) for c in self._curves), default=1)), np.float32)
        for vector, curve in zip(vectors, self._curves, strict=True):
            vector[: len(curve.nm)] = curve.density / (np.linalg.norm(curve.density) or 1)
        return Points(vectors, self._kinds)

    def __call__(self, first: NDArray[np.intp], second: NDArray[np.intp]) -> Judgements:
        errors, telling = np.full(len(first), np.inf), np.zeros(len(first), np.bool_)
        close = np.zeros(len(first))
        comparable = self._kinds[first] == self._kinds[second]
        for kind in np.unique(self._kinds[first[comparable]]):
            pairs = np.flatnonzero(comparable & (self._kinds[first] == kind))
            bands = len(self._curves[first[pairs[0]]].nm)
            for batch in np.array_split(pairs, min(1 + len(pairs) * bands // _BATCH, len(pairs))):
                ones, others = ([self._curves[index] for index in side[batch]] for side in (first, second))
                errors[batch] = misfits(ones, others).errors
                telling[batch] = list(map(can_agree, ones, others))
                close[batch] = list(map(close_misfit, ones, others))
        one, other = self._names[:, first], self._names[:, second]
        named_apart = ((one != other) & (one != UNDETERMINED) & (other != UNDETERMINED)).any(axis=0)
        # An undetermined spot that leans to another family, or to none, is not joined on its curve alone.
        unsure = (one[0] == UNDETERMINED) | (other[0] == UNDETERMINED)
        leaning = self._leanings[first]
        telling &= ~unsure | ((leaning == self._leanings[second]) & (leaning != UNDETERMINED))
        verdicts = np.select(
            [named_apart | (errors > DIFFERENT_ABOVE), ~telling | (errors > SAME_BELOW), errors > close],
            [Verdict.DIFFERENT, Verdict.UNKNOWN, Verdict.ALIKE],
            Verdict.SAME,
        )
        scores = np.where(named_apart, 0, 1 / (1 + (errors / DIFFERENT_ABOVE) ** 2))
        return Judgements(scores.astype(np.float32), verdicts.astype(np.int8))

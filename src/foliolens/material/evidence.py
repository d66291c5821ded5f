"""Evidence for a writing support."""

from dataclasses import dataclass

from foliolens.findings import Box


@dataclass(frozen=True)
class Candidate:
    label: str
    score: float


@dataclass(frozen=True)
class SampleVote:
    box: Box
    label: str
    score: float


@dataclass(frozen=True)
class MaterialEvidence:
    ranking: tuple[Candidate, ...] = ()
    """Every label that the model knows, best first; also given for `undetermined` where it was computed."""
    samples: tuple[SampleVote, ...] = ()
    size_mm: tuple[float, float] | None = None
    """Width and height, when the scale is given."""
    fibre_degrees: float | None = None
    """Main fibre direction of a papyrus, anticlockwise from horizontal."""

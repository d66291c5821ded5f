"""Evidence for an ink."""

from dataclasses import dataclass


@dataclass(frozen=True)
class InkCandidate:
    label: str
    posterior: float


@dataclass(frozen=True)
class OpacityPoint:
    """One minus ink over the support beside it, in one band: the median and its spread over the strokes."""

    band: str
    wavelength_nm: float | None
    opacity: float
    low: float
    high: float


@dataclass(frozen=True)
class BandVerdict:
    """Published method: the ranking in one band, and whether it is strong by the 0.05 rule."""

    band: str
    ranking: tuple[InkCandidate, ...]
    strong: bool


@dataclass(frozen=True)
class InkEvidence:
    pixels: int = 0
    opacity: tuple[OpacityPoint, ...] = ()
    ranking: tuple[InkCandidate, ...] = ()
    bands: tuple[BandVerdict, ...] = ()

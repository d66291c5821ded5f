"""Evidence for an ink."""

from dataclasses import dataclass
from typing import Literal

from foliolens.findings import Box

NONE_OF_THESE = "none of these"
"""The candidate that stands for every ink outside a library."""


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
    edge: float | None = None
    """At the strokes' thin edges; the other figures are of their cores."""
    clipped: bool = False
    """The support is overexposed in this band, so the ink is at least this opaque."""


@dataclass(frozen=True)
class BandAlignment:
    band: str
    aligned: bool
    shift: tuple[float, float]
    """Where the middle of the first band lies in this one, less its own place: (x, y) in its pixels."""


@dataclass(frozen=True)
class InfraredRatio:
    """Optical density in the infrared over that in the visible, and the limits that it was held against."""

    value: float
    non_carbon_below: float
    carbon_above: float
    visible_nm: float
    infrared_nm: float


@dataclass(frozen=True)
class LayerPosterior:
    """Published method: the probability of one reference ink at one thickness."""

    label: str
    layer: str
    posterior: float


@dataclass(frozen=True)
class ReferenceMixture:
    """Published method: the Gaussians of an ink's best-fitting layer, in grey levels from 0 to 255."""

    label: str
    layer: str
    weights: tuple[float, ...]
    means: tuple[float, ...]
    deviations: tuple[float, ...]


@dataclass(frozen=True)
class BandVerdict:
    """Published method: the ranking in one band, and whether it is strong by the 0.05 rule."""

    band: str
    ranking: tuple[InkCandidate, ...]
    strong: bool
    layers: tuple[LayerPosterior, ...] = ()
    mixtures: tuple[ReferenceMixture, ...] = ()


@dataclass(frozen=True)
class InkEvidence:
    pixels: int = 0
    opacity: tuple[OpacityPoint, ...] = ()
    ranking: tuple[InkCandidate, ...] = ()
    bands: tuple[BandVerdict, ...] = ()
    infrared_ratio: InfraredRatio | None = None
    family: str | None = None
    """Beside a library's label: what the bands say with no references."""
    alignments: tuple[BandAlignment, ...] = ()


@dataclass(frozen=True)
class Passage:
    """One side of a comparison: the main ink in a region."""

    region: Box
    label: str | None
    """None where the region holds no ink."""
    evidence: InkEvidence


@dataclass(frozen=True)
class Comparison:
    verdict: Literal["same", "different", "cannot tell"]
    reason: str
    first: Passage
    second: Passage
    misfit: float | None = None
    """The widest gap between the two curves that thickness does not explain, in measurement errors."""
    band: str | None = None
    """Where that gap is."""
    warnings: tuple[str, ...] = ()

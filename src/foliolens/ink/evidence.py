"""Evidence for an ink."""

from dataclasses import dataclass, field
from typing import Literal

from foliolens.findings import Box, PageResult

NONE_OF_THESE = "none of these"
"""The candidate that stands for every ink outside a library."""
CLEAR_MAJORITY = 2 / 3
"""Twice the rest: the posterior that names a library's ink, and the share of a passage's main ink."""
MOST_LISTED = 40
"""A budget: the candidates in a ranking, and the rows of a report's table."""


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
    error: float | None = None
    """The standard error of the density, which is minus the natural logarithm of one minus `opacity`."""


@dataclass(frozen=True)
class BandAlignment:
    band: str
    aligned: bool
    shift: tuple[float, float]
    """Where the middle of the first band lies in this one, less its own place: (x, y) in its pixels."""
    transform: tuple[float, ...] | None = None
    """The two rows of an affine map from the first band's pixels to this band's, once that is stretched to
    the first one's size. None in runs of version 0.1."""


@dataclass(frozen=True)
class InkMask:
    """Where an ink lies."""

    box: Box
    """The part of the capture that the picture covers."""
    png: str = field(repr=False)
    """A PNG file in Base64, white on the ink. It may have fewer pixels than the box."""


@dataclass(frozen=True)
class InfraredRatio:
    """Optical density in the infrared over that in the visible, and where the answer would change."""

    value: float
    non_carbon_below: float
    carbon_above: float
    visible_nm: float | None
    """None for a broad band, whose wavelength was not given."""
    infrared_nm: float | None
    visible_band: str | None = None
    infrared_band: str | None = None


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
    families: tuple[InkCandidate, ...] = ()
    """The probabilities of `carbon`, `non-carbon` and `coloured`, best first. One grey visible band shows no
    colour, so there `coloured` is left out, and `non-carbon` takes in the paints."""
    colour: str | None = None
    """Of a coloured ink: `red`, `yellow`, `green`, `blue` or `violet`."""
    fault: str | None = None
    """What is wrong with the capture, where that makes the curve meaningless."""
    mask: InkMask | None = None

    @property
    def likeliest_family(self) -> str | None:
        """The first of `families`, however unsure; None where the ink could not be judged."""
        return self.families[0].label if self.families else None


@dataclass(frozen=True)
class Passage:
    """One side of a comparison: the main ink in a region."""

    region: Box
    label: str | None
    """None where the region holds no ink."""
    evidence: InkEvidence


@dataclass(frozen=True)
class Comparison:
    verdict: Literal["same", "alike", "different", "cannot tell"]
    reason: str
    first: Passage
    second: Passage
    misfit: float | None = None
    """The gap between the two curves that thickness does not explain, in standard errors."""
    band: str | None = None
    """Where the gap is widest."""
    warnings: tuple[str, ...] = ()


def alignments_of(result: PageResult[InkEvidence]) -> tuple[BandAlignment, ...]:
    """How the capture's bands were laid over one another; nothing for a result with no measured finding."""
    return next((one.evidence.alignments for one in result.findings if one.evidence.alignments), ())

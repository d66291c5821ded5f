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
class LaidLines:
    """The marks that the wires of a mould left in a sheet of paper."""

    degrees: float
    """The direction in which the lines run: 0 to 180, anticlockwise from horizontal."""
    spacing_px: float
    """From one laid line to the next."""
    patch: Box
    """Where they show best."""
    chain_spacing_px: float | None = None
    """From one chain line to the next, where they show."""
    per_cm: float | None = None
    """Laid lines in a centimetre, when the scale is given."""
    chain_spacing_mm: float | None = None


@dataclass(frozen=True)
class MaterialEvidence:
    ranking: tuple[Candidate, ...] = ()
    """Every label that the model knows, best first; also given for `undetermined` where it was computed."""
    samples: tuple[SampleVote, ...] = ()
    size_mm: tuple[float, float] | None = None
    """Width and height, when the scale is given."""
    fibre_degrees: float | None = None
    """Main fibre direction of a papyrus, anticlockwise from horizontal."""
    laid_lines: LaidLines | None = None
    """Of a paper that shows them."""
    area_px: int | None = None
    """Of the surface, holes left out."""
    area_mm2: float | None = None
    line_spacing_px: float | None = None
    """From one line of writing to the next; None where there are no regular lines."""
    line_spacing_mm: float | None = None
    pixels_per_mm: float | None = None
    """The scale that was given."""

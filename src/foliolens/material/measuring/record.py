"""Puts the measurements into a finding's evidence, in pixels and, given the scale, in millimetres."""

from dataclasses import replace

from foliolens.findings import Finding
from foliolens.material.evidence import LaidLines, MaterialEvidence
from foliolens.material.measuring.chains import chain_spacing
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.measuring.writing import line_spacing
from foliolens.material.sampling import Sampler
from foliolens.material.tiles import tilt_of

MM_PER_CM = 10
MOST_SLANT = 10
"""Degrees."""


def laid_lines_of(sampler: Sampler, ribbing: Ribbing) -> LaidLines | None:
    """With the chain lines that cross them, if they show.

    None for lines that are square neither to the photograph nor to the writing. A sheet is cut along its
    mould, and slanting lines are the wire marks of a paper machine.
    """
    if not (_is_square(ribbing.degrees) or _is_square(ribbing.degrees - tilt_of(sampler))):
        return None
    chains = chain_spacing(sampler, ribbing.degrees, ribbing.spacing)
    return LaidLines(round(ribbing.degrees, 1) % 180, round(ribbing.spacing, 2), ribbing.patch, chains)


def _is_square(degrees: float) -> bool:
    return abs((degrees + 45) % 90 - 45) <= MOST_SLANT


def measured(
    finding: Finding[MaterialEvidence], sampler: Sampler, pixels_per_mm: float | None
) -> Finding[MaterialEvidence]:
    """With its fragment's area and the spacing of its writing."""
    evidence = replace(finding.evidence, area_px=sampler.fragment.area, line_spacing_px=line_spacing(sampler))
    if pixels_per_mm is None:
        return replace(finding, evidence=evidence)

    def in_mm(pixels: float | None) -> float | None:
        return pixels and round(pixels / pixels_per_mm, 2)

    if laid := evidence.laid_lines:
        per_cm = round(MM_PER_CM * pixels_per_mm / laid.spacing_px, 2)
        laid = replace(laid, per_cm=per_cm, chain_spacing_mm=in_mm(laid.chain_spacing_px))
    evidence = replace(
        evidence,
        pixels_per_mm=pixels_per_mm,
        size_mm=(finding.box.w / pixels_per_mm, finding.box.h / pixels_per_mm),
        area_mm2=round(sampler.fragment.area / pixels_per_mm / pixels_per_mm, 1),
        line_spacing_mm=in_mm(evidence.line_spacing_px),
        laid_lines=laid,
    )
    return replace(finding, evidence=evidence)

"""Puts the measurements into a finding's evidence, in pixels and, given the scale, in millimetres."""

from dataclasses import replace

from foliolens.findings import Finding
from foliolens.material.evidence import LaidLines, MaterialEvidence
from foliolens.material.measuring.chains import chain_spacing
from foliolens.material.measuring.laid import Ribbing
from foliolens.material.measuring.writing import line_spacing
from foliolens.material.sampling import Sampler

MM_PER_CM = 10


def laid_lines_of(sampler: Sampler, ribbing: Ribbing) -> LaidLines:
    """With the chain lines that cross them, if they show."""
    chains = chain_spacing(sampler, ribbing.degrees, ribbing.spacing)
    return LaidLines(round(ribbing.degrees, 1) % 180, round(ribbing.spacing, 2), ribbing.patch, chains)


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

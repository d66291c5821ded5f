"""The material analysis, as sources, runs, exports and review know it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from foliolens.analysis import Method, PictureAnalysis
from foliolens.descriptions import Exhibit, Label, Words
from foliolens.errors import UsageError
from foliolens.findings import UNDETERMINED, Box, Finding, MethodName, PageResult
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.options import MaterialOptions
from foliolens.material.relatives.grouping import Relatives
from foliolens.material.wording import measurements
from foliolens.output.wording import counted, listed

if TYPE_CHECKING:
    from foliolens.imaging.picture import Picture, Pixels
    from foliolens.output.tables import Value

_LAID_COLUMNS = {
    "laid_degrees": "degrees",
    "laid_spacing_px": "spacing_px",
    "laid_per_cm": "per_cm",
    "chain_spacing_px": "chain_spacing_px",
    "chain_spacing_mm": "chain_spacing_mm",
}
"""Each with its field of `LaidLines`."""


class MaterialAnalysis(PictureAnalysis[MaterialOptions, MaterialEvidence]):
    name = "material"
    options_type = MaterialOptions
    evidence_type = MaterialEvidence
    subject = "photograph"
    words = Words(
        "Writing material",
        "Writing supports",
        "fragment",
        "The score is the estimated chance that the label is right.",
        (
            "The answer rests on how the surface looks in a photograph. No sample was taken.",
            "Smooth paper and parchment can look alike, above all in a small picture. Examine the object "
            "before a treatment depends on the answer.",
            "It does not tell the animal that a skin came from, the fibre of a paper, or a date.",
            "Laid lines are given only where the photograph shows them; a paper without them may be laid.",
        ),
        question="What is it written on?",
        takes="Photographs of leaves or fragments, in colour or in grey.",
    )
    labels = MappingProxyType(
        {
            "parchment": Label("Prepared animal skin, vellum included.", "#e69f00"),
            "papyrus": Label("Crossed strips of the papyrus plant's pith.", "#009e73"),
            "paper": Label("A sheet formed from pulped fibres, by hand or by machine.", "#56b4e9"),
            "palm_leaf": Label("A dried and trimmed palm leaf.", "#cc79a7"),
            UNDETERMINED: Label("The photograph does not settle it; the reason is given.", "#9b958a"),
        }
    )
    columns = MappingProxyType(
        {"width_mm": float, "height_mm": float, "fibre_degrees": float, "ranking": str, "reason": str}
        | {"area_px": int, "area_mm2": float, "line_spacing_px": float, "line_spacing_mm": float}
        | dict.fromkeys(_LAID_COLUMNS, float)
    )
    file_options = ("mask",)
    published_flags = MappingProxyType(
        {
            "feature_vector": "--feature-vector",
            "grid": "--grid",
            "sample_size": "--sample-size",
            "sample_count": "--sample-count",
        }
    )

    def method(self, name: MethodName) -> Method[MaterialOptions, MaterialEvidence, Picture]:
        if name == "published":
            from foliolens.material.published import method as published

            return published
        from foliolens.material import method

        return method

    def options(self, **given: Any) -> MaterialOptions:
        options = super().options(**given)
        if (scale := options.pixels_per_mm) is not None and not 0 < scale < float("inf"):
            raise UsageError(f"--pixels-per-mm is a number above 0, not {scale}")
        return options

    def grouping(self) -> Relatives:
        return Relatives()

    def cells(self, finding: Finding[MaterialEvidence]) -> dict[str, Value]:
        evidence, laid = finding.evidence, finding.evidence.laid_lines
        width, height = evidence.size_mm or (None, None)
        return {
            "width_mm": width,
            "height_mm": height,
            "fibre_degrees": evidence.fibre_degrees,
            "ranking": listed((other.label, other.score) for other in evidence.ranking),
            "reason": finding.reason,
            "area_px": evidence.area_px,
            "area_mm2": evidence.area_mm2,
            "line_spacing_px": evidence.line_spacing_px,
            "line_spacing_mm": evidence.line_spacing_mm,
        } | {column: getattr(laid, field, None) for column, field in _LAID_COLUMNS.items()}

    def details(self, finding: Finding[MaterialEvidence]) -> str:
        evidence, words = finding.evidence, []
        if evidence.samples:
            agreeing = sum(sample.label == finding.label for sample in evidence.samples)
            words.append(f"{agreeing} of {counted(len(evidence.samples), 'sample')}")
        if evidence.size_mm:
            words.append("{:.0f} x {:.0f} mm".format(*evidence.size_mm))
        if evidence.laid_lines:
            words.append("laid lines")
        return ", ".join(words)

    def facts(self, finding: Finding[MaterialEvidence]) -> list[tuple[str, str]]:
        return measurements(finding.evidence)

    def without_extent(self, evidence: MaterialEvidence) -> MaterialEvidence:
        return replace(evidence, size_mm=None, area_px=None, area_mm2=None)

    def exhibits(
        self, result: PageResult[MaterialEvidence], subject: Picture, options: MaterialOptions
    ) -> list[list[Exhibit]]:
        from foliolens.material.exports.exhibits import exhibits_of

        return [list(exhibits_of(finding, subject)) for finding in result.findings]

    def close_ups(
        self, result: PageResult[MaterialEvidence], subject: Picture, options: MaterialOptions
    ) -> Callable[[int, Box], Pixels]:
        from foliolens.material.inputs.close_up import close_up_pictures

        return close_up_pictures(result, subject, options)

    def save_cutouts(
        self, result: PageResult[MaterialEvidence], subject: Picture, folder: Path, stem: str
    ) -> None:
        from foliolens.material.exports.cutouts import save_cutouts

        save_cutouts(result, subject, folder, stem)

"""The ink analysis, as sources, runs, exports and review know it."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from foliolens.analysis import Analysis, FolderFormat, Method, ReviewedPage
from foliolens.descriptions import Exhibit, Label, Words
from foliolens.findings import UNDETERMINED, Box, Finding, MethodName, PageResult
from foliolens.ink.evidence import InkEvidence, alignments_of
from foliolens.ink.options import InkOptions
from foliolens.ink.wording import colour_in_words, curve_in_words, probabilities_in_words
from foliolens.output.wording import listed
from foliolens.sources.refs import PageRef

if TYPE_CHECKING:
    from foliolens.grouping import Grouping
    from foliolens.imaging.capture import Capture
    from foliolens.imaging.picture import Picture, Pixels
    from foliolens.output.tables import Value


class InkAnalysis(Analysis[InkOptions, InkEvidence, "Capture"]):
    name = "ink"
    options_type = InkOptions
    evidence_type = InkEvidence
    subject = "capture"
    words = Words(
        "Ink",
        "Inks",
        "ink",
        "The score is the probability of the label, as worked out from simulated inks and cameras. It has "
        "been checked on few real ones.",
        (
            "This is screening by visible and infrared light, not chemical analysis. Confirm a result by "
            "another method, such as X-ray fluorescence, before a treatment depends on it.",
            "An ink that is mixed with carbon is called carbon or left undetermined. A trace does not show.",
            "Iron-gall, other metal-gall and plant inks all fade in the infrared, and are not told apart.",
            "Dense sepia stays as dark as soot in these bands, and may be called carbon.",
            "One grey visible band shows no colour. There a paint that fades is called non-carbon, and a "
            "blue or green one that stays dark may be called carbon.",
        ),
        "What is it written with?",
        "The bands of each capture, visible and infrared.",
    )
    labels = MappingProxyType(
        {
            "carbon": Label("The ink stays dark in the infrared, as soot and charcoal inks do.", "#56b4e9"),
            "non-carbon": Label("The ink fades in the infrared, as iron-gall and plant inks do.", "#e69f00"),
            "coloured": Label("A coloured ink or paint, not a black or brown one.", "#cc79a7"),
            UNDETERMINED: Label("The bands do not settle it; the reason is given.", "#9b958a"),
        }
    )
    columns = MappingProxyType(
        {"pixels": int, "colour": str, "infrared_ratio": float, "opacity": str, "ranking": str, "reason": str}
    )
    own_formats = ("bands",)
    file_options = ("mask", "white", "dark")
    published_flags = MappingProxyType({"priors": "--prior"})
    # Okabe and Ito's colours, which stay apart for colour-blind readers.
    map_colours = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#f0e442", "#000000")
    card_views = ("visible", "infrared")

    def method(self, name: MethodName) -> Method[InkOptions, InkEvidence, Capture]:
        if name == "published":
            from foliolens.ink.published import method as published

            return published
        from foliolens.ink import method

        return method

    def open(self, ref: PageRef, options: InkOptions) -> Capture:
        from foliolens.sources.captures import open_capture

        return open_capture(ref, options.wavelengths)

    def from_memory(self, image: Any, options: InkOptions) -> Capture:
        from foliolens.sources.captures import as_capture

        return as_capture(image, options.wavelengths)

    def wavelengths(self, options: InkOptions) -> Sequence[str]:
        return options.wavelengths

    def options(self, **given: Any) -> InkOptions:
        if given.get("wavelengths") is not None:
            from foliolens.sources.captures.wavelengths import parse_wavelengths

            given["wavelengths"] = parse_wavelengths(given["wavelengths"])
        return super().options(**given)

    def grouping(self) -> Grouping:
        from foliolens.ink.grouping import InkGrouping

        return InkGrouping()

    def cells(self, finding: Finding[InkEvidence]) -> dict[str, Value]:
        evidence = finding.evidence
        return {
            "pixels": evidence.pixels,
            "colour": evidence.colour,
            "infrared_ratio": evidence.infrared_ratio.value if evidence.infrared_ratio else None,
            "opacity": listed((point.band, point.opacity) for point in evidence.opacity),
            "ranking": listed(
                (other.label, other.posterior) for other in evidence.ranking or evidence.families
            ),
            "reason": finding.reason,
        }

    def band_cells(self, finding: Finding[InkEvidence]) -> dict[str, float]:
        names = (point.band.replace(" nm", "nm").replace(" ", "_") for point in finding.evidence.opacity)
        return {
            f"opacity_{name}": point.opacity
            for name, point in zip(names, finding.evidence.opacity, strict=True)
        }

    def details(self, finding: Finding[InkEvidence]) -> str:
        evidence = finding.evidence
        if evidence.ranking:
            return ", ".join(f"{other.label} {other.posterior:.2f}" for other in evidence.ranking[:3])
        if evidence.colour:
            return evidence.colour
        return curve_in_words(evidence) + ("; colour not seen" if colour_in_words(evidence) else "")

    def facts(self, finding: Finding[InkEvidence]) -> list[tuple[str, str]]:
        evidence = finding.evidence
        facts = {
            "Colour": colour_in_words(evidence),
            "In the bands": curve_in_words(evidence),
            "Probabilities": probabilities_in_words(evidence),
            "Without the library": evidence.family,
            "Area": f"{evidence.pixels:,} pixels" if evidence.pixels else None,
        }
        return [(name, value) for name, value in facts.items() if value]

    def view(
        self, result: PageResult[InkEvidence], subject: Capture, name: str, longest_side: int
    ) -> tuple[str, Picture]:
        from foliolens.imaging.picture import ArrayPicture
        from foliolens.ink.channels import band_for
        from foliolens.ink.pictures import band_preview

        if not name:
            return subject.bands[0].name, ArrayPicture(subject.bands[0].read(None, 1))
        numbered = name.isdecimal() and int(name) < len(subject.bands)
        index = int(name) if numbered else band_for(subject, "infrared" if name == "infrared" else "visible")
        preview = band_preview(subject, index, longest_side, alignments_of(result))
        return subject.bands[index].name, ArrayPicture(preview)

    def exhibits(
        self, result: PageResult[InkEvidence], subject: Capture, options: InkOptions
    ) -> list[list[Exhibit]]:
        from foliolens.ink.exports.exhibits import exhibits_of

        return exhibits_of(result, subject, options)

    def finding_map(self, result: PageResult[InkEvidence], subject: Capture, options: InkOptions) -> Pixels:
        from foliolens.ink.inputs.ink_map import ink_map

        return ink_map(result, subject, options)

    def own_format(self, name: str) -> FolderFormat[InkOptions, InkEvidence, Capture]:
        from foliolens.ink.exports import bands

        return FolderFormat(bands.write)

    def read_box(
        self, page: ReviewedPage[InkEvidence, Capture], box: Box, options: InkOptions
    ) -> InkEvidence | None:
        from foliolens.ink.inputs.captures import read_box

        return read_box(page.open(), box, options)

    def may_be_same(self, seen: str | None, given: str, kept: bool, found: str) -> bool:
        """Two inks can share a box, so a rejected rubric must not take the text with it."""
        if seen is None:
            return found == given
        return found in (seen, given) or (kept and "coloured" not in (seen, given, found))

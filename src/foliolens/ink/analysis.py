"""The ink analysis, as sources, runs, exports and review know it."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from foliolens.analysis import Analysis, Label, Method, Words
from foliolens.findings import UNDETERMINED, Finding, MethodName, PageResult
from foliolens.ink.evidence import InkEvidence
from foliolens.ink.options import InkOptions
from foliolens.output.wording import listed
from foliolens.sources.refs import PageRef

if TYPE_CHECKING:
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
        "The score says how firmly the bands support the label.",
        (
            "This is screening by visible and infrared light, not chemical analysis. Confirm a result by "
            "another method, such as X-ray fluorescence, before a treatment depends on it.",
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
    columns = MappingProxyType({"pixels": int, "opacity": str, "ranking": str, "reason": str})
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

    def cells(self, finding: Finding[InkEvidence]) -> dict[str, Value]:
        evidence = finding.evidence
        return {
            "pixels": evidence.pixels,
            "opacity": listed((point.band, point.opacity) for point in evidence.opacity),
            "ranking": listed((other.label, other.posterior) for other in evidence.ranking),
            "reason": finding.reason,
        }

    def details(self, finding: Finding[InkEvidence]) -> str:
        evidence = finding.evidence
        if evidence.ranking:
            return ", ".join(f"{other.label} {other.posterior:.2f}" for other in evidence.ranking[:3])
        if not evidence.opacity:
            return ""
        ends = dict.fromkeys((evidence.opacity[0], evidence.opacity[-1]))
        return "opacity " + ", ".join(f"{point.opacity:.2f} at {point.band}" for point in ends)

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
        return subject.bands[index].name, ArrayPicture(band_preview(subject, index, longest_side))

    def finding_map(self, result: PageResult[InkEvidence], subject: Capture, options: InkOptions) -> Pixels:
        from foliolens.ink.inputs.ink_map import ink_map

        return ink_map(result, subject, options)

    def may_be_same(self, seen: str | None, given: str, kept: bool, found: str) -> bool:
        """Two inks can share a box, so a rejected rubric must not take the text with it."""
        if seen is None:
            return found == given
        return found in (seen, given) or (kept and "coloured" not in (seen, given, found))

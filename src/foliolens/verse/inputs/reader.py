"""What both verse methods read: a page, and any text that comes with it as ALTO or in a PDF."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from foliolens.analysis import ReviewedPage
from foliolens.errors import UnreadableError
from foliolens.findings import Box, Finding, Reading
from foliolens.imaging.picture import Picture
from foliolens.sources.opening import read_lines
from foliolens.sources.refs import PageRef
from foliolens.verse.continuation import may_continue, with_links
from foliolens.verse.evidence import VerseEvidence, line_pitch
from foliolens.verse.options import TextChoice
from foliolens.verse.poems import place_on_page
from foliolens.verse.reading.blocks import with_source_text
from foliolens.verse.reading.picture import surroundings
from foliolens.verse.unmeasured import read_unmeasured


@dataclass(frozen=True)
class PoemReader:
    model_id: str
    find_poems: Callable[[Picture], Reading[VerseEvidence]]
    text: TextChoice = "auto"

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[VerseEvidence]:
        reading = self.find_poems(subject)
        findings, warnings = [self._placed(subject, found) for found in reading.findings], reading.warnings
        if findings and self.text != "none":
            under = [surroundings(found.box, line_pitch(found.box, found.evidence)) for found in findings]
            try:
                lines = read_lines(ref, subject.width, subject.height, under) if ref else []
            except UnreadableError as error:
                lines, warnings = [], (*warnings, str(error))
            findings = [
                replace(found, evidence=with_source_text(found.box, found.evidence, lines))
                for found in findings
            ]
        return Reading(tuple(_without_wrong_links(findings)), warnings)

    def _placed(self, page: Picture, found: Finding[VerseEvidence]) -> Finding[VerseEvidence]:
        evidence = found.evidence
        if self.text == "auto" and evidence.lines is None:
            evidence = read_unmeasured(page, found.box, evidence)
        return replace(
            found, evidence=replace(evidence, place=place_on_page(found.box, page.width, page.height))
        )


def _without_wrong_links(findings: Sequence[Finding[VerseEvidence]]) -> list[Finding[VerseEvidence]]:
    """The page's own text may show a title or a signature that the layout did not."""
    onward = {
        index: later
        for index, found in enumerate(findings)
        if (later := found.evidence.continues_in) is not None
        and may_continue(found.evidence, findings[later].evidence)
    }
    return with_links(findings, onward)


def read_box(page: ReviewedPage[VerseEvidence, Picture], box: Box, text: TextChoice) -> VerseEvidence | None:
    """The text in a box that a person drew. A box is worth keeping without it, so this never fails."""
    if text == "none":
        return None
    turned = next((found.evidence.turn_degrees for found in page.result.findings), 0)
    evidence = VerseEvidence(turn_degrees=turned)
    try:
        evidence = read_unmeasured(page.open(), box, evidence) if text == "auto" else evidence
    except UnreadableError as error:
        evidence = replace(evidence, text_reason=str(error))
    with suppress(UnreadableError):
        under = [surroundings(box, line_pitch(box, evidence))]
        lines = read_lines(page.ref, page.result.width or 1, page.result.height or 1, under)
        evidence = with_source_text(box, evidence, lines)
    return evidence

"""What both verse methods read: a page, and the text of any ALTO that lies beside it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from foliolens.analysis import ReviewedPage
from foliolens.errors import UnreadableError
from foliolens.findings import Box, Reading
from foliolens.imaging.picture import Picture
from foliolens.sources.opening import read_lines
from foliolens.sources.refs import PageRef
from foliolens.verse.evidence import VerseEvidence
from foliolens.verse.transcription import with_text


@dataclass(frozen=True)
class PoemReader:
    model_id: str
    find_poems: Callable[[Picture], Reading[VerseEvidence]]

    def analyse(self, subject: Picture, ref: PageRef | None = None) -> Reading[VerseEvidence]:
        reading = self.find_poems(subject)
        # The OCR of a turned page is noise, or describes the page as it would lie upright.
        if ref is None or not reading.findings or reading.findings[0].evidence.turn_degrees:
            return reading
        try:
            lines = read_lines(ref, subject.width, subject.height)
        except UnreadableError as error:
            return replace(reading, warnings=(*reading.warnings, str(error)))
        findings = (
            replace(found, evidence=with_text(found.evidence, found.box, lines)) for found in reading.findings
        )
        return replace(reading, findings=tuple(findings))


def read_box(page: ReviewedPage[VerseEvidence, Picture], box: Box) -> VerseEvidence | None:
    """None where the page has no OCR to go by."""
    try:
        lines = read_lines(page.ref, page.result.width or 1, page.result.height or 1)
    except UnreadableError:  # A box is worth keeping without its text.
        return None
    return with_text(VerseEvidence(), box, lines) if lines else None

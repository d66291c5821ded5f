"""What both verse methods read: a page, and the text of any ALTO that lies beside it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from foliolens.errors import UnreadableError
from foliolens.evidence.verse import VerseEvidence
from foliolens.findings import Reading
from foliolens.imaging.picture import Picture
from foliolens.sources.opening import open_page, read_lines
from foliolens.sources.refs import PageRef
from foliolens.verse.transcription import with_text


@dataclass(frozen=True)
class Worker:
    model_id: str
    find_poems: Callable[[Picture], Reading[VerseEvidence]]

    def open(self, ref: PageRef) -> Picture:
        return open_page(ref)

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

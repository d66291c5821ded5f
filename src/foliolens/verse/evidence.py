"""What is known of one block of verse. Runs store this, so every field has a default."""

from dataclasses import dataclass
from typing import Literal

from foliolens.findings import Box

VERSE = "verse"
_LINES_PER_COLUMN_WIDTH = 16
"""For a block whose lines nobody counted."""

TextSource = Literal["image", "source", "corrected"]


@dataclass(frozen=True)
class VerseEvidence:
    lines: int | None = None
    """Printed lines: a turned line counts as one more."""
    stanzas: int | None = None
    continues_in: int | None = None
    """Index, among the page's findings, of the block where this poem runs on."""
    continued_from: int | None = None
    text: str | None = None
    """The verse alone: a line for each line of verse, a blank line between stanzas, two spaces an indent."""
    heading: str | None = None
    """All that stands over the poem, as it was read."""
    signature: str | None = None
    """All that stands under it, as it was read."""
    snippets: int | None = None
    """Published method: how many positive snippets were merged."""
    turn_degrees: int = 0
    """The anticlockwise turn that sets the poem upright, on a page that was scanned turned."""
    poem_title: str | None = None
    author: str | None = None
    """From a byline or a signature, without "By"."""
    credit: str | None = None
    """The line that names the paper which the poem was taken from, or written for."""
    text_source: TextSource | None = None
    """Read from the `image`, taken from the `source`'s ALTO or PDF text, or `corrected` by a person."""
    text_confidence: float | None = None
    """The share of its letters that are expected to be right, from 0 to 1."""
    text_reason: str | None = None
    """Why the text, or a part of it, is left out."""
    frame: Box | None = None
    """The block with its heading and signature, in the page's pixels."""
    opens_page: bool = False
    """Nothing but a running head comes before it on the page."""
    closes_page: bool = False
    """Nothing comes after it on the page."""
    place: str | None = None
    """Roughly where it was found. It stays when the box is adjusted, and so does the poem's id."""
    continues: bool | None = None
    """A person's word on whether it continues the block before it, on this page or the one before."""


def line_pitch(box: Box, evidence: VerseEvidence) -> float:
    """Pixels from one line to the next, roughly."""
    width, height = (box.h, box.w) if evidence.turn_degrees % 180 else (box.w, box.h)
    return max(height / evidence.lines if evidence.lines else width / _LINES_PER_COLUMN_WIDTH, 1.0)

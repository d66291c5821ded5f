"""Evidence for a poem."""

from dataclasses import dataclass

VERSE = "verse"


@dataclass(frozen=True)
class VerseEvidence:
    lines: int | None = None
    stanzas: int | None = None
    continues_in: int | None = None
    """Index, among the page's findings, of the block where this poem runs on."""
    continued_from: int | None = None
    text: str | None = None
    """The poem's lines from ALTO, joined by newlines."""
    heading: str | None = None
    signature: str | None = None
    snippets: int | None = None
    """Published method: how many positive snippets were merged."""
    turn_degrees: int = 0
    """The anticlockwise turn that sets the poem upright, on a page that was scanned turned."""

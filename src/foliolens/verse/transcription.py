"""A poem's text, heading and signature, from OCR lines that already exist."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from foliolens.findings import Box, TextLine
from foliolens.verse.evidence import VerseEvidence

_MOST_HEADING_LINES = 3
_HEADING_GAP_LINES, _SIGNATURE_GAP_LINES = 2.5, 1.2
_MOST_WORDS = 8
_BYLINE = re.compile(r"[\W\d]*(by|von|par)\b", re.IGNORECASE)
_DASHES = ("-", "\N{EM DASH}", "\N{EN DASH}")


def with_text(evidence: VerseEvidence, box: Box, lines: Sequence[TextLine]) -> VerseEvidence:
    """`lines` are all the page's, in the same pixels as `box`."""
    column = sorted((line for line in lines if box.x <= _middle(line.box) <= box.right), key=_level)
    own = [line for line in column if box.y <= _level(line) <= box.bottom]
    if not own:
        return evidence
    height = median(line.box.h for line in own)
    above = [line for line in reversed(column) if _level(line) < box.y]
    below = [line for line in column if _level(line) > box.bottom]
    signature = below[0] if below and _is_signature(below[0], box, height) else None
    if (
        signature is None
        and len(own) > 1
        and own[-1].text.startswith(_DASHES)
        and _is_signature(own[-1], box, height)
    ):
        signature = own.pop()
    return replace(
        evidence,
        text="\n".join(line.text for line in own),
        heading=None if evidence.continued_from is not None else _heading(above, box, height),
        signature=signature.text if signature else None,
    )


def _middle(box: Box) -> float:
    return box.x + box.w / 2


def _level(line: TextLine) -> float:
    return line.box.y + line.box.h / 2


def _heading(above: Sequence[TextLine], box: Box, height: float) -> str | None:
    """The title over a poem, with any byline. Prose that leads into the poem is none."""
    found: list[TextLine] = []
    for line in above[:_MOST_HEADING_LINES]:
        gap = (found[-1].box.y if found else box.y) - line.box.bottom
        if gap > _HEADING_GAP_LINES * height or not _is_display(line, box):
            break
        found.append(line)
        if not _BYLINE.match(line.text):
            break
    return " ".join(line.text for line in reversed(found)) or None


def _is_display(line: TextLine, box: Box) -> bool:
    """In capitals, or centred with a capital first. OCR often puts stray marks before a line."""
    words = re.findall(r"[^\W\d_]{2,}", line.text)
    if not 0 < len(words) <= _MOST_WORDS or line.text.endswith((":", ",", "-")):
        return False
    letters = "".join(words)
    centred = abs(_middle(line.box) - _middle(box)) < 0.2 * box.w
    return sum(map(str.isupper, letters)) > len(letters) / 2 or (centred and letters[0].isupper())


def _is_signature(line: TextLine, box: Box, height: float) -> bool:
    to_the_right = _middle(line.box) > _middle(box) + 0.12 * box.w and line.box.x > box.x + 0.15 * box.w
    near = line.box.y - box.bottom < _SIGNATURE_GAP_LINES * height
    return near and len(line.text.split()) <= _MOST_WORDS and (to_the_right or line.text.startswith(_DASHES))

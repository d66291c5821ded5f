"""What stands under a poem: its author, its credit, a date, or the article that it opens."""

from collections.abc import Iterable
from itertools import chain, islice, pairwise

from foliolens.verse.reading import names
from foliolens.verse.reading.headings import CLOSE_LINES, Caption
from foliolens.verse.reading.passage import Line, Passage

_SIGNATURE_GAP_LINES, _ARTICLE_GAP_LINES = 2.3, 3.0
"""The furthest from one line's middle to the next."""
_MOST_SIGNATURE_LINES, _MOST_DATELINE_WORDS, _MOST_MOTTO_LINES = 2, 7, 8
DASHES = ("-", "\N{EM DASH}", "\N{EN DASH}", "[")


def is_signature(line: Line, passage: Passage) -> bool:
    """Short, set to the right or after a dash, and worded as a name is."""
    shift = (line.left + line.right - passage.left - passage.right) / 2 / passage.width
    apart = line.middle - passage.body[-1].middle > CLOSE_LINES * passage.pitch
    flush_right = line.right > passage.right - passage.pitch / 2 and (
        apart or bool(names.signed(line.text).credit)
    )
    placed = (shift > 0.12 or flush_right) and line.left - passage.left > 0.15 * passage.width
    return (placed or line.text.startswith(DASHES)) and any(names.signed(line.text))


def signature_of(passage: Passage, below: Iterable[Line]) -> Caption:
    """`below` runs from the nearest line outward."""
    kept: list[Line] = []
    author = credit = None
    for nearest, line in islice(pairwise(chain(passage.body[-1:], below)), _MOST_SIGNATURE_LINES):
        if line.rule or line.middle - nearest.middle > _SIGNATURE_GAP_LINES * passage.pitch:
            break
        if is_signature(line, passage):
            found = names.signed(line.text)
            author, credit = author or found.author, credit or found.credit
        elif not (names.is_dateline(line.text) and len(line.text.split()) <= _MOST_DATELINE_WORDS):
            break
        kept.append(line)
    return Caption(kept, None, author, credit)


def opens_an_article(passage: Passage, below: Iterable[Line]) -> bool:
    """Whether the verse is a motto that prose follows at once, so that a heading over it is the prose's."""
    if len(passage.body) > _MOST_MOTTO_LINES:
        return False
    prose = []
    for nearest, line in islice(pairwise(chain(passage.body[-1:], below)), _MOST_SIGNATURE_LINES + 1):
        if line.rule or line.middle - nearest.middle > _ARTICLE_GAP_LINES * passage.pitch:
            return False
        if line.width > passage.width and not names.is_capitals(line.text):
            prose.append(line)
        elif not prose and line.left - passage.left < passage.width / 2:
            return False
    # Prose that is wider than the window shows no right margin, but runs on in small letters.
    return len(prose) > 1 and (
        abs(prose[0].right - prose[1].right) < passage.pitch / 2 or prose[1].text[0].islower()
    )

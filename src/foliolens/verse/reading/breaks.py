"""Finds where one poem ends and the next begins, in a box that holds both."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median

from foliolens.verse.reading import names
from foliolens.verse.reading.extent import NEXT_LINE, is_byline, is_centred, is_inset
from foliolens.verse.reading.headings import is_display
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.signatures import is_signature
from foliolens.verse.reading.stanzas import ends_sentence, first_letter

_LEAST_LINES = 3
"""On either side of a break. Fewer are a motto or a note, and belong to the poem."""
_LARGER = 1.3
"""Rows of one type are measured up to a quarter apart."""


def poems_in(passage: Passage) -> list[Sequence[Line]]:
    """The lines of each poem, without the titles and signatures between them."""
    body = passage.body
    if names.is_capitals(" ".join(line.text for line in body)):
        return [body]
    # Speakers and refrains come again, and a title does not.
    said = Counter(_letters(line) for line in body)
    poems: list[list[Line]] = [[]]
    for at, line in enumerate(body):
        is_open = len(poems[-1]) >= _LEAST_LINES or (len(poems) > 1 and not poems[-1])
        may_break = is_open and at < len(body) - _LEAST_LINES and said[_letters(line)] == 1
        if not (may_break and _stands_between(body[at - 1], line, body[at + 1], passage)):
            poems[-1].append(line)
        elif poems[-1]:
            poems.append([])
    return [lines for lines in poems if lines]


def _letters(line: Line) -> str:
    return "".join(filter(str.isalpha, line.text))


def _stands_between(before: Line, line: Line, after: Line, verse: Passage) -> bool:
    """Whether `line` is a title, a credit or a signature."""
    if names.is_label(line.text) or names.opens_chorus(line.text) or first_letter(after.text).islower():
        return False
    over, under = (
        lower.middle - upper.middle > NEXT_LINE * verse.pitch
        for upper, lower in ((before, line), (line, after))
    )
    closed = ends_sentence(before.text)
    if is_signature(line, verse) and (line.text.startswith("\N{EM DASH}") or names.has_initials(line.text)):
        return closed and under
    if is_byline(after, verse) and (names.is_capitals(line.text) or is_display(line, verse)):
        return True
    if not is_display(line, verse) or not is_centred(line, verse):
        return False
    if names.credit_over(line.text):
        return over and is_inset(line, verse) and is_inset(after, verse) and is_display(after, verse)
    if all(map(names.is_capitals, re.findall(r"[^\W\d_]{2,}", line.text))):
        # A refrain or a slogan in capitals closes its stanza, or carries its sentence on.
        return over or (not under and (ends_sentence(line.text) or closed) and is_inset(line, verse))
    set_as_title = line.size > _LARGER * median(one.size for one in verse.body) or (
        is_inset(line, verse) and names.is_titled(line.text)
    )
    return over and closed and set_as_title and under

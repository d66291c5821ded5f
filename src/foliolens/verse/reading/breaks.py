"""Finds where one poem ends and the next begins, in a box that holds both."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, takewhile
from statistics import median

from foliolens.verse.reading import names
from foliolens.verse.reading.extent import is_apart, is_byline, is_centred, is_inset
from foliolens.verse.reading.headings import is_display
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.signatures import is_signature
from foliolens.verse.reading.stanzas import ends_sentence, first_letter

_LEAST_LINES = 3
"""On either side of a break. Fewer are a motto or a note, and belong to the poem."""
_MOST_PROSE_LINES = 4
"""The finder leaves a longer paragraph out of the box."""
_QUOTES = tuple("\"'«»")
_LARGER = 1.3
"""Rows of one type are measured up to a quarter apart."""


def poems_in(passage: Passage) -> list[Sequence[Line]]:
    """The lines of each poem, without the titles, signatures and words of introduction between them."""
    body = passage.body
    if names.is_capitals(" ".join(line.text for line in body)):
        return [list(body)]
    # Speakers and refrains come again, and a title does not.
    said = Counter(_letters(line) for line in body)
    prose, ruled = _introductions(passage), _ruled_off(passage)
    poems: list[list[Line]] = [[]]
    for at, line in enumerate(body):
        is_open = len(poems[-1]) >= _LEAST_LINES or (len(poems) > 1 and not poems[-1])
        may_break = is_open and at < len(body) - _LEAST_LINES and said[_letters(line)] == 1
        if at in prose or (may_break and _stands_between(body[at - 1], line, body[at + 1], passage)):
            poems.append([])
        elif may_break and at in ruled:
            poems.append([line])
        else:
            poems[-1].append(line)
    return [lines for lines in poems if lines]


def _introductions(verse: Passage) -> set[int]:
    """Indexes of the lines of each short paragraph of prose that leads into a quotation."""
    body, found = verse.body, set[int]()
    for start, line in enumerate(body):
        if line.text[0].isupper() and not names.opens_chorus(line.text) and not names.is_capitals(line.text):
            runs_on = takewhile(
                lambda one: one.text[0].islower(), body[start + 1 : start + _MOST_PROSE_LINES]
            )
            end = start + 1 + len(list(runs_on))
            if end < len(body) and _introduces(
                body[start - 1] if start else None, body[start:end], body[end], verse
            ):
                found.update(range(start, end))
    return found


def _introduces(before: Line | None, lines: Sequence[Line], after: Line, verse: Passage) -> bool:
    """`before` is None at the top of the box, where the lines may also be the end of a stanza."""
    first, last = lines[0], lines[-1]
    has_colon, is_quoted = last.text.rstrip("\N{EM DASH}-").endswith(":"), after.text.startswith(_QUOTES)
    if not is_apart(last, after, verse) or (before and not is_apart(before, first, verse)):
        # The "He said:" of a ballad stands in line with the rest.
        out_of_line = abs(first.left - after.left) > verse.pitch / 2
        return bool(before and before.text.endswith(_QUOTES) and has_colon and is_quoted and out_of_line)
    if len(lines) > 1:  # A line of verse that is turned is set in, where prose runs on at the margin.
        at_margin = last.left < first.left + verse.pitch / 3
        return at_margin and not ends_sentence(last.text) and first_letter(after.text).isupper()
    if before is None or " " not in first.text:  # One word may name a speaker.
        return has_colon and is_quoted
    return ends_sentence(before.text) and last.text.endswith((":", ";", "\N{EM DASH}"))


def _ruled_off(verse: Passage) -> set[int]:
    """Indexes of the lines with a rule over them, unless that is how this poem parts its stanzas."""
    body = verse.body
    gaps = [at for at in range(1, len(body)) if is_apart(body[at - 1], body[at], verse)]
    ruled = [at for at in gaps if body[at].rule]
    lengths = {end - start for start, end in pairwise([0, *ruled, len(body)])}
    return set() if len(ruled) > 1 and ruled == gaps and len(lengths) == 1 else set(ruled)


def heads_a_section(before: Line, heading: Line) -> bool:
    """Whether a heading lies within a poem: the verse leads into it, or it is numbered as a later part."""
    leads_in = before.text.rstrip("\N{EM DASH}-").endswith((":", ";"))
    return leads_in or names.is_later_part(before.text) or names.is_later_part(heading.text)


def _letters(line: Line) -> str:
    return "".join(filter(str.isalpha, line.text))


def _stands_between(before: Line, line: Line, after: Line, verse: Passage) -> bool:
    """Whether `line` is a title, a credit or a signature."""
    if names.is_label(line.text) or names.opens_chorus(line.text) or first_letter(after.text).islower():
        return False
    over, under = is_apart(before, line, verse), is_apart(line, after, verse)
    closed = ends_sentence(before.text)
    if is_signature(line, verse) and (line.text.startswith("\N{EM DASH}") or names.has_initials(line.text)):
        return closed and under
    if is_byline(after, verse) and (names.is_capitals(line.text) or is_display(line, verse)):
        return True
    if not is_display(line, verse) or not is_centred(line, verse) or heads_a_section(before, line):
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

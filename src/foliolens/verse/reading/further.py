"""Finds whole stanzas that a box left out, by their being set as the verse inside it is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise, tee
from statistics import median

from foliolens.verse.prosody import same_metre
from foliolens.verse.reading import names
from foliolens.verse.reading.extent import NEXT_LINE, WIDEST_BREAK_LINES
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.signatures import is_signature
from foliolens.verse.reading.stanzas import as_verse, ends_sentence, first_letter, is_capitalised

_LEAST_STANZA_LINES, _NEAR_LINES = 3, 4
_MARGIN_LINES = 0.4
"""Edges nearer than this many line heights are flush."""
_SAME_TYPE = 1.25


def with_further_stanzas(passage: Passage) -> Passage:
    """With the nearest stanza over the body and the nearest under it, where there are such."""
    (above, upward), (below, downward) = tee(passage.above), tee(passage.below)
    over = _next_stanza(passage.body[0], upward, passage)[::-1]
    under = _next_stanza(passage.body[-1], downward, passage)
    # The head of a page may hold only the last two lines of a stanza.
    above, further_up = tee(above)
    is_tail = len(over) == 2 and ends_sentence(over[-1].text) and not list(islice(further_up, 2, 3))
    over = over if (is_tail or len(over) >= _LEAST_STANZA_LINES) and _is_stanza(over, passage) else []
    under = under if len(under) >= _LEAST_STANZA_LINES and _is_stanza(under, passage) else []
    return replace(passage, body=[*over, *passage.body, *under], above=above, below=below)


def _next_stanza(nearest: Line, outward: Iterable[Line], verse: Passage) -> list[Line]:
    """The lines up to the next space. None unless each of them could be verse, which spares reading prose."""
    lines: list[Line] = []
    for line in outward:
        gap = abs(line.middle - nearest.middle) / verse.pitch
        is_chorus = len(lines) == 1 and names.is_label(lines[0].text)
        if line.rule or gap > (NEXT_LINE if lines and not is_chorus else WIDEST_BREAK_LINES):
            break
        if is_signature(line, verse):
            break
        if not names.is_label(line.text) and not _lies_within(line, verse):
            return []
        lines.append(nearest := line)
    return lines


def _lies_within(line: Line, verse: Passage) -> bool:
    size = line.size / median(one.size for one in verse.body)
    inside = (
        line.left > verse.left - _MARGIN_LINES * verse.pitch and line.right < verse.right + 3 * verse.pitch
    )
    return inside and 1 / _SAME_TYPE < size < _SAME_TYPE and not names.is_capitals(line.text)


def _is_stanza(lines: Sequence[Line], verse: Passage) -> bool:
    """`lines` run from the top down. A chorus need not keep the song's margin or metre."""
    if not are_verse(lines, verse) or _is_justified(lines, verse.pitch):
        return False
    if names.opens_chorus(lines[0].text):
        return True
    # Down a long poem the margin may lean, so the nearest lines count too.
    near = sorted(verse.body, key=lambda line: abs(line.middle - lines[0].middle))[:_NEAR_LINES]
    own, *margins = (min(line.left for line in some) for some in (lines, near, verse.body))
    flush = any(abs(own - margin) < _MARGIN_LINES * verse.pitch for margin in margins)
    return flush and same_metre(as_verse(replace(verse, body=lines)), as_verse(verse))


def are_verse(lines: Sequence[Line], verse: Passage) -> bool:
    """Whether lines beside a poem begin as its own do, and are no heading or words of introduction."""
    if any(line.text.rstrip("\N{EM DASH}-'\"").endswith(":") for line in (lines[0], lines[-1])):
        return False
    if any(names.credit_over(line.text) or names.byline(line.text, False) for line in lines):
        return False
    if not is_capitalised(verse):
        return not any(line.text.endswith("-") for line in lines)
    # A line that was turned is set in, where prose runs on at the margin.
    return all(
        not first_letter(line.text).islower() or line.left - before.left > _MARGIN_LINES * verse.pitch
        for before, line in pairwise(chain(lines[:1], lines))
    )


def _is_justified(lines: Sequence[Line], pitch: float) -> bool:
    ends = [line.right for line in lines[:-1]]
    return len(ends) > 1 and max(ends) - min(ends) < _MARGIN_LINES * pitch

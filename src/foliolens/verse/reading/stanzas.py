"""Sets a block's printed lines as verse: turned lines joined, with stanzas and indents."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from foliolens.verse.reading.names import is_label
from foliolens.verse.reading.passage import Line, Passage

INDENT = "  "
_STANZA_GAP = 1.22
"""Of the distance between lines within a stanza."""
_INDENT_LINES, _MOST_INDENTS = 0.55, 4
"""Left edges nearer than this many line heights are one margin."""
_FULL_SHARE, _TURNED_SHARE = 0.8, 0.5
"""Of the block's width: the least for a line that had to be turned, and the most for a capitalised rest."""
_SET_IN_LINES, _TURNED_INDENT_LINES = 0.3, 1.4
"""The least indent of a turned line, and of one that begins with a capital."""
_CAPITALISED_SHARE = 0.7
_BROKEN_WORD = re.compile(r"(?<=[^\W\d])[-=]$")


def first_letter(text: str) -> str:
    return next(filter(str.isalpha, text), "")


def ends_sentence(text: str) -> bool:
    return bool(re.search(r"[.!?]\W*$", text))


def is_capitalised(passage: Passage) -> bool:
    """Whether its lines begin with capitals, as those of most verse do. One that is set in may be turned."""
    starts = [
        first_letter(line.text)
        for before, line in pairwise([passage.body[0], *passage.body])
        if line.left - passage.left < passage.pitch
        and line.left - before.left < _SET_IN_LINES * passage.pitch
    ]
    return sum(map(str.isupper, starts)) > _CAPITALISED_SHARE * len(starts)


def is_turned(line: Line, before: Line, passage: Passage) -> bool:
    """Whether `line` is the end of the line before, for which the column was too narrow."""
    pitch, width = passage.pitch, passage.width
    if (
        line.middle - before.middle > _STANZA_GAP * pitch * 1.2
        or line.left - before.left < _SET_IN_LINES * pitch
    ):
        return False
    first_word = line.width * len(line.text.partition(" ")[0]) / max(len(line.text), 1)
    had_no_room = before.right + first_word + pitch > passage.right
    if _BROKEN_WORD.search(before.text) and had_no_room:
        return True
    if is_capitalised(passage) and first_letter(line.text).islower():
        return had_no_room or line.width < _TURNED_SHARE * width
    deep = line.left - passage.left > _TURNED_INDENT_LINES * pitch and line.width < _TURNED_SHARE * width
    full = before.right - passage.left > _FULL_SHARE * width and had_no_room
    unstopped = not re.search(r"[,.;:!?\N{EM DASH}]\W*$", before.text)
    return deep and full and unstopped and len(line.text.split()) <= 2


def _is_turned_again(line: Line, turned: Line, passage: Passage) -> bool:
    flush = abs(line.left - turned.left) < _INDENT_LINES * passage.pitch
    return flush and line.text[0].islower() and not ends_sentence(turned.text)


def as_verse(passage: Passage) -> str:
    """A line for each line of verse, a blank line between stanzas, and `INDENT` for each step in."""
    starts, texts, gaps = [passage.body[0]], [passage.body[0].text], [False]
    for before, line in pairwise(passage.body):
        if (
            is_turned(line, before, passage)
            if before is starts[-1]
            else _is_turned_again(line, before, passage)
        ):
            whole, breaks = _BROKEN_WORD.subn("", texts[-1])
            texts[-1] = f"{whole}{'' if breaks else ' '}{line.text}"
        else:
            starts.append(line)
            texts.append(line.text)
            gaps.append(line.middle - before.middle > _STANZA_GAP * passage.pitch)
    if sum(first_letter(text).isupper() for text in texts) >= _CAPITALISED_SHARE * len(texts):
        texts = [
            text[0].upper() + text[1:] if line.may_be_capital else text
            for line, text in zip(starts, texts, strict=True)
        ]
    steps = _indents(starts, passage.pitch)
    return "\n".join(
        "\n" * gap + INDENT * step + text for gap, step, text in zip(gaps, steps, texts, strict=True)
    )


def _indents(lines: Sequence[Line], pitch: float) -> list[int]:
    """Each line's step from the margin. Opening quotes and stanza numbers often hang outside it."""
    lean = _lean_of_margin(lines, pitch)
    lines = [replace(line, left=line.left - lean * line.middle) for line in lines]
    hanging = [not line.text[0].isalpha() for line in lines]
    lefts = sorted(line.left for line, hangs in zip(lines, hanging, strict=True) if not hangs)
    margins = [after for before, after in pairwise(lefts) if after - before > _INDENT_LINES * pitch]
    return [
        min(sum(line.left + hangs * _INDENT_LINES * pitch >= margin for margin in margins), _MOST_INDENTS)
        for line, hangs in zip(lines, hanging, strict=True)
    ]


def _lean_of_margin(lines: Sequence[Line], pitch: float) -> float:
    """Its shift for each step down. A page that was not flat has margins that are not square to its lines."""
    leans = [
        (lower.left - upper.left) / (lower.middle - upper.middle)
        for at, upper in enumerate(lines)
        for lower in lines[at + 2 : at + 6]
        if abs(lower.left - upper.left) < _INDENT_LINES * pitch and lower.middle > upper.middle
    ]
    return median(leans or [0])


def verse_lines(text: str) -> list[str]:
    """Without indents, blank lines, stanza numbers and other labels."""
    return [line.strip() for line in text.split("\n") if not is_label(line.strip())]


def first_line(text: str | None) -> str | None:
    return next(iter(verse_lines(text or "")), None)


def stanzas_of(text: str) -> list[list[str]]:
    """Each stanza's lines, with their indents."""
    stanzas = re.split(r"\n\s*\n", text.replace("\r", ""))
    return [lines for stanza in stanzas if (lines := [line for line in stanza.split("\n") if line.strip()])]

"""Settles which lines in and around a box are the poem's: a box may take in its title or cut off its end."""

import re
from dataclasses import replace
from itertools import chain

from foliolens.verse.reading import names
from foliolens.verse.reading.headings import is_display, is_larger
from foliolens.verse.reading.passage import Line, Passage, peek
from foliolens.verse.reading.signatures import DASHES, is_signature
from foliolens.verse.reading.stanzas import ends_sentence, first_letter, is_capitalised, is_turned

_MOST_STRAY_LINES, _MOST_CUT_LINES = 3, 5
"""That a box may take in, and that it may leave out at its top."""
_SIGNATURE_APART_LINES = 2
_RUN_ON_SIGNATURE = re.compile(r"(.+[.!?][\"']?) ?([\N{EM DASH}\[].+)")
_RUN_ON_CAPITALS = re.compile(r"(.+[a-z]{2}[.!?]+[\"']?) ((?:[A-Z]+\. ?| ?[A-Z]{2,} )+)")
_DATELINE = re.compile(r"(?:[A-Z\d]\S* ){1,5}1[5-9]\d\d\W*")
WIDEST_BREAK_LINES = 2.6
"""From the middle of a stanza's last line to that of the next one's first."""
NEXT_LINE = 1.15
"""Of the pitch: a line no further off than this may be one that the box cut off."""


def with_true_extent(passage: Passage) -> Passage:
    """With the verse alone as its body, which must not be empty."""
    return _with_true_foot(_without_closing_prose(_with_true_head(passage)))


def _with_true_head(passage: Passage) -> Passage:
    """With first lines that the box cut off, or without a heading that it took in."""
    body = passage.body
    for _ in range(_MOST_CUT_LINES):
        line, rest = peek(passage.above)
        longer = replace(passage, body=[line, *passage.body], above=rest) if line else None
        if not (longer and _begins_with_verse(longer, passage)):
            passage = replace(passage, above=chain([line] if line else [], rest))
            break
        passage = longer
    for count in range(min(_MOST_STRAY_LINES, len(body) - 3), 0, -1) if passage.body is body else ():
        verse = replace(passage, body=body[count:], above=chain(body[count - 1 :: -1], passage.above))
        if _is_stray_heading(body[count - 1], verse) and all(
            is_inset(line, verse) or is_larger(line, verse) for line in body[: count - 1]
        ):
            return verse
    return passage


def _begins_with_verse(longer: Passage, passage: Passage) -> bool:
    line, first, *_ = longer.body
    if (line.text.endswith("-") or first_letter(first.text).islower()) and is_turned(first, line, longer):
        return True
    near = first.middle - line.middle < NEXT_LINE * passage.pitch
    if near and first_letter(line.text).islower() and line.left > passage.left + passage.pitch:
        return line.width < passage.width * 0.6  # The turned end of a line.
    leads_in = line.text.rstrip("\N{EM DASH}-").endswith((":", "."))
    return _opens_quotation(line, passage) or (_is_verse_beside(line, first, passage) and not leads_in)


def _opens_quotation(line: Line, verse: Passage) -> bool:
    """Whether it opens the quotation that the verse closes, as half a line or a line before a gap may."""
    marks = "".join(one.text for one in verse.body).count('"')
    is_unopened = marks == 1 and verse.body[-1].text.endswith('"')
    near = verse.body[0].middle - line.middle < WIDEST_BREAK_LINES * verse.pitch and not line.rule
    within = verse.left - verse.pitch < line.left and line.right < verse.right + verse.pitch
    return is_unopened and near and within and line.text.rfind('"') == 0 and not names.is_capitals(line.text)


def is_centred(line: Line, verse: Passage) -> bool:
    return abs(line.left + line.right - verse.left - verse.right) < 0.15 * verse.width


def is_inset(line: Line, verse: Passage) -> bool:
    return is_centred(line, verse) and line.left - verse.left > verse.pitch


def is_apart(upper: Line, lower: Line, verse: Passage) -> bool:
    """Whether more than the usual leading lies between two lines."""
    return lower.middle - upper.middle > NEXT_LINE * verse.pitch


def is_byline(line: Line, verse: Passage) -> bool:
    """A line of verse may begin with "By" too, but is not set in and does not go on with a name alone."""
    named = names.byline(line.text, False) and names.is_titled(line.text.partition(" ")[2])
    runs_on = line.text.endswith((",", ";")) and _is_aligned(line, verse)
    return bool(named) and line.left - verse.left > verse.pitch and not runs_on


def _is_aligned(line: Line, verse: Passage) -> bool:
    """Whether it begins where another line of the verse does."""
    return any(one is not line and abs(line.left - one.left) < 0.3 * verse.pitch for one in verse.body)


def _is_stray_heading(line: Line, verse: Passage) -> bool:
    if names.is_label(line.text) or names.is_capitals(" ".join(one.text for one in verse.body)):
        return False
    if is_byline(line, verse):
        return True
    if verse.body[0].text[0].islower() and (
        is_turned(verse.body[0], line, verse) or not is_capitalised(verse)
    ):
        return False
    apart = is_apart(line, verse.body[0], verse)
    if names.is_capitals(line.text):
        return is_display(line, verse)
    if is_larger(line, verse):
        return apart and is_centred(line, verse)
    named = names.byline(line.text, False) or names.credit_over(line.text)
    return (
        apart and is_inset(line, verse) and bool(named or (is_display(line, verse) and line.text[-1] != ","))
    )


def _without_closing_prose(passage: Passage) -> Passage:
    """Prose under the verse runs on in small letters at the margin, where a turned line would be set in."""
    body, pitch = passage.body, passage.pitch
    for first in range(len(body) - 2, max(len(body) - _MOST_STRAY_LINES, 4) - 1, -1):
        opening, *rest = body[first:]
        apart = is_apart(body[first - 1], opening, passage)
        runs_on = all(
            first_letter(line.text).islower() and line.left < opening.left + pitch / 3 for line in rest
        )
        verse = [line for line in body[:first] if line.left < opening.left + pitch]
        is_indented = all(opening.left - line.left > pitch / 2 for line in rest)
        if (
            (apart or is_indented)
            and runs_on
            and verse
            and all(first_letter(line.text).isupper() for line in verse)
        ):
            return replace(passage, body=body[:first], below=())
    return passage


def _with_true_foot(passage: Passage) -> Passage:
    """Without a signature or date that the box took in, or with last lines that it cut off."""
    *upper, last = passage.body
    verse = replace(passage, body=upper, below=chain([last], passage.below))
    if len(upper) > 1 and is_signature(last, verse) and not is_turned(last, upper[-1], passage):
        return verse
    if len(upper) > 1 and _DATELINE.fullmatch(last.text) and ends_sentence(upper[-1].text):
        return verse
    at_margin = last.right > passage.right - passage.pitch
    run_on = _RUN_ON_SIGNATURE.fullmatch(last.text) or (at_margin and _RUN_ON_CAPITALS.fullmatch(last.text))
    if run_on and any(names.signed(run_on[2])):
        verse_part, name = (replace(last, text=part) for part in run_on.groups())
        name = replace(name, left=last.right - last.width * len(name.text) / len(last.text))
        return replace(passage, body=[*upper, verse_part], below=chain([name], passage.below))
    return _with_cut_lines(passage)


def _with_cut_lines(passage: Passage) -> Passage:
    *upper, last = passage.body
    line, rest = peek(passage.below)
    if line is None:
        return replace(passage, below=())
    unfinished = last.text[-1] not in ".!?\"')"
    if line.middle == last.middle:
        apart = line.left - last.right > _SIGNATURE_APART_LINES * passage.pitch
        if any(names.signed(line.text)) and (apart or not unfinished):
            return replace(passage, below=chain([line], rest))
        whole = replace(last, text=f"{last.text} {line.text}", right=line.right)
        return _with_true_foot(replace(passage, body=[*upper, last if apart else whole], below=rest))
    beside = _is_verse_beside(line, last, passage, last.text[-1] in ",:")
    # After a full stop, only a line that ends as verse does, and is no name or date.
    is_verse = (
        line.text[-1] in ".,;!?" and not names.is_titled(line.text) and not names.is_dateline(line.text)
    )
    cut_off = beside or is_turned(line, last, passage) if unfinished else beside and is_verse
    if cut_off and not (line.text.startswith(DASHES) and is_signature(line, passage)):
        return _with_true_foot(replace(passage, body=[*passage.body, line], below=rest))
    return replace(passage, below=chain([line], rest))


def _is_verse_beside(line: Line, neighbour: Line, passage: Passage, at_any_indent: bool = False) -> bool:
    """Whether a line outside the box is set as those inside are."""
    pitch = passage.pitch
    near = abs(line.middle - neighbour.middle) < NEXT_LINE * pitch and not line.rule
    fits = line.width > passage.width / 4 and line.right < passage.right + pitch
    begins_alike = first_letter(line.text).isupper() or not is_capitalised(passage)
    worded = begins_alike and not names.is_capitals(line.text)
    return (
        near
        and (_is_aligned(line, passage) or (at_any_indent and line.left > passage.left))
        and fits
        and worded
        and not line.text.endswith("-")
    )

"""Picks a poem's title, author and credit from the lines over its verse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, tee
from statistics import median

from foliolens.findings import Box
from foliolens.verse.reading import names
from foliolens.verse.reading.decoding import words_in
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.stanzas import first_letter

_HEADING_GAP_LINES = 4.0
"""The furthest from one line's middle to the next."""
_MOST_HEADING_LINES, _MOST_NOTE_LINES, _MOST_EPIGRAPH_LINES = 5, 10, 4
_MOST_WORDS, _MOST_SPEAKER_WORDS = 16, 3
_STRAY_LINES = 2.5
CLOSE_LINES = 1.45
"""Lines nearer than this have no space set between them."""
_LEGIBLE_TITLE = 0.8
"""Confidence under which a title is left blank."""
_OFF_CENTRE_SHARE = 0.17
_PARTING_RULE_SHARE = 0.9
"""Of the verse's width. A rule so long ends the item, while a short one may stand under a title."""
_SUBTITLE = re.compile(
    r"[(\[]|.*\)\W*$|\W*(?:(?:air|tune|mel\w*)\W*[-:\N{EM DASH}\"]|or,|from the|translated|after the"
    r"|(?:\w+ly )?(?:dedicated|inscribed|addressed)|suggested|with apologies|written (?:on|in|at|after))",
    re.IGNORECASE,
)
_TITLE_AND_NOTE = re.compile(r"([^a-z(]{4,}[.!?]\"?) ?[-\N{EM DASH}]* ?(\(.*[a-z].*\))\W*")
_BROKEN_OFF = re.compile(r" (?:the|of|and|an?|or)$", re.IGNORECASE)
_GOES_ON = re.compile(r"(?:of|and|de|du|des|et|und) ", re.IGNORECASE)
_GLOSS = re.compile(r"\W*(?:an?|on|to|being|lines|ein|eine) ", re.IGNORECASE)
_ENGLISH_TITLE = re.compile(r"\W*(?:the|an?|to|on|in|my|our) ", re.IGNORECASE)
_PAGE_NUMBER = re.compile(r"^\W*\d{1,4}\W* \D{8,}|\D{8,} \d{1,3}\W*$")
_NUMBERED = re.compile(r"\b(?:psalm|no|number|hymn|part|\W[ivxlc]+)\W+\d+\W*$", re.IGNORECASE)
_ATTRIBUTED = re.compile(r"[\"'.] ?\N{EM DASH} ?[A-Z]")


@dataclass(frozen=True)
class Caption:
    """What stands over a poem, or under it."""

    lines: Sequence[Line] = ()
    """From the top down."""
    title: str | None = None
    author: str | None = None
    credit: str | None = None

    @property
    def text(self) -> str | None:
        return " ".join(line.text for line in self.lines) or None


def is_display(line: Line, passage: Passage) -> bool:
    """Set as a heading is: in capitals, or centred with a capital first. OCR often puts marks before it."""
    words = re.findall(r"[^\W\d_]{2,}", line.text)
    if not 0 < len(words) <= _MOST_WORDS or re.search(r"(?:(?: \S+){3}:\W*| \w*[a-z]-)$", line.text):
        return False
    off_centre = (line.left + line.right - passage.left - passage.right) / 2 / passage.width
    if names.is_capitals(line.text):
        return -2 * _OFF_CENTRE_SHARE < off_centre < 1.6 * _OFF_CENTRE_SHARE
    if line.text.count('"') % 2 and line.text.endswith('"'):
        return False
    capitals = sum(word[0].isupper() for word in words) / len(words)
    stands_out = line.width < 0.8 * passage.width or capitals > 0.6 or is_larger(line, passage)
    return abs(off_centre) < _OFF_CENTRE_SHARE and first_letter(line.text).isupper() and stands_out


def is_larger(line: Line, passage: Passage) -> bool:
    return line.size > 1.15 * median(one.size for one in passage.body)


def heading_of(passage: Passage, above: Iterable[Line]) -> Caption:
    """`above` runs from the nearest line outward. Prose that leads into the poem is no heading."""
    attached, all_above, cast = tee(_attached(passage, above), 3)
    lines = list(islice(_heading_lines(passage, attached), _MOST_HEADING_LINES))
    titles: list[Line] = []
    kept: list[Line] = []
    author = credit = None
    for index, line in enumerate(lines):
        under_title = any(not names.credit_over(one.text) for one in lines[index + 1 :])
        if credit and titles:
            break
        if found := names.credit_over(line.text):
            credit = credit or found
        elif by := names.byline(line.text, under_title):
            author, credit, titles = by.author, credit or by.credit, []
        elif under_title and not titles and not author and names.has_initials(line.text):
            author = names.signed(line.text).author
        elif under_title and not titles and _SUBTITLE.match(line.text):
            pass
        elif not titles or _heads(line, titles, passage):
            titles = [line] if is_display(line, passage) and not _SUBTITLE.match(line.text) else []
        elif _runs_into(line, titles[-1], passage):
            titles.append(line)
        else:
            break
        kept.append(line)
    if titles and not author and _is_caption(kept, passage):
        return Caption()
    if titles and not author and _is_speaker(titles, cast, passage):
        titles = []
    if titles and _is_doubtful(titles, all_above, passage):
        titles = []
    title = " ".join(_closed_up(line.text) for line in reversed(titles)).rstrip(",;:-")
    return Caption(kept[::-1], title or None, author, credit)


def _is_caption(lines: Sequence[Line], passage: Passage) -> bool:
    """Whether lines, from the nearest outward, stand under a picture, small and off from the verse."""
    nearest, top = lines[0], lines[-1]
    small = top.size < (1.2 if names.is_capitals(top.text) else 1.02) * median(
        one.size for one in passage.body
    )
    off = passage.body[0].middle - nearest.middle > CLOSE_LINES * passage.pitch and not nearest.rule
    # A drawing in outline is not seen as a picture, but no title so small stands so far from its poem.
    stray = passage.body[0].middle - nearest.middle > _STRAY_LINES * passage.pitch and top.text.startswith(
        '"'
    )
    return small and off and (stray or top.to_picture < _HEADING_GAP_LINES * passage.pitch)


def _is_speaker(title: Sequence[Line], above: Iterable[Line], passage: Passage) -> bool:
    """Whether it has a stage direction, stands in a scene, or is a name that heads another speech too."""
    if any(names.has_stage_direction(line.text) or names.is_scene(line.text) for line in title):
        return True
    name = title[0].text
    if len(title) > 1 or len(name.split()) > _MOST_SPEAKER_WORDS or _ENGLISH_TITLE.match(name):
        return False
    higher = (line for line in above if line.middle < title[0].middle)
    others = chain(passage.body, islice(higher, _MOST_HEADING_LINES))
    return any(
        names.is_scene(line.text)
        or (names.is_capitals(line.text) and words_in(name) and words_in(name) == words_in(line.text))
        for line in others
    )


def _is_doubtful(title: Sequence[Line], above: Iterable[Line], passage: Passage) -> bool:
    """Whether a title is hardly legible, or only the end of something longer, such as a headline."""
    if any(line.is_cut or line.is_garbled or line.confidence < _LEGIBLE_TITLE for line in title):
        return True
    if _BROKEN_OFF.search(title[0].text):
        return True
    top = title[-1]
    upper = next((line for line in above if line.middle < top.middle), None)
    if upper is None or names.credit_over(upper.text):
        return False
    near = top.middle - upper.middle < CLOSE_LINES * passage.pitch
    goes_on = (near and _is_alike(upper, top)) or bool(_GOES_ON.match(top.text))
    return goes_on and not upper.rule and (upper.text[-1].isalpha() or upper.text[-1] in ",-")


def _closed_up(title: str) -> str:
    """Without the spaces of a title whose letters are set apart."""
    pieces = title.split()
    spaced = len(pieces) > 3 and sum(len(piece) == 1 for piece in pieces) > 0.6 * len(pieces)
    return "".join(pieces) if spaced else title


def _attached(passage: Passage, above: Iterable[Line]) -> Iterator[Line]:
    """Up to the first long rule, wide gap or standing head."""
    nearest = passage.body[0]
    for line in above:
        far = nearest.middle - line.middle > _HEADING_GAP_LINES * passage.pitch + line.size
        if far or line.rule > _PARTING_RULE_SHARE * passage.width:
            return
        if names.is_department(line.text) or _is_running_head(line.text):
            return
        nearest = line
        if noted := _TITLE_AND_NOTE.fullmatch(line.text):
            yield replace(line, text=noted[2])
            line = replace(line, text=noted[1])
        yield line


def _heading_lines(passage: Passage, above: Iterator[Line]) -> Iterator[Line]:
    """Passes over stanza numbers, and one epigraph or bracketed note."""
    first = True
    for line in above:
        text = line.text
        if names.is_label(text):
            continue
        ends_note = first and re.fullmatch(r"[^(\[]*[)\]]\W*", text)
        if not ends_note and (
            is_display(line, passage) or names.credit_over(text) or names.byline(text, False)
        ):
            yield line
        elif not first or (opening := _opening_of_note(line, above, passage)) is None:
            return
        elif (
            opening is not line
            and not ends_note
            and (is_display(opening, passage) or names.byline(opening.text, False))
        ):
            both = replace(opening, text=f"{opening.text} {text}", box=Box.around([opening.box, line.box]))
            yield both if _runs_into(opening, line, passage) else opening
        first = False


def _is_running_head(text: str) -> bool:
    return bool(_PAGE_NUMBER.search(text)) and names.is_capitals(text) and not _NUMBERED.search(text)


def _opening_of_note(last: Line, above: Iterator[Line], passage: Passage) -> Line | None:
    """The first line of the note, epigraph or heading that ends in `last`."""
    if re.search(r"[:,]\W*$", last.text):
        return None
    bracketed = re.search(r"([\])])\W*$", last.text)
    for line in islice(chain([last], above), _MOST_NOTE_LINES if bracketed else _MOST_EPIGRAPH_LINES):
        if bracketed:
            opens = line.text.startswith(("[", "(")) or (
                line is not last and bracketed[1] == ")" and "(" in line.text
            )
        else:
            runs_on = line is not last and (names.byline(line.text, False) or _runs_into(line, last, passage))
            opens = line.text.startswith(('"', "'")) or _SUBTITLE.match(line.text) or bool(runs_on)
            # A quotation's opening mark is easily lost, but its source shows what it is.
            opens = opens or (line is not last and line.text[0].isupper() and _ATTRIBUTED.search(last.text))
        if opens:
            return line
    return None


def _runs_into(upper: Line, lower: Line, passage: Passage) -> bool:
    """Whether two lines are one title."""
    alike = _is_alike(upper, lower)
    near = lower.middle - upper.middle < max(1.7 * passage.pitch, 2.6 * upper.size)
    return alike and near and not upper.rule and upper.text[-1] not in ".!?" and is_display(upper, passage)


def _is_alike(one: Line, other: Line) -> bool:
    return names.is_capitals(one.text) == names.is_capitals(other.text) and 0.8 < one.size / other.size < 1.25


def _heads(upper: Line, under: Sequence[Line], passage: Passage) -> bool:
    """Whether the lines `under` are a mere subtitle to `upper`, which may otherwise head a whole column."""
    lower = under[-1]
    if _runs_into(upper, lower, passage) or names.has_initials(upper.text):
        return False
    own_words = words_in(" ".join(line.text for line in passage.body))
    if len(words_in(upper.text) & own_words) > 1 and not any(words_in(one.text) & own_words for one in under):
        return True
    if upper.size > 2 * lower.size:
        return False
    if sum(len(line.text.split()) for line in under) > _MOST_WORDS:
        return True
    bolder = names.is_capitals(upper.text) > names.is_capitals(lower.text) or upper.size > 1.12 * lower.size
    whole_title = names.is_capitals(lower.text) and upper.size > 1.4 * lower.size
    return bolder and (bool(_GLOSS.match(lower.text)) or not (upper.rule or whole_title))

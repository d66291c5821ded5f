"""Reads the lines in and around a box from the page's picture."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Picture, Pixels
from foliolens.verse.reading.accents import uses_accents, with_accents
from foliolens.verse.reading.decoding import Frames, words_in
from foliolens.verse.reading.frames import FOREIGN, LINE_HEIGHT
from foliolens.verse.reading.initials import UNREAD, WORD_GAP_LINES, Initial, letter_chances, with_initial
from foliolens.verse.reading.names import is_capitals
from foliolens.verse.reading.passage import Line, Passage
from foliolens.verse.reading.recogniser import Recogniser
from foliolens.verse.reading.rows import CUT_HEIGHT, PITCH, Column, Row
from foliolens.verse.reading.spelling import Spelling

ABOVE_LINES, BELOW_LINES, _BESIDE_LINES = 13, 6.5, 6
"""How far from the verse its heading and its signature are sought."""
_FURTHEST_LINES = 5
"""Nothing is read beyond a gap of so many lines, nor beyond a rule across the column."""
_SMALLEST_TYPE_SHARE = 0.6
"""Of the verse's type. A lower row is a rule or an ornament."""
_WANTED_PITCH = 18
"""Pixels a line, past which a larger decode reads no better."""
_LEGIBLE, _LEGIBLE_LINE = 0.75, 0.6
"""Confidence under which a block, and a line of one, is taken for guesswork."""
_FOREIGN_SHARE, _STRAY_FOREIGN_LETTERS = 0.4, 4
_MOST_SPECKS = 10
"""An illegible row of no more characters than this is taken for dirt or an ornament."""
_IN_STEP_LINES, _LEGIBLE_OUT_OF_STEP = 0.7, 0.82
"""Likewise a row that is nearer than this to another, unless it is read with this confidence."""
_LETTERING = re.compile(r"[A-Z]{3}|(?:[a-z][^a-z]*){6}")
"""An illegible row with three capitals together or six small letters is a line of print."""
_SMALL_CAPITALS = re.compile(r"\b(?:[A-Z]{2,}[a-z]+[A-Z]|[A-Z]{3,}[a-z]|[A-Z][a-z][A-Z]+(?![a-z]))[A-Za-z]*")
"""A word in small capitals, of which some were read as small letters. "McLean" and "ESprit" are none."""
_ALIKE_IN_BOTH_CASES = re.compile(r"(?<![\w'-])(?!Mc)(?=[\w'-]*[A-Za-z][A-Z])[A-Zcosuvwxyz'-]+(?![\w'-])")
"""Likewise, where each small letter is one that has the shape of its capital."""
_KNOWN_LANGUAGE_COST = 3.0
"""Nats a character. Text that costs more is in a language whose spelling the recogniser does not know."""
_SURE_LINE, _GARBLED_COST = 0.95, 2.5
"""A name may cost more than this too, but is seldom read with so little confidence."""
_POSSIBLE_CAPITAL = 0.02
_DISPLAY_SHARE = 0.83
"""Of the verse's width. A narrower row may be a title or a name."""
_SURE_LETTER, _OTHER_CUT = 0.98, 1.2
"""A title or name with a letter less sure than this is cut again, this much wider and this much higher."""
_OVER_INITIAL_LINES = 0.4
"""A woodcut may stand so much lower than the line that it begins."""
_HEAD_SHARE = 0.15
"""Of the page's height, within which its running head lies."""
_FOLIO, _FOLIO_LINES = re.compile(r"\W*[\dI]*\d[\dI]*\W*"), 3
"""A page's number, and the most that it is wide."""

OTHER_ALPHABET = "the print is not in the Latin alphabet"
ILLEGIBLE = "the print is too small, faint or strange to read"
_UNREAD_INITIAL = f"its large initial could not be read, and stands as {UNREAD}"


@dataclass(frozen=True)
class Window:
    """A part of a page, ready to be read."""

    column: Column
    box: Box
    """What the column shows of the page."""

    def on_page(self, row: Row) -> Box:
        rows, columns = self.column.ink.shape
        box = self.column.unlevelled(row).scaled(self.box.w / columns, self.box.h / rows)
        return box._replace(x=box.x + self.box.x, y=box.y + self.box.y).intersection(self.box)


def surroundings(box: Box, pitch: float) -> Box:
    beside = _BESIDE_LINES * pitch
    return Box.from_edges(
        box.x - beside, box.y - ABOVE_LINES * pitch, box.right + beside, box.bottom + BELOW_LINES * pitch
    )


def open_window(page: Picture, box: Box, pitch: float, around: Box) -> Window:
    """`page` is upright, and the print in `box` has `pitch` of its pixels a line."""
    around = around.clipped(page.width, page.height)
    grey = page.grey_crop(around, min(_WANTED_PITCH / pitch, 1.0))
    across, down = grey.shape[1] / around.w, len(grey) / around.h
    block = box._replace(x=box.x - around.x, y=box.y - around.y).scaled(across, down)
    if _is_negative(grey[block.clipped(*grey.shape[::-1]).slices], pitch * down):
        grey = 255 - grey
    return Window(Column(grey, block, pitch * down), around)


def _is_negative(grey: Pixels, pitch: float) -> bool:
    """Print covers less than paper does, so it lies further from the local mean."""
    if not grey.size:
        return False
    side = 2 * round(pitch) + 1
    relief = cv2.subtract(grey, cv2.blur(grey, (side, side)), dtype=cv2.CV_32F)[::2, ::2]
    return float((relief * relief * relief).mean()) > 0


def read_passage(page: Picture, box: Box, pitch: float, recogniser: Recogniser) -> Passage:
    """`page` is upright, and the verse in `box` has about `pitch` of its pixels a line."""
    window = open_window(page, box, pitch, surroundings(box, pitch))
    column = window.column
    above, rows, below = column.rows
    if not rows:
        return Passage((), reason="no lines of print were seen")
    below = [row for row in below if row.middle + row.core / 1.5 < len(column.ink)]  # Not cut by the window.
    # A signature may share the last line.
    rows[-1], *beside = column.parted(rows[-1])
    read = [recogniser(column.cut(row, LINE_HEIGHT)) for row in rows]
    if reason := _why_unreadable(read, _LEGIBLE):
        return Passage((), reason=reason)
    if has_accents := uses_accents(read):
        read = [with_accents(frames, row, column, recogniser) for frames, row in zip(read, rows, strict=True)]
    sample = " ".join(frames.text for frames in read[:12])
    spelling = recogniser.spelling if recogniser.spelling.cost(sample) < _KNOWN_LANGUAGE_COST else None
    reader = _RowReader(page, window, pitch, recogniser, spelling, has_accents)
    body = list(map(reader.line, rows, read))
    for initial in column.initials:
        body = reader.with_initial(body, initial)
    # A title or a signature often has the poem's own words, which may be names that no book has.
    around = replace(reader, familiar=words_in(" ".join(one.text for one in body)))
    gaps = np.diff([row.middle for row in rows], prepend=-np.inf, append=np.inf)
    in_step = np.minimum(gaps[:-1], gaps[1:]) > _IN_STEP_LINES * PITCH
    lost = sum(
        in_step[at] and not body[at].text and len(read[at].text) > _MOST_SPECKS for at in range(len(body))
    )
    unread_initial = _UNREAD_INITIAL if any(one.text.startswith(UNREAD) for one in body) else None
    reason = f"{lost} of its lines could not be read" if lost else unread_initial
    kept = [
        at
        for at, one in enumerate(body)
        if one.text and (in_step[at] or one.confidence > _LEGIBLE_OUT_OF_STEP)
    ]
    rules = {lower: column.divider_between(rows[upper], rows[lower]) for upper, lower in pairwise(kept)}
    lines = [replace(body[at], rule=rules.get(at, 0)) for at in kept]
    return Passage(
        lines,
        around.outward(rows[0], above[::-1]),
        around.outward(rows[-1], [*beside, *below]),
        reason=reason,
    )


@dataclass(frozen=True)
class _RowReader:
    """Turns the rows of a window on an upright page into lines of text."""

    page: Picture
    window: Window
    pitch: float
    """In the page's pixels."""
    recogniser: Recogniser
    spelling: Spelling | None
    """None for a language that it does not know."""
    has_accents: bool
    """Languages with none have no angle quotes either."""
    familiar: Set[str] = frozenset()

    def line(self, row: Row, frames: Frames, rule: float = 0.0) -> Line:
        """Its text is empty where it is illegible."""
        latin = frames.without(FOREIGN)
        # Many Latin capitals are Cyrillic and Greek ones too.
        sure_capitals = latin.text.isupper() and latin.confidence > _LEGIBLE_OUT_OF_STEP
        text = ""
        if sure_capitals or not _why_unreadable([frames], _LEGIBLE_LINE):
            text = _tidied(latin.spelt(self.spelling, self.familiar) if self.spelling else latin.text)
            text = _ALIKE_IN_BOTH_CASES.sub(lambda word: word[0].upper(), text)
            text = text if self.has_accents else re.sub("^« ?", '"', text)
        box = self.window.on_page(row)
        line = Line(text, row.left, row.right, row.middle, row.core, box, rule, latin.confidence)
        may_be_capital = text[:1].islower() and latin.chance_of_opening(text[0].upper()) > _POSSIBLE_CAPITAL
        is_garbled = latin.confidence < _SURE_LINE and self.recogniser.spelling.cost(text) > _GARBLED_COST
        return replace(line, may_be_capital=may_be_capital, is_garbled=is_garbled)

    def with_initial(self, lines: list[Line], initial: Initial) -> list[Line]:
        """With the initial in front of the first line beside it, and all those lines moved out to it."""
        box = initial.box
        top = box.y - _OVER_INITIAL_LINES * PITCH
        beside = [one for one in lines if top < one.middle < box.bottom and one.left > box.x + box.w / 2]
        first = next((one for one in beside if one.left - box.right < WORD_GAP_LINES * PITCH), None)
        if first is None or not first.text:
            return lines
        letters = letter_chances(initial.grey, self.recogniser)
        text = _tidied(with_initial(first.text, letters, self.recogniser.spelling))
        if text == first.text:  # It is a picture.
            return lines
        moved = {one: replace(one, left=box.x + max(one.left - first.left, 0)) for one in beside}
        moved[first] = replace(moved[first], text=text)
        return [moved.get(one, one) if one.middle >= first.middle else one for one in lines]

    def _reread(self, row: Row, first: Line, frames: Frames) -> Line:
        """Display type is cut less surely than verse, so three readings of a doubtful line vote."""
        if frames.least_confidence > _SURE_LETTER:
            return first
        column = self.window.column
        wider = cv2.resize(column.cut(row, LINE_HEIGHT), None, fx=_OTHER_CUT, fy=1)
        higher = column.cut(replace(row, height=row.height * _OTHER_CUT), LINE_HEIGHT)
        lines = [
            first,
            *(self.line(row, self.recogniser(np.asarray(strip)), first.rule) for strip in (wider, higher)),
        ]
        texts = [line.text for line in lines]
        return max(
            (line for line in lines if line.text),
            key=lambda line: (
                len(words_in(line.text) & self.familiar),
                texts.count(line.text),
                line.confidence,
            ),
        )

    def outward(self, nearest: Row, others: Sequence[Row]) -> Iterator[Line]:
        """The lines from the verse's first or last row outward, for as long as they may belong to it."""
        column = self.window.column
        above, verse, _ = column.rows
        page_edges = self.window.box.x == 0, self.window.box.right == self.page.width
        for row in others:
            rule = column.rule_between(nearest, row)
            if rule > column.block.w or abs(row.middle - nearest.middle) > _FURTHEST_LINES * PITCH:
                return
            if row.core < _SMALLEST_TYPE_SHARE * verse[0].height / CUT_HEIGHT:
                continue
            frames = self.recogniser(column.cut(row, LINE_HEIGHT))
            found = self.line(row, frames, rule)
            if not found.text and _LETTERING.search(frames.text):
                return  # What lies beyond a line that cannot be read may belong to that line.
            if _is_ornament(found.text):
                continue
            if found.width < _DISPLAY_SHARE * column.block.w or is_capitals(found.text):
                found = self._reread(row, found, frames)
            if row in above[:2] and self._is_running_head(row, found.box):
                return
            nearest = row
            is_cut = column.overhead.runs_off((row.left, row.right), row.middle, row.core, page_edges)
            yield replace(found, is_cut=is_cut, to_picture=column.overhead.to_picture(row.middle))

    def _is_running_head(self, row: Row, line: Box) -> bool:
        """Whether a line at the top of the page has the page's number at one end of its row."""
        page, pitch = self.page, self.pitch
        if line.y > _HEAD_SHARE * page.height:
            return False
        # Each side is looked at alone, since a faint number beside bold capitals is taken for dirt.
        for start, end, inward in ((0, line.x - pitch / 2, 1), (line.right + pitch / 2, page.width, -1)):
            if len(row.words) > 1 and self._ends_in_folio(self.window.column, row, inward):
                return True
            if end - start > pitch:
                side, around = (
                    Box.from_edges(start, line.y - by, end, line.bottom + by) for by in (0, pitch)
                )
                column = open_window(page, side, pitch, around).column
                if self._ends_in_folio(column, column.as_one_row(), inward):
                    return True
        return False

    def _ends_in_folio(self, column: Column, row: Row, inward: int) -> bool:
        """Whether the outermost print of a row is a number. The edge of the leaf may lie further out."""
        narrow = takewhile(lambda word: word[1] - word[0] < _FOLIO_LINES * PITCH, row.words[::inward][:2])
        strips = (column.cut(replace(row, words=[word]), LINE_HEIGHT) for word in narrow)
        return any(_FOLIO.fullmatch(self.recogniser(strip).text) for strip in strips)


def _tidied(text: str) -> str:
    """Without the stops that specks add, and with I where Fraktur has one letter for I and J."""
    text = " ".join(text.split())
    text = re.sub(r"^[ ,;:!?]+|^\.(?=\w)|(?<=[,;:])[ ,;:.]+$|(?<=[.!?]) ?[,;:][ ,;:.]*$", "", text)
    text = re.sub(r"^\d?[a-z]{1,3}(?=[A-Z][a-z])", "", text)  # Print that shows through from the other side.
    text = _SMALL_CAPITALS.sub(lambda word: word[0].upper(), text)
    return re.sub(r"\bJ(?=[bcdghlmnst]|r\w)", "I", text)


def _is_ornament(text: str) -> bool:
    """A broken rule or an ornament reads as a run of stops, ones and dashes."""
    few_letters = sum(map(str.isalnum, text)) <= len(text.replace(" ", "")) / 3
    return (
        few_letters or bool(re.fullmatch(r"[\W1lIi]{6,}", text)) or len(re.findall("\N{EM DASH}+", text)) > 2
    )


def _is_foreign(read: Sequence[Frames]) -> bool:
    text = "".join(frames.text for frames in read)
    letters = text.count(FOREIGN) + sum(map(str.isalpha, text))
    return text.count(FOREIGN) > max(_FOREIGN_SHARE * letters, _STRAY_FOREIGN_LETTERS)


def _why_unreadable(read: Sequence[Frames], least_confidence: float) -> str | None:
    if _is_foreign(read):
        return OTHER_ALPHABET
    weights = [len(frames.text) + 1e-6 for frames in read]
    confidence = np.average([frames.without(FOREIGN).confidence for frames in read], weights=weights)
    return ILLEGIBLE if confidence < least_confidence else None

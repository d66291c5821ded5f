"""Gives a block of verse its text: from the page's picture, from its existing text, or the better of both."""

from collections.abc import Sequence
from dataclasses import replace

from foliolens.findings import Box, Finding, TextLine
from foliolens.imaging.picture import Picture
from foliolens.verse.evidence import VerseEvidence, line_pitch
from foliolens.verse.reading.breaks import poems_in
from foliolens.verse.reading.extent import with_true_extent
from foliolens.verse.reading.further import with_further_stanzas
from foliolens.verse.reading.passage import Line, Passage, source_passage
from foliolens.verse.reading.picture import read_passage
from foliolens.verse.reading.recogniser import shipped_recogniser
from foliolens.verse.reading.transcription import described, transcribed
from foliolens.verse.turning import TurnedPicture, turned_box

_LENGTH_SHARE = 0.05
"""Existing text that is longer or shorter than the picture's by more than this has lost or gained lines."""
_TOP_LINES = 3
_MOST_GROWTHS = 6
_SLACK_LINES = 0.7
"""A box's edge stays where it is if it lies this near to that of the verse."""
_TURNED = "the page is turned, so its own text does not fit it"


def upright_view(page: Picture, turns: int) -> Picture:
    return TurnedPicture(page, turns) if turns else page


def read_from_picture(page: Picture, box: Box, evidence: VerseEvidence) -> VerseEvidence:
    """`box` is in the page's own pixels, and `evidence` says how many lines it has and how it is turned."""
    turns = evidence.turn_degrees // 90
    view, pitch = upright_view(page, turns), line_pitch(box, evidence)
    passage = read_passage(view, turned_box(box, turns, page), pitch, shipped_recogniser())
    return _turned_back(transcribed(evidence, passage), view)


def read_poems(page: Picture, box: Box, evidence: VerseEvidence) -> list[tuple[Box, VerseEvidence]]:
    """`read_from_picture` for a box that may be wrong: each poem in it, with a box that fits its verse."""
    turns = evidence.turn_degrees // 90
    view, pitch = upright_view(page, turns), line_pitch(box, evidence)
    parts = [_whole_passage(view, turned_box(box, turns, page), pitch, _MOST_GROWTHS)]
    whole, passage = parts[0]
    if passage.body and (poems := poems_in(passage)) != [list(passage.body)]:
        parts = [_whole_passage(view, _fitted(whole, lines, pitch), pitch, 0) for lines in poems]
    return [
        (turned_box(own, -turns, view), _turned_back(described(evidence, verse), view))
        for own, verse in parts
    ]


def _whole_passage(page: Picture, box: Box, pitch: float, growths: int) -> tuple[Box, Passage]:
    """The verse, and a box that fits it. While the verse goes on, the box grows up to `growths` times."""
    passage = read_passage(page, box, pitch, shipped_recogniser())
    if not passage.body:
        return box, passage
    passage = with_true_extent(passage)
    longer = with_further_stanzas(passage) if growths else passage
    fitted = _fitted(box, longer.body, pitch)
    if passage.reason:  # Lines that could not be read may lie at either end.
        fitted = Box.around([box, fitted])
    has_grown = len(longer.body) > len(passage.body) or fitted.bottom > box.bottom + _TOP_LINES * pitch
    return _whole_passage(page, fitted, pitch, growths - 1) if growths and has_grown else (fitted, longer)


def _fitted(box: Box, lines: Sequence[Line], pitch: float) -> Box:
    """From the first of the lines to the last."""
    top, foot = (
        edge if abs(edge - wanted) < _SLACK_LINES * pitch else wanted
        for edge, wanted in ((box.y, lines[0].box.y), (box.bottom, lines[-1].box.bottom))
    )
    added = [line.box for line in lines if not box.y < line.box.y + line.box.h / 2 < box.bottom]
    wide = Box.around([box, *added])
    return Box.from_edges(wide.x, top, wide.right, foot)


def _turned_back(read: VerseEvidence, view: Picture) -> VerseEvidence:
    return replace(read, frame=read.frame and turned_box(read.frame, -read.turn_degrees // 90, view))


def with_shared_headings(
    page: Picture, findings: Sequence[Finding[VerseEvidence]]
) -> list[Finding[VerseEvidence]]:
    """A poem that is set in two columns side by side has its heading over both."""
    headed = list(findings)
    for index, found in enumerate(findings):
        own = found.evidence
        if own.continues_in is None or own.continued_from is not None or not own.text or own.poem_title:
            continue
        turns, pitch = own.turn_degrees // 90, line_pitch(found.box, own)
        left, right = (turned_box(one.box, turns, page) for one in (found, findings[own.continues_in]))
        if abs(left.y - right.y) < _TOP_LINES * pitch:
            top = Box.around([left, right])._replace(h=round(_TOP_LINES * pitch))
            box = turned_box(top, -turns, upright_view(page, turns))
            both = read_from_picture(page, box, replace(own, lines=_TOP_LINES))
            if both.poem_title and both.frame:
                frame = Box.around([both.frame, own.frame or found.box])
                evidence = replace(
                    own,
                    heading=both.heading,
                    poem_title=both.poem_title,
                    frame=frame,
                    author=both.author or own.author,
                    credit=both.credit or own.credit,
                )
                headed[index] = replace(found, evidence=evidence)
    return headed


def with_source_text(box: Box, evidence: VerseEvidence, lines: Sequence[TextLine]) -> VerseEvidence:
    """With the page's existing text, unless what was read from the picture is better."""
    if evidence.turn_degrees:  # Its OCR is noise, or describes the page as it would lie upright.
        return replace(evidence, text_reason=evidence.text_reason or (None if evidence.text else _TURNED))
    own = transcribed(evidence, source_passage(box, lines))
    if not own.text:
        return evidence if evidence.text or evidence.text_reason else own
    if not evidence.text:
        return own
    if not _is_better(own.text, evidence.text):
        return evidence
    # Display type is where existing OCR fails most.
    return replace(evidence, text=own.text, text_source="source", text_confidence=None, text_reason=None)


def _is_better(existing: str, read: str) -> bool:
    """Whether it has as many letters, and is spelt more like words."""
    spelling = shipped_recogniser().spelling
    letters, expected = (sum(map(str.isalnum, text)) for text in (existing, read))
    costs = [spelling.cost(text) * len(text) for text in (existing, read)]
    return abs(letters - expected) <= _LENGTH_SHARE * expected and costs[0] / max(letters, 1) < costs[
        1
    ] / max(expected, 1)

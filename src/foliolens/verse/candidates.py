"""Finds the blocks of a page that may be verse: a first look at all of it, then a second at each place."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels, Raster
from foliolens.verse.blocks import (
    cells_under,
    chance_of,
    find_blocks,
    is_one_poem,
    join_blocks,
    pooled_logit,
    share_a_column,
)
from foliolens.verse.contrast import even_ink_at
from foliolens.verse.lines import count_lines
from foliolens.verse.maps import (
    CONTEXT_CELL,
    FIRST_PITCH,
    SECOND_PITCH,
    VerseMap,
    map_page,
    map_twice,
    map_verse,
)
from foliolens.verse.scaling import Scan, pitch_within

_FIRST_CHANCE, _SECOND_CHANCE = 0.06, 0.08
"""The least chance of verse that earns a second look, and that makes a candidate."""
_LEAST_LINES_OF_VERSE = 0.35
"""That earn a second look. The faintest labelled poem had 0.5; two in five other places have less."""
_HELD_SHARE = 0.8
"""A place that lies so far inside a candidate has had its second look."""
_SAME_PLACE_LINES = 6
_MARGIN_LINES, _LEAST_WIDTH_LINES = 4, 28
_CRAMPED_LINES, _GROWTH_LINES, _MOST_GROWTHS = 2, 16, 4
_NARROWEST_LINES = 4
"""A narrower block is a strip of hatching, or a column of figures."""
_SURE_LOGIT = 2.5
"""A look that is surer than this, either way, is not repeated with more care."""
_FULL_LINES = 4
"""Verse is four lines or more."""


@dataclass(frozen=True)
class Networks:
    gauge: Network
    first: Network
    second: Network


@dataclass(frozen=True)
class Survey:
    """The first look at a page."""

    ink: Raster
    """At `FIRST_PITCH`; its scale is relative to the grey pixels that were surveyed."""
    logits: NDArray[np.float32]


@dataclass(frozen=True)
class Candidate:
    box: Box
    lines: int
    stanzas: int
    cues: NDArray[np.float64]
    """What the score is calibrated on: each look's log odds, log length, and lines short of four."""
    features: NDArray[np.float32]
    text_cues: NDArray[np.float64] | None = None
    """What its words say, where they were read."""

    def redrawn(self, box: Box, lines: int, stanzas: int) -> "Candidate":
        """What the looks saw, in another box."""
        cues = np.array([*self.cues[:2], *_length_cues(lines)])
        return replace(self, box=box, lines=lines, stanzas=stanzas, cues=cues)

    def joined(self, other: "Candidate", lines_between: int) -> "Candidate":
        """Both as one, which is judged as the longer was."""
        return max(self, other, key=lambda one: one.lines).redrawn(
            Box.around([self.box, other.box]),
            self.lines + lines_between + other.lines,
            self.stanzas + other.stanzas,
        )


@dataclass(frozen=True)
class _Look:
    """The second look at one place. Blocks are in the pixels of `ink`, which shows the window."""

    window: Box
    ink: Raster
    seen: VerseMap
    blocks: list[Box]


def survey_page(grey: Pixels, pitch: float, networks: Networks) -> Survey:
    """The first look at a grey page whose dark print has `pitch` pixels a line."""
    ink = _evened(grey, pitch, FIRST_PITCH, grey.shape)
    return Survey(ink, map_page(ink.pixels, networks.first))


def find_candidates(scan: Scan, pitch: float, survey: Survey, networks: Networks) -> list[Candidate]:
    """Takes a second look at each place that the survey marks. Boxes are in the scan's raster's pixels."""
    blocks = find_blocks(survey.logits, survey.ink.pixels, FIRST_PITCH, _FIRST_CHANCE)
    # Blocks that follow each other down a column are looked at together: they may be one poem.
    places = join_blocks(
        blocks, lambda upper, lower: lower.y - upper.bottom < _SAME_PLACE_LINES * FIRST_PITCH
    )
    amounts = {place: _lines_of_verse(place, survey) for place in places}
    candidates: list[Candidate] = []
    for rank, marked in enumerate(sorted(places, key=amounts.__getitem__, reverse=True)):
        place, is_faint = survey.ink.to_page(marked), rank > 0 and amounts[marked] < _LEAST_LINES_OF_VERSE
        if is_faint or any(_holds(found.box, place) for found in candidates):
            continue
        own_pitch = pitch_within(scan.raster.pixels, place, pitch, networks.gauge)
        look = _look_closer(scan, place, own_pitch, networks.second)
        if any(abs(pooled_logit(look.seen.logits, block)) < _SURE_LOGIT for block in look.blocks):
            look = _look_again(scan, look.window, place, own_pitch, networks)
        candidates += [
            _describe(block, look, survey)
            for block in look.blocks
            if block.w >= _NARROWEST_LINES * SECOND_PITCH
        ]
    return without_repeats(candidates)


def _lines_of_verse(place: Box, survey: Survey) -> float:
    """How many the first look expects in a place."""
    return float(chance_of(survey.logits[cells_under(place)]).mean()) * place.h / FIRST_PITCH


def _holds(box: Box, place: Box) -> bool:
    return box.intersection(place).area > _HELD_SHARE * place.area


def _evened(grey: Pixels, pitch: float, wanted_pitch: int, shape: tuple[int, ...]) -> Raster:
    """With its scale relative to `shape`."""
    ink = even_ink_at(grey, pitch, wanted_pitch)
    return Raster(ink, ink.shape[1] / shape[1], ink.shape[0] / shape[0])


def _look_closer(scan: Scan, place: Box, pitch: float, network: Network) -> _Look:
    """The window grows for as long as verse runs to its edge."""
    grey = scan.raster.pixels
    height, width = grey.shape

    def look_through(window: Box) -> _Look:
        ink = _evened(grey[window.slices], pitch, SECOND_PITCH, (window.h, window.w))
        return _with_blocks(window, place, ink, map_verse(ink.pixels, network))

    margin, growth = _MARGIN_LINES * pitch, _GROWTH_LINES * pitch
    side = max(1.5 * margin, (_LEAST_WIDTH_LINES * pitch - place.w) / 2)
    window = Box.from_edges(place.x - side, place.y - margin, place.right + side, place.bottom + margin)
    look = look_through(window.clipped(width, height))
    for _ in range(_MOST_GROWTHS):
        window, (rows, columns) = look.window, look.ink.pixels.shape
        room = [(block.x, block.y, columns - block.right, rows - block.bottom) for block in look.blocks]
        cramped = np.min(room, axis=0) < _CRAMPED_LINES * SECOND_PITCH if room else np.zeros(4)
        left, up, right, down = cramped * (growth / 2, growth, growth / 2, growth)
        edges = window.x - left, window.y - up, window.right + right, window.bottom + down
        grown = Box.from_edges(*edges).clipped(width, height)
        if grown == window:
            break
        look, growth = look_through(grown), 2 * growth
    return look


def _look_again(scan: Scan, window: Box, place: Box, pitch: float, networks: Networks) -> _Look:
    """At two sizes, and from a larger decode where the print is coarse."""
    grey = scan.raster.pixels[window.slices]
    if scan.is_coarse(pitch):
        grey = scan.sharper(window, pitch)
        zoom = len(grey) / window.h
        pitch = pitch_within(grey, _within(place, window).scaled(zoom, zoom), pitch * zoom, networks.gauge)
    ink = _evened(grey, pitch, SECOND_PITCH, (window.h, window.w))
    return _with_blocks(window, place, ink, map_twice(ink.pixels, networks.second))


def _within(box: Box, window: Box) -> Box:
    return box._replace(x=box.x - window.x, y=box.y - window.y)


def _with_blocks(window: Box, place: Box, ink: Raster, seen: VerseMap) -> _Look:
    blocks = find_blocks(seen.logits, ink.pixels, SECOND_PITCH, _SECOND_CHANCE)
    one_poem = partial(is_one_poem, logits=seen.logits, ink=ink.pixels, pitch=SECOND_PITCH)
    # Verse in the next column is cut by the window's side, and has a window of its own.
    aim = ink.from_page(_within(place, window))
    return _Look(
        window, ink, seen, [block for block in join_blocks(blocks, one_poem) if share_a_column(block, aim)]
    )


def _describe(block: Box, look: _Look, survey: Survey) -> Candidate:
    lines = count_lines(look.ink.pixels, block, SECOND_PITCH)
    box = look.ink.to_page(lines.box)
    box = box._replace(x=box.x + look.window.x, y=box.y + look.window.y)
    cues = (
        pooled_logit(look.seen.logits, block),
        pooled_logit(survey.logits, survey.ink.from_page(box)),
        *_length_cues(lines.count),
    )
    features = look.seen.features[:, *cells_under(block, CONTEXT_CELL, CONTEXT_CELL)].mean(axis=(1, 2))
    return Candidate(box, lines.count, lines.stanzas, np.array(cues, np.float64), features)


def _length_cues(lines: int) -> tuple[float, float]:
    return np.log(np.clip(lines, _FULL_LINES, 4 * _FULL_LINES) / _FULL_LINES), max(_FULL_LINES - lines, 0)


def without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """Of candidates that mostly overlap, the one with the most verse in it stands."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda found: -found.box.area * float(chance_of(found.cues[0]))):
        box = candidate.box
        if all(box.intersection(other.box).area < min(box.area, other.box.area) / 2 for other in kept):
            kept.append(candidate)
    return kept

"""Finds the blocks of a page that may be verse: a first look at all of it, then a second at each place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels, Raster
from foliolens.verse.blocks import cells_under, chance_of, find_blocks
from foliolens.verse.contrast import even_ink, rescale
from foliolens.verse.lines import Lines, count_lines
from foliolens.verse.maps import CONTEXT_CELL, FIRST_PITCH, SECOND_PITCH, VerseMap, map_page, map_verse
from foliolens.verse.scaling import pitch_within

_FIRST_CHANCE, _SECOND_CHANCE = 0.12, 0.08
"""The least chance of verse that earns a second look, and that makes a candidate."""
_SAME_PLACE_LINES = 6
_MARGIN_LINES, _LEAST_WIDTH_LINES = 4, 28
_GROWTH_LINES, _MOST_GROWTHS = 16, 4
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


def survey_page(grey: Pixels, pitch: float, networks: Networks) -> Survey:
    ink = _evened(grey, pitch, FIRST_PITCH)
    return Survey(ink, map_page(ink.pixels, networks.first))


def find_candidates(grey: Pixels, pitch: float, survey: Survey, networks: Networks) -> list[Candidate]:
    """With boxes in the pixels of `grey`."""
    blocks = [survey.ink.to_page(block) for block in find_blocks(survey.logits, FIRST_PITCH, _FIRST_CHANCE)]
    found = [
        candidate
        for place in _places(blocks, pitch)
        for candidate in _look_closer(
            grey, place, pitch_within(grey, place, pitch, networks.gauge), survey, networks
        )
    ]
    return _without_repeats(found)


def _evened(grey: Pixels, pitch: float, wanted_pitch: int) -> Raster:
    ink = even_ink(rescale(grey, wanted_pitch / pitch), wanted_pitch)
    return Raster(ink, ink.shape[1] / grey.shape[1], ink.shape[0] / grey.shape[0])


def _places(blocks: list[Box], pitch: float) -> list[Box]:
    """Blocks that follow each other down a column are looked at together: they may be one poem."""
    places: list[Box] = []
    for block in sorted(blocks, key=lambda box: box.y):
        for index, place in enumerate(places):
            shared = min(block.right, place.right) - max(block.x, place.x)
            if shared > min(block.w, place.w) / 2 and block.y - place.bottom < _SAME_PLACE_LINES * pitch:
                places[index] = Box.around([place, block])
                break
        else:
            places.append(block)
    return places


def _look_closer(
    grey: Pixels, place: Box, pitch: float, survey: Survey, networks: Networks
) -> list[Candidate]:
    """The window grows for as long as verse runs out of its top or foot."""
    height, width = grey.shape
    margin = _MARGIN_LINES * pitch
    side = max(margin, (_LEAST_WIDTH_LINES * pitch - place.w) / 2)
    window = Box.from_edges(place.x - side, place.y - margin, place.right + side, place.bottom + margin)
    window = window.clipped(width, height)
    for growths_left in range(_MOST_GROWTHS, -1, -1):
        ink = _evened(grey[window.slices], pitch, SECOND_PITCH)
        seen = map_verse(ink.pixels, networks.second)
        aim = ink.from_page(place._replace(x=place.x - window.x, y=place.y - window.y))
        blocks = [
            inside
            for block in find_blocks(seen.logits, SECOND_PITCH, _SECOND_CHANCE)
            if (inside := block.clipped(*ink.pixels.shape[::-1])).intersection(aim).area
            and inside.intersection(aim).w > min(inside.w, aim.w) / 2
        ]
        up = any(block.y < SECOND_PITCH for block in blocks) * _GROWTH_LINES * pitch
        down = any(block.bottom > len(ink.pixels) - SECOND_PITCH for block in blocks) * _GROWTH_LINES * pitch
        grown = Box.from_edges(window.x, window.y - up, window.right, window.bottom + down).clipped(
            width, height
        )
        if grown == window or not growths_left:
            break
        window = grown
    candidates = []
    for block in blocks:
        lines = count_lines(ink.pixels, block, SECOND_PITCH)
        box = ink.to_page(lines.box)
        candidates.append(
            _describe(box._replace(x=box.x + window.x, y=box.y + window.y), block, lines, seen, survey)
        )
    return candidates


def _describe(box: Box, block: Box, lines: Lines, seen: VerseMap, survey: Survey) -> Candidate:
    cues = (
        _pooled_logit(seen.logits[cells_under(block)]),
        _pooled_logit(survey.logits[cells_under(survey.ink.from_page(box))]),
        np.log(np.clip(lines.count, _FULL_LINES, 4 * _FULL_LINES) / _FULL_LINES),
        max(_FULL_LINES - lines.count, 0),
    )
    features = seen.features[:, *cells_under(block, CONTEXT_CELL, CONTEXT_CELL)].mean(axis=(1, 2))
    return Candidate(box, lines.count, lines.stanzas, np.array(cues, np.float64), features)


def _pooled_logit(logits: NDArray[np.float32]) -> float:
    chance = float(np.clip(chance_of(logits).mean(), 0.01, 0.99)) if logits.size else 0.01
    return float(np.log(chance / (1 - chance)))


def _without_repeats(candidates: list[Candidate]) -> list[Candidate]:
    """Two windows can hold the same poem. The view with the most verse in it stands."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda found: -found.box.area * float(chance_of(found.cues[0]))):
        box = candidate.box
        if all(box.intersection(other.box).area < min(box.area, other.box.area) / 2 for other in kept):
            kept.append(candidate)
    return kept

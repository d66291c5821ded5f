"""Large initials: finds them in a block's picture, and settles their letter with the rest of the word."""

import re
import string
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import PRINT_LEVEL
from foliolens.verse.reading.frames import initial_strip
from foliolens.verse.reading.recogniser import Recogniser
from foliolens.verse.reading.spelling import Spelling

UNREAD = "[?]"
"""Stands for an initial whose letter is in doubt."""

_BESIDE_LINES, _OVER_LINES = 6, 6
"""How far outside the box an initial may lie."""
_LOWEST_LINES, _HIGHEST_LINES = 1.2, 8
_ORNAMENT_LINES, _WAIST_SHARE = 1.3, 0.5
"""An ornament is so wide, and keeps this share of its width between the lines. Touching letters do not."""
_TOUCHING_LINES = 2.2
_BOLDER = 1.3
"""An initial's stems against the thickest of the verse."""
_NARROWEST, _WIDEST = 0.22, 1.8
"""Width over height, from an I to a W."""
_CLEAR_LINES = 0.8
"""An initial has so much paper to its left."""
WORD_GAP_LINES = 1.5
"""The furthest that the rest of its word stands from an initial."""
_PICTURE_FLOOR, _NO_LETTER_FLOOR = 0.001, 0.01
"""The picture never rules a letter out, nor that the mark is no letter."""
_SPELLING_WEIGHT, _SURE = 0.6, 0.8
_UNSEEN, _PLAINLY_SEEN = 0.02, 0.6
"""Spelling does not choose a letter that the picture does not show, against one that it does."""
_OLD_SPELLING_COST = 1.0
_FRAME_SHARE, _BLACK_GROUND_SHARE = 0.12, 0.55
_WORDS_ALONE = "AIOE"


@dataclass(frozen=True)
class Initial:
    box: Box
    grey: Pixels
    """Its own picture, without the letters beside it."""


def lift_initials(grey: Pixels, ink: Pixels, block: Box, pitch: int) -> list[Initial]:
    """The large initials along a block's left side. Each is wiped from `grey` and from its evened `ink`."""
    edges = (
        block.x - _BESIDE_LINES * pitch,
        block.y - _OVER_LINES * pitch,
        block.x + block.w / 2,
        block.bottom,
    )
    area = Box.from_edges(*edges).clipped(*ink.shape[::-1])
    if not area.area or not block.area:
        return []
    marked = (ink[area.slices] > PRINT_LEVEL).astype(np.uint8)
    labels, stats = (np.asarray(part, np.int32) for part in cv2.connectedComponentsWithStats(marked)[1:3])
    own = block._replace(x=block.x - area.x, y=block.y - area.y)
    initials = []
    for box in _tall_marks(stats[1:, :4], pitch):
        is_beside = (
            box.right > own.x - 1.5 * pitch and box.bottom > own.y - pitch and box.x < own.x + own.w / 3
        )
        is_shaped = _NARROWEST < box.w / box.h < _WIDEST and box.h < _HIGHEST_LINES * pitch
        if not (is_beside and is_shaped and _begins_its_lines(marked, box, pitch)):
            continue
        if _lies_within_a_stanza(marked, box, pitch) or not _drops_below_its_word(box, stats[1:, :4], pitch):
            continue
        shape = _shape_in(box, labels, stats, pitch)
        if _is_ornament(marked[box.slices] & shape, pitch) or _is_bold(marked, box, shape, own):
            initials.append(
                _lifted(grey, ink, box._replace(x=box.x + area.x, y=box.y + area.y), shape, pitch)
            )
    return initials


def _tall_marks(marks: NDArray[np.integer], pitch: int) -> list[Box]:
    """Those side by side are one, as the strokes of a flourished letter are. Rules are left out."""
    widths, heights = marks[:, 2], marks[:, 3]
    tall = marks[
        (heights > _LOWEST_LINES * pitch) & (widths > heights / 8) & (heights < _HIGHEST_LINES * pitch)
    ]
    joined: list[Box] = []
    for box in sorted(Box(*mark) for mark in tall.tolist()):
        near = [other for other in joined if 2 * other.widened(pitch / 6).intersection(box).h > box.h]
        near = [other for other in near if other.widened(pitch / 6).intersection(box).area]
        joined = [*(other for other in joined if other not in near), Box.around([box, *near])]
    return joined


def _begins_its_lines(marked: Pixels, box: Box, pitch: int) -> bool:
    """Whether no word stands to its left. A column rule and an opening quote are too slight to count."""
    left = marked[box.y : box.bottom, max(box.x - round(_CLEAR_LINES * pitch), 0) : box.x].mean(axis=0)
    return box.x > 0 and bool(((left > 0.1) & (left < 0.8)).mean() < 0.5)


def _lies_within_a_stanza(marked: Pixels, box: Box, pitch: int) -> bool:
    """Capitals that touch from one line to the next look like an initial, but have a line close over them."""
    over = marked[max(box.y - round(0.7 * pitch), 0) : box.y, box.x : box.right + 2 * pitch].any(axis=0)
    return box.h < _TOUCHING_LINES * pitch and 2 * int(over.sum()) > over.size


def _drops_below_its_word(box: Box, marks: NDArray[np.integer], pitch: int) -> bool:
    """The first letter of a large title stands level with the next."""
    lefts, tops, _, heights = marks.T
    follows = (lefts > box.x + box.w / 2) & (lefts < box.right + WORD_GAP_LINES * pitch)
    higher = (abs(tops - box.y - pitch / 3) < pitch) & (tops + heights < box.bottom - 0.4 * pitch)
    return bool((follows & higher & (heights > 0.3 * pitch)).any())


def _is_ornament(strokes: Pixels, pitch: int) -> bool:
    height, width = strokes.shape
    middle = strokes[height // 4 : -height // 4]
    spans = (width - middle.argmax(axis=1) - middle[:, ::-1].argmax(axis=1)) * middle.any(axis=1)
    return width > _ORNAMENT_LINES * pitch and bool(spans.min() > _WAIST_SHARE * width)


def _shape_in(box: Box, labels: NDArray[np.integer], stats: NDArray[np.integer], pitch: int) -> Pixels:
    """1 within the outline of the box's tall marks, but for small letters that reach into it."""
    inside = labels[box.slices]
    is_tall = stats[:, cv2.CC_STAT_HEIGHT] > _LOWEST_LINES * pitch
    outline = cv2.convexHull(cv2.findNonZero((is_tall[inside] & (inside > 0)).astype(np.uint8)))
    shape = np.zeros(inside.shape, np.uint8)
    cv2.fillConvexPoly(shape, outline, (1,))
    held = np.bincount(inside[shape > 0], minlength=len(stats)) > 0.9 * stats[:, cv2.CC_STAT_AREA]
    return np.asarray(shape & ((held | is_tall)[inside] | (inside == 0)), np.uint8)


def _is_bold(marked: Pixels, box: Box, shape: Pixels, block: Box) -> bool:
    def thickest(strokes: Pixels, percentile: float) -> float:
        depths = cv2.distanceTransform(np.pad(strokes, 1), cv2.DIST_L2, 3)
        return float(np.percentile(depths[depths > 0], percentile)) if strokes.any() else np.inf

    verse = marked[max(box.y, block.y) : box.bottom + 2 * box.h, box.right :]
    return thickest(marked[box.slices] & shape, 95) > _BOLDER * thickest(verse, 97)


def _lifted(grey: Pixels, ink: Pixels, box: Box, shape: Pixels, pitch: int) -> Initial:
    wide = box.widened(2).clipped(*ink.shape[::-1])
    covered = np.zeros((wide.h, wide.w), np.uint8)
    covered[box._replace(x=box.x - wide.x, y=box.y - wide.y).slices] = shape
    others = (ink[wide.slices] > PRINT_LEVEL) & (covered == 0)
    wiped = (cv2.dilate(covered, np.ones((5, 5), np.uint8)) > 0) & ~others
    paper = np.uint8(np.percentile(grey[box.widened(box.h / 2).clipped(*ink.shape[::-1]).slices], 75))
    picture = np.where(wiped, grey[wide.slices], paper)[1:-1, 1:-1]
    grey[wide.slices][wiped], ink[wide.slices][wiped] = paper, 0
    # Loose flourishes to its left would be read as letters.
    loose = Box.from_edges(box.x - _CLEAR_LINES * pitch, box.y, box.x + box.w / 2, box.bottom)
    loose = loose.clipped(*ink.shape[::-1])
    grey[loose.slices], ink[loose.slices] = paper, 0
    return Initial(box, picture)


def letter_chances(grey: Pixels, recogniser: Recogniser) -> dict[str, float]:
    """For each capital, from an initial's whole picture and from what lies within its frame."""
    down, across = (round(_FRAME_SHARE * side) for side in grey.shape)
    inner = grey[down : len(grey) - down, across : grey.shape[1] - across]
    is_white_on_black = (grey < grey.min() / 2 + grey.max() / 2).mean() > _BLACK_GROUND_SHARE
    read = [
        recogniser(initial_strip(view)) for view in ([255 - inner] if is_white_on_black else [grey, inner])
    ]
    seen = np.mean([frames.chances.max(axis=0) for frames in read], axis=0)
    return {
        letter: float(sum(seen[read[0].alphabet.index(case) + 1] for case in (letter, letter.lower())))
        for letter in string.ascii_uppercase
    }


def _opening_cost(words: str, spelling: Spelling) -> float:
    """In nats. Early printers set V for U, so that "DVN" and "QVI" are well spelt."""
    modern = words[0] + words[1:].replace("V", "U")
    return min(spelling.cost(words) * len(words), spelling.cost(modern) * len(words) + _OLD_SPELLING_COST)


def with_initial(rest: str, letters: Mapping[str, float], spelling: Spelling) -> str:
    """A line from its initial's `letter_chances` and the rest. It begins with `UNREAD` if in doubt."""
    rest = re.sub(r"^[^\w']+", "", rest)
    no_letter = max(1 - sum(letters.values()), 0)
    # The recogniser learned all letters alike, so its chances are likelihoods. No letter may be any.
    openings = {
        letter: len(letters) * (chance + _PICTURE_FLOOR) + no_letter for letter, chance in letters.items()
    }
    openings |= {f"{letter} ": openings[letter] for letter in _WORDS_ALONE} | {
        "": no_letter + _NO_LETTER_FLOOR
    }
    start = " ".join(rest.split()[:2]) + " "
    odds = {
        opening: likelihood * np.exp(-_SPELLING_WEIGHT * _opening_cost(opening + start, spelling))
        for opening, likelihood in openings.items()
    }
    best = max(odds, key=odds.__getitem__)
    same_letter = sum(chance for opening, chance in odds.items() if opening[:1] == best[:1])
    is_disputed = letters.get(best[:1], 0) < _UNSEEN and max(letters.values()) > _PLAINLY_SEEN
    return (best if same_letter >= _SURE * sum(odds.values()) and not is_disputed else UNREAD) + rest

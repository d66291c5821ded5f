"""Finds the rows of print in and around a block of verse, and cuts each out for the recogniser."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import FAINT_LEVEL, PRINT_LEVEL, even_ink
from foliolens.verse.reading.initials import lift_initials
from foliolens.verse.reading.levelling import bend_of, slope_of
from foliolens.verse.reading.overhead import Overhead

PITCH = 24
"""Pixels a line at which rows are sought."""
CUT_HEIGHT = 2.35
"""Height of a cut-out row in x-heights, which holds ascenders and descenders with a little to spare."""

_RULE_LINES = 2.5
"""An upright stroke this long is a column rule."""
_RULED_SHARE = 0.25
"""Of the block's height, that a rule has to run along."""
_RULED_GAP_LINES, _BARE_LINES = 1.3, 0.4
"""Rows that are nearer have no room for a rule between them, with so much paper over and under it."""
_VALLEY_SHARE = 0.6
"""Two peaks of strokes are two rows if the strokes between them fall under this share of the lesser."""
_SHALLOW_VALLEY_SHARE, _NEAREST_LINES = 0.9, 0.7
"""The same, for peaks so far apart that they are lines of the verse."""
_CROWDED_CORES = 1.3
"""In x-heights. Even type with no leading has more from one line to the next."""
_LEAST_STROKES = 0.9
"""Upright strokes that a row crosses: an "I" has one, and a rule across the column none."""
_LEAST_CORE_LINES = 0.17
_WORD_GAP_LINES = 1.0
"""A wider gap than this is more than the space between two words."""
_SPACED_REACH_LINES = 4
_SOLID_SHARE, _PUNCTUATION_LINES = 0.33, 0.45
"""Ink is a word at this share of the row's densest, and punctuation this near to one."""
_COLUMN_SHARE = 0.35
"""Ink beside a block is another column if it is this dense, against the block's own."""
_BLANK_SHARE, _GUTTER_REACH_LINES = 0.02, 4
_DIRT_SHARE = 0.5
"""Ink that stands apart in a row is dirt if it is less dense than this, against the row's longest run."""
_SPECK_LINES = 0.15
"""Ink that stands apart at a row's end is dirt if it is narrower than this."""

Profile = NDArray[np.floating]
Span = tuple[int, int]


@dataclass(frozen=True)
class Row:
    """A row of print, in the pixels of a `Column`."""

    words: Sequence[Span]
    """Left and right of each run of words with no wide gap in it."""
    middle: float
    """Half-way up its small letters."""
    core: float
    """Height of its small letters, or of its capitals where it has nothing else."""
    height: float
    """Of the strip that holds all its letters."""

    @property
    def left(self) -> int:
        return self.words[0][0]

    @property
    def right(self) -> int:
        return self.words[-1][1]


class Column:
    """A block of verse with its surroundings, set level and scaled to `PITCH` pixels a line.

    `grey` is dark print on light, in which the verse fills `block` at `pitch` pixels a line.
    """

    def __init__(self, grey: Pixels, block: Box, pitch: float) -> None:
        scale = PITCH / pitch
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        size = max(round(grey.shape[1] * scale), 1), max(round(len(grey) * scale), 1)
        grey = np.asarray(cv2.resize(grey, size, interpolation=method))
        self.block = block.scaled(scale, scale).clipped(*size)
        ink = even_ink(grey, PITCH)
        self.initials = lift_initials(grey, ink, self.block, PITCH)
        """They are no part of any row."""
        self.block = Box.around([self.block, *(one.box for one in self.initials)])
        angle = float(np.degrees(np.arctan(slope_of(ink[self.block.slices]))))
        centre = self.block.x + self.block.w / 2, self.block.y + self.block.h / 2
        self._levelling = cv2.getRotationMatrix2D(centre, angle, 1)
        self._grey = grey
        ink = np.asarray(cv2.warpAffine(ink, self._levelling, size))
        self._walls = _walls(ink, self.block)
        self.overhead = Overhead(ink[: self.block.y].copy(), self.block, self._walls, PITCH)
        ink[:, : self._walls[0]] = ink[:, self._walls[1] :] = 0
        bend = bend_of(ink[self.block.slices], PITCH)
        self._bend = np.interp(
            np.arange(size[0]) - self.block.x, np.arange(len(bend) + 1), [*bend, *bend[-1:]] or [0]
        )
        across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size))
        self.ink = ink = np.asarray(
            cv2.remap(ink, across, down + self._bend.astype(np.float32), cv2.INTER_NEAREST)
        )
        self._strokes = np.asarray(cv2.absdiff(ink, np.roll(ink, 1, axis=1)))

    @cached_property
    def rows(self) -> tuple[list[Row], list[Row], list[Row]]:
        """Those over the block, in it and under it, each from the top down."""
        block = self.block
        if not block.area:
            return [], [], []
        profile = self._strokes[:, block.x : block.right].sum(axis=1, dtype=np.float32) / (2 * 255)
        bands = [
            band
            for band in row_bands(profile, range(block.y, block.bottom))
            if band[1] >= _LEAST_CORE_LINES * PITCH
        ]
        cores = [core for middle, core, _ in bands if block.y <= middle <= block.bottom]
        body = float(np.median(cores)) if cores else PITCH / CUT_HEIGHT
        rows: tuple[list[Row], list[Row], list[Row]] = [], [], []
        for middle, core, height in bands:
            place = (middle >= block.y) + (middle > block.bottom)
            inside = place == 1
            words = self._words(middle, core, self._measure if inside else self._walls)
            if not place and len(words) > 2:
                # A title whose letters are set apart may be wider than the block.
                words = _with_neighbours(
                    words, self._words(middle, core, self._walls, (_SPACED_REACH_LINES * PITCH,) * 2)
                )
            if words:
                rows[place].append(Row(words, middle, core, CUT_HEIGHT * body if inside else height))
        return rows[0], self._with_short_rows(self._without_dirt(rows[1])), rows[2]

    def as_one_row(self) -> Row:
        """The block, where it is known to be a row that may hold next to nothing."""
        middle, core = self.block.y + self.block.h / 2, self.block.h / 2
        return Row(self._words(middle, core, self._walls), middle, core, self.block.h)

    def _without_dirt(self, rows: list[Row]) -> list[Row]:
        """Of two rows too near to be two lines, the one with less ink is dirt."""
        kept = rows[:1]
        for row in rows[1:]:
            if row.middle - kept[-1].middle > _CROWDED_CORES * row.height / CUT_HEIGHT:
                kept.append(row)
            else:
                kept[-1] = max(kept[-1], row, key=self._density)
        return kept

    def _with_short_rows(self, rows: list[Row]) -> list[Row]:
        """In close-set type, a row of one word makes no peak between the tails of its neighbours."""
        pitch = float(np.percentile(np.diff([row.middle for row in rows]), 35)) if len(rows) > 2 else PITCH
        found = []
        for upper, lower in pairwise(rows):
            if 1.75 * pitch < lower.middle - upper.middle < 3 * pitch:
                middle = min(upper.middle + pitch, (upper.middle + lower.middle) / 2)
                row = replace(upper, middle=middle, words=self._words(middle, upper.core, self._measure))
                if row.words and self._density(row) > _DIRT_SHARE * self._density(upper):
                    found.append(row)
        return sorted([*rows, *found], key=lambda row: row.middle)

    def _density(self, row: Row) -> float:
        top = max(round(row.middle - row.core / 2), 0)
        return float(self.ink[top : top + round(row.core), row.left : row.right].mean())

    def parted(self, row: Row) -> list[Row]:
        """The row, and apart from it whatever stands further right after a wide gap."""
        words = self._words(row.middle, row.core, self._walls, (0, self._clear_to_the_right()))
        words = [word for word in words if word[1] > row.left]
        for index, word in enumerate(words[:-1], 1):
            if word[1] - row.left > 2 * PITCH and words[-1][1] - words[index][0] > PITCH:
                return [replace(row, words=words[:index]), replace(row, words=words[index:])]
        return [row]

    def _crowding(self, reach: int = 0) -> Profile:
        """The ink at each place across the block's rows, and `reach` more, against what is usual in it."""
        rows = self.ink[max(self.block.y - reach, 0) : self.block.bottom + reach]
        crowding = cv2.blur((rows > PRINT_LEVEL).sum(axis=0, dtype=np.float32)[None], (PITCH // 3, 1))[0]
        return np.asarray(crowding / (np.median(crowding[self.block.x : self.block.right]) + 1))

    @cached_property
    def _measure(self) -> Span:
        """The block's left and right, moved out to the gutters so that no long line is cut.

        A gutter runs on over and under the block, which spaces between words that fall in line do not.
        """
        crowding = self._crowding() + self._crowding(_GUTTER_REACH_LINES * PITCH) / 2
        left, right = self.block.x + PITCH // 4, self.block.right - PITCH // 4
        return left - _first_blank(crowding[left::-1]), right + _first_blank(crowding[right:])

    def _clear_to_the_right(self) -> int:
        """How far it is from the block to any other column."""
        outward = np.pad(self._crowding()[self.block.right + PITCH // 2 :], (0, 1))
        crowded = np.convolve(outward, np.ones(2 * PITCH)) > _COLUMN_SHARE * 2 * PITCH
        return int(crowded.argmax()) - PITCH if crowded.any() else len(outward)

    def _words(self, middle: float, core: float, limits: Span, beyond: Span = (0, 0)) -> list[Span]:
        """A row's runs of close-set words that reach over the block, or to within `beyond` of its sides."""
        top, bottom = max(round(middle - 0.6 * core), 0), round(middle + 0.6 * core) + 1
        band = self.ink[top:bottom, slice(*limits)]
        if not band.size:
            return []
        depth = np.maximum(band, FAINT_LEVEL // 2).mean(axis=0, dtype=np.float32) - FAINT_LEVEL // 2
        density = cv2.blur(depth[None], (max(round(1.5 * core), PITCH // 2), 1))[0]
        # Stops, dashes and quotes are as slight as dirt, but stand next to a word.
        densest = density[max(self.block.x - limits[0], 0) : self.block.right - limits[0]].max(initial=0)
        solid = (density > _SOLID_SHARE * densest).astype(np.uint8)
        near = cv2.dilate(solid[None], np.ones((1, round(2 * _PUNCTUATION_LINES * PITCH) + 1), np.uint8))[0]
        inked = band > FAINT_LEVEL
        dashed = cv2.morphologyEx(
            inked.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, PITCH // 2 + 1), np.uint8)
        )
        marked = limits[0] + np.flatnonzero((inked.sum(axis=0) > 1) & (near > 0) | dashed.any(axis=0))
        gap = _WORD_GAP_LINES * max(PITCH, 1.6 * core)
        left, right = self.block.x - beyond[0], self.block.right + beyond[1]
        runs = [
            (int(run[0]), int(run[-1]) + 1)
            for run in np.split(marked, np.flatnonzero(np.diff(marked) > gap) + 1)
            if len(run) > _SPECK_LINES * PITCH
            and min(run[-1], right) - max(run[0], left) > min(len(run) / 2, PITCH)
        ]
        inks = {run: depth[run[0] - limits[0] : run[1] - limits[0]] for run in runs}
        longest = max(inks.values(), key=len, default=depth)
        return [run for run in runs if inks[run].mean() >= _DIRT_SHARE * longest.mean()]

    def rule_between(self, one: Row, other: Row) -> float:
        """Length of the longest rule between two rows; 0 where there is none."""
        return max((rule.w for rule in self._rules_between(one, other)), default=0)

    def divider_between(self, upper: Row, lower: Row) -> float:
        """Likewise within the verse, where a rule must be centred and stand free: the rest are pictures."""
        if lower.middle - upper.middle < _RULED_GAP_LINES * PITCH:
            return 0
        block, gap = self.block, self.ink[round(upper.middle) : round(lower.middle)]
        for rule in self._rules_between(upper, lower):
            is_bare = (gap[:, rule.x : rule.right] > PRINT_LEVEL).sum(axis=1) < 2
            is_centred = abs(2 * rule.x + rule.w - 2 * block.x - block.w) < block.w / 3
            if is_centred and rule.h < PITCH / 2 and is_bare.sum() > _BARE_LINES * PITCH:
                return rule.w
        return 0

    def _rules_between(self, one: Row, other: Row) -> list[Box]:
        upper, lower = sorted((one, other), key=lambda row: row.middle)
        strip = self.ink[round(upper.middle + upper.core) : max(round(lower.middle - lower.core), 0)]
        if not strip.size:
            return []
        thickened = cv2.dilate(strip, np.ones((3, 5), np.uint8))
        level = cv2.morphologyEx(thickened, cv2.MORPH_OPEN, np.ones((1, 2 * PITCH + 1), np.uint8))
        *_, stats, _ = cv2.connectedComponentsWithStats((level > FAINT_LEVEL).astype(np.uint8))
        rules = (Box(*rule) for rule in stats[1:, :4].tolist())
        return [rule for rule in rules if rule.x < self.block.right and rule.right > self.block.x]

    def span_of(self, row: Row) -> tuple[float, float]:
        """Left and right of the strip that `cut` gives."""
        left = max(row.left - 0.35 * row.height, self._walls[0] - 2)
        return left, max(min(row.right + 0.45 * row.height, self._walls[1] + 2), left + row.height)

    def cut(self, row: Row, height: int) -> Pixels:
        """The row as a grey strip `height` pixels high, straightened where the page was not flat."""
        step = row.height / height
        xs = np.arange(*self.span_of(row), step)
        course = self._course(row, xs) + np.interp(xs, np.arange(len(self._bend)), self._bend)
        ys = course + (np.arange(height)[:, None] + 0.5 - height / 2) * step - 0.5
        back = cv2.invertAffineTransform(self._levelling)
        across, down = ((a * xs + b * ys + c).astype(np.float32) for a, b, c in back)
        return np.asarray(cv2.remap(self._grey, across, down, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE))

    def _course(self, row: Row, xs: NDArray[np.floating]) -> NDArray[np.floating]:
        """The height of a row's middle at each of `xs`."""
        pieces = (row.right - row.left) // (3 * PITCH)
        reach = round(1.1 * row.core)
        top = round(row.middle) - reach
        strip = self._strokes[max(top, 0) : top + 2 * reach, row.left : row.right].astype(np.float32)
        if pieces < 3 or len(strip) < 2 * reach:
            return np.full(len(xs), row.middle)
        profiles = cv2.resize(strip, (pieces, len(strip)), interpolation=cv2.INTER_AREA)
        filled = cv2.blur(profiles, (1, round(row.core) | 1), borderType=cv2.BORDER_CONSTANT)
        places = row.left + (np.arange(pieces) + 0.5) * (row.right - row.left) / pieces
        middles = top + filled.argmax(axis=0) + 0.5
        curve = np.polyfit(places, middles, 1 if pieces < 5 else 2, w=filled.max(axis=0) + 1e-3)
        return np.clip(np.polyval(curve, xs), row.middle - reach / 2, row.middle + reach / 2)

    def unlevelled(self, row: Row) -> Box:
        """The row's box as the print lay before it was set level."""
        corners = [
            (x, row.middle + side * row.height / 2, 1) for x in (row.left, row.right) for side in (-1, 1)
        ]
        points = np.array(corners) @ cv2.invertAffineTransform(self._levelling).T
        return Box.from_edges(*points.min(axis=0), *points.max(axis=0))


def row_bands(strokes: Profile, evenly_set: range = range(0)) -> list[tuple[float, float, float]]:
    """Middle, core and height (as in `Row`) of each row, given the upright strokes at each height.

    At the heights in `evenly_set`, rows are known to be about `PITCH` apart.
    """
    smooth = cv2.GaussianBlur(strokes[:, None], (1, 0), 0, sigmaY=1.2)[:, 0]
    padded = np.pad(smooth, 1)
    peaks: list[int] = []
    for peak in np.flatnonzero(
        (smooth > padded[:-2]) & (smooth >= padded[2:]) & (smooth > _LEAST_STROKES)
    ).tolist():
        a_line_on = peaks and peak - peaks[-1] > _NEAREST_LINES * PITCH and peaks[-1] in evenly_set
        share = _SHALLOW_VALLEY_SHARE if a_line_on else _VALLEY_SHARE
        if peaks and smooth[peaks[-1] : peak].min() > share * min(smooth[peaks[-1]], smooth[peak]):
            peaks[-1] = max(peaks[-1], peak, key=smooth.__getitem__)
        else:
            peaks.append(peak)
    valleys = [0, *(a + int(smooth[a:b].argmin()) for a, b in pairwise(peaks)), len(smooth)]
    bands = []
    for top, bottom in pairwise(valleys) if peaks else ():
        own = smooth[top:bottom]
        own = np.maximum(own - min(own[0], own[-1], 0.3 * own.max()), 0)
        core, whole = (np.flatnonzero(own >= share * own.max()) for share in (0.55, 0.08))
        depth = core[-1] - core[0] + 1
        height = np.clip(1.3 * (whole[-1] - whole[0]), 1.6 * depth, CUT_HEIGHT * depth)
        bands.append((float(top + (core[0] + core[-1] + 1) / 2), float(depth), float(height)))
    return bands


def _with_neighbours(words: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """With those of `others` that go on from either end, at a spacing that allows for one lost letter."""
    reach = 2.5 * max(right[0] - left[1] for left, right in pairwise(words))
    chained = list(words)
    for run in others:
        if 0 < run[0] - chained[-1][1] < reach:
            chained.append(run)
    for run in reversed(others):
        if 0 < chained[0][0] - run[1] < reach:
            chained.insert(0, run)
    return chained


def _walls(ink: Pixels, block: Box) -> Span:
    """Inside the column rules on either side of a block; the picture's edges where there are none."""
    thickened = cv2.dilate(ink, np.ones((3, 3), np.uint8))
    long = cv2.erode(thickened, np.ones((round(_RULE_LINES * PITCH), 1), np.uint8), borderValue=0)
    ruled = (long[block.y : block.bottom] > FAINT_LEVEL).sum(axis=0) / max(block.h, 1)
    left, right = block.x + PITCH // 2, block.right - PITCH // 2
    return left - _to_rule(ruled[left::-1]), right + _to_rule(ruled[right:])


def _to_rule(ruled: Profile) -> int:
    """How far outward the nearest rule is. One that leans is taken where most of it lies."""
    found = np.flatnonzero(ruled > _RULED_SHARE)
    if not len(found):
        return max(len(ruled) - 1, 0)
    across = ruled[found[0] : found[0] + PITCH // 2]
    return int(found[0] + (across >= 0.8 * across.max()).argmax()) - 1


def _first_blank(crowding: Profile) -> int:
    """Half-way into the first stretch that is as bare as any, so that faint line ends are kept too."""
    bare = np.append(crowding <= crowding.min(initial=np.inf) + _BLANK_SHARE, False)
    start = int(bare.argmax())
    return start + int(bare[start:].argmin()) // 2

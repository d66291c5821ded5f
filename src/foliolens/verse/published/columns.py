"""Column breaks: white gutters and printed rules."""

from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask

# Share of background pixels that makes a break, from the authors' program.
WHITE_SHARE = 0.9
# Light print is itself 90% white, so a gutter must also hold this much less ink than the print on both sides.
MIN_GUTTER_DEPTH = 0.6
# Shares of the page's height: the shortest stroke that is a rule, and the rules that make a break.
MIN_RULE_LENGTH = 0.03
MIN_RULED_SHARE = 0.35
# Shares of the page's width. A broader stroke is the shading of a picture; nine columns fill a broadsheet.
MAX_RULE_WIDTH = 0.015
MIN_COLUMN_WIDTH = 0.08
# In a few lines of large type, spaces between words line up and pass for gutters. So a column has a least
# width in letter heights, and a gutter a least area in their squares: the shorter it is, the wider.
MIN_COLUMN_LETTERS = 18
GUTTER_AREA_LETTERS = 25
_MIN_GUTTER_PIXELS = 3
# Of the average column's width.
_NARROW = 0.6
_EVEN_SPLIT_TOLERANCE = 0.12
_STRIPS = 24
# Ink below this share of the usual amount is dirt in a margin.
_MARGIN_INK = 0.2

Profile = NDArray[np.float32]


def find_rules(binary: Mask) -> Mask:
    """Upright strokes far longer than any letter: column rules, and the dark edge of a film frame."""
    length = 2 * round(max(binary.shape) * MIN_RULE_LENGTH / 2) + 1
    wavering = cv2.dilate(binary.view(np.uint8), np.ones((1, 2), np.uint8))
    strokes = cv2.morphologyEx(wavering, cv2.MORPH_OPEN, np.ones((length, 1), np.uint8))
    return np.asarray(cv2.dilate(strokes, np.ones((1, 3), np.uint8)) > 0)


def find_column_breaks(text: Mask, rules: Mask) -> list[int]:
    """The x of each break, the outer edges of the print included; none on a blank page."""
    left, right = _extent(_printed_strips(text).mean(axis=0))
    if left == right:
        return []
    broad = np.ones((1, 2 * round(text.shape[1] * MAX_RULE_WIDTH / 2) + 1), np.uint8)
    pictures = cv2.morphologyEx(rules.view(np.uint8), cv2.MORPH_OPEN, broad) > 0
    letter = _letter_height(text)
    gutter = max(round(letter * min(GUTTER_AREA_LETTERS * letter / len(text), 1)), _MIN_GUTTER_PIXELS)
    strength = np.maximum(_gutter_depth(_printed_strips(text | pictures), gutter), _ruled(rules & ~pictures))
    narrowest = max(text.shape[1] * MIN_COLUMN_WIDTH, letter * MIN_COLUMN_LETTERS, 1)
    breaks = [left, right]
    for x in np.argsort(-strength, kind="stable")[: np.count_nonzero(strength)].tolist():
        if left < x < right and all(abs(x - taken) >= narrowest for taken in breaks):
            breaks.append(x)
    return _to_average_width(sorted(breaks), strength)


def columns_between(breaks: list[int], text: Mask) -> list[Box]:
    """The print between each two breaks, without the gutters and rules."""
    columns = []
    for start, end in pairwise(breaks):
        left, right = _extent(_printed_strips(text[:, start:end]).mean(axis=0))
        top, bottom = _extent(text[:, start:end].mean(axis=1, dtype=np.float32))
        columns.append(Box.from_edges(start + left, top, start + right, bottom))
    return [column for column in columns if column.area]


def _letter_height(text: Mask) -> float:
    heights = cv2.connectedComponentsWithStats(text.view(np.uint8))[2][1:, cv2.CC_STAT_HEIGHT]
    # The upper quartile, because dots, commas and the crumbs of broken type can be half of all marks.
    return float(np.percentile(heights, 75))


def _printed_strips(text: Mask) -> Profile:
    """The share of ink in each column of pixels, for each horizontal strip that holds print."""
    strips = np.stack(
        [part.mean(axis=0, dtype=np.float32) for part in np.array_split(text, min(_STRIPS, len(text)))]
    )
    ink = strips.mean(axis=1)
    return np.asarray(strips[ink >= _MARGIN_INK * ink.mean()])


def _extent(profile: Profile) -> tuple[int, int]:
    if not profile.any():
        return 0, 0
    printed = np.flatnonzero(profile >= _MARGIN_INK * profile[profile > 0].mean())
    return int(printed[0]), int(printed[-1]) + 1


def _gutter_depth(strips: Profile, gutter: int) -> Profile:
    """From 0 to 1 in a gutter, by how much whiter it is than the print beside it; 0 elsewhere."""
    # The median looks past a masthead or a picture that crosses the gutter.
    usual = np.median(strips, axis=0)
    ink = cv2.blur(((usual + strips.mean(axis=0)) / 2)[None], (gutter, 1))
    reach = max(round(strips.shape[1] * MIN_COLUMN_WIDTH), 1)
    smooth, window = cv2.blur(ink, (reach // 4 + 1, 1)), np.ones((1, reach), np.uint8)
    beside = np.minimum(*(cv2.dilate(smooth, window, anchor=(end, 0)) for end in (0, reach - 1)))
    depth = (1 - ink / np.maximum(beside, 1e-6))[0] * (beside[0] > _MARGIN_INK * ink.mean())
    return np.where((usual <= 1 - WHITE_SHARE) & (depth >= MIN_GUTTER_DEPTH), depth, 0).astype(np.float32)


def _ruled(rules: Mask) -> Profile:
    """Above 1 on a column rule, which is surer than any gutter; 0 elsewhere."""
    share = rules.mean(axis=0, dtype=np.float32)
    return np.where(share >= MIN_RULED_SHARE, 1 + share, 0).astype(np.float32)


def _to_average_width(breaks: list[int], strength: Profile) -> list[int]:
    """Drops the weaker break of a column far narrower than the average, and splits a multiple of it."""
    widths = np.diff(breaks)
    # Weighted by width, so that the slivers of a table do not set it.
    average = float(np.median(np.repeat(widths, widths)))
    while len(breaks) > 2 and (widths := np.diff(breaks)).min() < _NARROW * average:
        narrowest = int(widths.argmin())
        inner = [x for x in breaks[narrowest : narrowest + 2] if x not in (breaks[0], breaks[-1])]
        breaks.remove(min(inner, key=lambda x: float(strength[x])))
    even = breaks[:1]
    for left, right in pairwise(breaks):
        multiple = (right - left) / average
        parts = max(round(multiple), 1) if abs(multiple - round(multiple)) <= _EVEN_SPLIT_TOLERANCE else 1
        even += np.linspace(left, right, parts + 1)[1:].round().astype(int).tolist()
    return even

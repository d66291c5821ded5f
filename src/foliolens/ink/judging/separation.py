"""Parts the strokes of a page into its inks."""

from collections.abc import Sequence
from itertools import combinations
from math import dist

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.ink.channels import Floats, by_part
from foliolens.ink.evidence import CLEAR_MAJORITY
from foliolens.ink.judging.families import CARBON, NON_CARBON, likely_family
from foliolens.ink.judging.likeness import DIFFERENT_ABOVE, SAME_BELOW, strokes_misfit
from foliolens.ink.judging.posteriors import Library
from foliolens.ink.measuring.strokes import Strokes
from foliolens.ink.measuring.writing import RoleClues
from foliolens.ink.optics import LAYER_ERROR
from foliolens.ink.planes import NEGLIGIBLE_SHARE, otsu_split

Group = NDArray[np.intp]
"""Indexes of pieces."""

# A budget: more groups than a page has inks.
_FIRST_CUTS = 8
# Standard deviations between two groups. Halving a single bell curve gives 2.7, and an even spread 3.5.
_VALLEY = 4.5
# About one letter. An ink of its own has more pieces, and a piece is smoothed over this many.
_LETTER_PIECES = 5


def separate_inks(strokes: Strokes, clues: RoleClues) -> list[Group]:
    """The pieces of each ink, largest first.

    Cuts the pieces into more groups than there can be inks, then joins those that are not plainly distinct.
    """
    shapes = _shapes(strokes)
    groups = _first_cuts(shapes)

    def substantial(group: Group) -> bool:
        share = strokes.pixels[group].sum() / strokes.pixels.sum()
        return bool(len(group) > _LETTER_PIECES and share >= NEGLIGIBLE_SHARE)

    def plain(group: Group) -> str | None:
        return likely_family(strokes[group], clues) if substantial(group) else None

    # A group keeps its family as it grows: where two inks cross, pieces of every shade lie between them.
    families = [plain(group) for group in groups]

    def distinct(one: int, other: int) -> bool:
        first, second = groups[one], groups[other]
        if not (substantial(first) and substantial(second)):
            return False
        if families[one] and families[other] and families[one] != families[other]:
            return True
        apart = _valley(shapes[first], shapes[second]) > _VALLEY
        return apart and strokes_misfit(strokes[first], strokes[second]) > DIFFERENT_ABOVE

    while True:
        centres = [shapes[group].mean(axis=0) for group in groups]
        pairs = sorted(combinations(range(len(groups)), 2), key=lambda p: dist(centres[p[0]], centres[p[1]]))
        alike = next((pair for pair in pairs if not distinct(*pair)), None)
        if alike is None:
            return sorted(groups, key=lambda group: -strokes.pixels[group].sum())
        kept, joined = alike
        groups[kept] = np.concatenate([groups[kept], groups.pop(joined)])
        family = families.pop(joined)
        families[kept] = families[kept] or family or plain(groups[kept])


def overlaid_groups(strokes: Strokes, groups: Sequence[Group], clues: RoleClues) -> dict[int, int]:
    """Which groups are only a fading ink where it runs over pencil or print, and the index of that ink's.

    Such a group touches the carbon, and has the ink's density with up to all of the carbon's.
    """
    families = [likely_family(strokes[group], clues) for group in groups] if len(groups) > 2 else []
    if CARBON not in families or NON_CARBON not in families:
        return {}
    fading, lasting = groups[families.index(NON_CARBON)], groups[families.index(CARBON)]
    ink, carbon, neighbours = strokes[fading].typical(), strokes[lasting].typical(), _neighbours(strokes)

    def is_overlay(group: Group) -> bool:
        density = strokes[group].typical()
        share = np.clip((density - ink) @ carbon / (carbon @ carbon), 0, 1)
        adds_up = np.abs(density - ink - share * carbon).max() < DIFFERENT_ABOVE * LAYER_ERROR * density.max()
        return bool(adds_up and np.isin(neighbours[group], lasting).any())

    others = (
        at for at, family in enumerate(families) if family in (None, CARBON) and groups[at] is not lasting
    )
    return {at: families.index(NON_CARBON) for at in others if is_overlay(groups[at])}


def is_fringe(strokes: Strokes, group: Group, main: Group) -> bool:
    """Whether much of a group borders on the main ink, as its thin edges do and a passage does not."""
    bordering = np.isin(_neighbours(strokes)[group], main).any(axis=1)
    return bool(np.mean(~bordering) < CLEAR_MAJORITY)


def split_by_library(strokes: Strokes, group: Group, library: Library) -> list[Group]:
    """Parts two inks that are too alike to tell apart unaided, where the library knows them both."""
    own = strokes[group]
    logs = library.log_posteriors(own, own.core)[_neighbours(own)].mean(axis=1)
    first, second = np.argsort(-np.bincount(logs.argmax(axis=1), own.pixels, logs.shape[1]))[:2]
    lead = (logs[:, first] - logs[:, second])[:, None]
    sides = [lead[:, 0] >= 0, lead[:, 0] < 0]
    if min(side.sum() for side in sides) <= max(_LETTER_PIECES, NEGLIGIBLE_SHARE * len(own)):
        return [group]
    if (
        _valley(lead[sides[0]], lead[sides[1]]) < _VALLEY
        or strokes_misfit(own[sides[0]], own[sides[1]]) < SAME_BELOW
    ):
        return [group]
    return [part for side in sides for part in split_by_library(strokes, group[side], library)]


def _neighbours(strokes: Strokes) -> NDArray[np.intp]:
    """For each piece, itself and its nearest others; itself again where none is close."""
    centres = strokes.centres.astype(np.float32)
    tree = cv2.flann.Index(centres, {"algorithm": 4})  # One exact k-d tree.
    nearest, squared = tree.knnSearch(centres, min(_LETTER_PIECES, len(centres)))
    near = squared < (_LETTER_PIECES - 1) ** 2
    return np.where(near, nearest, np.arange(len(centres))[:, None]).astype(np.intp)


def _shapes(strokes: Strokes) -> Floats:
    """The direction of each piece's density curve, which thickness changes far less than its length."""
    parts = list(by_part(strokes.core, strokes.channels).values()) or [strokes.core.mean(axis=1)]
    curves = np.stack(parts, axis=1)
    shapes = curves / np.maximum(np.linalg.norm(curves, axis=1, keepdims=True), 1e-2)
    # A pen does not change ink from one piece to the next, so a median along the stroke removes noise alone.
    return np.asarray(np.median(shapes[_neighbours(strokes)], axis=1))


def _first_cuts(shapes: Floats) -> list[Group]:
    """Splits the most spread-out group along its main axis, again and again."""
    groups = [np.arange(len(shapes))]
    while len(groups) < _FIRST_CUTS:
        spreads = [shapes[group].var(axis=0).sum() * len(group) ** 0.5 for group in groups]
        group = groups[int(np.argmax(spreads))]
        if max(spreads) < 1e-6:
            break
        centred = shapes[group] - shapes[group].mean(axis=0)
        along = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
        upper = along >= otsu_split(along.astype(np.float32))[0]
        if upper.all() or not upper.any():
            break
        groups[int(np.argmax(spreads))] = group[upper]
        groups.append(group[~upper])
    return groups


def _valley(first: Floats, second: Floats) -> float:
    axis = first.mean(axis=0) - second.mean(axis=0)
    spread = np.sqrt(((first @ axis).var() + (second @ axis).var()) / 2)
    return float(axis @ axis / max(spread, 1e-12))

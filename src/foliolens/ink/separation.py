"""Parts the strokes of a page into its inks."""

from itertools import combinations
from math import dist

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.ink.channels import Floats, by_part
from foliolens.ink.families import plain_family
from foliolens.ink.likeness import DIFFERENT_ABOVE, SAME_BELOW, misfit
from foliolens.ink.limits import Limits
from foliolens.ink.planes import otsu_split
from foliolens.ink.posteriors import Library
from foliolens.ink.strokes import Strokes

Group = NDArray[np.intp]
"""Indexes of pieces."""

_FIRST_CUTS = 8
_LEAST_SHARE = 0.02
_LEAST_PIECES = 6
# Standard deviations between two groups. Halving a single bell curve gives 2.7, an even spread 3.5.
_VALLEY, _SHALLOW_VALLEY = 4.5, 3.0
_NEIGHBOURS = 4


def separate_inks(strokes: Strokes, limits: Limits) -> list[Group]:
    """Cuts the pieces into more groups than there can be inks, then joins those not plainly distinct."""
    shapes = _shapes(strokes)
    groups = _first_cuts(shapes)

    def substantial(group: Group) -> bool:
        share = strokes.pixels[group].sum() / strokes.pixels.sum()
        return bool(len(group) >= _LEAST_PIECES and share >= _LEAST_SHARE)

    def plain(group: Group) -> str | None:
        return plain_family(strokes[group], limits) if substantial(group) else None

    # A group keeps its family as it grows: where two inks cross, pieces of every shade lie between them.
    families = [plain(group) for group in groups]

    def distinct(one: int, other: int) -> bool:
        first, second = groups[one], groups[other]
        if not (substantial(first) and substantial(second)):
            return False
        if families[one] and families[other] and families[one] != families[other]:
            return True
        valley = _valley(shapes[first], shapes[second])
        if valley < _SHALLOW_VALLEY:
            return False
        errors = misfit(strokes[first], strokes[second]).errors
        return errors > DIFFERENT_ABOVE * (1 if valley > _VALLEY else 2)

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


def split_by_library(strokes: Strokes, group: Group, library: Library) -> list[Group]:
    """Parts two inks that are too alike to tell apart unaided, where the library knows them both."""
    own = strokes[group]
    logs = library.log_posteriors(own, own.core)[_neighbours(own)].mean(axis=1)
    first, second = np.argsort(-np.bincount(logs.argmax(axis=1), own.pixels, logs.shape[1]))[:2]
    lead = (logs[:, first] - logs[:, second])[:, None]
    sides = [lead[:, 0] >= 0, lead[:, 0] < 0]
    if min(side.sum() for side in sides) < max(_LEAST_PIECES, 0.05 * len(own)):
        return [group]
    if (
        _valley(lead[sides[0]], lead[sides[1]]) < _VALLEY
        or misfit(own[sides[0]], own[sides[1]]).errors < SAME_BELOW
    ):
        return [group]
    return [part for side in sides for part in split_by_library(strokes, group[side], library)]


def _neighbours(strokes: Strokes) -> NDArray[np.intp]:
    """For each piece, itself and its nearest others; itself again where none is close."""
    centres = strokes.centres.astype(np.float32)
    count = min(_NEIGHBOURS + 1, len(centres))
    distances, nearest = cv2.batchDistance(centres, centres, cv2.CV_32F, normType=cv2.NORM_L2, K=count)
    return np.where(distances < 4, nearest, np.arange(len(centres))[:, None]).astype(np.intp)


def _shapes(strokes: Strokes) -> Floats:
    """The direction of each piece's density curve, which thickness changes far less than its length."""
    parts = list(by_part(strokes.core, strokes.channels).values()) or [strokes.core.mean(axis=1)]
    curves = np.stack(parts, axis=1)
    shapes = curves / np.maximum(np.linalg.norm(curves, axis=1, keepdims=True), 0.05)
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

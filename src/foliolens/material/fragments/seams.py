"""Where two pieces may meet: lines across a clump, between notches or changes of tone on its outline."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask
from foliolens.material.fragments.clump import Clump, Floats, Points

Indices = NDArray[np.intp]

NOTCH_WINDOWS = (7, 19)
"""Cells: the sides of the squares, around a point of the outline, in which the clump's share is taken."""
LEAST_NOTCH = 0.07
"""By which that share exceeds the one along a straight edge. A right-angled notch has 0.25."""
STEP_REACH = 20
"""Cells of the outline, before and after a point, whose mean tones are compared."""
LEAST_STEP = 0.25
END_SPACING = 4
"""Cells along the outline."""
LEAST_PART = 60
"""Cells."""
LEAST_SHARE = 0.015
"""Of the clump. A smaller part cannot be told from a tab of the piece."""
MOST_LENGTH = 2.5
"""Of a seam, in sides of a square as large as the smaller part."""
LEAST_GUESS = -1.1
"""Of the rough odds. It spares an ordinary page most tries, and loses few seams between pieces."""
TRIES = 5
"""A later one is seldom the true seam."""
_SAME_END = 0.25  # Of a seam's length: another whose ends both lie so near would find the same path.
_LEEWAY = 0.35  # Of the distance between its ends: how far a seam may stray from the straight line.
_STEEPEST = 3  # Cells sideways for each one forward.
_GAP_COST = 0.1  # Over that of an even surface; keeps a seam short.
_HALVING_CHANGE = 0.12  # The change of tone that halves the cost of the surface.


@dataclass(frozen=True, eq=False)
class Seam:
    path: Points
    side: Mask
    """True on the smaller part, and on the ground that lies nearer to it."""
    notches: float
    """The depths of the outline at its two ends, summed."""


def seams_of(clump: Clump) -> Iterator[Seam]:
    """The few likeliest."""
    depths = _notch_depths(clump)
    ends = np.flatnonzero(_peaks(depths, LEAST_NOTCH) | _peaks(_tone_steps(clump), LEAST_STEP))
    pairs = _likely_pairs(clump, ends, depths)
    costs = (_GAP_COST + clump.cover**2 / (1 + clump.change / _HALVING_CHANGE)).astype(np.float32)
    for _ in range(TRIES):
        if not len(pairs):
            return
        places = clump.outline[pairs]
        path = _cheapest_path(costs, *places[0])
        if (side := _smaller_side(clump, path)) is not None:
            yield Seam(path, side, float(depths[pairs[0]].sum()))
        pairs = pairs[np.abs(places - places[0]).max(axis=(1, 2)) > max(_SAME_END * len(path), END_SPACING)]


def _notch_depths(clump: Clump) -> Floats:
    x, y = clump.outline.T
    solid = clump.silhouette.astype(np.float32)
    excess = [
        cv2.blur(solid, (side, side), borderType=cv2.BORDER_CONSTANT)[y, x] - (side + 1) / (2 * side)
        for side in NOTCH_WINDOWS
    ]
    return np.asarray(np.mean(excess, axis=0), np.float32)


def _tone_steps(clump: Clump) -> Floats:
    x, y = clump.outline.T
    sums = np.cumsum(np.pad(clump.tones[y, x], ((STEP_REACH, STEP_REACH), (0, 0)), "wrap"), axis=0)
    before, here, after = sums[: -2 * STEP_REACH], sums[STEP_REACH:-STEP_REACH], sums[2 * STEP_REACH :]
    return np.asarray(np.linalg.norm((after - here) - (here - before), axis=1) / STEP_REACH, np.float32)


def _peaks(values: Floats, least: float) -> Mask:
    around = sliding_window_view(np.pad(values, END_SPACING, "wrap"), 2 * END_SPACING + 1)
    return np.asarray((values > least) & (values >= around.max(axis=1)))


def _likely_pairs(clump: Clump, ends: Indices, depths: Floats) -> Indices:
    """(pairs, 2), best first: deep notches that lie close, between large parts whose rims differ in tone."""
    pairs = ends[np.column_stack(np.triu_indices(len(ends), 1))]
    smaller = _smaller_areas(clump.outline, pairs)
    length = np.linalg.norm(clump.outline[pairs[:, 0]] - clump.outline[pairs[:, 1]], axis=1)
    whole = np.count_nonzero(clump.silhouette)
    kept = (smaller > max(LEAST_PART, LEAST_SHARE * whole)) & (length**2 < MOST_LENGTH**2 * smaller)
    pairs, smaller, length = pairs[kept], smaller[kept], length[kept]
    # A rough guess at the odds that `parting` gives the seam itself. Gaps on the way count as less than half.
    width = (length * (0.4 + 0.6 * _share_of_surface(clump, pairs)) + 2) / np.sqrt(smaller)
    odds = np.log((_rim_contrast(clump, pairs) + 0.1) / width) + 2 * depths[pairs].sum(axis=1)
    odds += 0.5 * np.log(smaller / whole)
    return np.asarray(pairs[np.argsort(-odds)[: np.count_nonzero(odds > LEAST_GUESS)]])


def _smaller_areas(outline: Points, pairs: Indices) -> NDArray[np.float64]:
    """What the straight line between each pair cuts off, by the shoelace formula."""
    (x, y), (first, second) = outline.T.astype(np.float64), pairs.T
    swept = np.concatenate([[0], np.cumsum(x * np.roll(y, -1) - y * np.roll(x, -1))])
    closing = x[second] * y[first] - y[second] * x[first]
    between = np.sign(swept[-1]) * (swept[second] - swept[first] + closing)
    return np.asarray(np.minimum(between, abs(swept[-1]) - between) / 2)


def _share_of_surface(clump: Clump, pairs: Indices) -> Floats:
    """Of the straight line between each pair, where no gap is near."""
    x, y = np.rint(np.linspace(clump.outline[pairs[:, 0]], clump.outline[pairs[:, 1]], 12)).astype(int).T
    return np.asarray(cv2.erode(clump.cover, square(5))[y, x].mean(axis=1), np.float32)


def _rim_contrast(clump: Clump, pairs: Indices) -> Floats:
    """Between the mean tones of the two arcs into which each pair divides the outline."""
    (x, y), (first, second) = clump.outline.T, pairs.T
    sums = np.cumsum(clump.tones[y, x], axis=0)
    arc, count = sums[second] - sums[first], (second - first)[:, None]
    return np.asarray(np.linalg.norm(arc / count - (sums[-1] - arc) / (len(x) - count), axis=1), np.float32)


def _cheapest_path(costs: Floats, start: Points, end: Points) -> Points:
    """From one cell to another without turning back, by dynamic programming over a band between them."""
    steps = max(int(np.hypot(*(end - start))), 1)
    along, middle = (end - start) / steps, int(_LEEWAY * steps) + 1
    across = np.array([-along[1], along[0]])
    to_cells, lanes = np.column_stack([across, along, start - middle * across]), np.arange(2 * middle + 1)
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    band = cv2.warpAffine(costs, to_cells, (len(lanes), steps + 1), flags=flags, borderValue=(1,))
    moves = np.arange(-_STEEPEST, _STEEPEST + 1)
    origins = (lanes[:, None] + moves).clip(0, lanes[-1])
    total, came_from = np.where(lanes == middle, 0, np.inf), []
    for move_costs in band[1:, :, None] * np.hypot(moves, 1):
        ways = total[origins] + move_costs
        came_from.append(ways.argmin(axis=1))
        total = ways[lanes, came_from[-1]]
    trail = [middle]
    for chosen in reversed(came_from):
        trail.append(origins[trail[-1], chosen[trail[-1]]])
    places = np.column_stack([trail[::-1], np.arange(steps + 1), np.ones(steps + 1)])
    return np.asarray(np.rint(places @ to_cells.T).clip(0, np.array(costs.shape[::-1]) - 1), np.int32)


def _smaller_side(clump: Clump, path: Points) -> Mask | None:
    """None unless the path leaves two parts."""
    cut = cv2.polylines(clump.silhouette.copy(), [path], False, (0,), 2)
    _, parts, stats, _ = cv2.connectedComponentsWithStats(cut, connectivity=4)
    areas = stats[1:, cv2.CC_STAT_AREA]
    largest = np.argsort(areas)[-2:]
    if len(areas) < 2 or areas[largest[0]] < LEAST_PART:
        return None
    to_smaller, to_larger = (
        cv2.distanceTransform((parts != part + 1).astype(np.uint8), cv2.DIST_L1, 3) for part in largest
    )
    side = to_smaller < to_larger
    surface = clump.cover > 0.5
    return np.asarray(side) if (surface & side).any() and (surface & ~side).any() else None

"""Exemplar inpainting (Criminisi, Perez and Toyama), with a pruned patch search."""

import heapq

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.compiling import compiled
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.published.patches import (
    PATCH,
    RADIUS,
    Places,
    closest_patch,
    draw_candidates,
    sources_by_brightness,
)

_UNUSABLE, _GAP, _KNOWN, _FILLED = 0, 1, 2, 3
# Wide enough for every read around a patch at the picture's edge.
_BORDER = 3 * RADIUS
# Keeps the confidence term in play on a flat surface, where the data term is 0.
_MIN_DATA_TERM = 1e-3


def whole_patches(surface: Mask) -> Mask:
    """The centres of the patches that lie wholly on the surface, which are those that can be copied."""
    square = np.ones((PATCH, PATCH), np.uint8)
    inner = cv2.erode(surface.astype(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.asarray(inner > 0)


def fill_by_exemplar(pixels: Pixels, gaps: Mask, surface: Mask | None = None) -> Pixels:
    """A copy of the RGB pixels with `gaps` filled from 9x9 patches of `surface`, by default all the rest.

    Pixels in neither mask are not read and not changed.
    """
    if pixels.shape != (*gaps.shape, 3) or (surface is not None and surface.shape != gaps.shape):
        raise ValueError("give RGB pixels, and masks of the same size")
    if not gaps.any():
        return pixels.copy()
    known = np.pad(~gaps if surface is None else surface & ~gaps, _BORDER)
    is_source = whole_patches(known)
    if not is_source.any():
        raise ValueError(f"the surface holds no whole {PATCH}x{PATCH} patch to copy from")
    state = np.pad(gaps, _BORDER) * np.uint8(_GAP) + known * np.uint8(_KNOWN)
    # In C order, so that `ravel` gives a view to fill in place.
    canvas = np.pad(np.ascontiguousarray(pixels), ((_BORDER, _BORDER), (_BORDER, _BORDER), (0, 0)))
    grey = to_grey(canvas)
    sources, brightness = sources_by_brightness(grey, is_source)
    _fill(canvas.ravel(), grey.ravel(), state.ravel(), is_source.ravel(), sources, brightness, state.shape[1])
    return canvas[_BORDER:-_BORDER, _BORDER:-_BORDER]


# From here on a picture is one flat array, and a place is `row * width + column`.


@compiled
def _fill(
    rgb: Pixels, grey: Pixels, state: Pixels, is_source: Mask, sources: Places, brightness: Places, width: int
) -> None:
    """Fills the patch of highest priority on the front of the gaps, until none is left."""
    np.random.seed(0)
    confidence, priority = np.zeros(state.size, np.float32), np.zeros(state.size, np.float32)
    shift = np.zeros(state.size, np.int32)
    known = np.zeros((PATCH, PATCH), np.bool_)
    front = [(np.float32(0), 0)]
    for gap in np.flatnonzero(state == _GAP):
        place = int(gap)
        # A gap that touches no surface is queued last, so that it is filled too.
        priority[place] = _priority(place, grey, state, confidence, width)
        if priority[place] > 0 or state[place - 1] != _GAP:
            front.append((-priority[place], place))
    heapq.heapify(front)

    while front:
        queued, target = heapq.heappop(front)
        if state[target] != _GAP or -queued != priority[target]:
            continue
        corner = target - RADIUS * width - RADIUS
        total = 0
        for row in range(PATCH):
            for column in range(PATCH):
                known[row, column] = state[corner + row * width + column] >= _KNOWN
                total += known[row, column] * int(grey[corner + row * width + column])
        candidates = draw_candidates(target, total // max(known.sum(), 1), shift, sources, brightness, width)
        source = closest_patch(target, known, candidates, rgb, is_source, width)
        trust = _confidence(target, state, confidence, width)
        for row in range(PATCH):
            for place in range(corner + row * width, corner + row * width + PATCH):
                if state[place] == _GAP:
                    origin = place + source - target
                    for channel in range(3):
                        rgb[3 * place + channel] = rgb[3 * origin + channel]
                    grey[place], state[place] = grey[origin], _FILLED
                    confidence[place], shift[place] = trust, source - target
        for row in range(-2 * RADIUS, 2 * RADIUS + 1):
            for place in range(target + row * width - 2 * RADIUS, target + row * width + 2 * RADIUS + 1):
                if state[place] == _GAP:
                    updated = _priority(place, grey, state, confidence, width)
                    if updated != priority[place]:
                        priority[place] = updated
                        heapq.heappush(front, (-updated, place))


@compiled
def _priority(
    place: int, grey: Pixels, state: Pixels, confidence: NDArray[np.float32], width: int
) -> np.float32:
    """Confidence times the data term; 0 off the front."""
    touching, normal_x, normal_y = False, 0, 0
    for down in range(-1, 2):
        for across in range(-1, 2):
            if state[place + down * width + across] >= _KNOWN:
                touching, normal_x, normal_y = True, normal_x + across, normal_y + down
    if not touching:
        return np.float32(0)
    slope_x, slope_y = _steepest_slope(place, grey, state, width)
    normal_length = max((normal_x**2 + normal_y**2) ** 0.5, 1.0)
    isophote_flow = abs(slope_x * normal_y - slope_y * normal_x) / normal_length / 255
    # Confidence decays towards the middle of a wide hole, and must not reach the 0 that means off the front.
    trust = max(_confidence(place, state, confidence, width), 1e-30)
    return np.float32(trust * (isophote_flow + _MIN_DATA_TERM))


@compiled
def _confidence(centre: int, state: Pixels, confidence: NDArray[np.float32], width: int) -> float:
    """The patch's mean confidence: 1 for original surface, less for what was filled, 0 for the rest."""
    total = 0.0
    for row in range(-RADIUS, RADIUS + 1):
        for place in range(centre + row * width - RADIUS, centre + row * width + RADIUS + 1):
            total += (state[place] == _KNOWN) + confidence[place]
    return total / PATCH**2


@compiled
def _steepest_slope(centre: int, grey: Pixels, state: Pixels, width: int) -> tuple[float, float]:
    """The strongest gradient among the known pixels within two of the centre."""
    best_x = best_y = 0.0
    for row in range(-2, 3):
        for place in range(centre + row * width - 2, centre + row * width + 3):
            if min(state[place - 1], state[place + 1], state[place - width], state[place + width]) >= _KNOWN:
                slope_x = (float(grey[place + 1]) - float(grey[place - 1])) / 2
                slope_y = (float(grey[place + width]) - float(grey[place - width])) / 2
                if slope_x**2 + slope_y**2 > best_x**2 + best_y**2:
                    best_x, best_y = slope_x, slope_y
    return best_x, best_y

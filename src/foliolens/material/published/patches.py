"""The search for the patch of surface that best matches a partly known one.

A picture is one flat array here, and a place is `row * width + column`.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.compiling import compiled
from foliolens.imaging.picture import Mask, Pixels

# Pixels, from the paper.
PATCH = 9
RADIUS = PATCH // 2
# Patches tried for each target: drawn within `NEARBY_REACH` pixels, and from the whole fragment among those
# within `BRIGHTNESS_REACH` grey levels.
NEARBY_DRAWS, NEARBY_REACH = 200, 24
DISTANT_DRAWS, BRIGHTNESS_REACH = 200, 3
SHORTLIST = 4
_MAX_LISTED_SOURCES = 1 << 18

Places = NDArray[np.int64]


def sources_by_brightness(grey: Pixels, is_source: Mask) -> tuple[Places, Places]:
    """Centres of whole patches, darkest first, and the index at which each grey level starts among them."""
    places = np.flatnonzero(is_source)
    places = places[:: len(places) // _MAX_LISTED_SOURCES + 1]
    levels = cv2.blur(grey, (PATCH, PATCH)).ravel()[places]
    order = np.argsort(levels, kind="stable")
    return places[order], np.searchsorted(levels[order], np.arange(257))


@compiled
def draw_candidates(
    target: int, level: int, shift: NDArray[np.int32], sources: Places, brightness: Places, width: int
) -> Places:
    """Centres that continue the patches copied here so far, lie nearby, or are about as bright as `level`."""
    candidates = np.empty(PATCH**2 + NEARBY_DRAWS + DISTANT_DRAWS, np.int64)
    count = 0
    for row in range(-RADIUS, RADIUS + 1):
        for place in range(target + row * width - RADIUS, target + row * width + RADIUS + 1):
            if shift[place] and shift[place] != shift[place - 1] and shift[place] != shift[place - width]:
                candidates[count], count = target + shift[place], count + 1
    side = 2 * NEARBY_REACH + 1
    for _ in range(NEARBY_DRAWS):
        down, across = divmod(int(np.random.random() * side * side), side)
        candidates[count], count = target + (down - NEARBY_REACH) * width + across - NEARBY_REACH, count + 1
    first = max(brightness[max(level - BRIGHTNESS_REACH, 0)] - DISTANT_DRAWS, 0)
    last = min(brightness[min(level + BRIGHTNESS_REACH + 1, 256)] + DISTANT_DRAWS, len(sources))
    for _ in range(DISTANT_DRAWS):
        candidates[count], count = sources[first + int(np.random.random() * (last - first))], count + 1
    return candidates[:count]


@compiled
def closest_patch(
    target: int, known: Mask, candidates: Places, rgb: Pixels, is_source: Mask, width: int
) -> int:
    """The candidate with the least sum of squared differences over the target's known pixels.

    Only those that best match the rim, the known pixels next to the gap, are compared in full.
    """
    whole, rim = np.empty(3 * PATCH**2, np.int64), np.empty(3 * PATCH**2, np.int64)
    in_whole = in_rim = 0
    for row in range(PATCH):
        for column in range(PATCH):
            if known[row, column]:
                inner = known[max(row - 1, 0), column] and known[min(row + 1, PATCH - 1), column]
                inner = inner and known[row, max(column - 1, 0)] and known[row, min(column + 1, PATCH - 1)]
                for channel in range(3):
                    offset = 3 * ((row - RADIUS) * width + column - RADIUS) + channel
                    whole[in_whole], in_whole = offset, in_whole + 1
                    if not inner:
                        rim[in_rim], in_rim = offset, in_rim + 1
    shortlist = _closest(target, candidates, rim[:in_rim], rgb, is_source, SHORTLIST)
    around = np.empty(9 * len(shortlist), np.int64)
    for index in range(len(around)):
        around[index] = shortlist[index // 9] + (index % 9 // 3 - 1) * width + index % 3 - 1
    shortlist = _closest(target, around, rim[:in_rim], rgb, is_source, SHORTLIST)
    return int(_closest(target, shortlist, whole[:in_whole], rgb, is_source, 1)[0])


@compiled
def _closest(
    target: int, candidates: Places, offsets: Places, rgb: Pixels, is_source: Mask, count: int
) -> Places:
    """Up to `count` different sources, by the sum of squared differences at offsets from the centre."""
    best, least = np.full(count, -1), np.full(count, 1 << 40)
    wanted = rgb[3 * target + offsets].astype(np.int64)
    for candidate in candidates:
        if not (0 <= candidate < is_source.size and is_source[candidate]):
            continue
        distance, to_beat = 0, least[-1]
        for index in range(0, len(offsets), 3):
            place = np.uint64(3 * candidate + offsets[index])
            for channel in range(3):
                distance += (rgb[place + np.uint64(channel)] - wanted[index + channel]) ** 2
            if distance >= to_beat:
                break
        if distance < to_beat and candidate not in best:
            rank = count - 1
            while rank and least[rank - 1] > distance:
                best[rank], least[rank], rank = best[rank - 1], least[rank - 1], rank - 1
            best[rank], least[rank] = candidate, distance
    return best[best >= 0]

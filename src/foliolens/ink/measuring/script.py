"""Recognises script by its shapes alone, in one picture and however faint it is.

The finder weighs contrast and all bands together, and so passes over pale strokes that one band shows among
cracks and grain. This network sees each picture with its contrast evened out.
"""

from functools import cache

import cv2
import numpy as np

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Mask
from foliolens.ink.checking.aligned import AlignedBands
from foliolens.ink.planes import LEAST_BRIGHTNESS, Plane, blurred, bounding_box, resized
from foliolens.learning.models import shipped_model

CELL_PIXELS = 16
"""The network gives one answer for each square of this side."""
# Contrast is evened out over this many pixels, but not raised from below a step of an 8-bit file.
_EVENED_PIXELS = 25
# Log odds, in the mean of nine cells. Chosen on simulated and real blank surfaces.
_LIKELY = 1.0
_LEAST_SIDE = 40  # Pixels. A smaller view shows too few strokes.
_MOST_PIXELS = 700_000  # A time budget.


def shows_script(bands: AlignedBands, where: Mask) -> bool:
    """Whether any part of the spectrum does, at any size, in that part of the bands' grid."""
    if not where.any():
        return False
    box = bounding_box(where)
    # Beyond its edge a moved frame is drawn out in streaks, which look like strokes.
    window = (
        box.widened(max(_LEAST_SIDE, box.w / 4, box.h / 4)).intersection(bounding_box(bands.valid)).slices
    )
    wanted = where[window].astype(np.float32)
    for members in dict.fromkeys(map(tuple, bands.members.values())):
        for view in _views(bands.picture(members)[window]):
            odds = _network()(relief(view)[None])[0][0, 0]
            odds = cv2.blur(odds, (3, 3), borderType=cv2.BORDER_CONSTANT)
            if np.any((odds > _LIKELY) & (resized(wanted, odds.shape) > 0)):
                return True
    return False


def _views(picture: Plane) -> list[Plane]:
    """Each twice the size of the one before, stretched to whole cells."""
    views = []
    while min(picture.shape) >= _LEAST_SIDE:
        if picture.size <= _MOST_PIXELS:
            views.append(
                resized(picture, tuple(round(side / CELL_PIXELS) * CELL_PIXELS for side in picture.shape))
            )
        picture = resized(picture, tuple(side // 2 for side in picture.shape))
    return views[::-1]


@cache
def _network() -> Network:
    return Network(shipped_model("ink-default").arrays["script"])


def relief(picture: Plane) -> Plane:
    """(3, rows, columns): fine and broad detail, each against its usual strength nearby; and brightness."""
    logs = np.log(picture + np.float32(4 * LEAST_BRIGHTNESS))
    middle = blurred(logs, 1.5)
    around = cv2.blur(cv2.blur(middle, (_EVENED_PIXELS // 2 + 1,) * 2), (_EVENED_PIXELS // 2 + 1,) * 2)

    def evened(detail: Plane) -> Plane:
        # A geometric mean, which the edge of the sheet sways little.
        strength = np.log(np.abs(detail) + np.float32(LEAST_BRIGHTNESS / 4))
        return np.asarray(detail / (np.abs(detail) + 3 * np.exp(cv2.blur(strength, (_EVENED_PIXELS,) * 2))))

    return np.array([evened(logs - middle), evened(middle - around), logs / 2])

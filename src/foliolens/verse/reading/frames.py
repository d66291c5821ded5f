"""What the line recogniser takes and gives. Its training uses the same."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Pixels

LINE_HEIGHT = 24
"""Pixels. The small letters are then 10 high, which is more than most newspaper scans hold."""
STRETCH = 1.15
"""Rows are widened by this, so that narrow Fraktur has a frame to spare between its letters."""
FRAME_WIDTH = 4
"""Pixels of the widened row for which the network gives one set of chances."""
FOREIGN = "\N{REPLACEMENT CHARACTER}"
"""What the network reads for a letter of another script."""
_LEAST_CONTRAST = 16
_INITIAL_HEIGHT, _BESIDE_INITIAL = 20, 8
"""Pixels of the strip in which a large initial is read."""


def initial_strip(grey: Pixels) -> Pixels:
    """A picture that is cut round a large initial, as a row of `LINE_HEIGHT` with that one letter."""
    width = max(round(grey.shape[1] * _INITIAL_HEIGHT / len(grey)), 1)
    small = cv2.resize(grey, (width, _INITIAL_HEIGHT), interpolation=cv2.INTER_AREA)
    margins = [((LINE_HEIGHT - _INITIAL_HEIGHT) // 2,) * 2, (_BESIDE_INITIAL,) * 2]
    return np.pad(small, margins, constant_values=np.percentile(grey, 97))


def network_input(strip: Pixels) -> NDArray[np.float32]:
    """A grey row of `LINE_HEIGHT`, widened, with its ink at about -0.8 and its paper at 0.8."""
    darkest, paper = np.sort(strip[::2, ::2], axis=None)[(np.array([0.02, 0.9]) * strip.size / 4).astype(int)]
    width = FRAME_WIDTH * max(round(strip.shape[1] * STRETCH / FRAME_WIDTH), 2)
    wide = cv2.resize(strip.astype(np.float32), (width, LINE_HEIGHT))
    levels = (wide - paper) * (1.6 / max(float(paper) - darkest, _LEAST_CONTRAST)) + 0.8
    return np.asarray(np.clip(levels, -1.2, 1.2), np.float32)

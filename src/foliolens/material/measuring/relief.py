"""The faint relief of a bare surface, made quickly enough to cover a whole leaf."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.kernels import square
from foliolens.imaging.picture import Mask, Pixels
from foliolens.material.surface import Floats

INK_DARKNESS = 0.1
"""Share of its surroundings' brightness that a pixel must lack to count as ink."""
_ORDINARY_RELIEF = 2.5  # Standard deviations. Specks, creases and the halos of letters are cut off here.
_NEARLY_AS_REGULAR = 0.6  # Every second line may match better than the next, which still counts.
_LEAST_DEVIATION = 0.3  # Grey levels: about what rounding leaves.


def darkness(grey: Pixels, reach: int) -> Floats:
    """From 0 to 1: how much darker each pixel is than the support around it, up to `reach` pixels away."""
    smooth = cv2.blur(grey, (3, 3))
    support = cv2.blur(cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, square(2 * reach + 1)), (reach, reach))
    return np.asarray(cv2.divide(cv2.subtract(support, smooth), cv2.max(support, 1), dtype=cv2.CV_32F))


def bare_part(grey: Pixels, surface: Mask, reach: int) -> Mask:
    """The surface without its ink and a margin around that. Strokes are up to twice `reach` pixels wide."""
    hidden = (darkness(grey, reach) > INK_DARKNESS) | ~surface
    return np.asarray(cv2.dilate(hidden.view(np.uint8), square(5)) == 0)


def bare_relief(grey: Pixels, bare: Mask, reach: int) -> Floats:
    """Brightness above the mean of the bare pixels within `reach`, in standard deviations; 0 elsewhere."""
    weight, window = bare.astype(np.float32), (2 * reach + 1,) * 2
    seen = grey * weight
    relief = seen - weight * cv2.blur(seen, window) / (cv2.blur(weight, window) + np.float32(1e-6))
    deviation = 1.25 * cv2.norm(relief, cv2.NORM_L1) / max(int(np.count_nonzero(bare)), 1)
    relief /= np.float32(max(deviation, _LEAST_DEVIATION))
    return np.asarray(relief.clip(-_ORDINARY_RELIEF, _ORDINARY_RELIEF), np.float32)


def levelled(values: Floats, degrees: float) -> Floats:
    """Turned so that lines at `degrees` anticlockwise lie level, in a frame of zeros that holds it all."""
    if degrees == 0:
        return values
    size = np.array(values.shape[::-1])
    turn = cv2.getRotationMatrix2D((size / 2).tolist(), -degrees, 1.0)
    frame = np.ceil(np.abs(turn[:, :2]) @ size)
    turn[:, 2] += (frame - size) / 2
    return np.asarray(cv2.warpAffine(values, turn, frame.astype(int).tolist()), np.float32)


def first_repeat(match: NDArray[np.floating]) -> tuple[int, float] | None:
    """The lag from one line to the next in an autocorrelation, and its rise from between them; or None."""
    lags = np.flatnonzero((match[1:-1] > match[:-2]) & (match[1:-1] >= match[2:])) + 1
    if not len(lags):
        return None
    rises = np.array([match[lag] - match[lag // 3 : lag].min() for lag in lags]) / match[0]
    first = np.argmax(rises >= _NEARLY_AS_REGULAR * rises.max())
    return int(lags[first]), float(rises[first])


def summit(values: NDArray[np.floating], index: int) -> float:
    """Where the parabola through a local maximum and its two neighbours peaks."""
    before, top, after = values[index - 1 : index + 2].tolist()
    return float(index + (0.5 * (before - after) / bend if (bend := before - 2 * top + after) < 0 else 0))

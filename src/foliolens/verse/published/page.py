"""The steps that turn a grey page into a clean binary one. Every length is a share of the page."""

import cv2
import numpy as np

from foliolens.imaging.picture import Mask, Pixels

# Pixels. A column of a seven-column broadsheet is then as wide as a snippet.
WORKING_SIDE = 2000
# Average grey level above which contrast is enhanced; the paper gives no value.
TOO_BRIGHT = 128
# Shares of the page's longer side.
_PAPER_WINDOW = 0.02
_SPECK_SIDE = 0.001
_MAX_LEAN_DEGREES = 2.0
_LEAN_STEPS = 41
_LEAN_STRIPS = 32


def shrink(grey: Pixels) -> Pixels:
    """The page at no more than the working size."""
    scale = WORKING_SIDE / max(grey.shape)
    if scale >= 1:
        return grey
    size = (max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1))
    return np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA))


def is_too_bright(grey: Pixels) -> bool:
    return cv2.mean(grey)[0] > TOO_BRIGHT


def enhance_contrast(grey: Pixels) -> Pixels:
    """Stretches each neighbourhood until its paper is white."""
    side = max(round(max(grey.shape) * _PAPER_WINDOW), 3)
    paper = cv2.blur(cv2.dilate(grey, np.ones((side, side), np.uint8)), (side, side))
    return np.asarray(cv2.divide(grey, paper, scale=255))


def clean(binary: Mask) -> Mask:
    """Morphological cleaning: removes object pixels that stand nearly alone in the background."""
    side = max(round(max(binary.shape) * _SPECK_SIDE), 1)
    window = (2 * side + 1, 2 * side + 1)
    around = cv2.boxFilter(binary.view(np.uint8), -1, window, normalize=False, borderType=cv2.BORDER_CONSTANT)
    return binary & (around > side * side)


def measure_lean(binary: Mask) -> float:
    """Degrees anticlockwise by which the columns lean.

    Not in the paper, which lists skew among its failures: half a degree closes a newspaper's gutters.
    """
    height, width = binary.shape
    strips = cv2.resize(binary.astype(np.float32), (width, _LEAN_STRIPS), interpolation=cv2.INTER_AREA)
    edges = np.diff(cv2.blur(strips, (3, 1)), axis=1, append=strips[:, -1:])
    rolled = np.lib.stride_tricks.sliding_window_view(np.tile(edges, 2), width, axis=1)
    from_middle = ((np.arange(_LEAN_STRIPS) + 0.5) / _LEAN_STRIPS - 0.5) * height

    def sharpness(degrees: float) -> float:
        shifts = np.round(from_middle * np.tan(np.radians(degrees))).astype(int)
        aligned = rolled[np.arange(_LEAN_STRIPS), shifts % width].sum(axis=0)
        return float(aligned @ aligned)

    upright_first = sorted(np.linspace(-_MAX_LEAN_DEGREES, _MAX_LEAN_DEGREES, _LEAN_STEPS).tolist(), key=abs)
    return float(max(upright_first, key=sharpness))

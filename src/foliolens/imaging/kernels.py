"""Kernels for OpenCV's morphology."""

import numpy as np

from foliolens.imaging.picture import Pixels


def square(side: int) -> Pixels:
    return np.ones((side, side), np.uint8)

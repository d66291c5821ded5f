"""Tells ink from support, pixel by pixel, for the material and ink analyses."""

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Pixels


def find_ink(pixels: Pixels) -> Mask:
    """True where 8-bit grey or RGB pixels show ink."""
    return ink_probability(pixels) > 0.5


def ink_probability(pixels: Pixels) -> NDArray[np.float32]:
    """From 0 to 1 for each pixel."""
    grey = cv2.GaussianBlur(to_grey(pixels), (0, 0), 0.8)
    support = cv2.blur(cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((31, 31), np.uint8)), (31, 31))
    ratio = cv2.divide(grey, np.maximum(support, 1), scale=255)
    threshold = min(cv2.threshold(ratio, 0, 255, cv2.THRESH_OTSU)[0], 215)
    return np.clip(0.5 + (threshold - ratio.astype(np.float32)) / 40, 0, 1).astype(np.float32)

"""The shipped networks that label each pixel: `inkmask` and `fragments`."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.learning.models import shipped_model


@cache
def shipped_network(name: str) -> Network:
    return Network(shipped_model(name).arrays["graph"])


def as_batch(pixels: Pixels) -> NDArray[np.float32]:
    """8-bit grey or RGB as these networks take it: (1, 3, rows, columns), from 0 to 1."""
    planes = [pixels] * 3 if pixels.ndim == 2 else cv2.split(pixels)
    return np.asarray(np.multiply(planes, np.float32(1 / 255), dtype=np.float32)[None], np.float32)

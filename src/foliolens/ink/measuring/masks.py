"""Ink masks: those that users bring, and those that results keep."""

import base64
from collections.abc import Iterable

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Samples
from foliolens.ink.evidence import InkMask
from foliolens.ink.planes import fitted_shape, resized

# A budget, which keeps the mask of a full page near 20 KB.
_STORED_PIXELS = 1_000_000
# Writing on a page covers less than this share of it.
SPARSE_INK_SHARE = 0.25


def ink_side(mask: Mask, planes: Iterable[Samples]) -> Mask:
    """The mask or its inverse, whichever is the ink: data sets draw it both in black and in white.

    `planes` are bands of the mask's size. Ink is the smaller side, unless the sides are of like size,
    as under a microscope: then it is the darker.
    """
    share = float(mask.mean())
    if not SPARSE_INK_SHARE < share < 1 - SPARSE_INK_SHARE:
        return mask if share < 0.5 else ~mask
    darkness = sum(
        float(np.mean(plane[~mask]) - np.mean(plane[mask])) / max(float(np.mean(plane)), 1e-12)
        for plane in planes
    )
    return mask if darkness >= 0 else ~mask


def packed(mask: Mask, box: Box) -> InkMask:
    """For a result. `mask` covers `box` of the capture, at any size."""
    # Reducing keeps every pixel that a third is inked, so that hairlines stay whole.
    small = resized(mask.astype(np.float32), fitted_shape(mask.shape, _STORED_PIXELS)) > 1 / 3
    settings = (cv2.IMWRITE_PNG_BILEVEL, 1, cv2.IMWRITE_PNG_COMPRESSION, 6)
    _, png = cv2.imencode(".png", small.view(np.uint8), settings)
    return InkMask(box, base64.b64encode(png.tobytes()).decode())


def unpacked(mask: InkMask, scale: float, shape: tuple[int, ...]) -> Mask:
    """Over the whole capture, when that is drawn at `scale` times its size and so has that shape."""
    picture = cv2.imdecode(np.frombuffer(base64.b64decode(mask.png), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert picture is not None
    box = mask.box.scaled(scale, scale).clipped(shape[1], shape[0])
    whole = np.zeros(shape, np.bool_)
    if box.area:
        whole[box.slices] = resized(picture, (box.h, box.w)) > 255 / 3
    return whole

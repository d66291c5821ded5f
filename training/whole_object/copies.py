"""Altered copies of a photograph that keep its label, so that the tests cannot lean on what is altered."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.scripts import write_over
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture, Picture
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.material.sampling import working_scale
from foliolens.material.surface import Floats
from foliolens.synthetic.noise import blurred, cloud_noise
from foliolens.synthetic.supports import BROWNING, torn_outline

Copy = tuple[Picture, Fragment]

_PIECE_SIDES = (300, 900)  # Pixels.
_GROUNDS = (8, 25, 45, 130, 235)  # Grey levels.


def overwritten(picture: Picture, fragment: Fragment, script: Floats) -> Copy:
    """At the working scale, with another photograph's writing over all of it."""
    scale = working_scale(fragment)
    pixels = resized(picture.colour(scale).pixels, picture.width * scale, picture.height * scale)
    box = fragment.box.scaled(scale, scale).clipped(*pixels.shape[1::-1])
    return ArrayPicture(write_over(pixels, script)), Fragment(box, fragment.coverage)


def torn_out(rng: Generator, picture: Picture, fragment: Fragment) -> Copy:
    """A dark, stained, torn piece from its middle, on a plain ground.

    Documents and stones alike are made to look so, and only their own surface then tells them apart.
    """
    box = fragment.box
    middle = box.widened(-rng.uniform(0.2, 0.4) * min(box.w, box.h))
    scale = min(rng.uniform(*_PIECE_SIDES) / middle.area**0.5, 1.0)
    pixels = resized(picture.crop(middle, scale), middle.w * scale, middle.h * scale).astype(np.float32)
    shape = pixels.shape[0], pixels.shape[1]
    stains = rng.uniform(0, 1.1) + rng.uniform(0.05, 0.3) * cloud_noise(rng, shape, max(shape) / 2, 0.7)
    pixels *= np.exp(-stains[..., None] * BROWNING)
    surface = torn_outline(rng, shape, fibrous=rng.random() < 0.3).astype(np.float32)
    ground, margin = float(rng.choice(_GROUNDS)), int(max(shape) * rng.uniform(0.05, 0.8))
    laid = (ground + blurred(surface, 0.7)[..., None] * (pixels - ground)).clip(0, 255).astype(np.uint8)
    plate = cv2.copyMakeBorder(laid, *[margin] * 4, cv2.BORDER_CONSTANT, value=(ground,) * 3)
    return ArrayPicture(plate), Fragment(Box(margin, margin, *shape[::-1]), (255 * surface).astype(np.uint8))

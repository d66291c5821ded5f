"""Altered copies of a photograph that keep its label, for training and for measuring."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.scripts import write_over
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.material.sampling import working_scale
from foliolens.material.surface import Floats
from foliolens.synthetic.noise import blurred, cloud_noise
from foliolens.synthetic.supports import BROWNING, torn_outline

Copy = tuple[Picture, Fragment]

_PIECE_SIDES = (300, 1200)  # Pixels.
_WEB_SIDES, _DETAIL_SIDES = (450, 1100), (600, 1100)  # Pixels, of a square as large as the fragment.
_WEB_QUALITIES = (75, 93)
_DETAIL_RIM = 0.1  # Of the fragment's shorter side.
_GROUNDS = (8, 25, 45, 130, 235)  # Grey levels.
_MOUNTED_SIDE = 1300  # Pixels, at most.
_MOUNT_MARGINS = (0.1, 0.4)  # Of the piece's shorter side, for each side of the mount.


def _scaled(picture: Picture, fragment: Fragment, scale: float) -> tuple[Pixels, Fragment]:
    pixels = resized(picture.colour(scale).pixels, picture.width * scale, picture.height * scale)
    return pixels, Fragment(
        fragment.box.scaled(scale, scale).clipped(*pixels.shape[1::-1]), fragment.coverage
    )


def at_working_scale(picture: Picture, fragment: Fragment) -> tuple[Pixels, Fragment]:
    """The RGB pixels of the whole photograph, and the fragment in them."""
    return _scaled(picture, fragment, working_scale(fragment))


def overwritten(picture: Picture, fragment: Fragment, script: Floats) -> Copy:
    """At the working scale, with another photograph's writing over all of it."""
    pixels, fragment = at_working_scale(picture, fragment)
    return ArrayPicture(write_over(pixels, script)), fragment


def web_copy(rng: Generator, picture: Picture, fragment: Fragment) -> Copy:
    """A small JPEG, in which the grain of a paper is lost."""
    pixels, fragment = _scaled(picture, fragment, min(rng.uniform(*_WEB_SIDES) / fragment.box.area**0.5, 1))
    quality = cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(*_WEB_QUALITIES))
    saved = cv2.imdecode(cv2.imencode(".jpg", pixels[..., ::-1], quality)[1], cv2.IMREAD_COLOR_RGB)
    return ArrayPicture(saved), fragment


def detail(rng: Generator, picture: Picture, fragment: Fragment) -> Copy:
    """A part at full size: as few pixels as a web copy has, but with the grain and without the edges."""
    inside = fragment.box.widened(-_DETAIL_RIM * min(fragment.box.w, fragment.box.h))
    side = round(rng.uniform(*_DETAIL_SIDES))
    width, height = min(side, inside.w), min(side, inside.h)
    x, y = rng.integers((inside.w - width + 1, inside.h - height + 1)).tolist()
    pixels = picture.crop(Box(inside.x + x, inside.y + y, width, height))
    return ArrayPicture(pixels), Fragment.filling(Box(0, 0, width, height))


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


def on_mount(rng: Generator, picture: Picture, fragment: Fragment, blank: Pixels) -> Copy:
    """Pasted on a sheet with the grey texture of `blank`. The outline is the mount's."""
    pixels, fragment = _scaled(picture, fragment, min(_MOUNTED_SIDE / fragment.box.area**0.5, 1))
    box = fragment.box
    left, top, right, bottom = (rng.uniform(*_MOUNT_MARGINS, 4) * min(box.w, box.h)).astype(int).tolist()
    whole = Box(0, 0, left + box.w + right, top + box.h + bottom)
    texture = np.pad(blank, ((0, whole.h), (0, whole.w)), "reflect")[whole.slices] / np.float32(blank.mean())
    colour = rng.uniform(200, 240) * np.exp(-rng.uniform(0, 0.25) * BROWNING)
    sheet = np.minimum(texture[..., None] * colour.astype(np.float32), 255).astype(np.uint8)
    place = sheet[Box(left, top, box.w, box.h).slices]
    np.copyto(place, pixels[box.slices], where=fragment.mask()[..., None])
    margin, ground = int(rng.choice((0, 0.05)) * whole.w), float(rng.choice(_GROUNDS))
    plate = cv2.copyMakeBorder(sheet, *[margin] * 4, cv2.BORDER_CONSTANT, value=(ground,) * 3)
    return ArrayPicture(plate), Fragment.filling(Box(margin, margin, whole.w, whole.h))

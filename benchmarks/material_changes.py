"""Changes to a real photograph that leave its support what it was, and some that hide its texture."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material import copies
from datasets.material.photographs import written_areas
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture, Picture, Pixels
from foliolens.material.fragments import Fragment
from foliolens.synthetic.moulds import mould_marks
from foliolens.synthetic.noise import smooth_noise

Change = Callable[[Generator, Picture, Fragment, str], copies.Copy]
"""From a photograph, its largest fragment and its label."""

_REPAIR_SHARE = 0.35  # Of each side of the leaf.
_REPAIR_SPACINGS = (5, 12)  # Pixels between its laid lines.
_REPAIR_DEPTH, _REPAIR_GRAIN = 0.01, 0.014  # Log brightness.


def overwritten(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    others = [area for area in written_areas() if area.example.label != label]
    return copies.overwritten(picture, fragment, others[rng.integers(len(others))].script)


def in_grey(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    return ArrayPicture(picture.grey().pixels), fragment


def web_copy(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    return copies.web_copy(rng, picture, fragment)


def repaired(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    """With a corner of simulated laid paper, in the leaf's own colour."""
    pixels, fragment = copies.at_working_scale(picture, fragment)
    pixels, box = pixels.copy(), fragment.box
    width, height = round(_REPAIR_SHARE * box.w), round(_REPAIR_SHARE * box.h)
    corner = pixels[Box(box.right - width, box.bottom - height, width, height).slices]
    marks = mould_marks(rng, (height, width), rng.uniform(-3, 3), rng.uniform(*_REPAIR_SPACINGS), None)
    tones = np.exp(_REPAIR_DEPTH * marks + _REPAIR_GRAIN * smooth_noise(rng, (height, width), 1.6))
    corner[...] = np.minimum(np.median(corner[::8, ::8], axis=(0, 1)) * tones[..., None], 255)
    return ArrayPicture(pixels), fragment


def spoilt_copies(surface: Pixels) -> dict[str, Pixels]:
    binarized = cv2.threshold(to_grey(surface), 0, 255, cv2.THRESH_OTSU)[1]
    reduced = cv2.resize(binarized, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA)
    return {
        "binarized": binarized,
        "binarized, reduced and saved as JPEG": cv2.imdecode(
            cv2.imencode(".jpg", reduced)[1], cv2.IMREAD_GRAYSCALE
        ),
        "blurred by 5 pixels": cv2.GaussianBlur(surface, (0, 0), 5),
        "96 pixels square": surface[:96, :96].copy(),
    }

"""Changes to a real photograph that leave its support what it was, and some that hide its texture."""

from collections.abc import Callable

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator
from numpy.typing import NDArray

from datasets.material import copies
from datasets.material.photographs import SCROLLS_FOLD, written_areas
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import ArrayPicture, Picture, Pixels
from foliolens.imaging.resizing import resized
from foliolens.material.fragments import Fragment
from foliolens.synthetic.moulds import mould_marks
from foliolens.synthetic.noise import smooth_noise

Change = Callable[[Generator, Picture, Fragment, str], copies.Copy]
"""From a photograph, its largest fragment and its label."""

_REPAIR_SHARE = 0.35  # Of each side of the leaf.
_REPAIR_SPACINGS = (5, 12)  # Pixels between its laid lines.
_REPAIR_DEPTH, _REPAIR_GRAIN = 0.01, 0.014  # Log brightness.
_MOUNT_MARGIN = 0.2  # Of the shorter side, all round. It is more than half of the area.
_MOUNT_COLOUR = (222, 214, 196)
_SCENES = ("astronaut", "chelsea", "coffee")


def overwritten(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    others = [area for area in written_areas() if area.example.label != label]
    return copies.overwritten(picture, fragment, others[rng.integers(len(others))].script)


def in_grey(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    return ArrayPicture(picture.grey().pixels), fragment


def web_copy(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    return copies.web_copy(rng, picture, fragment)


def detail(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    return copies.detail(rng, picture, fragment)


def on_real_paper(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    """Pasted on the blank surface of a paper that served as no mount in training."""
    own = (area for area in written_areas() if area.example.fold == SCROLLS_FOLD)
    papers = [area for area in own if area.example.label == "paper"]
    return copies.on_mount(rng, picture, fragment, papers[rng.integers(len(papers))].blank)


def repaired(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    """With a corner of simulated laid paper, in the leaf's own colour."""
    pixels, fragment = copies.at_working_scale(picture, fragment)
    pixels, box = pixels.copy(), fragment.box
    width, height = round(_REPAIR_SHARE * box.w), round(_REPAIR_SHARE * box.h)
    corner = pixels[Box(box.right - width, box.bottom - height, width, height).slices]
    corner[...] = _laid_paper(rng, (height, width), np.median(corner[::8, ::8], axis=(0, 1)))
    return ArrayPicture(pixels), fragment


def mounted(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    """Its middle, pasted on simulated laid paper. The outline is the mount's."""
    pixels, fragment = copies.at_working_scale(picture, fragment)
    leaf = pixels[fragment.box.slices]
    sheet = _laid_paper(rng, leaf.shape[:2], np.array(_MOUNT_COLOUR))
    whole = Box(0, 0, *leaf.shape[1::-1])
    middle = whole.widened(-_MOUNT_MARGIN * min(whole.w, whole.h)).slices
    sheet[middle] = leaf[middle]
    return ArrayPicture(sheet), Fragment.filling(whole)


def illustrated(rng: Generator, picture: Picture, fragment: Fragment, label: str) -> copies.Copy:
    """With an everyday photograph over its middle, as a miniature would be."""
    pixels, fragment = copies.at_working_scale(picture, fragment)
    pixels, middle = pixels.copy(), fragment.box.widened(-_MOUNT_MARGIN * min(fragment.box.w, fragment.box.h))
    scene = getattr(skimage.data, rng.choice(_SCENES))()
    pixels[middle.slices] = resized(scene, middle.w, middle.h)
    return ArrayPicture(pixels), fragment


def _laid_paper(rng: Generator, shape: tuple[int, int], colour: NDArray[np.floating]) -> Pixels:
    marks = mould_marks(rng, shape, rng.uniform(-3, 3), rng.uniform(*_REPAIR_SPACINGS), None)
    tones = np.exp(_REPAIR_DEPTH * marks + _REPAIR_GRAIN * smooth_noise(rng, shape, 1.6))
    return np.minimum(colour * tones[..., None], 255).astype(np.uint8)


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

"""Changes to a real photograph that leave its support what it was, and some that hide its texture."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from datasets.material.photographs import WrittenArea
from datasets.material.scripts import write_over
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Pixels

Change = Callable[[Pixels, WrittenArea], Pixels]
"""From RGB pixels and a photograph of another support."""


def recoloured(pixels: Pixels, other: WrittenArea) -> Pixels:
    rows, columns = pixels.shape[:2]
    own = np.median(pixels[rows // 4 : -rows // 4 : 8, columns // 4 : -columns // 4 : 8], axis=(0, 1))
    return cv2.transform(pixels, np.diag(other.colour() / np.maximum(own, 1)))


def turned(degrees: float) -> Change:
    return lambda pixels, _: np.asarray(
        Image.fromarray(pixels).rotate(degrees, Image.Resampling.BICUBIC, True)
    )


def compressed(pixels: Pixels, other: WrittenArea) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=30)
    return np.asarray(Image.open(file))


OVERWRITTEN: dict[str, Change] = {
    "Another class's script written over it": lambda pixels, other: write_over(pixels, other.script)
}
GREY: dict[str, Change] = {"Greyscale": lambda pixels, _: to_grey(pixels)}
OTHER_CHANGES: dict[str, Change] = {
    "Another class's colour": recoloured,
    "Half the resolution": lambda pixels, _: np.asarray(Image.fromarray(pixels).reduce(2)),
    "Turned 90 degrees": turned(90),
    "Saved as JPEG at quality 30": compressed,
}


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

"""Changes to a real photograph that leave its support what it was, and some that hide its texture."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from datasets.material.scripts import erased, lift_script, write_over
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.inkmask import find_ink
from foliolens.material.surface import (
    Floats,
    widen,
)
from foliolens.sources.tables.examples import Example

Colours = dict[str, Floats]
_SCRIPT_SIDE = 640


@dataclass(frozen=True)
class Photograph:
    example: Example

    @property
    def label(self) -> str:
        return self.example.label

    @property
    def written_area(self) -> Box:
        return Box(*map(int, self.example.ref.record["surface"].split(",")))

    def pixels(self) -> Pixels:
        return open_picture(Path(self.example.ref.location)).colour().pixels.copy()

    def surface(self, scale: float = 1.0) -> Pixels:
        return open_picture(Path(self.example.ref.location)).crop(self.written_area, scale)

    def colour(self) -> Floats:
        return np.median(self.surface(1 / 8), axis=(0, 1)).astype(np.float32)

    def script(self) -> Floats:
        grey = to_grey(self.surface())[:_SCRIPT_SIDE, :_SCRIPT_SIDE]
        return lift_script(grey, find_ink(grey))


def typical_colours(photographs: Sequence[Photograph]) -> Colours:
    labels, colours = (
        np.array([one.label for one in photographs]),
        np.array([one.colour() for one in photographs]),
    )
    return {label: np.median(colours[labels == label], axis=0) for label in set(labels.tolist())}


def recoloured(own: Photograph, other: Photograph, colours: Colours) -> Pixels:
    return np.clip(np.rint(own.pixels() * (colours[other.label] / own.colour())), 0, 255).astype(np.uint8)


def overwritten(own: Photograph, other: Photograph, colours: Colours) -> Pixels:
    return write_over(own.pixels(), other.script())


def rewritten(own: Photograph, other: Photograph, colours: Colours) -> Pixels:
    """Only the written area, so that none of its own script is left. Grey."""
    grey = to_grey(own.surface())
    return write_over(erased(grey, ~widen(find_ink(grey))), other.script())


def turned(degrees: float) -> Callable[[Photograph, Photograph, Colours], Pixels]:
    return lambda own, *_: np.asarray(
        Image.fromarray(own.pixels()).rotate(degrees, Image.Resampling.BICUBIC, True)
    )


def halved(own: Photograph, other: Photograph, colours: Colours) -> Pixels:
    return np.asarray(Image.fromarray(own.pixels()).reduce(2))


def compressed(own: Photograph, other: Photograph, colours: Colours) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(own.pixels()).save(file, "JPEG", quality=30)
    return np.asarray(Image.open(file))


CHANGES = {
    "Another class's script written over it": overwritten,
    "Half the resolution": halved,
    "Another class's colour": recoloured,
    "Turned 90 degrees": turned(90),
    "Turned 30 degrees": turned(30),
    "Saved as JPEG at quality 30": compressed,
    "Its script erased, another class's written": rewritten,
}


def spoilt_copies(photograph: Photograph) -> dict[str, Pixels]:
    surface = photograph.surface()
    binarized = cv2.threshold(to_grey(surface), 0, 255, cv2.THRESH_OTSU)[1]
    as_jpeg = cv2.imencode(".jpg", cv2.resize(binarized, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA))[
        1
    ]
    return {
        "binarized": binarized,
        "binarized, reduced and saved as JPEG": cv2.imdecode(as_jpeg, cv2.IMREAD_GRAYSCALE),
        "blurred by 5 pixels": cv2.GaussianBlur(surface, (0, 0), 5),
        "96 pixels square": surface[:96, :96].copy(),
    }

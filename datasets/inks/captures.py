"""Whole simulated captures in one ink."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks import shapes
from datasets.inks.cameras import INFRARED, LIGHT_OF_PART, RED, Cameras, draw_cameras
from datasets.inks.pages import Layer, draw_page, photograph
from datasets.inks.slips import JPEG_QUALITY, Bands
from datasets.inks.spectra import draw_inks, draw_kinds, draw_supports, is_blackened, log_uniform
from datasets.inks.stock import load_stock
from foliolens.imaging.picture import Mask, Samples
from foliolens.synthetic.noise import Field

SHAPE = (176, 240)
BLANK_SHARE = 0.1
VERY_THICK = 4.0
"""An optical thickness in the visible that lets through under 2% of the light."""


@dataclass(frozen=True)
class SimulatedCapture:
    kind: str
    """One of `KIND_SHARES`, or `blank`."""
    thickness: float
    bands: Bands
    written: Mask
    """Where the ink lies on the sheet."""


def draw_captures(rng: Generator, count: int, *, held_out: bool) -> Iterator[SimulatedCapture]:
    """Each has a visible and an infrared band. A paint is photographed in two visible bands at least.

    With `held_out`, the strokes and supports are those that the shipped model was not trained on.
    """
    stock = load_stock(held_out=held_out)
    cameras, supports = draw_cameras(rng, count), draw_supports(rng, count)
    cameras.present[:, INFRARED] = True
    for index, support in enumerate(supports):
        camera, kinds = cameras[index], draw_kinds(rng, support[None])
        while kinds[0] == "coloured" and camera.present[LIGHT_OF_PART == 0].sum() < 2:
            kinds = draw_kinds(rng, support[None])
        ink = draw_inks(rng, kinds)
        strokes = shapes.strokes(rng, stock, SHAPE, log_uniform(rng, 2.5, 25).item(), least=0.06)
        layers = [Layer(*strokes, ink.absorption[0], float(ink.hiding[0]))] * (rng.random() >= BLANK_SHARE)
        edge = shapes.outline(rng, SHAPE) if rng.random() < (0.75 if is_blackened(support) else 0.2) else None
        if edge is not None and np.mean(strokes[0] * (edge > 0)) < 0.01:  # The writing missed the fragment.
            edge = None
        page = draw_page(rng, stock, SHAPE, camera, support, layers, edge)
        yield SimulatedCapture(
            kind=str(kinds[0]) if layers else "blank",
            thickness=float(camera.response[1] @ ink.absorption[0]),
            bands=_saved(rng, photograph(rng, page, camera), camera),
            written=len(layers) * strokes[0] * page.sheet > 0.25,
        )


def _saved(rng: Generator, planes: Field, camera: Cameras) -> Bands:
    parts = np.flatnonzero(camera.present)
    frames = {
        ("VIS", "IR")[light] if camera.broad[light] else f"{camera.nm[part]:.0f}": (plane, light)
        for part, light, plane in zip(parts, LIGHT_OF_PART[parts], planes, strict=True)
    }
    if camera.colour:
        frames["VIS"] = np.dstack(planes[RED::-1]), 0
    compressed = rng.random() < 0.5

    def file(plane: Field, eight_bit: bool) -> Samples:
        if not eight_bit:
            return np.rint(plane * 65535).astype(np.uint16)
        pixels = np.rint(plane * 255).astype(np.uint8)
        _, jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED)) if compressed else pixels

    return {name: file(plane, camera.eight_bit[light]) for name, (plane, light) in frames.items()}

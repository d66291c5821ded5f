"""Whole simulated captures in one ink, on strokes and supports that the shipped model was not trained on."""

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
from foliolens.imaging.picture import Samples
from foliolens.synthetic.noise import Field

SHAPE = (176, 240)
VERY_THICK = 4.0
"""An optical thickness in the visible that lets through under 2% of the light."""


@dataclass(frozen=True)
class SimulatedCapture:
    kind: str
    """One of `KIND_SHARES`, or `blank`."""
    thickness: float
    bands: Bands


def draw_captures(rng: Generator, count: int, blank_share: float = 0.1) -> Iterator[SimulatedCapture]:
    """Each has a visible and an infrared band. A paint is photographed in two visible bands at least."""
    stock, cameras, supports = load_stock(held_out=True), draw_cameras(rng, count), draw_supports(rng, count)
    cameras.present[:, INFRARED] = True
    for index, support in enumerate(supports):
        camera, kinds = cameras[index], draw_kinds(rng, support[None])
        while kinds[0] == "coloured" and camera.present[LIGHT_OF_PART == 0].sum() < 2:
            kinds = draw_kinds(rng, support[None])
        ink = draw_inks(rng, kinds)
        strokes = shapes.strokes(rng, stock, SHAPE, log_uniform(rng, 2.5, 25).item(), least=0.06)
        layers = [Layer(*strokes, ink.absorption[0], float(ink.hiding[0]))] * (rng.random() >= blank_share)
        edge = shapes.outline(rng, SHAPE) if rng.random() < (0.75 if is_blackened(support) else 0.2) else None
        if edge is not None and np.mean(strokes[0] * (edge > 0)) < 0.01:  # The writing missed the fragment.
            edge = None
        planes = photograph(rng, draw_page(rng, stock, SHAPE, camera, support, layers, edge), camera)
        thickness = float(camera.response[1] @ ink.absorption[0])
        yield SimulatedCapture(str(kinds[0]) if layers else "blank", thickness, _saved(rng, planes, camera))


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

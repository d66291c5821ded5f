"""Whole simulated captures in one ink."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks import shapes
from datasets.inks.cameras import INFRARED, LIGHT_OF_PART, RED, Cameras, draw_cameras
from datasets.inks.pages import Layer, Page, draw_page, photograph
from datasets.inks.slips import JPEG_QUALITY, Bands
from datasets.inks.spectra import draw_inks, draw_kinds, draw_supports, is_blackened, log_uniform
from datasets.inks.stock import load_stock
from foliolens.imaging.picture import Samples
from foliolens.synthetic.noise import Field

SHAPE = (176, 240)
BLANK_SHARE = 0.1
SPOT_THICKNESSES = 0.55, 1.65
"""The thinnest and the thickest spot of an ink in a campaign, against its usual thickness."""
VERY_THICK = 4.0
"""An optical thickness in the visible that lets through under 2% of the light."""


@dataclass(frozen=True)
class SimulatedCapture:
    kind: str
    """One of `KIND_SHARES`, or `blank`."""
    thickness: float
    bands: Bands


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
        layer = Layer(*strokes, ink.absorption[0], float(ink.hiding[0]))
        layers = [layer] * (rng.random() >= BLANK_SHARE)
        edge = shapes.outline(rng, SHAPE) if rng.random() < (0.75 if is_blackened(support) else 0.2) else None
        if edge is not None and np.mean(strokes[0] * (edge > 0)) < 0.01:  # The writing missed the fragment.
            edge = None
        page = draw_page(rng, stock, SHAPE, camera, support, layers, edge)
        yield _captured(rng, str(kinds[0]) if layers else "blank", page, camera, layer)


def draw_campaign(
    rng: Generator, inks: int, spots: int, *, colour: bool = True
) -> Iterator[tuple[int, SimulatedCapture]]:
    """Close-ups of one manuscript, on held-out strokes and supports, each with its ink's number.

    The camera is the same throughout: a `colour` microscope, or one of two to six grey bands. Exposure,
    focus, browning and the ink's thickness change between spots.
    """
    stock, cameras = load_stock(held_out=True), draw_cameras(rng, 100)
    wanted = cameras.colour & cameras.eight_bit[:, 0] if colour else ~cameras.colour
    camera = cameras[int(np.argmax(wanted & cameras.present[:, INFRARED]))]
    support = draw_supports(rng, 1, dark_share=0)[0]
    drawn = draw_inks(rng, draw_kinds(rng, np.tile(support, (inks, 1))))
    for ink, times in product(range(inks), np.geomspace(*SPOT_THICKNESSES, spots)):
        strokes = shapes.strokes(rng, stock, SHAPE, rng.uniform(10, 25), least=0.1)
        layer = Layer(*strokes, times * drawn.absorption[ink], float(drawn.hiding[ink]))
        page = draw_page(rng, stock, SHAPE, camera, support ** rng.lognormal(0, 0.15), [layer])
        yield ink, _captured(rng, str(drawn.kinds[ink]), page, camera, layer)


def _captured(rng: Generator, kind: str, page: Page, camera: Cameras, ink: Layer) -> SimulatedCapture:
    bands = _saved(rng, photograph(rng, page, camera), camera)
    return SimulatedCapture(kind, float(camera.response[1] @ ink.absorption), bands)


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

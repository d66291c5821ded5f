"""Simulated tiles for the network that finds the writing."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from datasets.inks import shapes
from datasets.inks.cameras import BLUE, GREEN, INFRARED, LIGHT_OF_PART, RED, Cameras, draw_cameras
from datasets.inks.pages import Layer, Page, draw_page, photograph
from datasets.inks.spectra import Floats, draw_inks, draw_kinds, draw_supports, is_blackened, log_uniform
from datasets.inks.stock import Stock, load_stock
from foliolens.imaging.picture import Mask
from foliolens.ink.measuring.finder import darkness
from foliolens.ink.measuring.strokes import DEVIATIONS_PER_MAD
from foliolens.synthetic.noise import Field, blurred

SIDE = 112
UNKNOWN = -1
# Stroke widths in pixels: too fine to outline; surely asking for a closer look; surely not asking for one.
_UNRESOLVED, _FINE, _RESOLVED = 1.1, 1.9, 2.8
_SHAPE = (SIDE, SIDE)

Written = tuple[Layer, float]
"""A layer of ink, and the width of its strokes."""
Labels = NDArray[np.int8]
"""(4, rows, columns): ink, writing too fine for this size, sheet, and traces, which are all writing that
can be made out, however faint. Each is 1, 0 or `UNKNOWN`."""


def draw_tiles(rng: Generator, count: int) -> tuple[NDArray[np.float16], Labels]:
    """The network's inputs, (count, 4, rows, columns), and their labels."""
    stock, cameras = load_stock(held_out=False), draw_cameras(rng, count)
    supports = draw_supports(rng, count, dark_share=0.38)
    inputs, labels = np.empty((count, 4, *_SHAPE), np.float16), np.empty((count, 4, *_SHAPE), np.int8)
    for index, support in enumerate(supports):
        camera, edge = cameras[index], None
        if is_blackened(support) and camera.colour:  # Most such fragments are photographed band by band.
            camera = cameras[rng.integers(count)]
        if is_blackened(support):
            edge = shapes.outline(rng, _SHAPE) if rng.random() < 0.9 else None
            written = [_remnants(rng, stock, edge)] * (rng.random() < 0.78)
        elif rng.random() < (0.6 if camera.colour else 0.12):
            written = _close_up(rng, stock, support, hues=camera.present[: RED + 1].sum() > 1)
        else:
            edge = shapes.outline(rng, _SHAPE) if rng.random() < 0.3 else None
            written = [_passage(rng, stock, support) for _ in range(rng.choice(3, p=(0.22, 0.6, 0.18)))]
        inputs[index], labels[index] = _tile(rng, stock, camera, support, written, edge)
    return inputs, labels


def _layer(rng: Generator, kind: str, cover: Field, thickness: Field, width: float) -> Written:
    if width > 2.5 and rng.random() < 0.35:  # Flaked.
        flakes = shapes.patch(rng, _SHAPE, rng.uniform(0.03, 0.3), min(width, 6), 0.9)
        cover = cover * (1 - rng.uniform(0.3, 1) * flakes)
    ink = draw_inks(rng, np.array([kind]))
    worn = np.float32(1 - 0.3 * rng.random() ** 2 if rng.random() < 0.9 else rng.uniform(0.1, 0.6))
    absorption = ink.absorption[0] * rng.uniform(1, 1.6)
    return Layer(cover * worn, thickness, absorption, float(ink.hiding[0])), width


def _passage(rng: Generator, stock: Stock, support: Floats) -> Written:
    faded = rng.random() < 0.22
    widths = (1.8, 24) if faded else (0.25, 1.5) if rng.random() < 0.25 else (1.5, 12)
    width = log_uniform(rng, *widths).item()
    cover, thickness = shapes.strokes(rng, stock, _SHAPE, width)
    if faded:
        cover = cover * np.float32(log_uniform(rng, 0.07, 0.45))
    if rng.random() < 0.5:
        cover = cover * shapes.patch(rng, _SHAPE, log_uniform(rng, 0.08, 0.7).item(), 70)
    return _layer(rng, draw_kinds(rng, support[None])[0], cover, thickness, width)


def _remnants(rng: Generator, stock: Stock, edge: Field | None) -> Written:
    """Carbon on a blackened fragment, which often keeps only the ends of strokes along its edge."""
    width = log_uniform(rng, *((0.5, 2) if rng.random() < 0.2 else (2, 18))).item()
    cover, thickness = shapes.strokes(rng, stock, _SHAPE, width, least=0.08)
    extent = rng.random()
    if extent < 0.65:
        cover = cover * shapes.patch(rng, _SHAPE, rng.uniform(0.2, 0.7), 70)
    if extent < 0.4 and edge is not None:
        cover = cover * shapes.stepped(max(width, 2) * rng.uniform(1.5, 4) - edge, 1)
    return _layer(rng, "carbon", cover * np.float32(rng.uniform(0.7, 1)), 1.8 * thickness, width)


def _close_up(rng: Generator, stock: Stock, support: Floats, *, hues: bool) -> list[Written]:
    """Under a microscope. Only by its hue can a field of paint be known."""
    written = []
    for _ in range(rng.choice(4, p=(0.08, 0.64, 0.2, 0.08))):
        width = log_uniform(rng, 7, 45).item()
        kind = "coloured" if hues and rng.random() < 0.4 else draw_kinds(rng, support[None])[0]
        cover, thickness = shapes.strokes(
            rng, stock, _SHAPE, width, least=0.05 if written else rng.uniform(0.1, 0.45)
        )
        if rng.random() < 0.25:
            cover = shapes.sweeps(rng, _SHAPE, rng.uniform(12, 60))
        if hues and kind == "coloured" and rng.random() < 0.55:
            field = rng.choice(["dots", "ground", "stripes", "stripes"])
            if field == "dots":
                cover = shapes.spots(rng, _SHAPE, rng.integers(1, 6), rng.uniform(6, 22))
            elif field == "ground":
                cover = shapes.patch(rng, _SHAPE, rng.uniform(0.15, 0.8), 80)
            else:
                cover = shapes.stripes(rng, _SHAPE, rng.uniform(0.25, 0.8))
            thickness = thickness**0.4
        for other, _ in written:  # Paints lie side by side.
            cover = cover * (1 - other.cover)
        written.append(_layer(rng, kind, cover, thickness, width))
    return written


def _tile(
    rng: Generator, stock: Stock, camera: Cameras, support: Floats, written: list[Written], edge: Field | None
) -> tuple[Field, Labels]:
    layers = [layer for layer, _ in written]
    if layers and not is_blackened(support) and rng.random() < 0.2:  # The other side shows through.
        first, width = written[0]
        back = blurred(shapes.strokes(rng, stock, _SHAPE, width)[0], 0.5 + width / 4)
        layers = [
            Layer(back * np.float32(rng.uniform(0.05, 0.22)), first.thickness, first.absorption, 0),
            *layers,
        ]
    page = draw_page(rng, stock, _SHAPE, camera, support, layers, edge)
    if rng.random() < (0.3 if is_blackened(support) else 0.08):
        page = creased(rng, page, camera)
    planes = photograph(rng, page, camera, softness=1 if rng.random() < 0.8 else 1.8)
    parts = np.flatnonzero(camera.present)
    chosen = [int(np.abs(parts - part + 0.1).argmin()) for part in (BLUE, GREEN, RED)] + [len(parts) - 1]
    if parts[-1] == INFRARED:
        chosen[:3] = np.minimum(chosen[:3], np.sum(LIGHT_OF_PART[parts] == 0) - 1).tolist()
    planes = planes[chosen]
    # A tile need not hold the brightest part of its page, such as the tissue around a dark fragment.
    white = np.percentile(planes[:, ::3, ::3], 98, axis=(1, 2)) * np.exp(rng.exponential(0.06))
    if is_blackened(support) and rng.random() < 0.5:
        on_sheet = np.sum(planes[1] * page.sheet) / (page.sheet.sum() + 1)
        white[:3] *= max(on_sheet / white[1] * rng.uniform(3, 9) ** camera.gamma[0], 1)
    planes = _with_slips(rng, (planes / white[:, None, None]) ** np.exp(rng.uniform(-0.1, 0.5)))
    eight_bit = camera.eight_bit[LIGHT_OF_PART[parts[chosen]]]
    if eight_bit.all() and rng.random() < 0.3:
        planes = _compressed(rng, planes)
    dark = np.array([darkness(*pair) for pair in zip(planes, eight_bit, strict=True)])
    labels = _labels(written, page.sheet, dark)
    if len(layers) > len(written):
        labels[3][(layers[0].cover > 0.02) & (labels[3] == 0)] = UNKNOWN
    if not labels[1].any() and rng.random() < (0.05 if written else 0.25):
        return _enlarged(rng, dark, labels)
    return dark, labels


def creased(rng: Generator, page: Page, camera: Cameras) -> Page:
    """Splits and ridges: soft dark lines in the infrared, which may be light in the visible."""
    shape = page.sheet.shape[0], page.sheet.shape[1]
    lines = shapes.tracks(rng, shape, rng.integers(1, 4), rng.uniform(0.5, 2.2), rng.uniform(1.5, 7), 0.22)
    lines = lines * shapes.patch(rng, shape, rng.uniform(0.5, 0.95), 20) * page.sheet
    lights = [
        1 + rng.uniform(-0.5, 1.2) * lines,
        1 - rng.uniform(0.15, 0.8) * blurred(lines, rng.uniform(0.3, 1.3)),
    ]
    return Page(page.reflectance * np.array(lights, np.float32)[LIGHT_OF_PART[camera.present]], page.sheet)


def _compressed(rng: Generator, planes: Field) -> Field:
    """The visible and the infrared, each as a JPEG."""
    levels, quality = np.float32(rng.uniform(120, 230)), int(rng.integers(55, 95))

    def saved(picture: Field) -> Field:
        pixels = np.clip(picture * levels, 0, 255).astype(np.uint8)
        _, file = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))
        return np.asarray(cv2.imdecode(file, cv2.IMREAD_UNCHANGED), np.float32) / levels

    return np.array([*saved(planes[:3].transpose(1, 2, 0)).transpose(2, 0, 1), saved(planes[3])])


def _enlarged(rng: Generator, dark: Field, labels: Labels) -> tuple[Field, Labels]:
    """A closer look, at which the grain of a support or a mount is as broad as strokes are."""
    side = int(SIDE / rng.uniform(1.3, 3))
    top, left = rng.integers(SIDE - side, size=2)
    part = np.s_[:, top : top + side, left : left + side]
    nearest = (2 * np.arange(SIDE) + 1) * side // (2 * SIDE)
    larger = [cv2.resize(plane, _SHAPE, interpolation=cv2.INTER_CUBIC) for plane in dark[part]]
    return np.array(larger), labels[part][:, nearest][:, :, nearest]


def _with_slips(rng: Generator, planes: Field) -> Field:
    slip = rng.random()
    if slip < 0.14:  # Swapped.
        return np.array([*[planes[3]] * 3, planes[:3].mean(axis=0)])
    if slip < 0.21:  # Out of focus.
        planes[3] = blurred(planes[3], rng.uniform(1, 4))
    elif slip < 0.24:  # Not aligned.
        planes[3] = np.roll(planes[3], rng.integers(-2, 3, 2), (0, 1))
    elif slip < 0.28:  # One frame twice.
        planes[3] = planes[:3].mean(axis=0)
    elif slip < 0.34:  # A black offset.
        planes[3] += rng.uniform(0.15, 0.45) * (1 - planes[3])
    return planes


def _labels(written: list[Written], sheet: Field, dark: Field) -> Labels:
    ink, fine, traces = np.zeros((3, *_SHAPE), np.int8)
    on_sheet = sheet > 0.5
    for layer, width in written:
        own = (layer.cover > 0.4 * layer.cover.max()) & on_sheet
        around = (cv2.dilate(own.view(np.uint8), np.ones((5, 5), np.uint8)) > 0) & on_sheet
        bare = (cv2.dilate(own.view(np.uint8), np.ones((13, 13), np.uint8)) > 0) & on_sheet & ~around
        traces[around & (traces == 0)] = UNKNOWN
        if own.sum() < 12 or bare.sum() < 12:
            ink[own], fine[around] = 1 if own.sum() > 200 else UNKNOWN, UNKNOWN
            continue
        # The eye follows strokes through noise that is finer than they are, and mottling that is broader.
        scale = np.clip(width, 2, 10)
        detail = np.array([blurred(plane, scale / 5) - blurred(plane, scale + 2) for plane in dark])
        plain = _stands_out(dark, own, bare, 1.3, 0.05) or _stands_out(detail, own, bare, 2.2, 0.04)
        if plain or _stands_out(detail, own, bare, 1.1, 0.006):
            traces[own] = 1
        if not plain:
            ink[around], fine[around] = UNKNOWN, UNKNOWN
            continue
        if width < _UNRESOLVED:
            ink[around & (ink == 0)] = UNKNOWN
        else:
            ink[own] = 1
        if width < _RESOLVED:
            fine[around] = 1 if width < _FINE else UNKNOWN
    return np.array([ink, fine, on_sheet, traces], np.int8)


def _stands_out(planes: Field, own: Mask, bare: Mask, deviations: float, least: float) -> bool:
    """Whether ink is darker than the support in some plane, by `least` and by so many of its deviations."""
    level = np.median(planes[:, bare], axis=1, keepdims=True)
    deviation = DEVIATIONS_PER_MAD * np.median(np.abs(planes[:, bare] - level), axis=1)
    return bool(np.any((planes[:, own] - level).mean(axis=1) > np.maximum(deviations * deviation, least)))

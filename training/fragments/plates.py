"""Training plates: pieces laid on all kinds of ground, among real and synthetic furniture."""

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.findings import Box
from foliolens.synthetic.furniture import colour_chart, label, ruler
from foliolens.synthetic.noise import blurred, cloud_noise, smooth_noise
from training.fragments.pieces import Cutout, draw_page, draw_piece, draw_strip, resized
from training.segmenting.sources import (
    BACKGROUND,
    FURNITURE,
    TARGET,
    Field,
    Pixels,
    Source,
    as_sample,
    blend,
    log_uniform,
    pick,
    random_view,
)

SIDE = 256
SHAPE = SIDE, SIDE


def draw_plate(rng: Generator, sources: list[Source]) -> Pixels:
    kind = rng.choice(
        ["frame", "close-up", "page", "one", "several", "stack"], p=[0.15, 0.09, 0.07, 0.29, 0.34, 0.06]
    )
    if kind == "frame":
        source = pick(rng, sources, "torn", "sheet")
        zoom = SIDE / np.sqrt(source.labels.size) * log_uniform(rng, 0.95, 1.5)
        plate = Plate(*random_view(rng, source, SHAPE, zoom, rng.normal(0, 2)))
    elif kind == "close-up":
        source = pick(rng, sources, "crop")
        plate = Plate(
            *random_view(rng, source, SHAPE, SIDE / np.sqrt(source.labels.size) * log_uniform(rng, 0.8, 3.5))
        )
    elif kind == "page":
        plate = Plate(draw_page(rng, sources, SHAPE), np.full(SHAPE, TARGET, np.uint8))
    else:
        plate = Plate(_ground(rng), np.zeros(SHAPE, np.uint8))
        if rng.random() < 0.3:
            _add_mount(rng, plate)
        if kind == "several" and rng.random() < 0.6:
            _lay_furniture(rng, sources, plate)
        {"one": _lay_one, "several": _lay_several, "stack": _lay_stack}[kind](rng, sources, plate)
        for _ in range(rng.integers(0, 6)):
            _lay_furniture(rng, sources, plate)
        if rng.random() < 0.3:
            _add_glass(rng, plate)
    if kind in ("frame", "page") and rng.random() < 0.25:
        _lay_furniture(rng, sources, plate)
    if rng.random() < 0.12:
        _add_footer(rng, plate)
    light = np.exp(rng.uniform(0, 0.1) * smooth_noise(rng, SHAPE, 300))
    return as_sample(rng, blurred(plate.pixels * light[..., None], rng.uniform(0.2, 0.6)), plate.labels)


class Plate:
    def __init__(self, pixels: Field, labels: Pixels) -> None:
        self.pixels, self.labels = pixels, labels

    def lay(self, rng: Generator, item: Cutout, x: int, y: int, as_label: int) -> None:
        """Puts an item down with its top left corner here, often with a shadow."""
        pixels, opacity = item
        box = Box(x, y, *opacity.shape[::-1]).clipped(SIDE, SIDE)
        if box.area == 0:
            return
        own = Box(box.x - x, box.y - y, box.w, box.h).slices
        under = self.pixels[box.slices].mean()
        if as_label == TARGET and abs(pixels.mean() - under) < 10:
            pixels = pixels * np.float32(0.85 if under > 100 else 1.35)
        if rng.random() < 0.45:
            cast = np.zeros(SHAPE, np.float32)
            cast[box.slices] = opacity[own]
            cast = blurred(np.roll(cast, rng.integers(-2, 3, 2), (0, 1)), rng.uniform(0.6, 2.2))
            self.pixels *= (1 - np.float32(rng.uniform(0.1, 0.6)) * cast)[..., None]
        self.pixels[box.slices] = blend(self.pixels[box.slices], pixels[own], opacity[own])
        self.labels[box.slices][opacity[own] > 0.5] = as_label

    def free_spot(self, rng: Generator, shape: tuple[int, ...], gap: int) -> tuple[int, int] | None:
        for _ in range(25):
            x, y = (int(rng.integers(-5, max(SIDE - size, 0) + 5)) for size in shape[::-1])
            around = Box(x - gap, y - gap, shape[1] + 2 * gap, shape[0] + 2 * gap).clipped(SIDE, SIDE)
            if not self.labels[around.slices].any():
                return x, y
        return None


def _ground_colour(rng: Generator) -> Field:
    kind = rng.random()
    if kind < 0.2:
        return rng.uniform(15, 230, 3).astype(np.float32)
    grey = (
        rng.uniform(0, 65) if kind < 0.48 else rng.uniform(65, 205) if kind < 0.64 else rng.uniform(205, 270)
    )
    cream = rng.uniform(0, 25) * (rng.random() < 0.3) * np.array([0, -0.3, -1])
    return np.clip(grey + (rng.normal(0, 3, 3) + cream) * (0.3 + grey / 255), 0, 255).astype(np.float32)


def _ground(rng: Generator) -> Field:
    """Card, cloth or a wooden table; often perfectly even, as where the ground was masked out."""
    texture = rng.uniform(0, 0.03) * cloud_noise(rng, SHAPE, 200) + rng.uniform(0, 0.02) * smooth_noise(
        rng, SHAPE, 1.3
    )
    kind = rng.random()
    if kind < 0.12:
        texture += rng.uniform(0.02, 0.1) * smooth_noise(
            rng, SHAPE, rng.uniform(1, 3), log_uniform(rng, 1, 150)
        )
    return _ground_colour(rng) * np.exp(texture * (kind < 0.75))[..., None]


def _add_mount(rng: Generator, plate: Plate) -> None:
    """A card or pane on the ground, with or without the tape that binds its edge."""
    left, top, right, bottom = rng.integers(-10, 36, 4).tolist()
    box = Box.from_edges(left, top, SIDE - right, SIDE - bottom)
    inside = box.clipped(SIDE, SIDE).slices
    plate.pixels[inside] = _ground(rng)[inside] if rng.random() < 0.6 else plate.pixels[inside] * 0.93
    if rng.random() < 0.6:
        tape = (170, 145, 105) * rng.uniform(0.6, 1.3, 1) if rng.random() < 0.5 else _ground_colour(rng)
        cv2.rectangle(plate.pixels, box, tape.tolist(), int(rng.integers(1, 10)))


def _lay_one(rng: Generator, sources: list[Source], plate: Plate) -> None:
    sizes = rng.uniform(0.8, 1.08, 2) if rng.random() < 0.5 else rng.uniform(0.25, 0.95, 2)
    shape = int(SIDE * sizes[0]), int(SIDE * sizes[1])
    piece = draw_strip(rng, sources, shape[0]) if rng.random() < 0.1 else draw_piece(rng, sources, shape)
    x, y = (int((SIDE - size) * rng.uniform(0, 1) + rng.normal(0, 6)) for size in piece[1].shape[::-1])
    if rng.random() < 0.12:
        for _ in range(rng.integers(1, 4)):
            hinge = np.full(
                (int(rng.integers(20, 100)), int(rng.integers(5, 12))), rng.uniform(0.25, 0.6), np.float32
            )
            tissue = 200 + 25 * smooth_noise(rng, hinge.shape, 1.5)[..., None] * np.ones(3, np.float32)
            plate.lay(
                rng,
                (tissue, hinge),
                x + int(rng.integers(piece[1].shape[1])),
                y - len(hinge) // 2,
                BACKGROUND,
            )
    plate.lay(rng, piece, x, y, TARGET)


def _lay_several(rng: Generator, sources: list[Source], plate: Plate) -> None:
    count = int(log_uniform(rng, 2, 16))
    for size in sorted(rng.uniform(0.08, 0.9, count) * SIDE / np.sqrt(count), reverse=True):
        stretch = np.exp(rng.normal(0, 0.3))
        shape = int(max(size * stretch, 8)), int(max(size / stretch, 8))
        piece = (
            draw_strip(rng, sources, int(1.6 * size) + 20)
            if rng.random() < 0.25
            else draw_piece(rng, sources, shape)
        )
        if spot := plate.free_spot(rng, piece[1].shape, 2):
            plate.lay(rng, piece, *spot, TARGET)


def _lay_stack(rng: Generator, sources: list[Source], plate: Plate) -> None:
    """Leaves one above another, with narrow gaps."""
    count, gap, margin = int(log_uniform(rng, 2, 8)), int(log_uniform(rng, 3, 18)), int(rng.integers(2, 28))
    pitch = (SIDE - 2 * margin + gap) // count
    for index in range(count):
        leaf = draw_piece(rng, sources, (max(pitch - gap, 10), SIDE - 2 * margin), sheet=True)
        plate.lay(rng, leaf, margin + int(rng.integers(-3, 4)), margin + index * pitch, TARGET)


def _lay_furniture(rng: Generator, sources: list[Source], plate: Plate) -> None:
    pixels = _furniture(rng, sources)
    if rng.random() < 0.4:
        pixels = np.rot90(pixels)
    item = resized(
        (pixels, np.ones(pixels.shape[:2], np.float32)),
        pixels.shape[:2],
        rng.normal(0, rng.choice([1, 1, 1, 8])),
    )
    spot = plate.free_spot(rng, item[1].shape, 0)
    if spot is None and rng.random() < 0.6:
        # Along an edge, where it may touch the page or lie on it.
        rows, columns = item[1].shape
        along, across = (
            int(rng.integers(max(SIDE - max(rows, columns), 1))),
            -int(rng.integers(min(rows, columns) // 2 + 1)),
        )
        spot = (along, across) if columns > rows else (across, along)
    if spot:
        plate.lay(rng, item, *spot, FURNITURE)


def _furniture(rng: Generator, sources: list[Source]) -> Field:
    furnished = [source for source in sources if source.furniture]
    kind = rng.choice(["ruler", "chart", "label", "label", "set"] + ["real"] * bool(furnished))
    length = int(log_uniform(rng, 20, 110) if kind == "label" else log_uniform(rng, 45, 256))
    slimness = log_uniform(rng, 4 if kind == "ruler" else 1.4, 6 if kind in ("label", "set") else 14)
    width = int(np.clip(length / slimness, 6, 90 if kind == "set" else 48))
    if kind == "real":
        source = pick(rng, furnished)
        pixels = source.pixels[source.furniture[rng.integers(len(source.furniture))].slices]
        pixels = np.rot90(pixels) if pixels.shape[0] > pixels.shape[1] else pixels
        width = int(np.clip(length * pixels.shape[0] / pixels.shape[1] * rng.uniform(0.8, 1.5), 6, 80))
    elif kind == "set":
        makers = rng.permutation([ruler, colour_chart, rng.choice([ruler, colour_chart, label])])
        pixels = np.vstack([make(rng, 3 * length, max(width, 12)) for make in makers])
    else:
        pixels = {"ruler": ruler, "chart": colour_chart, "label": label}[kind](rng, 3 * length, 3 * width)
    pixels = cv2.resize(np.ascontiguousarray(pixels), (length, width), interpolation=cv2.INTER_AREA)
    tint = _ground_colour(rng) / 255 if rng.random() < 0.15 else np.zeros(3, np.float32)
    return pixels * np.float32(rng.uniform(0.75, 1)) * (1 - 0.5 * tint) + np.float32(rng.uniform(0, 20))


def _add_glass(rng: Generator, plate: Plate) -> None:
    """Veiling glare, a reflection and dust."""
    glare = rng.uniform(0, 0.12) + rng.uniform(0, 0.3) * np.clip(
        smooth_noise(rng, SHAPE, 150, 90) - 0.6, 0, 1
    )
    glare += 2 * blurred((rng.random(SHAPE, np.float32) < 2e-4).astype(np.float32), 0.8)
    plate.pixels = blend(plate.pixels, np.array([230, 245, 240], np.float32), glare)


def _add_footer(rng: Generator, plate: Plate) -> None:
    rows = int(rng.integers(7, 24))
    footer = cv2.resize(label(rng, 3 * SIDE, 3 * rows), (SIDE, rows), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.5:
        centre = int(rng.choice([rows, SIDE - rows])), rows // 2
        cv2.circle(footer, centre, rows // 3, rng.uniform(0, 200, 3).tolist(), cv2.FILLED)
    plate.pixels[-rows:], plate.labels[-rows:] = footer, FURNITURE

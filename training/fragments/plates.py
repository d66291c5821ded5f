"""Training plates: pieces laid on all kinds of ground, among real and synthetic furniture."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import (
    BACKGROUND,
    FURNITURE,
    TARGET,
    Cutout,
    Field,
    Pixels,
    Source,
    blend,
    pick,
    resized,
)
from foliolens.findings import Box
from foliolens.synthetic.noise import blurred, cloud_noise, smooth_noise
from training.fragments.crowds import draw_crowd
from training.fragments.furniture import draw_caption, draw_footer, draw_furniture
from training.fragments.pieces import any_slant, draw_page, draw_piece, draw_scrap, draw_strip, draw_tissue
from training.segmenting.drawing import as_sample, log_uniform, random_view

SIDE = 320
SHAPE = SIDE, SIDE
KINDS = {
    "frame": 0.1,
    "close-up": 0.05,
    "page": 0.05,
    "scan": 0.05,
    "one": 0.21,
    "several": 0.34,
    "crowd": 0.15,
    "stack": 0.05,
}
SHADOW_REACH = 8

Shadow = tuple[tuple[int, ...], float, float]
"""Its offset and blur in pixels, and its depth from 0 to 1."""


def draw_plate(rng: Generator, sources: list[Source]) -> Pixels:
    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    if kind == "frame":
        source = pick(rng, sources, "torn", "sheet")
        zoom = SIDE / np.sqrt(source.labels.size) * log_uniform(rng, 0.95, 1.6)
        plate = Plate(*random_view(rng, source, SHAPE, zoom, rng.normal(0, 2)))
    elif kind == "close-up":
        source = pick(rng, sources, "crop")
        plate = Plate(
            *random_view(rng, source, SHAPE, SIDE / np.sqrt(source.labels.size) * log_uniform(rng, 0.8, 3.5))
        )
    elif kind == "scan" and any(source.kind == "scan" for source in sources):
        pixels = cv2.resize(pick(rng, sources, "scan").pixels, SHAPE, interpolation=cv2.INTER_AREA)
        plate = Plate(pixels.astype(np.float32), np.full(SHAPE, TARGET, np.uint8))
    elif kind in ("page", "scan"):
        plate = Plate(draw_page(rng, sources, SHAPE), np.full(SHAPE, TARGET, np.uint8))
    else:
        plate = Plate(_ground(rng), np.zeros(SHAPE, np.uint8))
        if kind in ("several", "crowd") and rng.random() < (0.5 if kind == "crowd" else 0.1):
            _add_film_border(rng, plate)
        elif rng.random() < 0.3:
            _add_mount(rng, plate)
        for _ in range(rng.integers({"several": 4, "crowd": 2}.get(kind, 1))):
            _lay_furniture(rng, sources, plate)
        lay = {"one": _lay_one, "several": _lay_several, "crowd": _lay_crowd, "stack": _lay_stack}[kind]
        lay(rng, sources, plate)
        for _ in range(rng.integers(0, 6)):
            _lay_furniture(rng, sources, plate)
        if rng.random() < 0.25:
            _add_caption(rng, plate)
        if rng.random() < 0.3:
            _add_glass(rng, plate)
    if kind in ("frame", "page") and rng.random() < 0.25:
        _lay_furniture(rng, sources, plate)
    if rng.random() < 0.15:
        _add_footer(rng, plate)
    if rng.random() < 0.65:
        light = np.exp(rng.uniform(0, 0.1) * smooth_noise(rng, SHAPE, 300))
        plate.pixels = blurred(plate.pixels * light[..., None], 0.2 + 0.8 * rng.random() ** 2)
    if rng.random() < 0.17:
        _turn(rng, plate)
    return as_sample(rng, plate.pixels, plate.labels)


class Plate:
    def __init__(self, pixels: Field, labels: Pixels) -> None:
        self.pixels, self.labels = pixels, labels

    def lay(
        self, rng: Generator, item: Cutout, x: int, y: int, as_label: int, shadow: Shadow | None = None
    ) -> None:
        """Puts an item down with its top left corner here, often with a shadow."""
        pixels, opacity = item
        box = Box(x, y, *opacity.shape[::-1]).clipped(SIDE, SIDE)
        if box.area == 0:
            return
        own = Box(box.x - x, box.y - y, box.w, box.h).slices
        under = self.pixels[box.slices].mean()
        if as_label == TARGET and abs((tone := np.percentile(pixels[::3, ::3].mean(2), 65)) - under) < 8:
            # A piece with the very tone of its ground has no edge to learn.
            pixels = pixels * np.float32(
                (under + rng.uniform(8, 30) * (-1 if under > 100 else 1)) / (tone + 1)
            )
        offset, blur, depth = shadow or _shadow(rng)
        cast = blurred(np.roll(np.pad(opacity, SHADOW_REACH), offset, (0, 1)), blur)
        self._blend(np.zeros((*cast.shape, 3), np.float32), depth * cast, x - SHADOW_REACH, y - SHADOW_REACH)
        self._blend(pixels, opacity, x, y)
        self.labels[box.slices][opacity[own] > 0.5] = as_label

    def tuck(self, item: Cutout, x: int, y: int) -> None:
        """Slides an item that counts as ground under what lies here already."""
        before, laid = self.pixels.copy(), self.labels != BACKGROUND
        self._blend(*item, x, y)
        self.pixels[laid] = before[laid]

    def _blend(self, pixels: Field, opacity: Field, x: int, y: int) -> None:
        box = Box(x, y, *opacity.shape[::-1]).clipped(SIDE, SIDE)
        if box.area:
            own = Box(box.x - x, box.y - y, box.w, box.h).slices
            self.pixels[box.slices] = blend(self.pixels[box.slices], pixels[own], opacity[own])

    def free_spot(
        self, rng: Generator, shape: tuple[int, ...], gap: int, margin: int = -5
    ) -> tuple[int, int] | None:
        for _ in range(25):
            x, y = (int(rng.integers(margin, max(SIDE - size - margin, margin) + 1)) for size in shape[::-1])
            around = self.labels[max(y - gap, 0) : y + shape[0] + gap, max(x - gap, 0) : x + shape[1] + gap]
            if not around.any():
                return x, y
        return None


def _shadow(rng: Generator) -> Shadow:
    return tuple(rng.integers(-2, 3, 2)), rng.uniform(0.6, 2.2), rng.uniform(0.1, 0.6) * (rng.random() < 0.45)


def _add_film_border(rng: Generator, plate: Plate) -> None:
    """A light table or card in the black edge of a negative, where it looks like a page on a black ground."""
    left, top, right, bottom = rng.integers(2, 24, 4).tolist()
    plate.pixels[:] = rng.uniform(0, 35)
    inside = plate.pixels[top:-bottom, left:-right]
    inside[:] = rng.uniform(130, 250) * np.exp(0.02 * cloud_noise(rng, inside.shape[:2], 200))[..., None]
    if rng.random() < 0.5:
        inside[:, : rng.integers(4, 25)] = rng.uniform(215, 255)


def _ground_colour(rng: Generator) -> Field:
    kind = rng.random()
    if kind < 0.22:
        return rng.uniform(5, 230, 3).astype(np.float32)
    grey = (
        rng.uniform(-12, 65)
        if kind < 0.48
        else rng.uniform(65, 205)
        if kind < 0.64
        else rng.uniform(205, 270)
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
    return _ground_colour(rng) * np.exp(texture * (kind < 0.65))[..., None]


def _add_mount(rng: Generator, plate: Plate) -> None:
    """A card or pane on the ground, with or without the tape that binds its edge."""
    left, top, right, bottom = (rng.integers(-10, 45, 4) * (rng.random() < 0.75)).tolist()
    box = Box.from_edges(left, top, SIDE - right, SIDE - bottom)
    inside = box.clipped(SIDE, SIDE).slices
    plate.pixels[inside] = _ground(rng)[inside] if rng.random() < 0.6 else plate.pixels[inside] * 0.93
    if rng.random() < 0.6:
        tape = (170, 145, 105) * rng.uniform(0.6, 1.3, 1) if rng.random() < 0.5 else _ground_colour(rng)
        cv2.rectangle(plate.pixels, box, tape.tolist(), int(rng.integers(1, 14)))


def _lay_one(rng: Generator, sources: list[Source], plate: Plate) -> None:
    sizes = rng.uniform(0.8, 1.08, 2) if rng.random() < 0.5 else rng.uniform(0.25, 0.95, 2)
    shape = int(SIDE * sizes[0]), int(SIDE * sizes[1])
    piece = draw_strip(rng, sources, shape[0]) if rng.random() < 0.14 else draw_piece(rng, sources, shape)
    x, y = (int((SIDE - size) * rng.uniform(0, 1) + rng.normal(0, 6)) for size in piece[1].shape[::-1])
    _lay_piece(rng, plate, piece, x, y, hinged=0.25)


def _lay_piece(rng: Generator, plate: Plate, piece: Cutout, x: int, y: int, hinged: float) -> None:
    """With that chance, on tissue that reaches out from under it, and perhaps to its neighbour."""
    rows, columns = piece[1].shape
    for _ in range(rng.integers(1, 4) * (rng.random() < hinged)):
        tissue = draw_tissue(rng, int(log_uniform(rng, 15, 100)))
        along, side = rng.uniform(0.15, 0.85), rng.choice([0.1, 0.1, 0.9])
        tall, wide = tissue[1].shape
        down, across = (side, along) if tall > wide else (along, side)
        plate.tuck(tissue, int(x + across * columns - wide / 2), int(y + down * rows - tall / 2))
    plate.lay(rng, piece, x, y, TARGET)


def _lay_several(rng: Generator, sources: list[Source], plate: Plate) -> None:
    count, hinged = int(log_uniform(rng, 2, 20)), 0.6 * (rng.random() < 0.2)
    gap = 2 if rng.random() < 0.7 else -3
    for size in sorted(rng.uniform(0.1, 1, count) * SIDE / np.sqrt(count), reverse=True):
        stretch, kind = np.exp(rng.normal(0, 0.3)), rng.random()
        if kind < 0.3:
            piece = draw_strip(rng, sources, int(rng.uniform(0.8, 2.6) * size) + 16)
        elif kind < 0.45:
            piece = draw_scrap(rng, sources, int(log_uniform(rng, 18, 90)))
        else:
            piece = draw_piece(rng, sources, (int(max(size * stretch, 8)), int(max(size / stretch, 8))))
        if spot := plate.free_spot(rng, piece[1].shape, gap):
            _lay_piece(rng, plate, piece, *spot, hinged)


def _lay_crowd(rng: Generator, sources: list[Source], plate: Plate) -> None:
    margin, gap = int(rng.integers(35)), int(rng.choice([0, 0, 1, 2, 4]))
    shadow = _shadow(rng)
    for piece in draw_crowd(rng, sources, SIDE, float(np.median(plate.pixels))):
        if spot := plate.free_spot(rng, piece[1].shape, gap, margin):
            plate.lay(rng, piece, *spot, TARGET, shadow)


def _lay_stack(rng: Generator, sources: list[Source], plate: Plate) -> None:
    """Leaves one above another, with narrow gaps."""
    count, gap, margin = int(log_uniform(rng, 2, 8)), int(log_uniform(rng, 3, 22)), int(rng.integers(2, 35))
    pitch = (SIDE - 2 * margin + gap) // count
    for index in range(count):
        leaf = draw_piece(rng, sources, (max(pitch - gap, 10), SIDE - 2 * margin), sheet=True)
        plate.lay(rng, leaf, margin + int(rng.integers(-3, 4)), margin + index * pitch, TARGET)


def _lay_furniture(rng: Generator, sources: list[Source], plate: Plate) -> None:
    pixels, opacity = draw_furniture(rng, sources, SIDE)
    turns = rng.choice(4, p=[0.45, 0.2, 0.15, 0.2])
    pixels, opacity = np.rot90(pixels, turns), np.rot90(opacity, turns)
    item = resized((pixels, opacity), opacity.shape, any_slant(rng))
    spot = plate.free_spot(rng, item[1].shape, 0)
    if spot is None and rng.random() < 0.4:
        # Along an edge, where it may touch the page or lie on it.
        rows, columns = item[1].shape
        along, across = (
            int(rng.integers(max(SIDE - max(rows, columns), 1))),
            -int(rng.integers(min(rows, columns) // 2 + 1)),
        )
        spot = (along, across) if columns > rows else (across, along)
    if spot:
        plate.lay(rng, item, *spot, FURNITURE)


def _add_caption(rng: Generator, plate: Plate) -> None:
    opacity = draw_caption(rng, int(log_uniform(rng, 30, 280)), int(log_uniform(rng, 5, 20)))
    if spot := plate.free_spot(rng, opacity.shape, 2):
        ink = np.full((*opacity.shape, 3), 20 if plate.pixels.mean() > 110 else 235, np.float32)
        plate.lay(rng, (ink, opacity), *spot, BACKGROUND)


def _add_glass(rng: Generator, plate: Plate) -> None:
    """Veiling glare, a reflection and dust."""
    glare = rng.uniform(0, 0.12) + rng.uniform(0, 0.3) * np.clip(
        smooth_noise(rng, SHAPE, 150, 90) - 0.6, 0, 1
    )
    if rng.random() < 0.5:
        streak = np.zeros((SIDE // 8, SIDE // 8), np.float32)
        top, bottom = rng.integers(len(streak), size=2).tolist()
        cv2.line(streak, (top, 0), (bottom, len(streak)), (rng.uniform(0.08, 0.35),), int(rng.integers(1, 9)))
        glare += cv2.resize(blurred(streak, log_uniform(rng, 0.3, 3)), SHAPE)
    glare += 2 * blurred((rng.random(SHAPE, np.float32) < 2e-4).astype(np.float32), 0.8)
    plate.pixels = blend(plate.pixels, np.array([230, 245, 240], np.float32), glare)


def _add_footer(rng: Generator, plate: Plate) -> None:
    rows = int(log_uniform(rng, 7, 40))
    plate.pixels[-rows:], plate.labels[-rows:] = draw_footer(rng, SIDE, rows), FURNITURE


def _turn(rng: Generator, plate: Plate) -> None:
    """As an image editor does, which fills the corners and may make room for the whole picture."""
    angle = rng.uniform(-np.pi / 4, np.pi / 4)
    zoom = rng.uniform(1 / (np.cos(angle) + abs(np.sin(angle))), 1.1)
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), np.degrees(angle), zoom)
    corners = (float(rng.choice([0, 0, 255, 255, rng.uniform(0, 255)])),) * 3
    plate.pixels = cv2.warpAffine(plate.pixels, matrix, SHAPE, borderValue=corners)
    plate.labels = cv2.warpAffine(plate.labels, matrix, SHAPE, flags=cv2.INTER_NEAREST)

"""A synthetic plate of written fragments, for the demo and the tests."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Pixels
from foliolens.synthetic.furniture import colour_chart, label, ruler
from foliolens.synthetic.noise import Field, Shape, blurred, cloud_noise, smooth_noise
from foliolens.synthetic.script import handwriting
from foliolens.synthetic.supports import BROWNING, SUPPORTS, cut_outline, torn_outline

PLATE_HEIGHT = 1400
SLOT_WIDTH = 900
SLOT_HEIGHT = 1020
BLACK_GROUND = (42, 41, 42)
INK_COLOURS = {"papyrus": (38, 32, 28), "parchment": (70, 44, 28), "paper": (52, 42, 40)}


@dataclass(frozen=True, eq=False)
class Piece:
    """The truth about one fragment. The masks span `box`."""

    label: str
    box: Box
    surface: Mask
    ink: Mask


def plate(
    seed: int = 0,
    supports: tuple[str, ...] = ("papyrus", "parchment", "paper"),
    ground: tuple[int, int, int] = BLACK_GROUND,
) -> tuple[Pixels, list[Piece]]:
    """An RGB photograph of a piece of each support, left to right, above a ruler, a chart and a label."""
    rng = np.random.default_rng(seed)
    width = SLOT_WIDTH * max(len(supports), 2)
    canvas = np.full((PLATE_HEIGHT, width, 3), ground, np.float32)
    pieces = []
    for index, support in enumerate(supports):
        size = rng.uniform(0.72, 0.82) if support == "paper" else rng.uniform(0.9, 0.96)
        rows, columns = int(SLOT_HEIGHT * size), int(SLOT_WIDTH * size)
        centre = (index + 0.5) * width / len(supports)
        slot = Box(int(centre - columns / 2), 60 + (SLOT_HEIGHT - rows) // 2, columns, rows)
        pixels, surface, ink = _written_piece(rng, support, (rows, columns))
        opacity = blurred(surface.astype(np.float32), 0.7)[..., None]
        canvas[slot.slices] += opacity * (pixels - canvas[slot.slices])
        tight = Box(*cv2.boundingRect(surface.astype(np.uint8)))
        box = Box(slot.x + tight.x, slot.y + tight.y, tight.w, tight.h)
        pieces.append(Piece(support, box, surface[tight.slices], ink[tight.slices]))
    _add_furniture(rng, canvas, seed)
    canvas += 1.2 * rng.standard_normal((PLATE_HEIGHT, width, 1), np.float32)
    return np.clip(canvas, 0, 255).astype(np.uint8), pieces


def _written_piece(rng: Generator, support: str, shape: Shape) -> tuple[Field, Mask, Mask]:
    is_sheet = support == "paper"
    surface = cut_outline(rng, shape) if is_sheet else torn_outline(rng, shape, fibrous=support == "papyrus")
    from_edge = cv2.distanceTransform(np.pad(surface, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    handling = np.exp(-from_edge / 14) * (0.16 + 0.06 * cloud_noise(rng, shape, 60))
    pixels = SUPPORTS[support](rng, shape) * np.exp(-handling[..., None] * BROWNING)
    pen = handwriting(
        rng, shape, 26, 2.5 if is_sheet else 4.2, cursive=is_sheet, margin=60 if is_sheet else 0
    )
    flow = np.clip(0.85 + 0.1 * smooth_noise(rng, shape, 30) + 0.08 * smooth_noise(rng, shape, 2), 0, 1)
    pixels += (blurred(pen, 0.6) * flow)[..., None] * (np.array(INK_COLOURS[support], np.float32) - pixels)
    return pixels.astype(np.float32), surface, (pen > 0.5) & surface


def _add_furniture(rng: Generator, canvas: Field, seed: int) -> None:
    width = canvas.shape[1]
    items = {
        0.04: ruler(rng, int(0.34 * width), 110),
        0.42: colour_chart(rng, int(0.26 * width), 140),
        0.72: label(rng, int(0.24 * width), 90, f"Synthetic {seed}"),
    }
    for left, item in items.items():
        canvas[Box(int(left * width), PLATE_HEIGHT - 220, item.shape[1], item.shape[0]).slices] = item

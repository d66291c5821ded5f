"""Plates with one large piece and the things that are easily mistaken beside it."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import Cutout, Field, Pixels, Source, blend, disc, pick, real_piece
from datasets.material.plates import HEIGHT, MIN_GAP, WIDTH, ground, photographed, posed
from foliolens.findings import Box
from foliolens.imaging.picture import Mask
from foliolens.synthetic.furniture import label
from foliolens.synthetic.noise import blurred, smooth_noise

PIECES = ("small piece", "pale scrap")
FURNITURE = ("tape", "dark label", "blurred wooden ruler")
_TAPES = ((225, 205, 150), (235, 232, 220), (175, 135, 85), (60, 100, 180))
_NARROW = 6  # Pixels: the radius of the broadest hole that counts as narrow.


def oddment_plate(rng: Generator, sources: list[Source], setting: str) -> tuple[Pixels, dict[str, Mask]]:
    """The plate, and a mask of each oddment. The pieces are real; the other things are synthetic."""
    canvas = ground(rng, setting)
    is_dark = canvas.mean() < 60
    torn = [source for source in sources if source.kind == "torn" and "palm_leaf" not in source.name]
    large = posed(rng, real_piece(pick(rng, torn)), 640, 0)
    rows, columns = large[1].shape
    hinge = _put(canvas, _tissue(rng), 80 + columns // 2, 50)
    piece = _put(canvas, large, 80, 150).astype(np.uint8)
    small = posed(rng, real_piece(pick(rng, torn)), rng.uniform(40, 70), 10)
    things = {
        "tissue": hinge & (cv2.dilate(piece, disc(3)) == 0),
        "narrow holes on a dark ground": (cv2.morphologyEx(piece, cv2.MORPH_CLOSE, disc(_NARROW)) > piece)
        & is_dark,
        "the piece itself": piece > 0,
        "small piece": _put(canvas, small, 80 + columns + MIN_GAP, 150 + rows // 2),
    }
    card = label(rng, 220, 70, f"Inv. {rng.integers(9999)}")
    oblongs = {
        "pale scrap": _scrap(rng, sources),
        "tape": rng.choice(_TAPES) * np.exp(0.01 * smooth_noise(rng, (45, 200), 3))[..., None],
        "dark label": card if card.mean() < 100 else 255 - card,
    }
    for row, (name, item) in enumerate(oblongs.items()):
        opaque = item.astype(np.float32), np.ones(item.shape[:2], np.float32)
        things[name] = _put(
            canvas, posed(rng, opaque, rng.uniform(110, 220), rng.normal(0, 4)), 900, 70 + 270 * row
        )
    things["blurred wooden ruler"] = _put(canvas, _wooden_ruler(rng), 100, 830)
    return photographed(rng, canvas, setting), things


def _scrap(rng: Generator, sources: list[Source]) -> Field:
    """A few words from the middle of a page."""
    page = real_piece(pick(rng, sources, "sheet"))[0]
    columns = int(rng.uniform(0.2, 0.35) * page.shape[1])
    return page[Box(page.shape[1] // 4, len(page) // 3, columns, int(columns / rng.uniform(1.3, 3))).slices]


def _wooden_ruler(rng: Generator) -> Cutout:
    shape = int(rng.integers(22, 40)), int(rng.integers(300, 600))
    wood = np.float32((205, 170, 115)) * np.exp(0.04 * smooth_noise(rng, shape, 3, 80))[..., None]
    pitch = int(rng.integers(4, 8))
    wood[: shape[0] // 4, ::pitch] = wood[: shape[0] // 2, :: 5 * pitch] = 30
    return blurred(wood, rng.uniform(1, 2.5)), np.ones(shape, np.float32)


def _tissue(rng: Generator) -> Cutout:
    shape = 260, int(rng.integers(20, 45))
    opacity = rng.uniform(0.2, 0.45) * np.exp(0.15 * smooth_noise(rng, shape, 2))
    return np.full((*shape, 3), (225, 218, 200), np.float32), opacity.astype(np.float32)


def _put(canvas: Field, item: Cutout, x: int, y: int) -> Mask:
    window = Box(x, y, *item[1].shape[::-1]).slices
    canvas[window] = blend(canvas[window], *item)
    mask = np.zeros((HEIGHT, WIDTH), np.bool_)
    mask[window] = item[1] > item[1].max() / 2
    return mask

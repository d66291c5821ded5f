"""Synthetic training pages, made in worker processes."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.verse.contrast import even_ink, rescale
from foliolens.verse.gauge import TILE
from foliolens.verse.maps import SECOND_PITCH
from training.verse.column import Kind, Mark
from training.verse.makeup import BODY_PITCH, SIDE, make_up
from training.verse.sheets import WEBP_QUALITY, Sheet
from training.verse.typefaces import Typefaces, load_typefaces
from training.verse.wear import wear
from training.verse.wording import Language, load_languages

TILES_A_PAGE = 96
_COARSEST_PITCH = 5.5


@dataclass(frozen=True)
class GaugeTiles:
    tiles: Pixels
    pitches: NDArray[np.float32]
    """0 where a tile has too few lines to tell."""


@cache
def type_and_words(supplies: Path) -> tuple[Typefaces, dict[str, Language]]:
    return load_typefaces(supplies), load_languages(supplies)


def synthetic_page(seed: int, supplies: Path, tiled_pages: int) -> tuple[Sheet, GaugeTiles | None]:
    """The first `tiled_pages` seeds also give tiles for the gauge."""
    rng = np.random.default_rng(seed)
    clean, marks = make_up(seed, *type_and_words(supplies))
    scan = wear(clean, rng)
    tiles = _gauge_tiles(scan, clean, marks, rng) if seed < tiled_pages else None
    scanned_pitch = rng.uniform(_COARSEST_PITCH, SECOND_PITCH) if rng.random() < 0.4 else SECOND_PITCH
    scan = rescale(scan, scanned_pitch / BODY_PITCH)
    if rng.random() < 0.3:
        scan = _compressed(scan, ".jpg", cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80)))
    factor = SECOND_PITCH / BODY_PITCH
    ink = even_ink(rescale(scan, factor * SIDE / len(scan)), SECOND_PITCH)
    if rng.random() < 0.15:  # As the real training pages are stored.
        ink = _compressed(ink, ".webp", cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY)
    kept = [
        Mark(mark.kind, Box(*(round(value * factor) for value in mark.box)), mark.pitch * factor)
        for mark in marks
        if mark.kind is not Kind.TYPE
    ]
    return Sheet(ink, SECOND_PITCH, kept), tiles


def _compressed(pixels: Pixels, suffix: str, setting: int, quality: int) -> Pixels:
    return cv2.imdecode(cv2.imencode(suffix, pixels, [setting, quality])[1], cv2.IMREAD_GRAYSCALE)


def _gauge_tiles(scan: Pixels, clean: Pixels, marks: list[Mark], rng: np.random.Generator) -> GaugeTiles:
    step = 8
    pitch_map = np.zeros((SIDE // step, SIDE // step), np.float32)
    for mark in marks:
        if mark.kind is Kind.TYPE:
            pitch_map[Box(*(value // step for value in mark.box)).slices] = mark.pitch
    pitch_map *= cv2.dilate(rescale(clean, 1 / step), np.ones((3, 3), np.uint8)) > 10
    tiles, pitches = [], []
    for _ in range(TILES_A_PAGE):
        wanted = np.exp(rng.uniform(*np.log((2.5, 22) if rng.random() < 0.75 else (1.2, 120))))
        side = int(TILE * BODY_PITCH / wanted)
        window = Box(*rng.integers(SIDE - side, size=2), side, side)
        tiles.append(_as_scanned(rescale(scan[window.slices], TILE / side), rng))
        under = pitch_map[Box(*(max(value // step, 1) for value in window)).slices]
        pitches.append(np.median(under[under > 0]) * TILE / side if (under > 0).mean() > 0.3 else 0)
    return GaugeTiles(np.stack(tiles), np.array(pitches, np.float32))


def _as_scanned(tile: Pixels, rng: np.random.Generator) -> Pixels:
    turn = cv2.getRotationMatrix2D((TILE / 2, TILE / 2), rng.normal(0, 1.5) * (rng.random() < 0.6), 1)
    turned = cv2.warpAffine(tile, turn, (TILE, TILE), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    if rng.random() < 0.1:
        turned[rng.integers(TILE // 2, TILE) :] = np.percentile(turned, 80)
    if rng.random() < 0.1:
        turned = np.where(turned > turned.mean() - 0.3 * turned.std(), 255, 0)
    grain = rng.standard_normal(tile.shape, np.float32) * rng.choice([0, 0, 2, 5])
    return np.clip(turned + grain, 0, 255).astype(np.uint8)

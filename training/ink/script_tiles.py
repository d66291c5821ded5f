"""Simulated grey tiles, with and without writing, for the network that recognises script.

Bare surfaces and strokes are drawn apart and paired afresh for each tile, which costs little.
"""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks import shapes
from datasets.inks.cameras import draw_cameras
from datasets.inks.pages import draw_page, photograph
from datasets.inks.spectra import draw_supports, is_blackened, log_uniform
from datasets.inks.stock import load_stock
from foliolens.ink.measuring.script import CELL_PIXELS, relief
from foliolens.ink.measuring.strokes import DEVIATIONS_PER_MAD
from foliolens.ink.planes import resized
from foliolens.synthetic.noise import Field, blurred, cloud_noise, smooth_noise
from training.ink.tiles import UNKNOWN, creased

SIDE = 96
_SHAPE = (SIDE, SIDE)
_CELLS = (SIDE // CELL_PIXELS,) * 2
# A cell is script if strokes cover this share of its surroundings.
_WRITTEN_SHARE = 0.04


class ScriptTiles:
    def __init__(self, rng: Generator, pages: int) -> None:
        self._rng, self._stock = rng, load_stock(held_out=False)
        cameras, supports = draw_cameras(rng, pages), draw_supports(rng, pages, dark_share=0.4)
        self._surfaces = []
        for index, support in enumerate(supports):
            camera, torn = cameras[index], rng.random() < (0.65 if is_blackened(support) else 0.3)
            side = int(SIDE * rng.choice((0.5, 1, 1, 1, 1.5, 2)))
            edge = shapes.outline(rng, (side, side)) if torn else None
            page = draw_page(rng, self._stock, (side, side), camera, support, [], edge)
            page = creased(rng, page, camera) if rng.random() < 0.3 else page
            planes, sheet = photograph(rng, page, camera), resized(page.sheet, _SHAPE)
            for plane in planes[0], planes[-1]:
                self._surfaces.append((resized(plane, _SHAPE).astype(np.float16), sheet.astype(np.float16)))
        self._covers = [self._cover() for _ in range(2 * pages)]
        self._blemishes = [self._blemish().astype(np.float16) for _ in range(pages)]

    def draw(self) -> tuple[Field, Field]:
        """The network's input, and for each cell 1, 0 or `UNKNOWN`."""
        rng, labels = self._rng, np.zeros(_CELLS, np.float32)
        picture, sheet = self._turned(*self._surfaces[rng.integers(len(self._surfaces))])
        for _ in range(rng.choice(3, p=(0.45, 0.35, 0.2))):
            (blemish,) = self._turned(self._blemishes[rng.integers(len(self._blemishes))])
            picture *= np.exp(sheet * blemish * self._density(picture, sheet, 0.5, 10))
        if rng.random() < 0.45:
            (cover,) = self._turned(self._covers[rng.integers(len(self._covers))])
            cover *= sheet
            density = self._density(picture, sheet, 2.3, 16) * (10 if rng.random() < 0.08 else 1)
            picture *= 1 - cover * -np.expm1(min(density, 1) if rng.random() < 0.1 else -density)
            near = blurred(resized(cover, _CELLS), 0.6)
            labels = np.where(near > _WRITTEN_SHARE, 1, UNKNOWN * (near > 0.001)).astype(np.float32)
        return relief(self._saved(picture)), labels

    def _turned(self, *fields: Field) -> list[Field]:
        rows, columns = self._rng.choice((1, -1), 2)
        across = self._rng.random() < 0.3
        return [(one.T if across else one)[::rows, ::columns].astype(np.float32, "C") for one in fields]

    def _density(self, picture: Field, sheet: Field, least: float, most: float) -> np.float32:
        """So many times the grain of the sheet."""
        logs = np.log(resized(picture, (SIDE // 2,) * 2) + np.float32(0.01))
        detail, weights = np.abs(logs - cv2.blur(logs, (9, 9)))[::2, ::2], sheet[::4, ::4]
        grain = DEVIATIONS_PER_MAD * np.median(detail[weights >= weights.max() / 2])
        return np.float32(min((grain + 0.004) * log_uniform(self._rng, least, most), 1.2))

    def _cover(self) -> Field:
        rng = self._rng
        width, cover = log_uniform(rng, 1.5, 13).item(), np.zeros(_SHAPE, np.float32)
        while cover.mean() < _WRITTEN_SHARE:  # A stray hairline would teach it that cracks are script.
            cover, thickness = shapes.strokes(rng, self._stock, _SHAPE, width, least=0.06)
        if rng.random() < 0.3:
            cover = cover * shapes.patch(rng, _SHAPE, rng.uniform(0.3, 0.8), 70)
        if width > 2.5 and rng.random() < 0.25:  # Flaked.
            cover = cover * (1 - rng.random() * shapes.patch(rng, _SHAPE, 0.2, min(width, 6), 0.9))
        cover = np.minimum(cover * thickness ** rng.random(), 1)
        return blurred(cover, 0.3 + width * 0.3 * rng.random() ** 2).astype(np.float16)

    def _blemish(self) -> Field:
        """A change in log brightness, of about unit size: a split, smudges, pits, or mottling."""
        rng, form = self._rng, self._rng.random()
        if form < 0.45:
            count, step = rng.integers(1, 4), rng.uniform(1.5, 9)
            line = shapes.tracks(
                rng, _SHAPE, count, log_uniform(rng, 1, 6).item(), step, rng.uniform(0.05, 0.4)
            )
            line = blurred(line * np.exp(0.6 * cloud_noise(rng, _SHAPE, 12, 0.8)), rng.uniform(0.4, 2))
            lip = np.roll(blurred(line, 1.5), rng.integers(-4, 5, 2), (0, 1)) * rng.uniform(-0.5, 1)
            return np.asarray((lip - line) * rng.choice((1.2, 1.2, -1)), np.float32)
        size = log_uniform(rng, 2, 12).item()
        noise = smooth_noise(rng, _SHAPE, size, size * log_uniform(rng, 1, 5).item())
        noise += rng.uniform(0.3, 1) * cloud_noise(rng, _SHAPE, 2 * size, 0.8)
        noise /= noise.std()
        if form < 0.7:
            return np.asarray(0.4 * noise, np.float32)
        pits = np.maximum(noise - rng.uniform(0.5, 2), 0) * rng.choice((-1.2, -1.2, 1))
        return np.asarray(pits * shapes.patch(rng, _SHAPE, rng.uniform(0.2, 0.95), 50), np.float32)

    def _saved(self, picture: Field) -> Field:
        """Perhaps out of focus or compressed, and scaled so that its white is about 1."""
        rng = self._rng
        if rng.random() < 0.15:
            picture = blurred(picture, rng.uniform(0.5, 1.6))
        picture = picture / np.float32(np.sort(picture[::4, ::4], None)[-12] * rng.lognormal(0.1, 0.2) + 1e-3)
        if rng.random() < 0.25:
            pixels = np.clip(200 * picture, 0, 255).astype(np.uint8)
            _, file = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))))
            picture = np.asarray(cv2.imdecode(file, cv2.IMREAD_UNCHANGED), np.float32) / 200
        return picture

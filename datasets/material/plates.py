"""Plates composed from real fragments and real rulers, charts and labels, with known boxes."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import Cutout, Field, Pixels, Source, blend, pick, real_piece, resized
from foliolens.findings import Box
from foliolens.synthetic.noise import blurred, smooth_noise

WIDTH, HEIGHT = 1200, 900
MIN_GAP = 14
GROUNDS = {
    "black": ((5, 5, 5), (25, 25, 27), (48, 46, 46)),
    "white": ((255, 255, 255), (238, 236, 228), (215, 217, 218)),
    "coloured": ((40, 70, 140), (40, 105, 70), (140, 30, 40), (150, 185, 195), (125, 125, 130)),
}
SETTINGS = (*GROUNDS, "under glass")


def composed_plate(rng: Generator, sources: list[Source], setting: str) -> tuple[Pixels, dict[Box, str]]:
    """One to eight pieces among one to three items of furniture; each box with its file."""
    canvas, taken = ground(rng, setting), list[Box]()
    furnish(rng, canvas, taken, sources)
    count, boxes = rng.integers(1, 9), {}
    while not boxes:
        for size in sorted(rng.uniform(0.35, 0.85, count) * HEIGHT / np.sqrt(count), reverse=True):
            source = pick(rng, sources, "torn")
            laid = lay(rng, canvas, taken, real_piece(source), size, rng.uniform(-20, 20))
            boxes |= dict.fromkeys(laid, source.name)
    return photographed(rng, canvas, setting), boxes


def ground(rng: Generator, setting: str) -> Field:
    colours = GROUNDS[setting if setting in GROUNDS else rng.choice(list(GROUNDS))]
    return np.full((HEIGHT, WIDTH, 3), colours[rng.integers(len(colours))], np.float32)


def furnish(rng: Generator, canvas: Field, taken: list[Box], sources: list[Source]) -> None:
    """Lays one to three real rulers, charts and labels, where there is room."""
    furnished = [source for source in sources if source.furniture]
    for _ in range(rng.integers(1, 4)):
        source = pick(rng, furnished)
        item = source.pixels[source.furniture[rng.integers(len(source.furniture))].slices]
        lay(rng, canvas, taken, (item, np.ones(item.shape[:2])), max(item.shape) * rng.uniform(0.9, 1.4), 0)


def photographed(rng: Generator, canvas: Field, setting: str) -> Pixels:
    """In uneven light, as a JPEG."""
    if setting == "under glass":
        canvas = _under_glass(rng, canvas)
    canvas *= np.exp(0.04 * smooth_noise(rng, (HEIGHT, WIDTH), WIDTH))[..., None]
    encoded = cv2.imencode(".jpg", canvas.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 85))[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR)


def posed(rng: Generator, item: Cutout, longest: float, degrees: float) -> Cutout:
    """With its longer side that many pixels long, turned by those degrees and by any quarter turns."""
    shape = np.maximum(np.array(item[1].shape) * longest / max(item[1].shape), 1).astype(int)
    turns = rng.integers(4)
    pixels, opacity = resized(item, shape, degrees)
    return np.rot90(pixels, turns), np.rot90(opacity, turns)


def lay(
    rng: Generator, canvas: Field, taken: list[Box], item: Cutout, longest: float, degrees: float
) -> list[Box]:
    """The item's box, or nothing if there was no room."""
    pixels, opacity = posed(rng, item, longest, degrees)
    rows, columns = opacity.shape
    for _ in range(40 if rows < HEIGHT - 40 and columns < WIDTH - 40 else 0):
        box = Box(
            int(rng.integers(20, WIDTH - 20 - columns)),
            int(rng.integers(20, HEIGHT - 20 - rows)),
            columns,
            rows,
        )
        if not any(box.intersection(other).area for other in taken):
            canvas[box.slices] = blend(canvas[box.slices], pixels, opacity)
            taken.append(box.widened(MIN_GAP))
            x, y, w, h = cv2.boundingRect((opacity > 0.5).astype(np.uint8))
            return [Box(box.x + x, box.y + y, w, h)]
    return []


def _under_glass(rng: Generator, canvas: Field) -> Field:
    """A simulated pane: a green cast, a faint second image, a streak of glare and binding tape."""
    canvas = (0.92 * canvas + 0.08 * np.roll(canvas, (5, 4), (0, 1))) * np.float32((0.93, 0.98, 0.95))
    glare = np.zeros((HEIGHT // 10, WIDTH // 10), np.float32)
    top, bottom = rng.integers(WIDTH // 10, size=2).tolist()
    cv2.line(glare, (top, 0), (bottom, HEIGHT // 10), (0.22,), 14)
    canvas = blend(canvas, np.float32(255), cv2.resize(blurred(glare, 3) + 0.06, (WIDTH, HEIGHT)))
    return cv2.rectangle(
        canvas, Box(0, 0, WIDTH, HEIGHT), (165, 140, 100) if rng.random() < 0.5 else (20, 20, 20), 30
    )

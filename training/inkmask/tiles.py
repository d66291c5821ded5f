"""Training tiles: real writing with its mask, and writing laid over real and synthetic bare surfaces."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import BACKGROUND, TARGET, Field, Pixels, Source, blend, disc, pick
from foliolens.synthetic.noise import blurred, cloud_noise, smooth_noise, warped
from foliolens.synthetic.script import handwriting
from foliolens.synthetic.supports import BROWNING, SUPPORTS
from training.segmenting.drawing import as_sample, log_uniform, random_view

SIDE = 176
SHAPE = SIDE, SIDE
LIGHT, BROAD = 2, 4
"""Labels of ink that is lighter than its support, and of dark strokes at least five pixels wide."""
REAL_SHARES = {
    "page": 0.37,
    "papyrus": 0.09,
    "scroll": 0.03,
    "guessed": 0.05,
    "guessed papyrus": 0.04,
    "distant": 0.08,
    "frame": 0.05,
}
INK_ABSORPTIONS = ((1, 1, 1), (1, 0.95, 0.85), (1, 0.9, 0.7), (0.75, 1, 1.2), (0.6, 0.9, 1.2))
PAINT_ABSORPTIONS = ((0.2, 1.1, 1.1), (1.2, 0.9, 0.35), (0.8, 1.1, 0.4))


def draw_tile(rng: Generator, sources: list[Source]) -> Pixels:
    kind = rng.choice([*REAL_SHARES, "composed"], p=[*REAL_SHARES.values(), 1 - sum(REAL_SHARES.values())])
    if not any(source.kind == kind for source in sources):
        pixels, labels = _composed(rng, sources)
    else:
        pixels, labels = _view(rng, pick(rng, sources, kind))
        if rng.random() < 0.25:
            # Fades the writing, or strengthens it, unevenly.
            tone = cv2.blur(pixels, (61, 61))
            strength = np.exp(rng.uniform(-0.7, 0.2) + 0.2 * smooth_noise(rng, SHAPE, 90))
            pixels = blend(tone, pixels, strength).clip(0, 255)
        if kind == "page" and rng.random() < 0.25:
            pixels = _show_through(rng, sources, pixels, 0.6 * _contrast(pixels, labels))
        if kind != "guessed" and rng.random() < 0.2:
            texture = _view(rng, pick(rng, sources, "bare papyrus", "bare"))[0] + 1
            pixels *= (texture / texture.max((0, 1))) ** np.float32(rng.uniform(0.3, 0.8))
    if rng.random() < (0.6 if kind == "distant" else 0.06):
        pixels = _with_initial(rng, pixels, labels)
    if rng.random() < 0.3:
        pixels = _stained(rng, pixels)
    if rng.random() < (0.3 if "papyrus" in kind or kind == "composed" else 0.1):
        pixels = _holed(rng, pixels, labels)
    if rng.random() < 0.25:
        pixels = blurred(pixels, rng.uniform(0.4, 1.3))
    if rng.random() < 0.08 and not (labels == LIGHT).any():
        pixels, labels[labels == TARGET] = 255 - pixels, LIGHT
    labels[cv2.morphologyEx((labels == TARGET).astype(np.uint8), cv2.MORPH_OPEN, disc(2)) > 0] = BROAD
    return as_sample(rng, pixels, labels)


def _view(rng: Generator, source: Source) -> tuple[Field, Pixels]:
    zoom = log_uniform(rng, 0.45, 2.2) if rng.random() < 0.45 else log_uniform(rng, 0.75, 1.3)
    if source.kind in ("distant", "frame"):
        zoom = log_uniform(rng, 0.3, 1.3)
    return random_view(
        rng, source, SHAPE, zoom, rng.normal(0, 4) if rng.random() < 0.85 else rng.uniform(0, 360)
    )


def _contrast(pixels: Field, labels: Pixels) -> float:
    """The ink's optical density over the support's."""
    ink = labels == TARGET
    return float(np.log((pixels.mean() + 1) / (pixels[ink].mean() + 1))) if ink.any() else 0.1


def _composed(rng: Generator, sources: list[Source]) -> tuple[Field, Pixels]:
    kind = rng.choice(["bare papyrus", "bare", "bare page", "synthetic"], p=[0.36, 0.32, 0.17, 0.15])
    if kind == "synthetic":
        side = int(SIDE * rng.uniform(0.45, 1.2))
        pixels = cv2.resize(SUPPORTS[rng.choice(["papyrus", *SUPPORTS])](rng, (side, side)), SHAPE)
    else:
        pixels = _view(rng, pick(rng, sources, kind))[0]
    if rng.random() < (0.55 if kind == "bare papyrus" else 0.15):
        pixels = _cracked(rng, pixels)
    if rng.random() < 0.1:
        return pixels, np.zeros(SHAPE, np.uint8)
    pen = _strokes(rng, sources)
    if rng.random() < 0.25:
        pen *= smooth_noise(rng, SHAPE, 150) > 0
    roughness = float(np.std(np.log(pixels[..., 1] + 8) - np.log(cv2.blur(pixels[..., 1], (25, 25)) + 8)))
    density = log_uniform(rng, 0.1 + min(2.5 * roughness, 0.5), 1.6)
    if kind != "bare papyrus" and rng.random() < 0.4:
        pixels = _show_through(rng, sources, pixels, 0.65 * density)
    labels, hands = (pen > 0.45).astype(np.uint8), rng.random()
    if hands < 0.1:
        return _in_light_ink(rng, pixels, pen, density), labels * np.uint8(LIGHT)
    if hands < 0.35:
        # A second hand, fainter or lighter, has part of the tile to itself.
        is_second = smooth_noise(rng, SHAPE, 70, 200) > 0
        second, pen = _strokes(rng, sources) * is_second, pen * ~is_second
        labels = np.select([pen > 0.45, second > 0.45], [TARGET, LIGHT if hands < 0.2 else TARGET])
        pixels = (_in_light_ink if hands < 0.2 else _inked)(rng, pixels, second, density)
        density = max(density, log_uniform(rng, 0.6, 1.8))
    return _inked(rng, pixels, pen, density), labels.astype(np.uint8)


def _in_light_ink(rng: Generator, pixels: Field, pen: Field, density: float) -> Field:
    """Gold, silver or white, on a support that is darkened to show it."""
    ink = rng.uniform(150, 255) * np.exp(-rng.uniform(0, 0.6) * BROWNING)
    support = pixels * np.float32(min(ink.mean() * np.exp(-0.2 - density) / (pixels.mean() + 1), 1))
    return blend(support, ink.astype(np.float32), 0.9 * blurred(pen, log_uniform(rng, 0.5, 1.4)))


def _with_initial(rng: Generator, pixels: Field, labels: Pixels) -> Field:
    """Adds one to three large letters, often no darker than the writing around them, and labels them."""
    width, pen = log_uniform(rng, 5, 30), np.zeros(SHAPE, np.float32)
    for _ in range(rng.choice([1, 1, 2, 3])):
        points = rng.uniform(40, SIDE - 40, 2) + width * rng.uniform(1, 2) * rng.uniform(-2, 2, (4, 2))
        is_round = rng.random() < 0.4
        if is_round:
            radii = (width * rng.uniform(0.8, 2.5, 2)).astype(int).tolist()
            points = cv2.ellipse2Poly(
                points[0].astype(int).tolist(), radii, 0, 0, int(rng.integers(200, 500)), 10
            )
        cv2.polylines(pen, [points.astype(np.int32)], False, (1,), int(width))
    pen = warped(rng, pen, 3 * width, rng.uniform(0, 0.2) * width)
    labels[pen > 0.5] = TARGET
    support = np.broadcast_to(np.percentile(pixels[::4, ::4], 60, (0, 1)).astype(np.float32), pixels.shape)
    letter = _inked(rng, support, np.ones(SHAPE, np.float32), log_uniform(rng, 0.25, 2))
    return blend(pixels, blend(letter.mean((0, 1)), letter, np.full(SHAPE, rng.random())), blurred(pen, 0.6))


def _strokes(rng: Generator, sources: list[Source]) -> Field:
    traced = [source for source in sources if source.kind in ("page", "papyrus")]
    if traced and rng.random() < 0.7:
        labels = _view(rng, pick(rng, traced))[1]
        return (labels == TARGET).astype(np.float32)
    width = log_uniform(rng, 1.3, 16)
    pen = handwriting(
        rng, (SIDE + 120, SIDE + 120), max(width * rng.uniform(4, 9), 9), width, cursive=rng.random() < 0.4
    )
    return warped(rng, pen[40 : 40 + SIDE, :SIDE].copy(), max(width, 4), 0.08 * width)


def _inked(rng: Generator, pixels: Field, pen: Field, density: float) -> Field:
    colours = PAINT_ABSORPTIONS if rng.random() < 0.1 else INK_ABSORPTIONS
    absorption = np.array(colours[rng.integers(len(colours))], np.float32)
    flow = np.exp(rng.uniform(0.05, 0.4) * cloud_noise(rng, SHAPE, log_uniform(rng, 10, 120), 0.75))
    film = blurred(pen, log_uniform(rng, 0.5, 1.6)) * flow
    if rng.random() < 0.3:
        flakes = smooth_noise(rng, SHAPE, rng.uniform(1.5, 4), rng.uniform(2, 12))
        film *= np.clip(rng.uniform(1, 1.6) + 0.6 * flakes, 0.15, 1)
    if rng.random() < 0.25:
        # Carbon lies on the surface and hides its colour, so on a dark support it is greyer more than darker.
        ink = np.full(3, pixels.mean() * np.exp(-density), np.float32)
        return blend(pixels, ink, np.clip(film * 0.85, 0, 1))
    return pixels * np.exp(-density * film[..., None] * absorption)


def _show_through(rng: Generator, sources: list[Source], pixels: Field, limit: float) -> Field:
    behind = blurred(_strokes(rng, sources)[:, ::-1].copy(), rng.uniform(1.1, 3.2))
    behind *= np.exp(0.25 * cloud_noise(rng, SHAPE, 40, 0.85))
    return pixels * np.exp(-np.float32(limit * rng.uniform(0.25, 0.9)) * behind[..., None] * BROWNING)


def _cracked(rng: Generator, pixels: Field) -> Field:
    """Adds dark fibres, folds and cracks, which run on for longer than any stroke."""
    lines = np.zeros(SHAPE, np.float32)
    for _ in range(rng.integers(1, 9)):
        angle = rng.choice([0, 0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.04)
        reach = rng.uniform(40, 250) * np.array([np.cos(angle), np.sin(angle)])
        centre = rng.uniform(0, SIDE, 2)
        ends = np.array([centre - reach, centre + reach], np.int32)
        cv2.polylines(lines, [ends], False, (rng.uniform(0.1, 0.6),), int(rng.integers(1, 4)))
    lines = blurred(warped(rng, lines, rng.uniform(12, 70), rng.uniform(0.4, 2)), rng.uniform(0.5, 1.4))
    return pixels * np.exp(
        -(lines * np.clip(1 + 0.5 * smooth_noise(rng, SHAPE, 20), 0, 2))[..., None] * BROWNING
    )


def _stained(rng: Generator, pixels: Field) -> Field:
    cloud = cloud_noise(rng, SHAPE, log_uniform(rng, 50, 250), rng.uniform(0.35, 0.6))
    stain = np.clip((cloud - rng.uniform(0, 1.3)) * log_uniform(rng, 0.7, 10), 0, 1)
    return pixels * np.exp(-np.float32(log_uniform(rng, 0.1, 0.8)) * stain[..., None] * BROWNING)


def _holed(rng: Generator, pixels: Field, labels: Pixels) -> Field:
    """Shows a plain ground beyond an edge or through holes, and clears the labels there."""
    is_dark = rng.random() < 0.4
    gaps = cloud_noise(rng, SHAPE, 200 if is_dark else log_uniform(rng, 40, 200), 0.45)
    if not is_dark:
        gaps = 0.8 * gaps + 0.6 * smooth_noise(rng, SHAPE, 90, 12)
    if rng.random() < 0.5:
        # Loose fibres reach out from the edge.
        gaps += rng.uniform(0.1, 0.4) * smooth_noise(rng, SHAPE, rng.uniform(2, 8), rng.uniform(15, 60))
    gaps = (gaps > rng.uniform(-0.5, 1.4)).astype(np.float32)
    labels[gaps > 0] = BACKGROUND
    ground = rng.uniform(0, 55) if is_dark else rng.uniform(170, 255) + rng.normal(0, 8, 3)
    shadow = 1 - rng.uniform(0, 0.6) * blurred(np.roll(1 - gaps, rng.integers(-4, 5, 2), (0, 1)), 2)
    return blend(pixels, np.float32(ground) * shadow[..., None], blurred(gaps, 0.8))

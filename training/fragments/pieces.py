"""Pieces to lay on a plate: real ones, and real surfaces cut to new outlines."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.material.pixels import BACKGROUND, Cutout, Field, Source, blend, pick, real_piece, resized
from foliolens.findings import Box
from foliolens.synthetic.noise import Shape, blurred, cloud_noise, smooth_noise
from foliolens.synthetic.script import handwriting
from foliolens.synthetic.supports import BROWNING, SUPPORTS, cut_outline, torn_outline
from training.segmenting.drawing import log_uniform, random_view

LEAF_YELLOWING = np.array([0, 0.9, 3.5], np.float32)


def draw_piece(rng: Generator, sources: list[Source], shape: Shape, *, sheet: bool = False) -> Cutout:
    kind = "sheet" if sheet else rng.choice(["real", "torn", "sheet", "cut"], p=[0.22, 0.36, 0.24, 0.18])
    if kind == "real":
        pixels, opacity = real_piece(pick(rng, sources, "torn", "sheet"))
    else:
        pixels, opacity = draw_surface(rng, sources, shape)
        if kind == "sheet":
            pixels = draw_page(rng, sources, shape) if rng.random() < 0.75 and min(shape) > 70 else pixels
            opacity = cut_outline(rng, shape, log_uniform(rng, 0.2, 3)).astype(np.float32)
        elif kind == "cut":
            opacity = _plain_outline(rng, shape)
        else:
            opacity *= torn_outline(rng, shape, fibrous=rng.random() < 0.55, damage=rng.uniform(0.5, 2.3))
        if kind == "torn" and rng.random() < 0.3:
            opacity *= smooth_noise(rng, shape, log_uniform(rng, 2, 12), rng.uniform(1.5, 4)) < rng.uniform(
                0.8, 2
            )
        if kind != "cut":
            rim = 1 - blurred(opacity, rng.uniform(1, 5))
            pixels = pixels * np.exp(-np.float32(rng.uniform(0, 0.9) ** 2) * rim[..., None] * BROWNING)
    if rng.random() < 0.3:
        browning = rng.uniform(0, 1.1) + rng.uniform(0, 0.25) * cloud_noise(rng, opacity.shape, 120)
        pixels = np.minimum(pixels * np.exp(-browning[..., None] * BROWNING), 255)
    pixels = _fringed(rng, pixels, opacity) if rng.random() < 0.1 else pixels
    return resized((pixels, opacity), shape, rng.normal(0, 0.7) if sheet else any_slant(rng))


def draw_scrap(rng: Generator, sources: list[Source], length: int) -> Cutout:
    """A few words cut square out of a pale page, which must be told from a label by its writing."""
    shape = max(int(length / log_uniform(rng, 1, 4)), 8), length
    source = pick(rng, [one for one in sources if one.name.startswith(("paper", "parchment"))], "crop")
    pixels = random_view(rng, source, shape, log_uniform(rng, 0.2, 0.8))[0]
    pixels = np.minimum(pixels * np.float32(rng.uniform(190, 245) / (np.percentile(pixels, 75) + 1)), 255)
    return resized((pixels, cut_outline(rng, shape, rng.uniform(0, 4))), shape, any_slant(rng))


def draw_tissue(rng: Generator, length: int) -> Cutout:
    """A hinge or a patch, through which the ground shows."""
    shape = length, int(rng.integers(4, 14) if rng.random() < 0.7 else log_uniform(rng, 10, 45))
    tone = rng.uniform(170, 240) * np.exp(-rng.uniform(0, 0.15) * BROWNING)
    opacity = rng.uniform(0.12, 0.45) * np.exp(rng.uniform(0, 0.2) * smooth_noise(rng, shape, 1.5))
    hinge = resized((np.broadcast_to(tone, (*shape, 3)), opacity), shape, any_slant(rng))
    return (hinge[0].swapaxes(0, 1), hinge[1].T) if rng.random() < 0.3 else hinge


def any_slant(rng: Generator) -> float:
    """In degrees. One rule for pieces and furniture, so that the slant tells nothing."""
    return float(np.clip(rng.normal(0, rng.choice([0, 0, 1, 1, 6, 25])), -45, 45))


def _plain_outline(rng: Generator, shape: Shape) -> Field:
    """A rectangle, an oval or a polygon, as where a piece was cut out of its photograph."""
    if rng.random() < 0.5:
        return np.ones(shape, np.float32)
    corners, roughness = (
        (60, 0.0) if rng.random() < 0.3 else (int(rng.integers(5, 40)), rng.uniform(0.1, 0.4))
    )
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.random()
    reach = 1 - roughness * rng.random((corners, 1))
    points = (1 + reach * np.column_stack([np.cos(angles), np.sin(angles)])) * shape[::-1] / 2
    return cv2.fillPoly(np.zeros(shape, np.float32), [points.astype(np.int32)], (1,))


def _fringed(rng: Generator, pixels: Field, opacity: Field) -> Field:
    """With a trace of the white ground from which it was cut out."""
    edge = 1 - blurred(np.pad(opacity, 4), rng.uniform(0.6, 2))[4:-4, 4:-4]
    return blend(pixels, np.full(3, 250, np.float32), np.minimum(rng.uniform(0.7, 3) * edge, 1))


def draw_strip(rng: Generator, sources: list[Source], length: int) -> Cutout:
    """A palm leaf or a narrow scrap, which has a ruler's shape and must be told from one by its surface."""
    shape = max(int(length / log_uniform(rng, 3.5, 17)), 3), length
    rows, columns = large = 3 * shape[0], 3 * length
    pixels = draw_surface(rng, sources, large, least_zoom=log_uniform(rng, 0.1, 0.8))[0]
    is_leaf = rng.random() < 0.65
    leaves = [source for source in sources if source.kind == "crop" and "palm_leaf" in source.name]
    is_real = is_leaf and rng.random() < 0.5
    if is_real:
        leaf = pick(rng, leaves)
        pixels = random_view(rng, leaf, large, max(rows / len(leaf.pixels) * rng.uniform(0.8, 1.5), 0.1))[0]
    outline = cut_outline(rng, large, 8 * rng.random()) if is_leaf else torn_outline(rng, large, fibrous=True)
    opacity = outline.astype(np.float32)
    if is_leaf and rng.random() < (0.3 if is_real else 0.75):
        tone = np.float32(rng.uniform(70, 220)) * np.exp(-rng.uniform(0.1, 0.6) * LEAF_YELLOWING)
        # Incised writing is finer and fainter than most, and leaves the ends bare.
        pixels = tone * (pixels / (np.percentile(pixels[::4, ::4], 65, (0, 1)) + 1)) ** rng.uniform(0.3, 1)
        margin = int(rows * rng.uniform(0, 1.2)) + 1
        pixels[:, :margin] = pixels[:, -margin:] = tone
        stains = 0.15 * smooth_noise(rng, large, rows, 2 * rows) + 1 - blurred(opacity, 2)
        pixels = np.minimum(pixels * np.exp(-np.float32(rng.random()) * stains[..., None] * BROWNING), 255)
    if is_leaf:
        radius = int(rows * rng.uniform(0.05, 0.17)) + 1
        for along in (rng.uniform(0.2, 0.4), rng.uniform(0.6, 0.8))[: rng.integers(3)]:
            # A string hole shows the ground, or that of the photograph from which the leaf was cut.
            plane, value = (opacity, (0,)) if rng.random() < 0.7 else (pixels, (245, 245, 245))
            cv2.circle(plane, (int(along * columns), rows // 2), radius, value, cv2.FILLED)
    pixels = _fringed(rng, pixels, opacity) if rng.random() < 0.3 else pixels
    strip = resized((pixels, opacity), shape, any_slant(rng))
    return (strip[0].swapaxes(0, 1), strip[1].T) if rng.random() < 0.4 else strip


def draw_page(rng: Generator, sources: list[Source], shape: Shape) -> Field:
    """Blocks of real writing between bare margins, sometimes with a picture or the shadow of a gutter."""
    rows, columns = shape
    is_print = min(shape) > 200 and rng.random() < 0.2
    written = _newsprint(rng, shape) if is_print else draw_surface(rng, sources, shape)[0]
    tone = np.percentile(written[::4, ::4], 75, axis=(0, 1)).astype(np.float32)
    if rng.random() < 0.35:
        white = np.float32(rng.uniform(225, 262))
        written, tone = written * (white / (tone + 1)), np.full(3, white)
    bare = tone * np.exp(np.float32(rng.uniform(0, 0.04)) * cloud_noise(rng, shape, 100))[..., None]
    block = np.zeros(shape, np.float32)
    left, top, right, bottom = rng.uniform(0.03, 0.22, 4) + np.array([0, 0, 0, 0.5 * (rng.random() < 0.25)])
    block[int(top * rows) : int((1 - bottom) * rows), int(left * columns) : int((1 - right) * columns)] = 1
    if rng.random() < 0.35:
        block[:, int(0.47 * columns) : int(0.53 * columns)] = 0
    page = blend(bare, written, blurred(block, 1.5) * (rng.random() < 0.93))
    if rng.random() < 0.12:
        pitch, rule = int(rng.integers(6, 22)), 1 - rng.uniform(0.05, 0.4) * rng.uniform(0.4, 1, 3)
        page[pitch::pitch] *= rule
        page[:, 2 * pitch :: pitch if rng.random() < 0.3 else columns] *= rule
    if rng.random() < 0.25:
        height, width = (int(size * rng.uniform(0.1, 0.5)) for size in shape)
        box = Box(int(rng.uniform(0.1, 0.4) * columns), int(rng.uniform(0.1, 0.4) * rows), width, height)
        paints = rng.uniform(20, 220, (5, 3 if rng.random() < 0.65 else 1)).astype(np.float32)
        areas = np.clip(2.5 + 1.3 * cloud_noise(rng, (height, width), 25, 0.8), 0, 4).astype(int)
        page[box.slices] = blurred(paints[areas] * np.ones(3, np.float32), 0.6)
    if rng.random() < 0.35:
        from_gutter = np.abs(np.arange(columns, dtype=np.float32) - columns * rng.choice([0, 0.05, 0.1, 0.5]))
        page *= (1 - rng.uniform(0.2, 0.65) * np.exp(-from_gutter / log_uniform(rng, 1.5, 20)))[:, None]
    return np.minimum(page, 255).astype(np.float32)


def _newsprint(rng: Generator, shape: Shape) -> Field:
    """Columns of type too small to read, with rules, headlines and boxes."""
    rows, columns = shape
    ink = np.clip(rng.uniform(0.2, 0.45) + rng.uniform(0.05, 0.2) * smooth_noise(rng, shape, 1), 0, 1)
    ink[:: int(rng.integers(2, 5))] *= rng.uniform(0.2, 1)
    pitch = columns // int(rng.integers(2, 9)) + 1
    ink[:, 1::pitch], ink[:, 2::pitch], ink[:, ::pitch] = 0, rng.uniform(0, 0.7), 0
    if rng.random() < 0.4:
        ink[: rows // 8 + 1] = _display(rng, ink[: rows // 8 + 1])
    for _ in range(rng.integers(30)):
        left, top = pitch * int(rng.integers(columns // pitch + 1)), int(rng.integers(rows))
        box = Box(left, top, pitch * int(rng.choice([1, 1, 2, 3])), int(log_uniform(rng, 3, 70)))
        if (part := ink[box.slices]).size:
            part[:] = (
                0.85 * (smooth_noise(rng, part.shape, 5) > 0) if rng.random() < 0.15 else _display(rng, part)
            )
            if rng.random() < 0.5:
                cv2.rectangle(ink, box, (0.7,), int(rng.integers(1, 3)))
    tone = rng.uniform(150, 255) * np.exp(-rng.choice([0, 0, 0.15]) * np.array([0, 0.5, 1.5]))
    return (tone * (1 - ink[..., None])).astype(np.float32)


def _display(rng: Generator, space: Field) -> Field:
    """Lines of large type to fill this space."""
    ink, foot = np.zeros(space.shape, np.uint8), 0
    while (foot := foot + (size := int(log_uniform(rng, 4, 24))) + 2) < len(ink):
        words = "".join(rng.choice(list("ABEHMNRSTaeghnorst   "), space.shape[1] // size + 1))
        cv2.putText(
            ink, words, (size, foot), int(rng.integers(5)), size / 26, (220,), size // 8 + 1, cv2.LINE_AA
        )
    return ink / np.float32(255)


def draw_surface(rng: Generator, sources: list[Source], shape: Shape, least_zoom: float = 0.16) -> Cutout:
    if rng.random() < 0.05:
        pixels = SUPPORTS[rng.choice(list(SUPPORTS))](rng, shape)
        size = rng.uniform(4, 14)
        pen = handwriting(rng, shape, size, size / 7, cursive=rng.random() < 0.5) * (rng.random() < 0.7)
        return pixels * (1 - 0.75 * pen[..., None]), np.ones(shape, np.float32)
    source = pick(rng, sources, "crop")
    zoom = max(np.sqrt(shape[0] * shape[1] / source.labels.size) * log_uniform(rng, 0.55, 2.2), least_zoom)
    pixels, labels = random_view(rng, source, shape, zoom)
    return pixels, (labels != BACKGROUND).astype(np.float32)

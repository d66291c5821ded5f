"""Rulers, charts, labels and footers of many more designs than any collection owns.

They share their colours with the supports, so that the network must go by what is printed on them.
"""

import string
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from datasets.material.pixels import Field, Pixels, Source, pick
from foliolens.synthetic.furniture import CARD_COLOURS, CHART_COLOURS, colour_chart, ruler
from foliolens.synthetic.noise import smooth_noise
from foliolens.synthetic.supports import BROWNING
from training.fragments.pieces import Cutout
from training.segmenting.drawing import log_uniform

Colour = tuple[int, ...]

DETAIL = 3
"""Items are drawn this many times larger than a plate shows them."""
WARM_CARDS = ((235, 205, 60), (250, 235, 130), (215, 180, 125), (180, 135, 85), (245, 238, 205))
KINDS = {
    "ruler": 0.23,
    "tape": 0.08,
    "blocks": 0.07,
    "chart": 0.1,
    "label": 0.25,
    "footer": 0.04,
    "target": 0.12,
    "real": 0.11,
}


def draw_furniture(rng: Generator, sources: list[Source], side: int) -> Cutout:
    """One level item for a plate of this side."""
    furnished = [source for source in sources if source.furniture]
    kind = rng.choice(list(KINDS), p=list(KINDS.values()))
    if kind in ("label", "tape"):
        length = side * log_uniform(rng, 0.07, 0.45)
        width = max(length / log_uniform(rng, 1.4, 7), 7)
    elif kind == "footer":
        length = side * rng.uniform(0.3, 1)
        width = max(length / log_uniform(rng, 10, 25), 6)
    elif kind == "chart":
        length = side * log_uniform(rng, 0.1, 0.8)
        width = np.clip(length / log_uniform(rng, 1.1, 12), 7, 0.28 * side)
    else:
        length = side * log_uniform(rng, 0.16, 1.1)
        width = np.clip(length / log_uniform(rng, 2.5 if kind == "target" else 4, 22), 5, 0.2 * side)
    if kind == "real" and furnished:
        source = pick(rng, furnished)
        pixels = source.pixels[source.furniture[rng.integers(len(source.furniture))].slices]
        pixels = np.rot90(pixels) if pixels.shape[0] > pixels.shape[1] else pixels
        width = np.clip(length * pixels.shape[0] / pixels.shape[1] * rng.uniform(0.8, 1.5), 5, 0.3 * side)
    else:
        makers = {"ruler": _ruler, "blocks": _blocks, "chart": _chart, "label": _label, "footer": _footer}
        makers |= {"tape": _tape}
        pixels = makers.get(kind, _target)(rng, DETAIL * int(length), DETAIL * int(width))
    item = _worn(rng, _reduced(pixels, int(length), int(width)))
    opacity = np.ones(item.shape[:2], np.float32)
    if kind in ("ruler", "blocks") and length < side / 2 and rng.random() < 0.1:
        return _set_square(item)
    if kind == "ruler" and rng.random() < 0.1:
        # Clear plastic: the print hides more of the ground than the body does.
        opacity = np.clip(0.55 + np.abs(item - np.median(item, (0, 1))).mean(2) / 100, 0, 1)
    if kind == "tape":
        opacity *= rng.uniform(0.65, 1)
        for row, (left, right) in zip(
            opacity, rng.integers(rng.integers(1, 4), size=(len(item), 2)), strict=True
        ):
            row[:left] = row[len(row) - right :] = 0
    return item, opacity


def draw_footer(rng: Generator, length: int, width: int) -> Field:
    return _reduced(_footer(rng, DETAIL * length, DETAIL * width), length, width)


def draw_caption(rng: Generator, length: int, width: int) -> Field:
    """The opacity of a line that is printed straight on the ground."""
    card = np.zeros((DETAIL * width, DETAIL * length, 3), np.uint8)
    _write_lines(rng, card, (255, 255, 255), 1, 0.8)
    return _reduced(card, length, width)[..., 0] / 255


def _ruler(rng: Generator, length: int, width: int) -> Pixels:
    if rng.random() < 0.1:
        return ruler(rng, length, width)
    # Too narrow to show its ticks, a wooden ruler would be a palm leaf.
    card, ink = _card(rng, length, width, warm=0.45 if width >= 8 * DETAIL else 0)
    pitch, per_unit = max(width * log_uniform(rng, 0.05, 0.5), 2.5), int(rng.choice([2, 4, 5, 5, 10, 10]))
    short = rng.uniform(0.12, 0.4)
    tall, thickness = short * rng.uniform(1.2, 2), int(np.clip(pitch * rng.uniform(0.08, 0.4), 1, 4))
    both_edges, figures = rng.random() < 0.25, rng.random() < 0.65
    size, margin = width * rng.uniform(0.22, 0.42), rng.uniform(0, 0.6) * width
    for index, x in enumerate(np.arange(margin, length - margin, pitch).astype(int).tolist()):
        is_unit = index % per_unit == 0
        reach = int(width * (tall if is_unit else short) * (0.7 if both_edges else 1))
        card[:reach, x : x + thickness] = ink
        if both_edges:
            card[width - reach :, x : x + thickness] = ink
        if figures and is_unit and pitch * per_unit > 1.3 * size:
            foot = 0.5 * (width + size) if both_edges else 0.9 * width
            _write(card, str(index // per_unit), x - size / 3, foot, size, ink)
    return _framed(rng, card, ink)


def _blocks(rng: Generator, length: int, width: int) -> Pixels:
    """A scale bar of dark and light blocks, in one row or chequered."""
    card, ink = _card(rng, length, width)
    if rng.random() < 0.6:
        card[:], ink = int(rng.integers(225, 256)), (int(rng.integers(30)),) * 3
    rows = int(rng.choice([1, 1, 2, 3]))
    pitches = max(width * log_uniform(rng, 0.4, 3), 6) / rng.choice([1, 1, 1, 2], rows)
    for row, (band, pitch) in enumerate(zip(np.array_split(card, rows), pitches, strict=True)):
        band[:, (np.arange(length) // pitch + row) % 2 == 0] = ink
    return _framed(rng, card, ink)


def _chart(rng: Generator, length: int, width: int) -> Pixels:
    if rng.random() < 0.25:
        return colour_chart(rng, length, width)
    card, _ = _card(rng, length, width, warm=0.05)
    rows = int(np.clip(rng.uniform(0.6, 6) * width / length + rng.uniform(0.6, 1.6), 1, 6))
    count = int(np.clip(rows * length / width * log_uniform(rng, 0.13, 1.8), 3, 36))
    border, gap = int(width * rng.choice([0, 0.04, 0.15])), rng.choice([0, 0, 0.1, 0.25])
    xs, ys = np.linspace(border, length - border, count + 1), np.linspace(border, width - border, rows + 1)
    inset = gap * min(xs[1] - xs[0], ys[1] - ys[0]) / 2
    for row in range(rows):
        for column, colour in enumerate(_patch_colours(rng, count)):
            top, bottom = int(ys[row] + inset), int(ys[row + 1] - inset)
            card[top:bottom, int(xs[column] + inset) : int(xs[column + 1] - inset)] = colour
    return card


def _patch_colours(rng: Generator, count: int) -> np.ndarray:
    greys = np.linspace([250] * 3, [15] * 3, count)[:: rng.choice([-1, 1])]
    hues = rng.uniform(0, 255, (count, 3))
    if rng.random() < 0.5:
        hues = np.resize(rng.permutation(np.array(CHART_COLOURS)), (count, 3))
    hues = hues + rng.uniform(0, 0.7) ** 2 * (rng.uniform(80, 255) - hues)
    is_grey = np.roll(np.arange(count) < count * rng.choice([0, 0, 0, 0.5, 1]), rng.integers(count))
    return np.where(is_grey[:, None], greys, hues)


def _label(rng: Generator, length: int, width: int) -> Pixels:
    card, ink = _card(rng, length, width, warm=0.3)
    if rng.random() < 0.2:
        card[:], ink = rng.uniform(15, 110) * np.exp(-rng.uniform(0, 0.6) * BROWNING), (225, 225, 215)
    lines = min(int(rng.choice([1, 1, 1, 2, 2, 3, 4])), width // 18)
    _write_lines(rng, card, ink, max(lines, 1), log_uniform(rng, 0.15 if lines < 2 else 0.3, 0.75))
    if rng.random() < 0.08:
        bars = card[int(0.55 * width) : int(0.9 * width), length // 10 : -length // 10]
        bars[:, np.repeat(rng.random(length) < 0.5, 2)[: bars.shape[1]]] = ink
    return _framed(rng, card, ink)


def _tape(rng: Generator, length: int, width: int) -> Pixels:
    return _card(rng, length, width, warm=0.6)[0]


def _footer(rng: Generator, length: int, width: int) -> Pixels:
    """A band with a credit line, and often an emblem."""
    card, ink = _card(rng, length, width)
    _write_lines(rng, card, ink, int(rng.choice([1, 1, 2])), rng.uniform(0.25, 0.7))
    for x in (width, length - width):
        if rng.random() < 0.3:
            cv2.circle(card, (x, width // 2), width // 3, rng.uniform(0, 200, 3).tolist(), cv2.FILLED)
    return card


def _target(rng: Generator, length: int, width: int) -> Pixels:
    """Bands of scales, patches and print, side by side or on one mount."""
    card, ink = _card(rng, length, width, warm=0.1)
    inside = card
    if rng.random() < 0.5:
        card[:] = rng.uniform(20, 200) + rng.normal(0, 4, 3).clip(-15, 15)
        across, along = int(width * rng.uniform(0.05, 0.25)), int(width * rng.uniform(0.1, 0.9))
        inside = card[across : width - across, along : length - along]
        if rng.random() < 0.5:
            card[: across * 2 // 3, :: int(rng.integers(3, 9))] = ink
    makers = rng.permutation(np.array([_chart, _ruler, rng.choice([_chart, _chart, _blocks, _label])]))
    count = int(np.clip(len(inside) // 9, 1, rng.integers(1, 4)))
    for band, make in zip(np.array_split(inside, count), makers if count > 1 else [_chart], strict=False):
        band[:] = make(rng, band.shape[1], len(band))
    if rng.random() < 0.3:
        left = int(rng.uniform(0, 0.8) * inside.shape[1])
        inset = inside[:, left : left + int(length * rng.uniform(0.08, 0.25))]
        inset[:] = _label(rng, inset.shape[1], len(inset))
    return card


def _card(rng: Generator, length: int, width: int, warm: float = 0.1) -> tuple[Pixels, Colour]:
    """A blank, and a colour that shows on it."""
    colours = WARM_CARDS if rng.random() < warm else (*CARD_COLOURS, (255, 255, 255), (52, 48, 44))
    colour = np.array(colours[rng.integers(len(colours))]) + rng.normal(0, rng.choice([0, 4, 10]), 3)
    colour = rng.uniform(0, 255, 3) if rng.random() < 0.08 else colour.clip(0, 255)
    ink = np.full(3, rng.uniform(0, 60) if colour.mean() > 105 else rng.uniform(150, 255))
    if rng.random() < 0.1:
        ink[rng.choice([0, 2])] = 170
    card = np.tile(colour.astype(np.uint8), width * length).reshape(width, length, 3)
    return card, tuple(ink.astype(int).tolist())


def _framed(rng: Generator, card: Pixels, ink: Colour) -> Pixels:
    if rng.random() < 0.3:
        inset = int(rng.choice([0, 0, 3]))
        corner = card.shape[1] - 1 - inset, len(card) - 1 - inset
        cv2.rectangle(card, (inset, inset), corner, ink, int(rng.integers(1, 4)))
    return card


def _write_lines(rng: Generator, card: Pixels, ink: Colour, lines: int, share: float) -> None:
    """Random words, `share` of a line's pitch tall."""
    width, length = card.shape[:2]
    size = max(share * width / lines, 5)
    pitch = min(size * rng.uniform(1.3, 2), width / lines)
    top, left = (width - lines * pitch) * rng.choice([0.5, rng.random()]), length * rng.uniform(0.02, 0.15)
    letters = rng.choice([string.ascii_uppercase, string.ascii_lowercase, string.ascii_letters])
    characters, use_pillow = list(letters + string.digits + "      ../-"), rng.random() < 0.5
    for line in range(lines):
        count = max(int(min(1.25 * (length - left) / size, 90) * rng.uniform(0.25, 1)), 2)
        words, foot = "".join(rng.choice(characters, count)), top + line * pitch + (pitch + size) / 2
        if use_pillow:
            image = Image.fromarray(card)
            ImageDraw.Draw(image).text((left, foot), words, ink, _font(int(1.3 * size)), anchor="ls")
            card[:] = np.asarray(image)
        else:
            _write(card, words, left, foot, size, ink, int(rng.choice([0, 2, 3, 4, 7])))


def _write(card: Pixels, text: str, x: float, y: float, size: float, ink: Colour, face: int = 0) -> None:
    cv2.putText(card, text, (int(x), int(y)), face, max(size, 4) / 22, ink, int(size / 12) + 1, cv2.LINE_AA)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _reduced(pixels: Pixels, length: int, width: int) -> Field:
    small = cv2.resize(np.ascontiguousarray(pixels), (length, width), interpolation=cv2.INTER_AREA)
    return small.astype(np.float32)


def _worn(rng: Generator, item: Field) -> Field:
    """As drawn, or as photographed: duller, unevenly lit, with the grain of wood or steel."""
    if rng.random() < 0.4:
        return item
    shape = item.shape[0], item.shape[1]
    grain = rng.uniform(0, 0.04) * smooth_noise(rng, shape, 30)
    grain += rng.uniform(0, 0.2) ** 2 * smooth_noise(rng, shape, 1.5, log_uniform(rng, 1.5, 80))
    gains = rng.uniform(0.65, 1) * np.exp(rng.normal(0, 0.03, 3))
    return np.minimum(item * gains * np.exp(grain)[..., None] + rng.uniform(0, 25), 255).astype(np.float32)


def _set_square(arm: Field) -> Cutout:
    width, length = arm.shape[:2]
    pixels, opacity = np.zeros((length, length, 3), np.float32), np.zeros((length, length), np.float32)
    pixels[:width], pixels[:, :width] = arm, arm.swapaxes(0, 1)
    opacity[:width] = opacity[:, :width] = 1
    return pixels, opacity

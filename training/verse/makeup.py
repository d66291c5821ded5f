"""Makes up a labelled synthetic page from columns."""

from random import Random

import cv2
import numpy as np

from foliolens.imaging.picture import Pixels
from training.verse.column import Column, House, Mark
from training.verse.poems import VERSE_MATTER
from training.verse.prose import MATTER
from training.verse.typefaces import Typefaces
from training.verse.wording import Language, Writer

SIDE = 1536
BODY_PITCH = 18
_LANGUAGE_SHARES = {"english": 0.76, "german": 0.18, "french": 0.06}
_ALL_MATTER = MATTER | VERSE_MATTER


def make_up(seed: int, faces: Typefaces, languages: dict[str, Language]) -> tuple[Pixels, list[Mark]]:
    """Clean ink, `SIDE` pixels square, and its marks."""
    house = _house_style(Random(seed), faces, languages)
    rng = house.rng
    ems = (
        rng.uniform(32, 52) if house.chance(0.12) else rng.choice([rng.uniform(14, 21), rng.uniform(17, 31)])
    )
    gutter = int(house.size * rng.choice([0.3, 0.5, 0.7, 1, 1, 1.5, 2.5]))
    rule, alone = rng.choice([0, 1, 1, 2, 2, 3]), house.chance(0.08)
    ink, marks = np.zeros((SIDE, SIDE), np.uint8), []
    left = rng.choice([4, 4, rng.randint(10, 150)])
    if house.chance(0.15):
        ink[:, : left // 2] = 255
    while (room := SIDE - left) > 14 * house.size * house.stretch:
        width = min(int(ems * house.size * house.stretch * (2 if house.chance(0.06) else 1)), room)
        top = rng.choice([0, 0, rng.randint(0, 120)])
        height = SIDE - top - rng.choice([0, 0, rng.randint(0, 120)])
        column, own = _fill(Column(house, width), height)
        ink[top : top + height, left : left + width] = column
        marks += [mark.moved(left, top) for mark in own]
        left += width + gutter + (rng.randint(100, 300) if alone else 0)
        ink[top : top + height, left - gutter // 2 - 1 : left - gutter // 2 - 1 + rule] = rng.randint(90, 255)
    return ink, marks


def _house_style(rng: Random, faces: Typefaces, languages: dict[str, Language]) -> House:
    [language] = rng.choices(list(_LANGUAGE_SHARES), list(_LANGUAGE_SHARES.values()))
    gothic = language == "german" and rng.random() < 0.9
    leading = rng.choice([0.95, 1.0, 1.0, 1.05, 1.1, 1.2, rng.uniform(1.1, 1.4)])
    return House(
        rng,
        Writer(languages[language], rng),
        face=rng.choice(faces.blackletter if gothic else faces.roman),
        display=faces.blackletter if gothic and rng.random() < 0.7 else faces.display,
        size=BODY_PITCH / leading,
        leading=leading,
        stretch=rng.uniform(0.75, 1.05) if gothic else rng.uniform(0.88, 1.3),
        word_space=rng.uniform(0.25, 0.48),
        air=rng.choice([0, 0.3, 0.6, 1, 1.6]),
    )


def _fill(column: Column, height: int) -> tuple[Pixels, list[Mark]]:
    house = column.house
    while column.height() < height:
        [matter] = house.rng.choices(list(_ALL_MATTER), list(_ALL_MATTER.values()))
        if column.width > 36 * house.size and house.chance(0.25):
            halves = [Column(house, column.width // 2 - 8) for _ in range(2)]
            for half in halves:
                matter(half)
            column.beside(halves)
        elif house.chance(0.07):
            border = int(house.size * house.rng.uniform(0.8, 1.8))
            inner = Column(house, column.width - 2 * border)
            matter(inner)
            column.add(*_framed(inner, border))
        else:
            matter(column)
        if house.chance(0.6):
            column.divider()
        elif matter in VERSE_MATTER:
            column.heading()
    ink, marks = column.finish()
    cut = [mark._replace(box=mark.box.clipped(column.width, height)) for mark in marks]
    return ink[:height], [mark for mark in cut if mark.box.area]


def _framed(inner: Column, border: int) -> tuple[Pixels, list[Mark]]:
    """Inside a plain rule or a border of ornaments."""
    rng = inner.house.rng
    ink, marks = inner.finish()
    framed = np.pad(ink, border)
    edge = np.zeros_like(framed)
    cv2.rectangle(edge, (4, 4), (edge.shape[1] - 5, edge.shape[0] - 5), 255, rng.randint(1, 9))
    if inner.house.chance(0.5):
        period = rng.randint(6, 16)
        rows, columns = np.ogrid[: edge.shape[0], : edge.shape[1]]
        edge[(rows + columns) % period < period // 3] = 0
    return np.maximum(framed, edge), [mark.moved(border, border) for mark in marks]

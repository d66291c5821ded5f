"""A generated newspaper page with two poems among prose, notices and prices."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from foliolens.findings import Box
from foliolens.imaging.picture import Pixels
from foliolens.synthetic.typesetting import Face, Galley, Style, text

WIDTH, HEIGHT = 1400, 1700
_MARGIN, _GUTTER, _COLUMNS, _HEAD = 50, 20, 3, 150
_TYPE_SIZE, _LEADING = 19, 1.08

POEMS = {
    "THE FERRY AT DUSK.": """\
The lamps are lit along the quay,
  The tide is running slow;
And one by one, from out the sea,
  The weary trawlers go.

The ferryman has shipped his oar,
  And hums a harvest tune;
He sees, above the farther shore,
  The rising of the moon.

O carry me across the stream,
  Before the light is gone,
To where the kitchen windows gleam,
  And supper's coming on.""",
    "FIRST FROST.": """\
The orchard wears a coat of white,
The pump has frozen in the night;
The sparrows quarrel by the door,
And ask for crumbs, and then for more.

But heap the logs, and draw the chair,
There's bread enough, and some to spare;
Let winter whistle as he will,
The hearth is warm and merry still.""",
}
_SENTENCES = (
    "The council met on Tuesday evening to consider the repair of the lower bridge.",
    "A large number of farmers attended the market, although the roads were heavy with rain.",
    "It is understood that the new school house will be ready before the end of the autumn.",
    "The steamer arrived some hours late, having been detained by fog at the mouth of the river.",
    "Several letters on the subject have reached this office, and will appear in their turn.",
    "No damage was done beyond the loss of a few fences.",
    "The committee reported that the accounts had been examined and found correct.",
    "Those who remember the flood of former years say that the water never stood so high.",
    "After some discussion the question was laid over until the next meeting.",
    "The harvest in the upper valley promises to be the best for many seasons.",
)
_HEADINGS = ("TOWN AFFAIRS.", "THE RIVER.", "FROM THE COUNTY.", "LATEST NEWS.", "THE WEATHER.")
_GOODS = ("Wheat, per bushel", "Oats", "Barley", "Butter, fresh", "Eggs, per dozen", "Hay, per ton", "Wool")

# A column from the top down: a poem's title, or a kind of other matter. Articles fill the rest.
_MAKE_UP = (("THE FERRY AT DUSK.",), ("article", "prices"), ("article", "FIRST FROST."))


def newspaper_page(seed: int = 0, *, with_poems: bool = True) -> tuple[Pixels, list[Box]]:
    """A grey page, and the boxes of its poems in the order of `POEMS`. The seed varies prose and wear."""
    rng = np.random.default_rng(seed)
    ink = np.zeros((HEIGHT, WIDTH), np.uint8)
    _set_masthead(ink)
    width = (WIDTH - 2 * _MARGIN - (_COLUMNS - 1) * _GUTTER) // _COLUMNS
    poems = []
    for index, items in enumerate(_MAKE_UP):
        left = _MARGIN + index * (width + _GUTTER)
        column, boxes = _set_column([item for item in items if with_poems or item not in POEMS], width, rng)
        ink[_HEAD : _HEAD + len(column), left : left + width] = column
        poems += [box._replace(x=box.x + left, y=box.y + _HEAD) for box in boxes]
        if index:
            ink[_HEAD : HEIGHT - _MARGIN, left - _GUTTER // 2] = 255
    paper = 226 - 0.74 * cv2.GaussianBlur(ink, (0, 0), 0.6) + 4 * rng.standard_normal(ink.shape, np.float32)
    return np.clip(paper, 0, 255).astype(np.uint8), poems


@cache
def demo_face() -> Face:
    import matplotlib

    folder = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
    roman, italic, bold = (folder / f"STIXGeneral{style}.ttf" for style in ("", "Italic", "Bol"))
    return Face(roman, italic, bold, size=32)


def _set_masthead(ink: Pixels) -> None:
    size, width = 64, WIDTH - 2 * _MARGIN
    galley = Galley(demo_face(), width / size)
    galley.centred(text("The Synthetic Gazette.", Style.BOLD))
    galley.rule(thickness=0.04)
    masthead, _ = galley.proof(width, size)
    ink[_HEAD - len(masthead) : _HEAD, _MARGIN:-_MARGIN] = masthead


def _set_column(items: list[str], width: int, rng: np.random.Generator) -> tuple[Pixels, list[Box]]:
    galley = Galley(demo_face(), width / _TYPE_SIZE, _LEADING)
    other: dict[str, Callable[[Galley, np.random.Generator], None]] = {"article": _article, "prices": _prices}
    poems = []
    for item in items:
        if item in POEMS:
            poems.append(_poem(galley, item))
        else:
            other[item](galley, rng)
    height = HEIGHT - _HEAD - _MARGIN
    while galley.depth * _TYPE_SIZE / galley.face.size < height:
        _article(galley, rng)
    column, boxes = galley.proof(width, _TYPE_SIZE, poems)
    last_gap = height - _TYPE_SIZE + int(column[height - _TYPE_SIZE : height].sum(axis=1).argmin())
    return column[:last_gap], boxes


def _heading(galley: Galley, words: str) -> None:
    galley.skip(0.4)
    galley.centred(text(words, Style.BOLD))
    galley.skip(0.5)


def _poem(galley: Galley, title: str) -> Box:
    _heading(galley, title)
    boxes = []
    for line in POEMS[title].splitlines():
        if line:
            boxes.append(galley.line(text(line.strip()), 3.5 if line.startswith(" ") else 2.5))
        else:
            galley.skip(0.7)
    galley.rule(0.3)
    return Box.around(boxes)


def _article(galley: Galley, rng: np.random.Generator) -> None:
    _heading(galley, str(rng.choice(_HEADINGS)))
    for _ in range(rng.integers(2, 5)):
        galley.paragraph(text(" ".join(rng.choice(_SENTENCES, rng.integers(2, 5), replace=False))))
    galley.rule(0.3)


def _prices(galley: Galley, rng: np.random.Generator) -> None:
    _heading(galley, "THE MARKETS.")
    for goods in _GOODS:
        price = text(f"{rng.uniform(0.1, 9):.2f}")
        dots = (galley.ems - 3 - galley.width_of(text(goods))) / galley.width_of(text("."))
        galley.put(text(goods + "." * int(dots)), 0)
        galley.line(price, galley.ems - galley.width_of(price))
    galley.rule(0.3)

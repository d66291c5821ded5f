"""Layouts that are too rare on the labelled pages to measure there, on synthetic columns of print.

The verse is that of the transcribed poems, and the prose is from the ALTO of real newspapers.
"""

import re
from collections.abc import Callable
from functools import cache
from random import Random

import cv2
import numpy as np

from benchmarks.shared import run_parts
from datasets import DATA
from datasets.verse import transcribed_poems
from foliolens.findings import Box
from foliolens.imaging.picture import ArrayPicture, Pixels
from foliolens.learning.metrics import match_boxes, proportion
from foliolens.learning.models import shipped_model
from foliolens.synthetic.newspaper import demo_face
from foliolens.synthetic.typesetting import Galley, Style, text
from foliolens.verse.finder import SHIPPED, VerseFinder

_COLUMNS = 20
"""Of each layout."""
_TYPE_SIZE = 15
"""Pixels."""

Layout = Callable[[Galley, Random], list[Box]]
"""Sets some matter, and gives the boxes of its poems."""


@cache
def _poems() -> list[list[str]]:
    rows = [row for half in (False, True) for row in transcribed_poems(half) if row["language"] == "en"]
    poems = [[line.strip() for line in row["text"].split("\n") if len(line) > 12] for row in rows]
    return [lines for lines in poems if len(lines) >= 8 and max(map(len, lines)) < 50]


@cache
def _sentences() -> list[str]:
    pages = (file.read_text("utf-8") for file in sorted((DATA / "formats" / "ndnp").rglob("*.xml")))
    words = " ".join(word for page in pages for word in re.findall(r' CONTENT="([^"]+)"', page))
    return sorted(set(re.findall(r"(?<=\. )[A-Z][a-z]+(?: [A-Za-z]{2,},?){7,24}\.", words)))


def _verse(galley: Galley, lines: list[str], left: float | None = None) -> Box:
    """Flush left, and centred as a whole unless `left` is given."""
    spare = max(galley.ems - max(galley.width_of(text(line)) for line in lines), 0)
    start = spare / 2 if left is None else left
    return Box.around(
        [box for line in lines for box in galley.paragraph(text(line), start, start + 2, justified=False)]
    )


def _heading(galley: Galley, rng: Random) -> None:
    galley.skip(0.3)
    galley.centred(text(" ".join(rng.choice(_sentences()).split()[:3]).upper().strip(",") + ".", Style.BOLD))
    galley.skip(0.3)


def lower_case(galley: Galley, rng: Random) -> list[Box]:
    first, *rest = rng.choice(_poems())[: rng.choice([4, 6, 8])]
    return [_verse(galley, [first, *(line[0].lower() + line[1:] for line in rest)])]


def centred(galley: Galley, rng: Random) -> list[Box]:
    lines = map(text, rng.choice(_poems())[: rng.choice([4, 6, 8])])
    return [Box.around([galley.line(line, (galley.ems - galley.width_of(line)) / 2) for line in lines])]


def quatrain_across_the_column(galley: Galley, rng: Random) -> list[Box]:
    lines = max(rng.sample(_poems(), 4), key=lambda poem: min(map(len, poem[:4])))[:4]
    galley.ems = max(galley.width_of(text(line)) for line in lines) + 0.2
    _prose(galley, rng)
    _heading(galley, rng)
    box = _verse(galley, lines)
    galley.paragraph(text(rng.choice(_sentences())))
    return [box]


def two_quotations(galley: Galley, rng: Random) -> list[Box]:
    boxes = []
    for lead_in in ("We may quote these lines:", rng.choice(["And again:", "Or, in another mood:"])):
        galley.paragraph(text(lead_in))
        galley.skip(0.4)
        first, *middle, last = rng.choice(_poems())[:4]
        boxes.append(_verse(galley, [f'"{first}', *middle, f'{last.rstrip(",;:.")}."'], 1))
        galley.skip(0.4)
    return boxes


def two_untitled_poems(galley: Galley, rng: Random) -> list[Box]:
    first, second = (poem[:4] for poem in rng.sample(_poems(), 2))
    upper = _verse(galley, first)
    galley.rule(rng.uniform(0.12, 0.3))
    return [upper, _verse(galley, second)]


def hanging_notices(galley: Galley, rng: Random) -> list[Box]:
    for sentence in rng.sample(_sentences(), rng.randint(2, 6)):
        galley.paragraph(text(sentence), 0, 1)
    return []


def dialogue(galley: Galley, rng: Random) -> list[Box]:
    cast = rng.choice([("Tom.", "Ann."), ("Mr. B.", "Mrs. B."), ("JUDGE.", "WITNESS."), ("Q.", "A.")])
    first, rest = rng.choice([(1, 0), (0, 1)])
    for turn, sentence in enumerate(rng.sample(_sentences(), rng.randint(4, 8))):
        speech = " ".join(sentence.split()[: rng.choice([3, 4, 5, 6, 12])]).rstrip(",.") + rng.choice(".?!")
        galley.paragraph(text(f"{cast[turn % 2]} {speech}"), first, rest)
    return []


def ragged_prose(galley: Galley, rng: Random) -> list[Box]:
    galley.paragraph(text(" ".join(rng.sample(_sentences(), 3))), 2, 2, 2, justified=False)
    return []


def three_lines_turned(galley: Galley, rng: Random) -> list[Box]:
    lines = rng.choice(_poems())[:3]
    _verse(galley, lines, galley.ems - max(galley.width_of(text(line)) for line in lines) + 1)
    return []


def _prose(galley: Galley, rng: Random) -> None:
    galley.paragraph(text(" ".join(rng.sample(_sentences(), 4))))
    galley.rule(0.3)


def column(layout: Layout, seed: int) -> tuple[Pixels, list[Box]]:
    """A grey column with the layout between two pieces of prose, and the boxes of its poems."""
    rng = Random(seed)
    galley = Galley(demo_face(), rng.uniform(21, 25), rng.uniform(1, 1.15))
    if layout is not quatrain_across_the_column:
        _prose(galley, rng)
        _heading(galley, rng)
    boxes = layout(galley, rng)
    galley.rule(0.3)
    _prose(galley, rng)
    ink, boxes = galley.proof(round(galley.ems * _TYPE_SIZE), _TYPE_SIZE, boxes)
    ink = np.pad(np.pad(ink, 5), ((0, 0), (1, 1)), constant_values=255)
    grain = 5 * np.random.default_rng(seed).standard_normal(ink.shape)
    grey = np.clip(226 - 0.74 * cv2.GaussianBlur(ink, (0, 0), 0.6) + grain, 0, 255).astype(np.uint8)
    return grey, [box._replace(x=box.x + 6, y=box.y + 5) for box in boxes]


def layouts() -> None:
    finder = VerseFinder(shipped_model(SHIPPED))
    for layout in (
        lower_case,
        centred,
        quatrain_across_the_column,
        two_quotations,
        two_untitled_poems,
        hanging_notices,
        dialogue,
        ragged_prose,
        three_lines_turned,
    ):
        right = 0
        for seed in range(_COLUMNS):
            grey, poems = column(layout, seed)
            found = [finding.box for finding in finder.analyse(ArrayPicture(grey)).findings]
            right += len(found) == len(poems) == len(match_boxes(found, poems))
        name = layout.__name__.replace("_", " ")
        print(f"{name}: every poem and nothing else on {proportion(right, _COLUMNS)}", flush=True)


def main() -> None:
    cv2.setNumThreads(0)
    run_parts(layouts)


if __name__ == "__main__":
    main()

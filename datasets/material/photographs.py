"""The labelled photographs: a core set, and those gathered later."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from datasets import DATA, GATHERED
from datasets.material.scripts import erased, lift_script
from foliolens.findings import Box
from foliolens.imaging.depth import to_grey
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.inkmask import find_ink
from foliolens.learning.licences import may_ship
from foliolens.material.surface import Floats, widen
from foliolens.sources.refs import PageRef
from foliolens.sources.tables.examples import Example
from foliolens.training import read_examples

SCROLLS = "IAA Dead Sea Scrolls"
SCROLLS_FOLD = 0
SET_ASIDE = frozenset(
    {
        "AD Mayenne",
        "AD Yonne",
        "Aphrodito plate",
        "Aschaffenburg HB",
        "Astori letters",
        "Getty Museum",
        "Google/ONB",
        "IRHT BVMM",
        "Newman bindery",
        "Oxford Christ Church",
        "Saint-Omer BM",
        "Slavonic inscriptions",
        "Strasbourg BNU",
        "TST site (mostly Gallica)",
        "Toronto Fisher",
        "Turin Biblioteca Reale",
        "hand-held camera (Chavigny)",
        "hand-held camera (Protocoll)",
        "reading-room phone (BL)",
    }
)
"""Over a third of the collections outside the core set, left out of one model for development."""
OTHER_THINGS = {
    "stone": ("stone",),
    "bindings": ("binding", "leather binding", "cloth binding"),
    "mosaics": ("mosaic",),
    "clay": ("clay", "clay or stone"),
    "small objects": ("coin", "metal", "wood", "bone", "glass", "cloth, wood or metal"),
    "scenes and paintings": ("scene or painting", "painted panel"),
}
"""The tables' values of `kind` for things that are no writing support, by family."""
LEFT_OUT = ("set aside", "Scrolls", *OTHER_THINGS)
"""What each of the models for measuring never saw."""
_SCRIPT_SIDE = 640


@cache
def core() -> list[Example]:
    """The 219 from which the tile network learnt, in five folds."""
    return read_examples(DATA / "material" / "labels.csv", "material")


@cache
def later() -> list[Example]:
    """Those that no tile network has seen: `python -m datasets material/more material/gathered`."""
    tables = (GATHERED / "material" / name for name in ("more.csv", "gathered.csv"))
    return [example for table in tables for example in read_examples(table, "material")]


@cache
def unseen_collections() -> list[Example]:
    """From which nothing is fitted or chosen: `python -m datasets material/unseen`."""
    return read_examples(GATHERED / "material" / "unseen.csv", "material")


def infrared_scrolls() -> list[Example]:
    """Eleven pieces of parchment at 924 nm, from the ink captures."""
    bands = map(str, sorted((DATA / "ink" / "dss").glob("*/*_924nm.tif")))
    return [Example(PageRef(band, band, record={"kind": "infrared"}), "parchment", SCROLLS) for band in bands]


def shippable(examples: list[Example]) -> list[Example]:
    """Those whose licence lets them stand behind shipped weights."""
    return [example for example in examples if may_ship(example.ref.record["licence"])]


def is_left_out(example: Example, name: str) -> bool:
    """`name` is one of `LEFT_OUT`. With the Scrolls goes every collection of their fold."""
    if name in OTHER_THINGS:
        return example.ref.record["kind"] in OTHER_THINGS[name]
    return example.group in (SET_ASIDE if name == "set aside" else _scrolls_fold())


@cache
def _scrolls_fold() -> set[str]:
    return {example.group for example in core() if example.fold == SCROLLS_FOLD}


def is_early_paper(example: Example) -> bool:
    """Handwritten before 1600, as far as its `kind` gives a century or a year."""
    kind = example.ref.record["kind"]
    return example.label == "paper" and "print" not in kind and bool(re.search(r"1[1-6]th|1[1-5]\d\d", kind))


def picture_of(example: Example) -> Picture:
    return open_picture(Path(example.ref.location))


@dataclass(frozen=True)
class WrittenArea:
    """The part of a core photograph that its table gives as `surface`."""

    example: Example

    def pixels(self, scale: float = 1.0) -> Pixels:
        box = Box(*map(int, self.example.ref.record["surface"].split(",")))
        return picture_of(self.example).crop(box, scale)

    def colour(self) -> Floats:
        return np.median(self.pixels(1 / 8), axis=(0, 1)).astype(np.float32)

    @cached_property
    def script(self) -> Floats:
        """Its writing alone, for `write_over`."""
        return lift_script(*self._corner())

    @cached_property
    def blank(self) -> Pixels:
        """Its surface alone, in grey."""
        grey, ink = self._corner()
        return erased(grey, ~widen(ink))

    def _corner(self) -> tuple[Pixels, Mask]:
        grey = to_grey(self.pixels())[:_SCRIPT_SIDE, :_SCRIPT_SIDE]
        return grey, find_ink(grey)


@cache
def written_areas() -> list[WrittenArea]:
    """Of the core photographs whose licence lets them lend their script."""
    return [WrittenArea(example) for example in shippable(core())]

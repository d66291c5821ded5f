"""The real photographs and the synthetic surfaces that the network learns from."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from datasets import DATA
from datasets.material.photographs import core, shippable
from foliolens.imaging.depth import to_rgb
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.licences import may_ship
from foliolens.learning.tables import read_table
from foliolens.material.fragments import find_fragments
from foliolens.synthetic.supports import SUPPORTS
from training.material.outliers import SIDE, outlier
from training.material.sheets import NO_FOLD, Sheet, sheet_of

OTHER = "other"
SHARES = {"palm_leaf": 0.09, "paper": 0.31, "papyrus": 0.19, "parchment": 0.31, OTHER: 0.1}
"""Of the tiles. Most go to the pair that is hardest to tell apart."""
SUPPORT_LABELS = tuple(label for label in SHARES if label != OTHER)
OUTLIERS, SYNTHETIC_OF_EACH = 240, 8
_SYNTHETIC_WEIGHT, _CONTEST_WEIGHT = 0.12, 0.3


def all_sheets() -> list[Sheet]:
    with ProcessPoolExecutor() as pool:
        return [job.result() for job in [pool.submit(make) for make in _recipes()]]


def _recipes() -> Iterator[Callable[[], Sheet]]:
    examples = shippable(core())
    alike = Counter((one.group, one.label) for one in examples)
    for one in examples:
        weight = alike[one.group, one.label] ** -0.5
        yield partial(_photographed, one.label, one.fold, weight, Path(one.ref.location))
    # Apart from their papyri, the binarization contests' pages are taken to be paper: model-labelled.
    for row in read_table(DATA / "inkmasks" / "labels.csv").rows():
        if "papyri" not in row.get("dataset") and may_ship(row.get("licence")):
            yield partial(
                _photographed, "paper", NO_FOLD, _CONTEST_WEIGHT, DATA / "inkmasks" / row.get("file")
            )
    for seed, label in enumerate([OTHER] * OUTLIERS + list(SUPPORTS) * SYNTHETIC_OF_EACH, 1000):
        yield partial(_synthetic, label, seed)


def _photographed(label: str, fold: int, weight: float, file: Path) -> Sheet:
    picture = open_picture(file)
    fragment = find_fragments(picture)[0]
    return sheet_of(label, fold, weight, picture.crop(fragment.box), fragment.mask())


def _synthetic(label: str, seed: int) -> Sheet:
    rng, shape = np.random.default_rng(seed), (SIDE, SIDE)
    pixels: Pixels = to_rgb(outlier(rng)) if label == OTHER else SUPPORTS[label](rng, shape).astype(np.uint8)
    return sheet_of(label, NO_FOLD, _SYNTHETIC_WEIGHT, pixels, np.ones(shape, np.bool_))

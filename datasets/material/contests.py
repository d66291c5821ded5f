"""The pages and papyri of the DIBCO binarization contests, in two folds."""

from pathlib import Path

import numpy as np

from datasets import GATHERED
from datasets.material.pixels import Source, read_rgb, read_rows

FOLD_OF_PREFIX = {
    "2009": 0, "2010": 0, "2012": 0, "2016": 0, "2017": 0, "2019-P_CtYBR": 0, "2019-P_Mich": 0,
    "2011": 1, "2013": 1, "2014": 1, "2018": 1, "2019-P_Oxy": 1, "2019-PSI": 1,
}  # fmt: skip
"""A contest's year, or a papyrus collection, is never split."""


def fold_of(file: str) -> int:
    return next(fold for prefix, fold in FOLD_OF_PREFIX.items() if Path(file).name.startswith(prefix))


def contest_sources(data: Path, table: str = "labels.csv") -> list[Source]:
    """Kinds: `page` and `papyrus`, with the contest's truth."""
    sources = []
    for row in read_rows(data / "inkmasks" / table):
        labels = (read_rgb(data / "inkmasks" / row["mask"])[..., 0] < 128).astype(np.uint8)
        kind = "papyrus" if "papyri" in row["dataset"] else "page"
        pixels = read_rgb(data / "inkmasks" / row["file"])
        sources.append(Source(row["file"], kind, fold_of(row["file"]), pixels, labels))
    return sources


def further_contest_sources() -> list[Source]:
    """The contests' other pages, whose errors are not studied: `python -m datasets inkmasks/more`."""
    return contest_sources(GATHERED, "more.csv")

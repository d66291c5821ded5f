"""The real captures that the ink method is tested on. None of them is behind the shipped model."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from datasets import DATA, GATHERED
from foliolens.findings import Box
from foliolens.imaging.picture import Samples
from foliolens.sources.captures import open_capture
from foliolens.training import read_examples

BLANK = "no finding"
# The tables leave these without a label.
_UNLABELLED = {
    "dino_I32_red": "coloured",
    "dss_690_015": BLANK,
    "dss_690_016": BLANK,
}

Bands = dict[str, Samples]


@dataclass(frozen=True)
class RealCapture:
    name: str
    label: str
    bands: Bands


def development_captures() -> Iterator[RealCapture]:
    """Those whose errors were studied while the method was made."""
    tables = DATA / "ink" / "labels.csv", DATA / "ink" / "more.csv", GATHERED / "ink" / "gathered.csv"
    seen = set()
    for capture in (capture for table in tables for capture in _captures(table, "development")):
        if capture.name not in seen:
            seen.add(capture.name)
            yield capture


def set_aside_captures() -> Iterator[RealCapture]:
    return _captures(GATHERED / "ink" / "gathered.csv", "set aside")


def unwritten_crops() -> Iterator[RealCapture]:
    """Parts of the Scrolls fragments where their masks have no ink, with cracks, rims and mounting tissue."""
    with Path(__file__).with_name("unwritten.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for capture in _captures(DATA / "ink" / "labels.csv", "development"):
        for box in (
            Box(*(int(row[key]) for key in "xywh")) for row in rows if row["capture"] == capture.name
        ):
            bands = {name: band[box.slices].copy() for name, band in capture.bands.items()}
            yield RealCapture(f"{capture.name} at {box.x},{box.y}", BLANK, bands)


def _captures(table: Path, split: str) -> Iterator[RealCapture]:
    for example in read_examples(table, "ink"):
        record = example.ref.record
        label = example.label or _UNLABELLED.get(record["capture"])
        if label and record.get("split", "development") == split:
            bands = {b.name.removesuffix(" nm"): b.read(None, 1) for b in open_capture(example.ref).bands}
            yield RealCapture(record["capture"], label, bands)

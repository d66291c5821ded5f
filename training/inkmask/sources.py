"""The real images behind the ink-mask network, in two folds."""

from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from scipy import ndimage

from datasets.material.contests import contest_sources, further_contest_sources
from datasets.material.frames import labelled_photographs
from datasets.material.pixels import (
    BACKGROUND,
    EVERY_FOLD,
    FURNITURE,
    TARGET,
    UNKNOWN,
    Pixels,
    Source,
    disc,
    read_rgb,
    read_rows,
)
from foliolens.findings import Box
from foliolens.imaging.resizing import resized
from foliolens.learning.licences import may_ship

FOLD_OF_GROUP = {"Yale Beinecke": 0, "Michigan": 0, "Oxford Oxyrhynchus": 1, "Florence PSI": 1}
"""Material photographs from the contests' papyrus collections go into the same folds."""
WINDOW = 512
DISTANCE = 4
"""The first reduction at which broad strokes are looked for."""


def written_sources(data: Path) -> list[Source]:
    """Those, and a window of each material photograph: `scroll`, `guessed` or `guessed papyrus`."""
    folder = data / "material"
    windows = [_window(folder, row) for row in read_rows(folder / "labels.csv") if may_ship(row["licence"])]
    return contest_sources(data) + further_contest_sources() + windows


def distant_sources(data: Path, written: list[Source]) -> list[Source]:
    """What reduced views show: `distant` writing that runs together, and each `frame` with its ground."""
    distant = []
    for source in written:
        if source.kind in ("page", "papyrus"):
            size = source.labels.shape[1] / DISTANCE, source.labels.shape[0] / DISTANCE
            labels = (resized(source.labels.astype(np.float32), *size) > 0.35).astype(np.uint8)
            distant.append(Source(source.name, "distant", source.fold, resized(source.pixels, *size), labels))
    for row, frame in labelled_photographs(data / "material"):
        if frame.kind != "crop" and may_ship(row["licence"]):
            may_be_ink = _guessed_labels(frame.pixels, row["label"] == "papyrus") != BACKGROUND
            is_open = (may_be_ink & (frame.labels == TARGET)) | (frame.labels == FURNITURE)
            fold = FOLD_OF_GROUP.get(row["group"], EVERY_FOLD)
            distant.append(Source(frame.name, "frame", fold, frame.pixels, is_open * np.uint8(UNKNOWN)))
    return distant


def bare_sources(written: list[Source]) -> list[Source]:
    """The same surfaces with their writing taken off. Stains and show-through stay."""
    rng = np.random.default_rng(0)
    bare = []
    for source in written:
        pixels, labels = (array[:WINDOW, :WINDOW] for array in (source.pixels, source.labels))
        ink = cv2.dilate((labels != BACKGROUND).astype(np.uint8), disc(2)) > 0
        if ink.mean() < 0.6:
            kind = (
                "bare papyrus"
                if "papyrus" in source.kind
                else "bare page"
                if source.kind == "page"
                else "bare"
            )
            bare.append(
                Source(source.name, kind, source.fold, _erased(rng, pixels, ink), np.zeros_like(labels))
            )
    return bare


def _window(folder: Path, row: dict[str, str]) -> Source:
    pixels = read_rgb(folder / row["file"])
    area = Box(*map(int, row["surface"].split(","))) if row["surface"] else Box(0, 0, *pixels.shape[1::-1])
    middle = Box(area.x + (area.w - WINDOW) // 2, area.y + (area.h - WINDOW) // 2, WINDOW, WINDOW)
    window = middle.intersection(area).slices
    pixels, is_papyrus = pixels[window].copy(), row["label"] == "papyrus"
    kind, labels = "guessed papyrus" if is_papyrus else "guessed", _guessed_labels(pixels, is_papyrus)
    if row["mask"] and row["kind"] == "whole" and row["label"] == "parchment":
        # The Scrolls' masks miss faint letters, so what looks like ink but is not marked is left open.
        marked = ndimage.binary_closing(read_rgb(folder / row["mask"])[window][..., 0] < 128, disc(1))
        doubtful = (labels != BACKGROUND) | ndimage.binary_dilation(marked, disc(1))
        kind, labels = "scroll", np.select([marked, doubtful], [TARGET, UNKNOWN], BACKGROUND).astype(np.uint8)
    return Source(row["file"], kind, FOLD_OF_GROUP.get(row["group"], EVERY_FOLD), pixels, labels)


def _guessed_labels(pixels: Pixels, is_papyrus: bool) -> Pixels:
    """Ink where a pixel is clearly darker than its surroundings, and unknown where it is only somewhat so."""
    channel = pixels[..., 0] if is_papyrus else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    grey = cv2.GaussianBlur(channel, (0, 0), 1.0 if is_papyrus else 0.6)
    support = ndimage.percentile_filter(grey[::6, ::6], 65, 15)
    support = cv2.resize(support, grey.shape[::-1]).astype(np.float32) + 1
    darkness = 1 - grey / support
    full = max(float(np.percentile(darkness, 98.5)), 0.2)
    sure, likely = (0.75, 0.42) if is_papyrus else (0.6, 0.3)
    ink = darkness > sure * full
    if is_papyrus:
        ink = ndimage.binary_opening(ink, disc(1))
    doubtful = (darkness > likely * full) | ndimage.binary_dilation(ink, disc(1))
    if full < 0.28:
        ink[:] = False
    return np.select([ink, doubtful], [TARGET, UNKNOWN], BACKGROUND).astype(np.uint8)


def _erased(rng: Generator, pixels: Pixels, ink: np.ndarray) -> Pixels:
    """Fills the ink with the local colour, and with grain copied from nearby."""
    weight = (~ink).astype(np.float32)[..., None] + 1e-4
    tone = cv2.blur(cv2.blur(pixels * weight, (21, 21)), (21, 21))
    tone /= cv2.blur(cv2.blur(weight, (21, 21)), (21, 21))[..., None]
    grain, missing = (pixels - tone) * ~ink[..., None], ink.copy()
    for attempt in range(14):
        # Shifts along the rows come first, since they continue a papyrus's fibres.
        shift = 0 if attempt < 5 else int(rng.integers(-30, 31)), int(rng.integers(8, 50) * (-1) ** attempt)
        rows, columns = np.nonzero(missing & ~np.roll(ink, shift, (0, 1)))
        grain[rows, columns] = grain[(rows - shift[0]) % len(ink), (columns - shift[1]) % ink.shape[1]]
        missing[rows, columns] = False
    return np.clip(tone + grain, 0, 255).astype(np.uint8)

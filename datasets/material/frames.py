"""Pixel labels for the material photographs.

`frames.jsonl` has rough, model-labelled polygons of the pieces and boxes of the furniture in each whole
frame, in percent of its width and height. A torn edge is traced inside its polygon by colour.
"""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy import ndimage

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

LONGEST_SIDE = 640
HALF_OF_FOLD = {"0": 0, "3": 0, "1": 1, "2": 1, "4": 1}
"""Joins the table's five folds into two halves, each with torn pieces, sheets and furniture."""


def labelled_photographs(folder: Path) -> list[tuple[dict[str, str], Source]]:
    """Each row of the material table with its labels. Kinds are `torn`, `sheet` and `crop`."""
    lines = Path(__file__).with_name("frames.jsonl").read_text(encoding="utf-8").splitlines()
    frames = {frame["file"]: frame for frame in map(json.loads, lines)}
    rows = read_rows(folder / "labels.csv")
    tested = {row["group"] for row in rows if row["kind"] == "whole"}
    found = []
    for row in rows:
        pixels = read_rgb(folder / row["file"], LONGEST_SIDE)
        if frame := frames.get(row["file"]):
            kind, labels = "sheet" if frame["edge"] == "as drawn" else "torn", _frame_labels(pixels, frame)
        else:
            kind, labels = "crop", _crop_labels(pixels, row)
        fold = HALF_OF_FOLD[row["fold"]] if row["group"] in tested else EVERY_FOLD
        found.append((row, Source(row["file"], kind, fold, pixels, labels)))
    return found


def _frame_labels(pixels: Pixels, frame: dict[str, Any]) -> Pixels:
    per_percent = np.array(pixels.shape[1::-1]) / 100
    drawn = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillPoly(drawn, [np.rint(polygon * per_percent).astype(np.int32) for polygon in frame["pieces"]], 1)
    if frame["edge"] == "as drawn":
        labels = drawn * np.uint8(TARGET)
        labels[cv2.morphologyEx(drawn, cv2.MORPH_GRADIENT, disc(2)) > 0] = UNKNOWN
    else:
        labels = _traced(pixels, drawn > 0, frame["edge"])
    for edges in frame["furniture"]:
        labels[Box.from_edges(*(np.tile(per_percent, 2) * edges)).slices] = FURNITURE
    return labels


def _traced(pixels: Pixels, drawn: np.ndarray, edge: str) -> Pixels:
    lightness, red, yellow = cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab))
    if edge == "torn on light":
        ground = np.percentile(lightness[drawn], 97)
        surface = lightness < ground - 0.32 * (ground - np.percentile(lightness[drawn], 8))
        surface |= yellow > np.median(yellow[lightness >= ground]) + 14
    else:
        warmth = cv2.GaussianBlur(red.astype(np.float32) + yellow - 256, (0, 0), 0.8)
        surface = warmth > 6.5
    surface &= drawn
    if edge != "torn on light":
        # Black ink has no colour either, but unlike a hole it is narrow.
        gaps = ndimage.binary_fill_holes(ndimage.binary_closing(surface, disc(2))) & ~surface
        surface |= gaps & ~ndimage.binary_opening(gaps, disc(4))
    parts, _ = ndimage.label(surface)
    surface &= (np.bincount(parts.ravel()) > 60)[parts]
    return np.where(surface, TARGET, BACKGROUND).astype(np.uint8)


def _crop_labels(pixels: Pixels, row: dict[str, str]) -> Pixels:
    """All surface, but for the light ground that shows through holes in a dark support."""
    labels = np.full(pixels.shape[:2], TARGET, np.uint8)
    blue = pixels[..., 2].astype(np.int16)
    if row["label"] in ("papyrus", "palm_leaf") or "Scrolls" in row["group"]:
        excess = blue - np.percentile(blue, 60)
        labels[excess > 55] = UNKNOWN
        labels[excess > 90] = BACKGROUND
    return labels

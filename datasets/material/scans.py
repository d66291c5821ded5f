"""Scans of printed pages that are paper from edge to edge, for the fragment network."""

from pathlib import Path

import numpy as np

from datasets.material.frames import HALF_OF_FOLD
from datasets.material.pixels import TARGET, Source, read_rows
from foliolens.imaging.reader import open_picture
from foliolens.imaging.resizing import resized

SIDE = 400
"""Pixels, of a square with the area to which a scan is reduced."""
_RIM = 4  # Pixels.
_PAPER_AT_RIM = 0.85  # Of the paper's brightness. A scanner's bed or a film's border is darker.


def printed_scans(folder: Path, step: int = 1) -> list[tuple[dict[str, str], Source]]:
    """Every `step`th row of the verse table, unless its page shows a border. The kind is `scan`."""
    found = []
    for row in read_rows(folder / "labels.csv")[::step]:
        picture = open_picture(folder / row["file"])
        pixels = picture.colour(min(SIDE / np.sqrt(picture.width * picture.height), 1.0)).pixels
        scale = SIDE / np.sqrt(pixels.shape[0] * pixels.shape[1])
        pixels = resized(pixels, scale * pixels.shape[1], scale * pixels.shape[0])
        sides = pixels[:_RIM], pixels[-_RIM:], pixels[:, :_RIM], pixels[:, -_RIM:]
        if min(side.mean() for side in sides) > _PAPER_AT_RIM * np.percentile(pixels, 80):
            labels = np.full(pixels.shape[:2], TARGET, np.uint8)
            found.append((row, Source(row["file"], "scan", HALF_OF_FOLD[row["fold"]], pixels, labels)))
    return found

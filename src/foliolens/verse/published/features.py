"""From a snippet to the paper's twenty attributes."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.imaging.picture import Mask, Pixels
from foliolens.verse.published.binarization import binarize

BLURS = (3, 5, 7)
# The paper's two consolidation thresholds, which it leaves open: shares of a column's and of a row's pixels.
STRAY_COLUMN_WHITE = 0.95
SOLID_ROW_OBJECTS = 0.1

MEASURES = ("margin", "jaggedness", "stanza", "length")
STATISTICS = ("mean", "deviation", "minimum", "maximum", "range")
FEATURE_NAMES = tuple(f"{measure} {statistic}" for measure in MEASURES for statistic in STATISTICS)

Features = NDArray[np.float32]
Lengths = NDArray[np.intp]


@dataclass(frozen=True)
class Preparation:
    """How snippets are pre-processed."""

    blur: int
    consolidation: bool

    def __str__(self) -> str:
        return f"{self.blur}x{self.blur} blur {'with' if self.consolidation else 'without'} consolidation"


def describe_snippet(snippet: Pixels, preparation: Preparation) -> Features:
    """The paper's Pre-Processing and Feature Extraction algorithms; values are in `FEATURE_NAMES` order."""
    solid = binarize(blur(snippet, preparation.blur))
    if preparation.consolidation:
        solid = consolidate(solid)
    left, right = column_widths(solid)
    return np.concatenate(
        [
            margin_statistics(left),
            jaggedness_statistics(right),
            stanza_statistics(row_depths(solid)),
            length_statistics(solid),
        ]
    )


def describe_snippets(snippets: Sequence[Pixels], preparation: Preparation) -> Features:
    """A row for each snippet."""
    rows = [describe_snippet(snippet, preparation) for snippet in snippets]
    return np.array(rows, np.float32).reshape(len(rows), len(FEATURE_NAMES))


def blur(snippet: Pixels, side: int) -> Pixels:
    """The average over a grid. At an edge, only the pixels that exist are averaged."""
    totals, counts = (
        cv2.boxFilter(layer, cv2.CV_32F, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        for layer in (snippet, np.ones_like(snippet))
    )
    return np.asarray(cv2.divide(totals, counts, dtype=cv2.CV_8U))


def consolidate(binary: Mask) -> Mask:
    """Clears nearly white columns, then fills each well-inked row from its first object pixel to its last."""
    cleared = binary & (1 - binary.mean(axis=0) <= STRAY_COLUMN_WHITE)
    left, right = column_widths(cleared)
    x = np.arange(binary.shape[1])
    span = (x >= left[:, None]) & (x < len(x) - right[:, None])
    return np.asarray(cleared | (span & (cleared.mean(axis=1, keepdims=True) > SOLID_ROW_OBJECTS)))


def column_widths(solid: Mask) -> tuple[Lengths, Lengths]:
    """For each row, the background before its first object pixel and after its last. All of a blank row."""
    blank = ~solid.any(axis=1) * solid.shape[1]
    return solid.argmax(axis=1) + blank, solid[:, ::-1].argmax(axis=1) + blank


def row_depths(solid: Mask) -> Lengths:
    """The length of every run of background pixels down every column."""
    walled = np.pad(solid.T, ((0, 0), (1, 1)), constant_values=True).ravel()
    edges = np.flatnonzero(walled[1:] != walled[:-1])
    return edges[1::2] - edges[::2]


def margin_statistics(left_widths: Lengths) -> Features:
    return _statistics(left_widths)


def jaggedness_statistics(right_widths: Lengths) -> Features:
    return _statistics(right_widths)


def stanza_statistics(depths: Lengths) -> Features:
    return _statistics(depths)


def length_statistics(solid: Mask) -> Features:
    """Of the object pixels in each row, which after consolidation is the length of the line."""
    return _statistics(solid.sum(axis=1))


def _statistics(lengths: Lengths) -> Features:
    if len(lengths) == 0:
        return np.zeros(len(STATISTICS), np.float32)
    return np.array(
        [lengths.mean(), lengths.std(), lengths.min(), lengths.max(), np.ptp(lengths)], np.float32
    )

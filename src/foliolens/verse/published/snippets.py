"""Page segmentation: from a page to overlapping snippets of its columns."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.imaging.picture import Mask, Picture, Pixels
from foliolens.verse.published.binarization import binarize
from foliolens.verse.published.columns import columns_between, find_column_breaks, find_rules
from foliolens.verse.published.page import (
    WORKING_SIDE,
    clean,
    enhance_contrast,
    is_too_bright,
    measure_lean,
    shrink,
)

# Pixels, from the paper.
SNIPPET_WIDTH, SNIPPET_HEIGHT = 180, 288
# From the authors' program: height over width on the page, and the share that a snippet has with the next.
SNIPPET_ASPECT = 14 / 9
OVERLAP = 0.5
# Pixels. No line of type can be made out in a narrower column.
MIN_COLUMN_PIXELS = 40
_PAPER_PERCENTILE = 75


@dataclass(frozen=True)
class Place:
    box: Box
    """In the page's own pixels."""
    column: int


@dataclass(frozen=True)
class Snippet:
    pixels: Pixels
    """288 rows of 180 grey pixels."""
    place: Place


def working_page(picture: Picture) -> Pixels:
    """The grey page at the working size, by the cheapest decode that reaches it."""
    scale = min(WORKING_SIDE / max(picture.width, picture.height), 1.0)
    return shrink(picture.grey(scale, draft=True).pixels)


def segment_page(picture: Picture) -> list[Snippet]:
    """The paper's Page Segmentation algorithm. Snippets come column by column, from the top."""
    if (picture.width, picture.height) == (SNIPPET_WIDTH, SNIPPET_HEIGHT):
        return [whole_snippet(picture)]
    original = working_page(picture)
    enhanced = enhance_contrast(original) if is_too_bright(original) else original
    binary = clean(binarize(enhanced))

    height, width = original.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), measure_lean(binary), 1.0)
    upright_to_page = np.asarray(turn, np.float64)
    original = _warp(original, upright_to_page, cv2.INTER_LINEAR)
    binary = _warp(binary.view(np.uint8), upright_to_page, cv2.INTER_NEAREST) > 0
    upright_to_page *= [[picture.width / width], [picture.height / height]]

    rules = find_rules(binary)
    text = binary & ~rules
    return [
        Snippet(
            cut_snippet(original, rules, box),
            Place(_on_page(box, upright_to_page).clipped(picture.width, picture.height), number),
        )
        for number, column in enumerate(columns_between(find_column_breaks(text, rules), text))
        if min(column.w, column.h) >= MIN_COLUMN_PIXELS
        for box in snippet_boxes(column)
    ]


def whole_snippet(picture: Picture) -> Snippet:
    """A picture that was already cut from one column, as the paper's training snippets were."""
    return Snippet(scale_snippet(working_page(picture)), Place(Box(0, 0, picture.width, picture.height), 0))


def snippet_boxes(column: Box) -> list[Box]:
    """Overlapping boxes down a column; the last ends at its foot."""
    height = min(round(column.w * SNIPPET_ASPECT), column.h)
    steps = math.ceil((column.h - height) / (height * (1 - OVERLAP)))
    tops = (min(round(step * height * (1 - OVERLAP)), column.h - height) for step in range(steps + 1))
    return [Box(column.x, column.y + top, column.w, height) for top in dict.fromkeys(tops)]


def cut_snippet(page: Pixels, rules: Mask, box: Box) -> Pixels:
    """A box of the page, with its rules painted out, at the size of a snippet."""
    pixels = page[box.slices].copy()
    pixels[rules[box.slices]] = np.percentile(pixels[::4, ::4], _PAPER_PERCENTILE)
    return scale_snippet(pixels)


def scale_snippet(grey: Pixels) -> Pixels:
    return np.asarray(cv2.resize(grey, (SNIPPET_WIDTH, SNIPPET_HEIGHT), interpolation=cv2.INTER_AREA))


def _warp(pixels: Pixels, to_source: NDArray[np.float64], interpolation: int) -> Pixels:
    flags = interpolation | cv2.WARP_INVERSE_MAP
    size = (pixels.shape[1], pixels.shape[0])
    return np.asarray(cv2.warpAffine(pixels, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _on_page(box: Box, to_page: NDArray[np.float64]) -> Box:
    xs, ys = to_page @ np.array([(x, y, 1) for x in (box.x, box.right) for y in (box.y, box.bottom)]).T
    return Box.from_edges(xs.min(), ys.min(), xs.max(), ys.max())

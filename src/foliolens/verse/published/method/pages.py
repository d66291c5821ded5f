"""Labelled pages as labelled snippets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from foliolens.findings import Box
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.evaluation import has_boxes, has_verse
from foliolens.verse.published.features import Features, Preparation, describe_snippets
from foliolens.verse.published.snippets import Place, segment_page, whole_snippet

# Share of a snippet's height. The paper counts a snippet with verse in its top fifth as a poem (figure 9).
MIN_VERSE_SHARE = 0.2
# A picture with no boxes and this many columns is a page, whatever the table calls it.
_PAGE_COLUMNS = 3


@dataclass(frozen=True)
class DescribedPage:
    example: Example
    places: list[Place]
    features: dict[Preparation, Features]
    """A row for each place."""
    known: dict[Preparation, Features]
    """A row for each snippet whose label is known."""
    is_verse: NDArray[np.bool_]


def describe_page(example: Example, preparations: Sequence[Preparation]) -> DescribedPage:
    picture = open_page(example.ref)
    snippets = segment_page(picture)
    places, pixels = [snippet.place for snippet in snippets], [snippet.pixels for snippet in snippets]
    features = {preparation: describe_snippets(pixels, preparation) for preparation in preparations}
    if example.boxes is None and len({place.column for place in places}) < _PAGE_COLUMNS:
        whole = [whole_snippet(picture).pixels]
        known = {preparation: describe_snippets(whole, preparation) for preparation in preparations}
        return DescribedPage(example, places, features, known, np.array([has_verse(example)]))
    labels = [snippet_label(place.box, example) for place in places]
    kept = [index for index, label in enumerate(labels) if label is not None]
    known = {preparation: rows[kept] for preparation, rows in features.items()}
    return DescribedPage(example, places, features, known, np.array([labels[i] for i in kept], np.bool_))


def snippet_label(snippet: Box, example: Example) -> bool | None:
    """Whether a snippet holds verse; None where it holds a sliver, or the labels do not say."""
    if has_verse(example) and not has_boxes(example):
        return None
    if share := _share_in(snippet, example.boxes or ()):
        return True if share >= MIN_VERSE_SHARE else None
    return None if example.partial and _share_in(snippet, example.rejected) < MIN_VERSE_SHARE else False


def _share_in(snippet: Box, boxes: Sequence[Box]) -> float:
    """The share of the snippet's height that the boxes of its own column take up."""
    parts = [(snippet.intersection(box), min(box.w, snippet.w)) for box in boxes]
    return sum(part.h for part, width in parts if 2 * part.w >= width) / snippet.h


def known_snippets(
    pages: Sequence[DescribedPage], preparation: Preparation
) -> tuple[Features, NDArray[np.bool_]]:
    return (
        np.concatenate([page.known[preparation] for page in pages]),
        np.concatenate([page.is_verse for page in pages]),
    )

"""A fragment's signature: its measurements, projected so that pieces of one manuscript lie close.

The lines of writing say how to level a fragment, but not which way is up. So a look is a unit vector in two
parts: one that a half turn leaves as it is, and one that it negates.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import NO_SIGNATURE
from foliolens.material.relatives.area import Area, Floats
from foliolens.material.relatives.hand import FEWEST_PATCHES, edge_patches, patch_moments
from foliolens.material.relatives.lines import Lines, lines_of
from foliolens.material.relatives.surface import grain, ink_tone
from foliolens.material.relatives.tiles import cut_tiles

REDUCTIONS = (1, 2, 4)
"""The sizes at which the `look` is taken. They are fixed, so the size of the writing counts."""
STANDARD_SPACING = 28
"""Pixels from line to line when the `shape` is taken, which is thus the same at any resolution."""
MOST_TILES = (24, 20, 14, 12)
"""At each of those four sizes. This bounds the cost, however large the fragment is."""
LEAST_INK_DENSITY = 0.15
"""Of the darkest few per cent of a fragment against its surface, as a logarithm. Less is no writing."""
NEGATED_SHARE = 1 / 3
"""Of the numbers in a look or a shape: the last ones."""
SIGNATURE = np.dtype([
    ("look", "<f2", 216),
    ("shape", "<f2", 96),
    ("unevenness", "<f2"),  # The distance between the looks of the fragment's own two halves.
    ("spacing", "<f4"),
    ("regularity", "<f2"),
    ("written", "?"),
])  # fmt: skip

Weights = Mapping[str, NDArray[Any]]


class Measurements(NamedTuple):
    patches: list[Floats]
    """For each of `REDUCTIONS`, and last at the standard spacing."""
    grain: Floats
    tone: Floats
    lines: Lines


def measure(area: Area) -> Measurements | None:
    """None for a fragment that is too small, or that shows nothing."""
    lines = lines_of(area)
    if lines is None:
        return None
    reductions = *REDUCTIONS, lines.spacing / STANDARD_SPACING
    sizes = [cut_tiles(area, lines, *size) for size in zip(reductions, MOST_TILES, strict=True)]
    patches = [edge_patches(tiles, area) for tiles in sizes]
    if min(map(len, patches[:2])) < FEWEST_PATCHES:
        return None
    return Measurements(patches, grain(sizes[0], area), ink_tone(area), lines)


def feature_blocks(measured: Measurements, weights: Weights) -> dict[str, list[Floats]]:
    """What the look and the shape are made from. A block has a row for the whole and one for each half."""
    hands = zip(measured.patches, weights["patch_centres"], weights["patch_whitenings"], strict=True)
    *fixed, standard = (patch_moments(*hand) for hand in hands)
    surface, tone = (np.tile(each, (len(standard), 1)) for each in (measured.grain, measured.tone))
    return {"look": [*fixed, surface, tone], "shape": [standard, tone]}


def signature_from(measured: Measurements, blocks: Mapping[str, list[Floats]], weights: Weights) -> bytes:
    """One `SIGNATURE`, from the result of `feature_blocks`."""
    (look, one_half, other_half), (shape, *_) = (
        _projected(np.hstack(blocks[name]), weights[f"{name}_centre"], weights[f"{name}_projection"])
        for name in ("look", "shape")
    )
    lines, written = measured.lines, measured.tone[-1] > np.log(LEAST_INK_DENSITY)
    fields = look, shape, 1 - one_half @ other_half, lines.spacing, lines.regularity, written
    return np.array(fields, SIGNATURE).tobytes()


def signature_of(area: Area, weights: Weights) -> bytes:
    """One `SIGNATURE`; empty for a fragment that is too small, or that shows nothing."""
    measured = measure(area)
    return signature_from(measured, feature_blocks(measured, weights), weights) if measured else NO_SIGNATURE


def _projected(features: Floats, centre: Floats, projection: Floats) -> Floats:
    """A unit vector for each row. What is not measured counts as average."""
    vectors = np.nan_to_num(features - centre) @ projection
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def parts(vectors: NDArray[Any]) -> tuple[Floats, Floats]:
    """Of looks or shapes: the part that a half turn keeps, and the part that it negates."""
    kept = round(vectors.shape[-1] * (1 - NEGATED_SHARE))
    return vectors[..., :kept].astype(np.float32), vectors[..., kept:].astype(np.float32)

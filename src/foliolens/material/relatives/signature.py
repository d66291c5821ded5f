"""A fragment's signature: its measurements, projected so that pieces of one manuscript lie close."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from foliolens.grouping import NO_SIGNATURE
from foliolens.imaging.picture import Pixels
from foliolens.material.relatives.area import Area
from foliolens.material.relatives.hand import Floats, edge_patches, patch_moments
from foliolens.material.relatives.surface import grain, ink_tone, line_rhythm

REDUCTIONS = (1, 2, 4)
"""The sizes at which a fragment is looked at. They are fixed, so the size of the writing counts."""
FEWEST_PATCHES = 100
"""At each size. A fragment under about 110 pixels wide has none at the last."""
LEAST_INK_DENSITY = 0.15
"""Of the darkest few per cent of a fragment against its surface, as a logarithm. Less is no writing."""
DIMENSIONS = 160
SIGNATURE = np.dtype([("vector", "<f2", DIMENSIONS), ("written", "?")])

Weights = Mapping[str, NDArray[Any]]


class Measurements(NamedTuple):
    patches: list[Floats]
    """For each of `REDUCTIONS`."""
    grain: Floats
    rhythm: Floats
    tone: Floats


def measure(area: Area) -> Measurements | None:
    """None for a fragment that is too small, or that shows nothing."""
    if not len(area.places(1, REDUCTIONS[-1])[0]):
        return None
    sizes: list[Pixels] = [area.grey]
    for _ in REDUCTIONS[1:]:
        sizes.append(np.asarray(cv2.resize(sizes[-1], None, None, 0.5, 0.5, cv2.INTER_AREA), np.uint8))
    levels = list(zip(sizes, REDUCTIONS, strict=True))
    patches = [edge_patches(*level, area) for level in levels]
    if min(map(len, patches)) < FEWEST_PATCHES:
        return None
    grains = np.concatenate([grain(*level, area) for level in levels])
    return Measurements(patches, grains, line_rhythm(*levels[1], area), ink_tone(area))


def feature_blocks(measured: Measurements, weights: Weights) -> list[Floats]:
    """The hand at each size, then grain, line spacing and tone."""
    hands = zip(measured.patches, weights["patch_centres"], weights["patch_whitenings"], strict=True)
    return [*(patch_moments(*hand) for hand in hands), measured.grain, measured.rhythm, measured.tone]


def project(features: Floats, weights: Weights) -> Floats:
    """Unit vectors for features of the shape (..., features). What is not measured counts as average."""
    vectors = np.nan_to_num(features - weights["centre"]) @ weights["projection"]
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)


def signature_of(area: Area, weights: Weights) -> bytes:
    """One `SIGNATURE`; empty for a fragment that is too small, or that shows nothing."""
    measured = measure(area)
    if measured is None:
        return NO_SIGNATURE
    vector = project(np.concatenate(feature_blocks(measured, weights)), weights)
    return np.array((vector, measured.tone[-1] > np.log(LEAST_INK_DENSITY)), SIGNATURE).tobytes()

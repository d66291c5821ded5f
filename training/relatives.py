"""Rebuilds the model that tells pieces of one manuscript: `python -m training.relatives`.

It needs no labels but the manuscript that each leaf belongs to. Two pieces of one manuscript are a pair, and
the projection keeps what pairs share and strangers do not: linear discriminant analysis.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.linalg import eigh
from sklearn.decomposition import PCA

from datasets.pieces import cut_halves, cut_pieces, disguised, leaves, single_leaves
from foliolens.imaging.picture import Pixels
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.material.relatives.area import Area
from foliolens.material.relatives.grouping import SHIPPED
from foliolens.material.relatives.hand import Floats
from foliolens.material.relatives.signature import (
    DIMENSIONS,
    REDUCTIONS,
    Measurements,
    feature_blocks,
    measure,
    project,
)

# These were chosen on the development manuscripts.
PIECES_PER_LEAF = 3
PATCH_DIMENSIONS, PATCHES_PER_PIECE = 40, 40
BLOCK_VARIANCES = (1, 1, 0.7, 0.6, 0.08, 0.35)
"""The weight of each of `feature_blocks`."""
PRINCIPAL_AXES = 500
SHRINKAGE = 0.2
"""Added to the variance within manuscripts, in units of its mean."""
FLATTENING = 0.15
"""Each axis is divided by this power of its variance, so that broad kinds of script do not rule."""


def _pieces() -> Iterator[tuple[str, Pixels]]:
    chance = np.random.default_rng(0)
    for leaf in leaves("training"):
        for number, piece in enumerate(cut_pieces(leaf, PIECES_PER_LEAF)):
            yield leaf.manuscript, piece
            if number == 0:
                yield leaf.manuscript, disguised(piece, chance)
    for leaf in single_leaves("training"):
        for half in cut_halves(leaf):
            yield leaf.manuscript, half
            yield leaf.manuscript, disguised(half, chance)


def _patch_weights(measured: list[Measurements]) -> dict[str, Floats]:
    fitted = [
        PCA(PATCH_DIMENSIONS).fit(np.vstack([each.patches[size][:PATCHES_PER_PIECE] for each in measured]))
        for size in range(len(REDUCTIONS))
    ]
    return {
        "patch_centres": np.array([each.mean_ for each in fitted]),
        "patch_whitenings": np.array(
            [each.components_.T / np.sqrt(each.explained_variance_) for each in fitted]
        ),
    }


def _discriminants(features: Floats, manuscripts: np.ndarray) -> Floats:
    """Shape (features, DIMENSIONS), for centred features."""
    axes = PCA(PRINCIPAL_AXES, random_state=0).fit(features).components_.T
    reduced = (features @ axes).astype(float)
    within = reduced - np.array([reduced[manuscripts == name].mean(axis=0) for name in manuscripts])
    scatter = np.cov(within.T)
    scatter += SHRINKAGE * np.trace(scatter) / PRINCIPAL_AXES * np.eye(PRINCIPAL_AXES)
    variances, directions = eigh(np.cov(reduced.T), scatter)
    return axes @ (directions / variances**FLATTENING)[:, -DIMENSIONS:]


def main() -> None:
    cv2.setNumThreads(1)
    examples = [(name, measured) for name, piece in _pieces() if (measured := measure(Area(piece)))]
    manuscripts, measured = np.array([name for name, _ in examples]), [each for _, each in examples]
    weights = _patch_weights(measured)
    blocks = [
        np.array(block) for block in zip(*(feature_blocks(each, weights) for each in measured), strict=True)
    ]
    scales = np.concatenate([
        np.full(block.shape[1], np.sqrt(variance / np.nanvar(block, axis=0).sum()))
        for block, variance in zip(blocks, BLOCK_VARIANCES, strict=True)
    ])  # fmt: skip
    features = np.hstack(blocks)
    weights["centre"] = np.nanmean(features, axis=0)
    centred = np.nan_to_num(features - weights["centre"]) * scales
    weights["projection"] = scales[:, None] * _discriminants(centred.astype(np.float32), manuscripts)
    names, firsts = np.unique(manuscripts, return_index=True)
    weights["strangers"] = project(features[firsts], weights)
    about = {"manuscripts": len(names), "pieces": len(examples)}
    arrays = {name: array.astype(np.float16) for name, array in weights.items()}
    save_model(Model("material", "relatives", about, arrays), SHIPPED_FOLDER / f"{SHIPPED}.npz")
    print(about)


if __name__ == "__main__":
    main()

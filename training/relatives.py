"""Rebuilds the model that tells pieces of one manuscript: `python -m training.relatives`.

It needs no labels but the manuscript that each leaf belongs to. Two pieces of one manuscript are a pair, and
the projection keeps what pairs share and strangers do not: linear discriminant analysis.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from scipy.linalg import eigh
from sklearn.decomposition import PCA, TruncatedSVD

from datasets.pieces import cut_halves, cut_pieces, disguised, leaves, single_leaves
from foliolens.imaging.picture import Mask, Pixels
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.material.relatives.area import Area, Floats
from foliolens.material.relatives.grouping import SHIPPED
from foliolens.material.relatives.hand import upside_down
from foliolens.material.relatives.signature import (
    SIGNATURE,
    Measurements,
    feature_blocks,
    measure,
    parts,
    signature_from,
)

# These were chosen on the development manuscripts, and on folds of the training papyri.
PIECES_PER_LEAF = 3
PATCH_DIMENSIONS, PATCHES_PER_PIECE = 48, 20
BLOCK_VARIANCES = {"look": (1, 1, 0.7, 0.35, 0.35), "shape": (1, 0.04)}
"""The weight of each of `feature_blocks`."""
AXES_PER_DIMENSION = 4
"""Principal axes among which the discriminants are sought."""
SHRINKAGE = 0.05
"""Added to the variance within manuscripts, in units of its mean."""
FLATTENING = 0.3
"""Each axis is divided by this power of its variance, so that broad kinds of script do not rule."""
NEGATED_WEIGHT = 0.8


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


def _measured(pixels: Pixels) -> Measurements | None:
    """At half precision, since the patches of all pieces would fill 5 GB."""
    measured = measure(Area(pixels))
    return measured and measured._replace(patches=[each.astype(np.float16) for each in measured.patches])


def _patch_weights(measured: list[Measurements]) -> dict[str, Floats]:
    """Patches are taken both ways up, so that a half turn either keeps or negates each principal axis."""
    chance, fitted = np.random.default_rng(0), []
    for size in zip(*(each.patches for each in measured), strict=True):
        patches = np.vstack([each[chance.permutation(len(each))[:PATCHES_PER_PIECE]] for each in size])
        fitted.append(PCA(PATCH_DIMENSIONS).fit(np.vstack([patches, upside_down(patches)], dtype=float)))
    whitenings = [each.components_.T / np.sqrt(each.explained_variance_) for each in fitted]
    return {
        "patch_centres": np.array([each.mean_ for each in fitted], np.float32),
        "patch_whitenings": np.array(whitenings, np.float32),
    }


def _negated_features(measured: Measurements, weights: dict[str, Floats]) -> dict[str, Mask]:
    """Which features change sign when a piece is turned upside down."""
    upright = feature_blocks(measured, weights)
    turned = feature_blocks(measured._replace(patches=list(map(upside_down, measured.patches))), weights)
    return {name: np.hstack(upright[name])[0] * np.hstack(turned[name])[0] < 0 for name in upright}


def _discriminants(features: Floats, manuscripts: np.ndarray, count: int) -> Floats:
    """Shape (features, count), the most telling first."""
    axes = TruncatedSVD(AXES_PER_DIMENSION * count, n_iter=2, random_state=0).fit(features).components_.T
    reduced = (features @ axes).astype(float)
    within = reduced - np.array([reduced[manuscripts == name].mean(axis=0) for name in manuscripts])
    scatter = np.cov(within.T)
    scatter += SHRINKAGE * np.trace(scatter) / len(scatter) * np.eye(len(scatter))
    variances, directions = eigh(reduced.T @ reduced / len(reduced), scatter)
    return axes @ (directions / variances**FLATTENING)[:, ::-1][:, :count]


def _projection(name: str, blocks: list[Floats], negated: Mask, manuscripts: np.ndarray) -> dict[str, Floats]:
    """For the look or the shape, from its blocks of features, which have a row for each piece."""
    scales = np.concatenate([
        np.full(block.shape[1], np.sqrt(variance / np.nanvar(block, axis=0).sum()))
        for block, variance in zip(blocks, BLOCK_VARIANCES[name], strict=True)
    ])  # fmt: skip
    features = np.hstack(blocks)
    centre = np.nanmean(features, axis=0) * ~negated
    centred = (np.nan_to_num(features - centre) * scales).astype(np.float32)
    projection = np.zeros((len(centre), *SIGNATURE[name].shape))
    kept, rest = map(len, parts(projection[0]))
    projection[~negated, :kept] = _discriminants(centred[:, ~negated], manuscripts, kept)
    # The first axis says only that the training pieces are upright.
    projection[negated, kept:] = _discriminants(centred[:, negated], manuscripts, rest + 1)[:, 1:]
    projection[:, kept:] *= NEGATED_WEIGHT
    return {f"{name}_centre": centre, f"{name}_projection": scales[:, None] * projection}


def fit(pieces: Iterable[tuple[str, Pixels]]) -> Model:
    """From RGB pieces, each with the name of its manuscript."""
    examples = [(name, measured) for name, piece in pieces if (measured := _measured(piece))]
    manuscripts, measured = np.array([name for name, _ in examples]), [each for _, each in examples]
    weights = _patch_weights(measured)
    features = [feature_blocks(each, weights) for each in measured]
    fullest = max(measured, key=lambda each: min(map(len, each.patches)))
    for name, negated in _negated_features(fullest, weights).items():
        blocks = [np.array(block)[:, 0] for block in zip(*(each[name] for each in features), strict=True)]
        weights |= _projection(name, blocks, negated, manuscripts)
    names, firsts = np.unique(manuscripts, return_index=True)
    signatures = b"".join(signature_from(measured[at], features[at], weights) for at in firsts)
    weights["strangers"] = np.frombuffer(signatures, SIGNATURE)["look"]
    arrays = {name: array.astype(np.float16) for name, array in weights.items()}
    return Model("material", "relatives", {"manuscripts": len(names), "pieces": len(examples)}, arrays)


def main() -> None:
    cv2.setNumThreads(1)
    save_model(fit(_pieces()), SHIPPED_FOLDER / f"{SHIPPED}.npz")


if __name__ == "__main__":
    main()

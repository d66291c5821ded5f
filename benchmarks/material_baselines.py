"""Parchment against papyrus by colour alone and by the whole of DINOv2-small, on the default's folds."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.dinov2 import build_backbone
from datasets.material.photographs import core
from foliolens.findings import Box, Finding
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Pixels
from foliolens.imaging.reader import open_picture
from foliolens.learning.inkmask import find_ink
from foliolens.material.evaluation import Answer, measure
from foliolens.material.evidence import Candidate, MaterialEvidence
from foliolens.material.fragments import find_fragments
from foliolens.material.sampling import place_windows
from foliolens.material.surface import Floats, lighting, widen
from foliolens.sources.tables.examples import Example

SIDE, WINDOW, TILES = 224, 336, 3
IMAGENET_MEAN, IMAGENET_SPREAD = np.float32((124, 116, 104)), np.float32((58.4, 57.1, 57.4))


def ink_free_tiles(example: Example) -> list[Floats]:
    """RGB, from the largest fragment, with a smooth fill in place of the ink."""
    picture = open_picture(Path(example.ref.location))
    return [
        _smoothly_filled(picture.crop(box))
        for box in place_windows(find_fragments(picture)[0], WINDOW, TILES)
    ]


def _smoothly_filled(pixels: Pixels) -> Floats:
    bare, values = ~widen(find_ink(pixels)), pixels.astype(np.float32)
    smooth = np.dstack([lighting(plane, bare) for plane in cv2.split(values)])
    return cv2.resize(np.where(bare[..., None], values, smooth), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def logistic_by_fold(examples: Sequence[Example], features: Floats) -> list[Answer]:
    truth, folds = np.array([one.label for one in examples]), np.array([one.fold for one in examples])
    answers: dict[int, Answer] = {}
    for fold in np.unique(folds):
        model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=2000))
        model.fit(features[folds != fold], truth[folds != fold])
        for index, row in zip(
            np.flatnonzero(folds == fold), model.predict_proba(features[folds == fold]), strict=True
        ):
            ranking = tuple(Candidate(str(model.classes_[k]), float(row[k])) for k in np.argsort(-row))
            answers[index] = Finding(
                ranking[0].label, ranking[0].score, Box(0, 0, 1, 1), MaterialEvidence(ranking)
            )
    return [answers[index] for index in range(len(examples))]


def main() -> None:
    cv2.setNumThreads(0)
    examples = core()
    network, colours, embeddings = Network(build_backbone(SIDE, 3, (12,))), [], []
    for example in examples:
        tiles = ink_free_tiles(example)
        colours.append(np.median(cv2.cvtColor(np.vstack(tiles) / 255, cv2.COLOR_RGB2Lab), axis=(0, 1)))
        batches = (((tile - IMAGENET_MEAN) / IMAGENET_SPREAD).transpose(2, 0, 1)[None] for tile in tiles)
        embeddings.append(np.mean([network(np.ascontiguousarray(batch))[0][0] for batch in batches], axis=0))
    for name, features in (("Colour alone", colours), ("DINOv2-small, logistic", embeddings)):
        figures = measure([one.label for one in examples], logistic_by_fold(examples, np.array(features)))
        print(f"{name}: {figures['parchment against papyrus']}")


if __name__ == "__main__":
    main()

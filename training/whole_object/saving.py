"""Fits and saves the shipped tests, and those that each left something out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from imagecodecs import zstd_encode
from numpy.typing import NDArray

from datasets.held_out import WHOLE_OBJECT_TESTS, material_model_without, tile_fold
from datasets.material.photographs import LEFT_OUT, is_left_out
from foliolens.labelled import fingerprints
from foliolens.learning.models import SHIPPED_FOLDER, Model, save_model
from foliolens.material.identifier import SHIPPED
from foliolens.material.storing import TILE_NETWORK, WHOLE_NETWORK, classifier_of, to_model
from training.whole_object.fitting import with_whole_tests
from training.whole_object.studies import Study

_ZSTD_LEVEL = 1  # Weights have no repeats for a higher level to find.


def save_models(studies: Sequence[Study], infrared: Sequence[Study], whole_graph: NDArray[np.uint8]) -> None:
    """Only the shipped model learns from `infrared`, which is too little to be split."""
    metadata, arrays = {}, {}
    for name in LEFT_OUT:
        model = _fitted([study for study in studies if not is_left_out(study.example, name)], tile_fold(name))
        metadata[name] = {key: model.metadata[key] for key in ("calibration", "trained_on")}
        arrays |= {f"{name}/{key}": array for key, array in model.arrays.items() if key.startswith("whole.")}
    save_model(Model("material", "default", metadata, arrays), WHOLE_OBJECT_TESTS)
    packed = np.frombuffer(zstd_encode(whole_graph, _ZSTD_LEVEL), np.uint8)
    shipped = _fitted([*studies, *infrared], None)
    shipped = replace(shipped, arrays={**shipped.arrays, WHOLE_NETWORK: packed})
    save_model(shipped, SHIPPED_FOLDER / f"{SHIPPED}.npz", compressed=False)


def _fitted(studies: Sequence[Study], fold: int | None) -> Model:
    tiles = material_model_without(fold)
    own = {name: array for name, array in tiles.arrays.items() if not name.startswith("whole")}
    classifier = with_whole_tests(classifier_of(replace(tiles, arrays=own)), studies, fold)
    trained_on = fingerprints(list({study.example.ref.location: study.example for study in studies}.values()))
    print(f"Fitted on {len(trained_on)} photographs", flush=True)
    return to_model(
        classifier,
        tiles.arrays[TILE_NETWORK],
        trained_on=trained_on,
        fold_of=tiles.metadata.get("fold_of", {}),
    )

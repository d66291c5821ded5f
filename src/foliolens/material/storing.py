"""A classifier in a model file. A user's model holds the shipped one too, with its arrays under a prefix."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from foliolens.learning.models import Model
from foliolens.material.classifier import Calibration, Classifier, Head, KnownLooks
from foliolens.material.repertoire import Repertoire
from foliolens.material.whole_object import WholeObjectTests

TILE_NETWORK, WHOLE_NETWORK = "network", "whole_network"
"""Names of arrays. The second is compressed with Zstandard, which unpacks ten times as fast as a ZIP file."""
_SHIPPED = "shipped."

Arrays = Mapping[str, NDArray[Any]]
Part = TypeVar("Part", Head, KnownLooks, WholeObjectTests)


def to_model(classifier: Classifier, network: NDArray[np.uint8], **metadata: Any) -> Model:
    arrays = {TILE_NETWORK: network, **_arrays_of(classifier)}
    return Model("material", "default", {**_metadata_of(classifier), **metadata}, arrays)


def with_repertoire(model: Model, repertoire: Repertoire, whole_network: NDArray[np.uint8]) -> Model:
    described = {**_metadata_of(repertoire.shipped), "supports": sorted(repertoire.supports)}
    arrays = {_SHIPPED + name: array for name, array in _arrays_of(repertoire.shipped).items()}
    return replace(
        model,
        metadata={**model.metadata, "repertoire": described},
        arrays={**model.arrays, **arrays, WHOLE_NETWORK: whole_network},
    )


def classifier_of(model: Model) -> Classifier:
    return _classifier(model.metadata, model.arrays, "")


def repertoire_in(model: Model) -> Repertoire | None:
    """None for the shipped model, and for one that was trained with version 0.1."""
    if (described := model.metadata.get("repertoire")) is None:
        return None
    return Repertoire(_classifier(described, model.arrays, _SHIPPED), frozenset(described["supports"]))


def _metadata_of(classifier: Classifier) -> dict[str, Any]:
    return {"labels": list(classifier.labels), "calibration": vars(classifier.calibration)}


def _arrays_of(classifier: Classifier) -> Arrays:
    return {
        f"{part}.{name}": array.astype(np.float16 if name in ("looks", "ignored") else np.float32)
        for part in ("head", "known", "fibre_test", "whole")
        if getattr(classifier, part)
        for name, array in vars(getattr(classifier, part)).items()
    }


def _classifier(metadata: Mapping[str, Any], arrays: Arrays, prefix: str) -> Classifier:
    def stored(name: str, kind: type[Part]) -> Part:
        return kind(*(arrays[f"{prefix}{name}.{field.name}"].astype(np.float32) for field in fields(kind)))

    return Classifier(
        tuple(metadata["labels"]),
        stored("head", Head),
        stored("known", KnownLooks),
        Calibration(**metadata["calibration"]),
        stored("fibre_test", Head) if f"{prefix}fibre_test.bias" in arrays else None,
        stored("whole", WholeObjectTests) if f"{prefix}whole.paper" in arrays else None,
    )

"""The whole method: a photograph in, the material of each fragment out."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from foliolens.errors import UsageError
from foliolens.findings import Box, Finding
from foliolens.imaging.picture import Mask, Picture
from foliolens.learning.models import Model
from foliolens.material.evidence import MaterialEvidence
from foliolens.material.fragments import Fragment, find_fragments_by_kmeans, fragment_from_region
from foliolens.material.identifier import without_texture
from foliolens.material.options import FeatureVector, MaterialOptions
from foliolens.material.published.dictionary import Dictionary, majority_vote
from foliolens.material.published.spectra import FEATURE_VECTORS, Floats, feature_vectors
from foliolens.material.published.surface import Sampling, UnsampledError, sample_surface

# The best of the five in the paper.
PAPER_VECTOR: FeatureVector = "grid-mean"


@dataclass(frozen=True)
class Description:
    """A fragment's samples as feature vectors, or the reason why it has none."""

    fragment: Fragment
    boxes: Sequence[Box]
    vectors: Mapping[FeatureVector, Floats]
    reason: str | None = None

    def classify(self, vector: FeatureVector, dictionary: Dictionary) -> Finding[MaterialEvidence]:
        if self.reason:
            return without_texture(self.fragment, self.reason)
        return majority_vote(self.fragment, self.boxes, self.vectors[vector], dictionary)


def fragments_of(picture: Picture, regions: Sequence[Box] = ()) -> list[Fragment]:
    """By hand where regions are given, else by k-means."""
    return [fragment_from_region(picture, region) for region in regions] or find_fragments_by_kmeans(picture)


def describe_fragment(
    picture: Picture,
    fragment: Fragment,
    sampling: Sampling,
    ink: Mask | None = None,
    vectors: Sequence[FeatureVector] = FEATURE_VECTORS,
) -> Description:
    try:
        samples = sample_surface(picture, fragment, sampling, ink)
    except UnsampledError as error:
        return Description(fragment, (), {}, str(error))
    return Description(fragment, samples.boxes, feature_vectors(samples.pixels, sampling.grid, vectors))


def choose_vector(options: MaterialOptions, otherwise: FeatureVector) -> FeatureVector:
    vector = options.feature_vector or otherwise
    if vector not in FEATURE_VECTORS:
        raise UsageError(f"no feature vector is called {vector!r}; choose {', '.join(FEATURE_VECTORS)}")
    return vector


def choose_sampling(options: MaterialOptions, otherwise: Sampling) -> Sampling:
    given = {name: getattr(options, name) for name in asdict(otherwise)}
    return Sampling(**asdict(otherwise) | {name: value for name, value in given.items() if value is not None})


def to_model(
    dictionaries: Mapping[FeatureVector, Dictionary],
    vector: FeatureVector,
    sampling: Sampling,
    **metadata: Any,
) -> Model:
    """Holds all five dictionaries; `vector` is used where no option says otherwise."""
    materials, labels = np.unique(dictionaries[vector].labels, return_inverse=True)
    return Model(
        "material",
        "published",
        {"labels": materials.tolist(), "feature_vector": vector, "sampling": asdict(sampling), **metadata},
        # Half precision is ten times finer than the gap between neighbouring samples.
        {"labels": labels.astype(np.uint16)}
        | {name: dictionary.vectors.astype(np.float16) for name, dictionary in dictionaries.items()},
    )


def sampling_of(model: Model) -> Sampling:
    return Sampling(**model.metadata["sampling"])


def is_comparable(model: Model, sampling: Sampling) -> bool:
    """Any number of samples can vote, but their vectors must be made as the dictionary's were."""
    own = sampling_of(model)
    return (own.sample_size, own.grid) == (sampling.sample_size, sampling.grid)


def dictionary_of(model: Model, vector: FeatureVector, sampling: Sampling) -> Dictionary:
    if not is_comparable(model, sampling):
        own = sampling_of(model)
        raise UsageError(
            f"this dictionary holds samples of {own.sample_size} pixels on a grid of {own.grid}; for other "
            "values, build one with `foliolens train material --method published` and pass it as --model"
        )
    labels = np.array(model.metadata["labels"])[model.arrays["labels"]]
    return Dictionary(model.arrays[vector].astype(np.float32), labels)

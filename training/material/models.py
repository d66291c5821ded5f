"""From trained networks to model files, with scores and limits from the folds that each network left out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.other_things import FOR_LIMITS
from benchmarks.shared import DATA
from foliolens.imaging.networks import Network
from foliolens.imaging.picture import Picture
from foliolens.learning.licences import may_ship
from foliolens.learning.models import SHIPPED_FOLDER, save_model
from foliolens.material.classifier import Classifier, Head, to_model
from foliolens.material.description import describe, sampler_for
from foliolens.material.fitting import UNCALIBRATED, calibrate, known_looks, trial
from foliolens.material.fragments import find_fragments
from foliolens.material.sampling import Sampler
from foliolens.material.screening import NoTextureError
from foliolens.sources.labels import read_examples
from foliolens.workflows.labelled_pages import fingerprint, fingerprints
from foliolens.workflows.material_shipped import name_without
from foliolens.workflows.material_specimens import specimens_of, study
from training.material.sources import SUPPORT_LABELS

PASSING_TEXTURES = 0.08
"""The share of textures of stone, metal and wood that the distance limit lets through."""


@dataclass(frozen=True)
class Trained:
    graph: NDArray[np.uint8]
    head: Head


def save_models(networks: Mapping[int | None, Trained]) -> None:
    """`networks` go by the fold that each left out."""
    examples = read_examples(DATA / "material" / "labels.csv", "material")
    shippable = [example for example in examples if may_ship(example.ref.record["licence"])]
    textures = list(_textured(FOR_LIMITS.pictures()))
    classifiers, limits, trials = {}, {}, {}
    for fold, trained in networks.items():
        network = Network(trained.graph)
        studied, _ = study(shippable, network)
        known = known_looks(specimens_of([one for one in studied if one.example.fold != fold]))
        classifier = classifiers[fold] = Classifier(SUPPORT_LABELS, trained.head, known, UNCALIBRATED)
        strangeness = [classifier.strangeness(describe(sampler, network)) for sampler in textures]
        limits[fold] = sorted(strangeness)[int(PASSING_TEXTURES * len(textures))]
        unseen = specimens_of([one for one in studied if one.example.fold == fold])
        trials[fold] = [trial(one, classifier) for one in unseen]
    for fold, trained in networks.items():
        # Each network has its own scale of distances.
        others = [
            replace(one, strangeness=one.strangeness * limits[fold] / limits[other])
            for other in networks
            if other != fold
            for one in trials[other]
        ]
        classifier = replace(classifiers[fold], calibration=calibrate(others, limits[fold]))
        metadata: dict[str, object] = {
            "trained_on": fingerprints([one for one in shippable if one.fold != fold])
        }
        if fold is None:
            metadata["fold_of"] = {fingerprint(example): example.fold for example in examples}
        save_model(
            to_model(classifier, trained.graph, **metadata), SHIPPED_FOLDER / f"{name_without(fold)}.npz"
        )
        print(name_without(fold), classifier.calibration, flush=True)


def _textured(pictures: Iterable[Picture]) -> Iterator[Sampler]:
    for picture in pictures:
        with suppress(NoTextureError):
            yield sampler_for(picture, find_fragments(picture)[0])

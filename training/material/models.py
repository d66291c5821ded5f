"""From trained networks to model files, with scores and limits from the folds that each network left out."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from multiprocessing import get_context

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from datasets.held_out import held_out_path
from datasets.material.photographs import core, shippable
from foliolens.labelled import fingerprint, fingerprints
from foliolens.learning.models import SHIPPED_FOLDER, save_model
from foliolens.material.classifier import Classifier, Head
from foliolens.material.fibres import FIBRELESS, FIBROUS
from foliolens.material.fitting import UNCALIBRATED, Specimen, calibrate, known_looks, trial
from foliolens.material.identifier import SHIPPED
from foliolens.material.storing import to_model
from training.material.readings import Readings, read_all
from training.material.sources import SUPPORT_LABELS

PASSING_TEXTURES = 0.08
"""The share of textures of stone, metal and wood that the distance limit lets through."""

Fold = int | None
HeldOut = tuple[Specimen, Classifier]
"""A specimen, and the classifier whose network never saw its fold."""


@dataclass(frozen=True)
class Trained:
    graph: NDArray[np.uint8]
    head: Head


def save_models(networks: Mapping[Fold, Trained]) -> None:
    """`networks` go by the fold that each left out."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        graphs = [trained.graph for trained in networks.values()]
        readings = dict(zip(networks, pool.map(read_all, networks, graphs), strict=True))
    limited = {fold: _limited(networks[fold].head, readings[fold]) for fold in networks}
    for fold, trained in networks.items():
        held_out = [
            (one, limited[other]) for other in networks if other != fold for one in readings[other].unseen
        ]
        classifier = _calibrated(limited[fold], held_out)
        metadata: dict[str, object] = {
            "trained_on": fingerprints([one for one in shippable(core()) if one.fold != fold])
        }
        if fold is None:
            metadata["fold_of"] = {fingerprint(example): example.fold for example in core()}
        path = SHIPPED_FOLDER / f"{SHIPPED}.npz" if fold is None else held_out_path(SHIPPED, fold)
        save_model(to_model(classifier, trained.graph, **metadata), path)
        print(path.stem, classifier.calibration, flush=True)


def _limited(head: Head, readings: Readings) -> Classifier:
    """With its known looks and its distance limit."""
    classifier = Classifier(SUPPORT_LABELS, head, known_looks(readings.seen, readings.moves), UNCALIBRATED)
    strangeness = sorted(map(classifier.strangeness, readings.textures))
    farthest = strangeness[int(PASSING_TEXTURES * len(strangeness))]
    return replace(classifier, calibration=replace(UNCALIBRATED, farthest=farthest))


def _calibrated(classifier: Classifier, held_out: Sequence[HeldOut]) -> Classifier:
    fibre_test, farthest, trials = _fit_fibre_test(held_out), classifier.calibration.farthest, []
    for specimen, judge in held_out:
        description = specimen.description
        if not judge.may_be_papyrus(description):
            description = replace(description, fibres=None)
        tried = trial(replace(specimen, description=description), replace(judge, fibre_test=fibre_test))
        # Each network has its own scale of distances.
        trials.append(replace(tried, strangeness=tried.strangeness * farthest / judge.calibration.farthest))
    return replace(classifier, calibration=calibrate(trials, farthest), fibre_test=fibre_test)


def _fit_fibre_test(held_out: Sequence[HeldOut]) -> Head:
    """A logistic regression on papyrus's lead and the fibres, rescaled so that the lead counts once."""
    rows, is_papyrus = [], []
    for specimen, judge in held_out:
        if specimen.label in (FIBROUS, FIBRELESS) and (fibres := specimen.description.fibres):
            vote = dict(zip(judge.labels, judge.vote(specimen.description), strict=True))
            rows.append([vote[FIBROUS] - vote[FIBRELESS], *fibres.directedness])
            is_papyrus.append(specimen.label == FIBROUS)
    spread = np.std(rows, axis=0)
    fitted = LogisticRegression().fit(rows / spread, is_papyrus)
    lead, *weights = fitted.coef_[0] / spread
    return Head(np.array(weights)[:, None] / lead, fitted.intercept_ / lead)

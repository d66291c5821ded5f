"""Trains the two ensembles that give the posterior over kinds of ink."""

from collections.abc import Iterable

import numpy as np
import torch

from foliolens.ink.judging.families import KINDS, correction_features
from foliolens.ink.judging.networks import Layers, outputs, pooled
from foliolens.ink.judging.observations import observe, quality_cues
from training.ink.captures import MeasuredInk
from training.ink.networks import ensemble, fit_network
from training.ink.readings import draw_readings

DRAWS, READINGS_PER_DRAW = 24, 50_000
CURVE_MEMBERS, MEMBERS = 3, 6
RESTRAINT = 0.3
"""Keeps corrections small, so that real captures, which the simulator resembles only so far, are not
corrected much. Chosen on validation simulations and the development captures."""


def fit_curves(seed: int) -> Layers:
    """An ensemble. Fitted by log loss to draws from the prior, each member gives posteriors."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    draws = [draw_readings(rng, READINGS_PER_DRAW) for _ in range(DRAWS)]
    features, kinds = (np.concatenate(part) for part in zip(*draws, strict=True))
    priors = np.zeros((len(kinds), len(KINDS)), np.float32)
    return ensemble(
        fit_network(features, kinds, priors, (160, 80), steps=20_000, batch=512, rate=0.012)
        for _ in range(CURVE_MEMBERS)
    )


def fit_corrections(curves: Layers, inks: Iterable[MeasuredInk], seed: int) -> Layers:
    """An ensemble whose mean output corrects the log posteriors of `curves`, leaving out `swapped`."""
    torch.manual_seed(seed)
    rows = []
    for kind, strokes, clues in inks:
        seen = observe(strokes, clues)
        logs = pooled(outputs(curves, seen.features()))
        cued = correction_features(seen, logs, quality_cues(strokes, clues))
        rows.append((cued[0], list(KINDS).index(kind), logs[0, :-1]))
    features, kinds, priors = (np.array(column) for column in zip(*rows, strict=True))
    return ensemble(
        fit_network(
            features, kinds, priors, (32,), steps=600, batch=128, rate=0.008, noise=0.3, restraint=RESTRAINT
        )
        for _ in range(MEMBERS)
    )

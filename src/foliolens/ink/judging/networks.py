"""Runs the small dense networks that judge an ink, and names their arrays in the shipped model."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from foliolens.ink.channels import Floats
from foliolens.learning.models import shipped_model

Layers = Sequence[tuple[Floats, Floats]]
"""Each layer's weights, (inputs, outputs), and bias. A first axis before those holds an ensemble."""


def outputs(layers: Layers, features: Floats) -> Floats:
    """(rows, outputs) from (rows, features); for an ensemble, (members, rows, outputs)."""
    values = features @ layers[0][0] + layers[0][1]
    for weights, bias in layers[1:]:
        # SiLU, written so that it cannot overflow.
        values = (values * (1 + np.tanh(values / 2)) / 2) @ weights + bias
    return np.asarray(values)


def log_shares(logits: Floats) -> Floats:
    """Log probabilities along the last axis."""
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def pooled(logits: Floats) -> Floats:
    """The log of an ensemble's mean probabilities, which are high only where its members agree."""
    return log_shares(np.logaddexp.reduce(log_shares(logits), axis=0))


def as_arrays(name: str, layers: Layers) -> Mapping[str, Floats]:
    weights = {f"{name}_weights{at}": layer[0] for at, layer in enumerate(layers)}
    return weights | {f"{name}_bias{at}": layer[1] for at, layer in enumerate(layers)}


@cache
def shipped_layers(name: str) -> Layers:
    arrays = shipped_model("ink-default").arrays
    count = sum(key.startswith(f"{name}_weights") for key in arrays)
    return [(arrays[f"{name}_weights{at}"], arrays[f"{name}_bias{at}"]) for at in range(count)]

"""Fits the small dense networks that `foliolens.ink.judging.networks` runs."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from foliolens.ink.channels import Floats
from foliolens.ink.judging.networks import Layers


def fit_network(
    features: Floats,
    kinds: NDArray[np.intp],
    priors: Floats,
    widths: tuple[int, ...],
    *,
    steps: int,
    batch: int,
    rate: float,
    noise: float = 0,
    restraint: float = 0,
) -> Layers:
    """Each layer's weights and bias. By log loss, its outputs are what to add to the log `priors`.

    `noise` is added to the features, in standard deviations; `restraint` is the cost of a squared output.
    """
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-3
    # A feature that never varied must have no say when it does.
    deviation[np.ptp(features, axis=0) == 0] = np.inf
    inputs, offsets = (
        torch.as_tensor(a, dtype=torch.float32) for a in ((features - mean) / deviation, priors)
    )
    truth = torch.from_numpy(kinds)
    layers = [nn.Linear(*sizes) for sizes in pairwise((features.shape[1], *widths, priors.shape[1]))]
    network = nn.Sequential(*(step for layer in layers for step in (nn.SiLU(), layer)))[1:]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
    for _ in range(steps):
        rows = torch.randint(len(truth), (batch,))
        outputs = network(inputs[rows] + noise * torch.randn(batch, len(mean)) if noise else inputs[rows])
        loss = nn.functional.cross_entropy(outputs + offsets[rows], truth[rows])
        optimiser.zero_grad()
        (loss + restraint * outputs.square().mean()).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    fitted = [(layer.weight.detach().numpy().T, layer.bias.detach().numpy()) for layer in layers]
    first = fitted[0][0] / deviation[:, None]
    return [(first, fitted[0][1] - mean @ first), *fitted[1:]]


def ensemble(members: Iterable[Layers]) -> Layers:
    """Networks of one shape, stacked so that they run together."""
    return [
        (
            np.array([weights for weights, _ in layer], np.float32),
            np.array([bias[None] for _, bias in layer], np.float32),
        )
        for layer in zip(*members, strict=True)
    ]

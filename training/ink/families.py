"""Trains the network that gives the posterior over kinds of ink."""

from itertools import pairwise

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import nn

from foliolens.ink.judging.families import KINDS
from training.ink.readings import draw_readings

WIDTHS = (128, 64)
DRAWS, READINGS_PER_DRAW = 12, 50_000
STEPS, BATCH, PEAK_RATE = 9000, 512, 6e-3


def fit_families(rng: Generator) -> dict[str, NDArray[np.float32]]:
    """The weights and bias of each layer. Fitted by log loss to draws from the prior, it gives posteriors."""
    draws = [draw_readings(rng, READINGS_PER_DRAW) for _ in range(DRAWS)]
    features, kinds = (torch.from_numpy(np.concatenate(part)) for part in zip(*draws, strict=True))
    mean, deviation = features.mean(0), features.std(0)
    features = (features - mean) / deviation
    layers = [nn.Linear(*sizes) for sizes in pairwise((features.shape[1], *WIDTHS, len(KINDS)))]
    network = nn.Sequential(*(step for layer in layers for step in (nn.ReLU(), layer)))[1:]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=STEPS, pct_start=0.1)
    for _ in range(STEPS):
        rows = torch.randint(len(kinds), (BATCH,))
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(features[rows]), kinds[rows]).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        layers[0].weight /= deviation
        layers[0].bias -= layers[0].weight @ mean
    weights = {f"weights{at}": layer.weight.detach().numpy().T for at, layer in enumerate(layers)}
    return weights | {f"bias{at}": layer.bias.detach().numpy() for at, layer in enumerate(layers)}

"""Trains the network that finds the writing."""

from collections.abc import Iterator

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from training.descent import descend
from training.graphs import packed_graph
from training.ink.tiles import SIDE, UNKNOWN, draw_tiles
from training.segmenting.unet import UNet

WIDTHS = (16, 24, 40, 56)
BATCH, STEPS = 8, 11_000
_POOL, _FRESH, _FRESH_EVERY = 4000, 800, 500
"""Batches are drawn from a pool of tiles, of which so many are renewed after every so many steps."""
_FAINT = 0.06
"""The difference in darkness that comes out at half the range, so that faint writing is plain to see."""


class Finder(nn.Module):
    """The darkness of blue, green, red and infrared in; logits of ink, fine writing, sheet and traces out."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(WIDTHS, 4, local=False, inputs=8)

    def forward(self, dark: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(functional.avg_pool2d(dark, 4), 5, 1, 2, count_include_pad=False)
        detail = dark - functional.interpolate(coarse, scale_factor=4, mode="bilinear")
        features = torch.cat([0.6 * dark + 0.2, 0.5 + 0.5 * detail / (detail.abs() + _FAINT)], 1)
        logits: Tensor = self.unet(features)
        return logits


def fit_finder(seed: int) -> Finder:
    torch.manual_seed(seed)
    network = Finder()
    batches = _batches(np.random.default_rng(seed))

    def loss() -> Tensor:
        batch = next(batches)
        return _loss(network(batch[:, :4]), batch[:, 4:])

    descend(network, network.unet.head, loss, STEPS)
    return network


def _batches(rng: np.random.Generator) -> Iterator[Tensor]:
    """`STEPS` of them, each (tiles, the four inputs and then the labels, rows, columns)."""
    tiles, labels = draw_tiles(rng, _POOL)
    for step in range(1, STEPS + 1):
        rows = rng.integers(_POOL, size=BATCH)
        batch = torch.from_numpy(np.concatenate([tiles[rows], labels[rows]], 1, dtype=np.float32))
        batch = batch.flip([axis for axis in (2, 3) if rng.random() < 0.5])
        yield batch.swapaxes(2, 3) if rng.random() < 0.5 else batch
        if step % _FRESH_EVERY == 0 and step < STEPS:
            oldest = (step // _FRESH_EVERY * _FRESH + np.arange(_FRESH)) % _POOL
            tiles[oldest], labels[oldest] = draw_tiles(rng, _FRESH)


def finder_graph(network: Finder) -> NDArray[np.uint8]:
    whole = nn.Sequential(network, nn.Sigmoid())
    return packed_graph(whole, torch.zeros(1, 4, SIDE, SIDE), {2: "rows", 3: "columns"})


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, plus each tile's Dice loss on the ink and the traces, so that sparse writing counts."""
    logits, known, truth = logits.contiguous(), (labels != UNKNOWN).float(), labels.clamp(min=0)
    weights = known * torch.tensor([3.0, 1.5, 1.0, 1.5])[:, None, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    found, writing = logits[:, ::3].sigmoid() * known[:, ::3], truth[:, ::3]
    dice = (2 * (found * writing).sum((2, 3)) + 60) / ((found + writing).sum((2, 3)) + 60)
    return 8 / 3 * entropy + ((1 - dice) @ torch.tensor([0.5, 0.15])).mean()

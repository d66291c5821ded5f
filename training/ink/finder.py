"""Trains the network that finds the writing."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from training.graphs import packed_graph
from training.ink.tiles import SIDE, UNKNOWN, Labels
from training.segmenting.fitting import PEAK_RATE, WARM_UP_STEPS, muon_step
from training.segmenting.unet import UNet

WIDTHS = (16, 24, 40, 56)
BATCH = 8
_FAINT = 0.06
"""The difference in darkness that comes out at half the range, so that faint writing is plain to see."""


class Finder(nn.Module):
    """The darkness of blue, green, red and infrared in; logits of ink, fine writing and sheet out."""

    def __init__(self) -> None:
        super().__init__()
        self.unet = UNet(WIDTHS, 3, local=False, inputs=8)

    def forward(self, dark: Tensor) -> Tensor:
        coarse = functional.avg_pool2d(functional.avg_pool2d(dark, 4), 5, 1, 2, count_include_pad=False)
        detail = dark - functional.interpolate(coarse, scale_factor=4, mode="bilinear")
        features = torch.cat([0.6 * dark + 0.2, 0.5 + 0.5 * detail / (detail.abs() + _FAINT)], 1)
        logits: Tensor = self.unet(features)
        return logits


def fit_finder(
    network: Finder, tiles: NDArray[np.float16], labels: Labels, steps: int, first_rate: float = 1
) -> None:
    """The learning rate falls from `first_rate` of its peak to nothing."""
    rng = np.random.default_rng(steps)
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    inner = [w for w in network.parameters() if w.ndim == 4 and w is not network.unet.head.weight]
    momenta = [torch.zeros_like(weight) for weight in inner]
    rest = [weight for weight in network.parameters() if not any(weight is other for other in inner)]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)
    losses = []
    for step in range(steps):
        rate = PEAK_RATE * first_rate * min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / steps)
        rows = rng.integers(len(tiles), size=BATCH)
        batch = torch.from_numpy(np.concatenate([tiles[rows], labels[rows]], 1, dtype=np.float32))
        batch = batch.flip([axis for axis in (2, 3) if rng.random() < 0.5])
        batch = batch.swapaxes(2, 3) if rng.random() < 0.5 else batch
        network.zero_grad()
        loss = _loss(network(batch[:, :4]), batch[:, 4:])
        loss.backward()
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        for weight, momentum in zip(inner, momenta, strict=True):
            muon_step(weight, momentum, rate)
        losses.append(loss.item())
        if len(losses) % 200 == 0:
            print(f"step {len(losses)} of {steps}: loss {np.mean(losses[-200:]):.3f}", flush=True)


def finder_graph(network: Finder) -> NDArray[np.uint8]:
    whole = nn.Sequential(network, nn.Sigmoid())
    return packed_graph(whole, torch.zeros(1, 4, SIDE, SIDE), {2: "rows", 3: "columns"})


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, plus each tile's Dice loss on the ink, so that sparse writing counts."""
    logits, known, truth = logits.contiguous(), (labels != UNKNOWN).float(), labels.clamp(min=0)
    weights = known * torch.tensor([3.0, 1.5, 1.0])[:, None, None]
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    found, ink = logits[:, 0].sigmoid() * known[:, 0], truth[:, 0]
    dice = (2 * (found * ink).sum((1, 2)) + 60) / ((found + ink).sum((1, 2)) + 60)
    return 2 * entropy + 0.5 * (1 - dice).mean()

"""The optimiser of the two convolutional networks."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from training.segmenting.fitting import PEAK_RATE, WARM_UP_STEPS, muon_step


def descend(network: nn.Module, head: nn.Conv2d, losses: Iterator[Tensor], steps: int) -> None:
    """Takes a step on each of `losses`, which are worked out as they are asked for; there are `steps`."""
    network.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    inner = [weight for weight in network.parameters() if weight.ndim == 4 and weight is not head.weight]
    momenta = [torch.zeros_like(weight) for weight in inner]
    rest = [weight for weight in network.parameters() if not any(weight is other for other in inner)]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)
    seen = []
    for step, loss in enumerate(losses):
        rate = PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1) * (1 - step / steps)
        network.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        for weight, momentum in zip(inner, momenta, strict=True):
            muon_step(weight, momentum, rate)
        seen.append(loss.item())
        if len(seen) % 200 == 0:
            print(f"step {len(seen)} of {steps}: loss {np.mean(seen[-200:]):.3f}", flush=True)

"""The optimisation loop, and the gauge's training."""

import math
import time
from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from foliolens.verse.gauge import NEGATIVE, PITCHES, standardise
from training.descent import orthogonalised
from training.verse.networks import Gauge
from training.verse.synthetic import GaugeTiles

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_ON_GPU = DEVICE.type == "cuda"
_WARM_UP_SHARE = 0.04
_MOMENTUM, _WEIGHT_DECAY = 0.92, 0.05
_GAUGE_BATCH = 512 if _ON_GPU else 128


class Fitter:
    """Minimises each of `losses` in turn. A loss draws its own batch, on the device."""

    def __init__(self, network: nn.Module, losses: Sequence[Callable[[], Tensor]]) -> None:
        self._network = network.to(DEVICE, memory_format=torch.channels_last).train()
        self._rate, self._loss = torch.zeros((), device=DEVICE), torch.zeros((), device=DEVICE)
        inner = [weights for weights in network.parameters() if weights.ndim > 1][1:-1]
        rest = [weights for weights in network.parameters() if all(weights is not other for other in inner)]
        self._momenta = [(weights, torch.zeros_like(weights)) for weights in inner]
        self._adam = torch.optim.Adam(rest, self._rate, (0.9, 0.98), fused=True, capturable=_ON_GPU)
        self._steps = [self._step_for(loss) for loss in losses]

    def fit(self, name: str, steps: int, peak_rate: float) -> None:
        started = time.monotonic()
        moments = [moment for state in self._adam.state.values() for moment in state.values()]
        for moment in (*moments, *(momentum for _, momentum in self._momenta)):
            moment.zero_()
        for index, step in zip(range(steps), cycle(self._steps)):
            done = (index + 0.5) / steps
            self._rate.fill_(peak_rate * min(done / _WARM_UP_SHARE, 1, 1.4 * (1 - done)))
            step()
            if (index + 1) % math.ceil(steps / 3) == 0 or index + 1 == steps:
                loss, seconds = self._loss.item(), time.monotonic() - started
                print(f"{name}: step {index + 1}, loss {loss:.4f}, {seconds:.0f} s")

    def _step_for(self, loss_of_batch: Callable[[], Tensor]) -> Callable[[], None]:
        def step() -> None:
            self._network.zero_grad()
            loss = loss_of_batch()
            loss.backward()
            nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
            self._adam.step()
            for weights, momentum in self._momenta:
                _muon_step(weights, momentum, self._rate)
            self._loss.lerp_(loss.detach(), 0.005)

        return _recorded(step) if _ON_GPU else step


@torch.no_grad()
def _muon_step(weights: Tensor, momentum: Tensor, rate: Tensor) -> None:
    """Muon (Jordan et al., 2024): a step along the orthogonalised momentum, about as large as Adam's."""
    momentum.lerp_(weights.grad, 1 - _MOMENTUM)
    direction = orthogonalised(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
    size = 0.2 * max(direction.shape) ** 0.5
    weights.sub_(rate * (size * direction.reshape(weights.shape) + _WEIGHT_DECAY * weights))


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    """As a CUDA graph: networks this small otherwise leave the GPU waiting on Python."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=_ON_GPU, cache_enabled=False)


def train_gauge(pages: Sequence[GaugeTiles], steps: int) -> Gauge:
    tiles = torch.cat([torch.from_numpy(standardise(page.tiles)).half() for page in pages]).to(DEVICE)
    pitches = np.concatenate([page.pitches for page in pages])
    nearness = np.exp(-0.5 * (np.log(np.maximum(pitches, 0.1)[:, None] / PITCHES) / 0.07) ** 2)
    in_range = np.minimum(nearness.sum(axis=1, keepdims=True), 1)
    shares = np.hstack([nearness / np.maximum(nearness.sum(axis=1, keepdims=True), 1), 1 - in_range])
    classes = torch.from_numpy(shares).float().to(DEVICE)
    gauge = Gauge()

    def loss() -> Tensor:
        chosen = torch.randint(len(tiles), (_GAUGE_BATCH,), device=DEVICE)
        negative, sideways = (torch.rand(2, _GAUGE_BATCH, 1, 1, 1, device=DEVICE) < 0.5).unbind()
        sideways = sideways & (torch.rand_like(sideways, dtype=torch.float32) < 0.4)
        batch = (1 - 2 * negative.float()) * tiles[chosen].float()
        logits = gauge(torch.where(sideways, batch.transpose(2, 3).flip(2), batch))
        flags = torch.cat([negative, sideways], 1).flatten(1).float()
        has_lines = 1 - classes[chosen][:, -1:]
        flag_loss = functional.binary_cross_entropy_with_logits(
            logits[:, NEGATIVE:], flags, has_lines.expand(-1, 2)
        )
        return functional.cross_entropy(logits[:, :NEGATIVE], classes[chosen]) + flag_loss

    Fitter(gauge, [loss]).fit("gauge", steps, 4e-3)
    return gauge

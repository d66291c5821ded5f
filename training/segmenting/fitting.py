"""Trains the network to ship, and on the way one that never saw each fold."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.segmenting.samples import FOLDS
from training.segmenting.sources import EVERY_FOLD, FURNITURE, TARGET, UNKNOWN, Pixels
from training.segmenting.unet import UNet

PEAK_RATE = 6e-3
WARM_UP_STEPS = 15
GREY_SHARE = 0.22
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
"""Coefficients of the iteration in the Muon optimiser (Jordan et al., 2024)."""


@dataclass(frozen=True)
class Schedule:
    common_steps: int
    fold_steps: int
    final_steps: int
    batch: int
    side: int
    """Of the window that is cut from each sample."""


def fit_folds(start: UNet, samples: dict[int, list[Pixels]], schedule: Schedule) -> dict[int | None, UNet]:
    """Networks by the fold that they never saw; `None` saw all.

    The folds share their first steps, on samples that belong to neither. The last network goes on from the
    mean of theirs, so no step is spent on measuring alone.
    """
    common = samples[EVERY_FOLD]
    fit(start, common, schedule, schedule.common_steps, 1.0, 0.6)
    networks: dict[int | None, UNet] = {}
    for fold in FOLDS:
        networks[fold] = copy.deepcopy(start)
        fit(networks[fold], 5 * samples[1 - fold] + common, schedule, schedule.fold_steps, 0.7, 0.0)
    first, second = (networks[fold].state_dict() for fold in FOLDS)
    start.load_state_dict({name: (first[name] + second[name]) / 2 for name in first})
    fit(start, 3 * (samples[0] + samples[1]) + common, schedule, schedule.final_steps, 0.5, 0.0)
    return networks | {None: start}


def fit(
    network: UNet, samples: list[Pixels], schedule: Schedule, steps: int, first: float, last: float
) -> None:
    """The learning rate falls from `first` to `last` of its peak."""
    rng = np.random.default_rng(steps)
    network.to(memory_format=torch.channels_last).train()
    inner = {id(weight): weight for weight in network.parameters() if weight.ndim == 4}
    del inner[id(network.head.weight)]
    momenta = [torch.zeros_like(weight) for weight in inner.values()]
    rest = [weight for weight in network.parameters() if id(weight) not in inner]
    adam = torch.optim.Adam(rest, betas=(0.9, 0.98), fused=True)
    losses = []
    for step in range(steps):
        rate = PEAK_RATE * min((step + 1) / WARM_UP_STEPS, 1) * (first + (last - first) * step / steps)
        batch = np.stack(
            [_window(rng, samples[i], schedule.side) for i in rng.integers(len(samples), size=schedule.batch)]
        )
        rgb = torch.from_numpy(np.stack([_other_camera(rng, sample[..., :3]) for sample in batch]))
        network.zero_grad()
        loss = overlap_loss(
            network(rgb.permute(0, 3, 1, 2)), torch.from_numpy(batch[:, None, :, :, 3].copy())
        )
        loss.backward()
        adam.param_groups[0]["lr"] = 2 * rate
        adam.step()
        for weight, momentum in zip(inner.values(), momenta, strict=True):
            _muon_step(weight, momentum, rate)
        losses.append(loss.item())
        if len(losses) % 100 == 0:
            print(f"step {len(losses)} of {steps}: loss {np.mean(losses[-100:]):.3f}", flush=True)


def overlap_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, plus each sample's Dice loss, so that sparse ink and small pieces count."""
    known = (labels != UNKNOWN).float()
    truth = torch.cat([labels == label for label in (TARGET, FURNITURE)[: logits.shape[1]]], 1).float()
    logits = logits.contiguous()
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, known)
    found = logits[:, :1].sigmoid() * known
    dice = (2 * (found * truth[:, :1]).sum((2, 3)) + 200) / ((found + truth[:, :1]).sum((2, 3)) + 200)
    return logits.shape[1] * entropy + 0.5 * (1 - dice).mean()


@torch.no_grad()
def _muon_step(weight: Tensor, momentum: Tensor, rate: float) -> None:
    """Steps along the orthogonalised momentum. PyTorch's own Muon takes no convolution kernels."""
    momentum.lerp_(weight.grad, 0.1)
    update = weight.grad.lerp(momentum, 0.9).flatten(1)
    update = update / (update.norm() + 1e-9)
    linear, cubic, quintic = NEWTON_SCHULZ
    for _ in range(5):
        gram = update @ update.T
        update = linear * update + (cubic * gram + quintic * gram @ gram) @ update
    weight.mul_(1 - 0.1 * rate).sub_(update.view(weight.shape), alpha=0.2 * rate * update.shape[1] ** 0.5)


def _window(rng: np.random.Generator, sample: Pixels, side: int) -> Pixels:
    top, left = rng.integers(len(sample) - side + 1, size=2)
    window = sample[top : top + side, left : left + side]
    window = window[:: -1 if rng.random() < 0.3 else 1, :: -1 if rng.random() < 0.5 else 1]
    return window.swapaxes(0, 1) if rng.random() < 0.25 else window


def _other_camera(rng: np.random.Generator, pixels: Pixels) -> np.ndarray:
    """RGB from 0 to 1 with other colour, exposure and noise; sometimes grey."""
    gains = np.exp(rng.uniform(-0.07, 0.07, 3) + rng.uniform(-0.25, 0.12) - 0.8 * rng.random() ** 6)
    saturation = rng.uniform(0.5, 1.4) * (rng.random() > GREY_SHARE)
    mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * gains[:, None]
    curve = np.linspace(0, 1, 256, dtype=np.float32) ** np.float32(np.exp(rng.uniform(-0.3, 0.3)))
    rgb = curve[pixels].reshape(-1, 3) @ mixing.astype(np.float32)
    if rng.random() < 0.25:
        rgb += np.float32(rng.uniform(0, 0.02)) * rng.standard_normal((len(rgb), 1), np.float32)
    return rgb.clip(0, 1).reshape(pixels.shape)

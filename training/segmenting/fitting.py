"""Trains the network to ship, and on the way one that never saw each fold."""

import copy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn import functional

from datasets.material.pixels import EVERY_FOLD, UNKNOWN, Pixels
from training.descent import descend
from training.segmenting.samples import FOLDS
from training.segmenting.unet import UNet

EDGE_WINDOW = 13
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
HAS_BFLOAT = DEVICE.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@dataclass(frozen=True)
class Schedule:
    common_steps: int
    fold_steps: int
    final_steps: int
    batch: int
    side: int
    """Of the window that is cut from each sample."""
    planes: tuple[tuple[int, ...], ...]
    """The labels that each of the network's outputs marks."""
    edge_weight: float = 0.0
    """How much more a pixel counts where its neighbours differ, as in a thin strip or a narrow gap."""
    grey_share: float = 0.22


def fit_folds(start: UNet, drawn: dict[int, list[Pixels]], schedule: Schedule) -> dict[int | None, UNet]:
    """Networks by the fold that they never saw; `None` saw all.

    The folds share their first steps, on samples that belong to neither. The last network goes on from the
    mean of theirs, so no step is spent on measuring alone.
    """
    samples = {fold: [torch.from_numpy(one).to(DEVICE) for one in some] for fold, some in drawn.items()}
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
    network: UNet, samples: list[Tensor], schedule: Schedule, steps: int, first: float, last: float
) -> None:
    """The rate falls from `first` to `last` of its peak."""
    rng = np.random.default_rng(steps)

    def loss() -> Tensor:
        drawn = rng.integers(len(samples), size=schedule.batch)
        batch = torch.stack([_window(rng, samples[index], schedule.side) for index in drawn])
        with torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT):
            logits = network(_other_cameras(rng, batch[..., :3], schedule.grey_share).permute(0, 3, 1, 2))
        return overlap_loss(logits.float(), batch[:, None, :, :, 3].contiguous(), schedule)

    descend(network.to(DEVICE), network.head, loss, steps, (first, last))


def overlap_loss(logits: Tensor, labels: Tensor, schedule: Schedule) -> Tensor:
    """Cross-entropy, plus each sample's Dice loss, so that sparse ink and small pieces count."""
    known = (labels != UNKNOWN).float()
    truth = torch.cat([sum(labels == label for label in plane) for plane in schedule.planes], 1).float()
    logits, weights = logits.contiguous(), known
    if schedule.edge_weight:
        weights = known * (1 + schedule.edge_weight * _unlike_neighbours(truth.sum(1, keepdim=True)))
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, weights)
    found = logits[:, :1].sigmoid() * known
    dice = (2 * (found * truth[:, :1]).sum((2, 3)) + 200) / ((found + truth[:, :1]).sum((2, 3)) + 200)
    return logits.shape[1] * entropy + 0.5 * (1 - dice).mean()


def _unlike_neighbours(things: Tensor) -> Tensor:
    around = things
    for window in (1, EDGE_WINDOW), (EDGE_WINDOW, 1):
        around = functional.avg_pool2d(
            around, window, 1, (window[0] // 2, window[1] // 2), count_include_pad=False
        )
    return (things - around).abs()


def _window(rng: np.random.Generator, sample: Tensor, side: int) -> Tensor:
    top, left = rng.integers(len(sample) - side + 1, size=2).tolist()
    flips = [axis for axis, share in enumerate((0.3, 0.5)) if rng.random() < share]
    window = sample[top : top + side, left : left + side].flip(flips)
    return window.swapaxes(0, 1) if rng.random() < 0.25 else window


def _other_cameras(rng: np.random.Generator, pixels: Tensor, grey_share: float) -> Tensor:
    """A batch of RGB from 0 to 1, each with other colour, exposure and noise; sometimes grey."""
    count, rows, columns, _ = pixels.shape
    mixings, gammas, noises = [], [], {}
    for index in range(count):
        gains = np.exp(rng.uniform(-0.07, 0.07, 3) + rng.uniform(-0.25, 0.12) - 0.8 * rng.random() ** 6)
        saturation = rng.uniform(0.5, 1.4) * (rng.random() > grey_share)
        mixings.append((saturation * np.eye(3) + (1 - saturation) / 3) * gains[:, None])
        gammas.append(np.exp(rng.uniform(-0.3, 0.3)))
        if rng.random() < 0.25:
            noises[index] = rng.uniform(0, 0.02) * rng.standard_normal((rows * columns, 1), np.float32)
    rgb = (pixels.reshape(count, -1, 3) / 255) ** _on_device(gammas)[:, None, None] @ _on_device(mixings)
    for index, noise in noises.items():
        rgb[index] += _on_device(noise)
    return rgb.clamp(0, 1).view(pixels.shape)


def _on_device(values: ArrayLike) -> Tensor:
    return torch.from_numpy(np.asarray(values, np.float32)).to(DEVICE, non_blocking=True)

"""Trains a student without each fold, and one on everything, side by side on the same tiles."""

import copy
import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from training.material.atlas import DEVICE, Atlas
from training.material.disguises import Disguiser
from training.material.networks import Relief, Student, Teacher

STEPS, BATCH = 3000, 128
LEARNING_RATE = 1.5e-3
IMITATION = 4.0
"""Weight of the teacher's features against the labels, which alone would be learnt by heart."""
_WARM_UP = 0.08
_LABEL_SMOOTHING = 0.1
_SURPLUS = 1.5  # More tiles are cut than a student needs, since each passes over those of its own fold.


def fit_students(atlas: Atlas, labels: int, left_out: Sequence[int | None]) -> list[Student]:
    """A student for each fold of `left_out`; None leaves nothing out."""
    torch.manual_seed(0)
    disguiser, relief, teacher = Disguiser(atlas), Relief().to(DEVICE), Teacher().to(DEVICE).eval()

    @torch.no_grad()
    def lesson(count: int) -> tuple[Tensor, Tensor, Tensor]:
        tiles, sheets = disguiser(count)
        tiles = relief(tiles)
        with _half_precision():
            return tiles, sheets, teacher(tiles).float()

    spread, mean = torch.std_mean(lesson(8 * BATCH)[2], dim=0)
    first = Student(labels, len(mean)).to(DEVICE, memory_format=torch.channels_last)
    students = [copy.deepcopy(first) for _ in left_out]
    rate = torch.tensor(0.0, device=DEVICE)
    parameters = [parameter for student in students for parameter in student.parameters()]
    optimiser = torch.optim.AdamW(
        parameters, rate, weight_decay=0.03, fused=True, capturable=DEVICE == "cuda"
    )

    def step() -> None:
        tiles, sheets, taught = lesson(round(_SURPLUS * BATCH))
        optimiser.zero_grad()
        for student, fold in zip(students, left_out, strict=True):
            allowed = (
                torch.ones_like(sheets).float() if fold is None else (atlas.folds[sheets] != fold).float()
            )
            own = allowed.argsort(descending=True, stable=True)[:BATCH]
            with _half_precision():
                features = student(tiles[own])
            truth, votes = atlas.labels[sheets[own]], student.votes(features.float())
            wrong = functional.cross_entropy(votes, truth, label_smoothing=_LABEL_SMOOTHING, reduction="none")
            unlike = (
                (student.imitation(features.float()) - (taught[own] - mean) / spread).square().mean(dim=1)
            )
            ((wrong + IMITATION * unlike) * allowed[own]).mean().backward()
        optimiser.step()

    replay = _recorded(step)
    for done in range(STEPS):
        warmth = min((done + 1) / (_WARM_UP * STEPS), 1)
        rate.fill_(LEARNING_RATE * warmth * (1 + math.cos(math.pi * done / STEPS)) / 2)
        replay()
    return [student.eval() for student in students]


def _half_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda", cache_enabled=False)


def _recorded(step: Callable[[], None]) -> Callable[[], None]:
    """As a CUDA graph: with networks this small, launching the kernels would take most of the time."""
    if DEVICE != "cuda":
        return step
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    with torch.cuda.graph(graph):
        step()
    return graph.replay

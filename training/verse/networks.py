"""The three networks, and their export to ONNX."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from foliolens.verse.gauge import SIDEWAYS, TILE
from training.graphs import packed_graph


def _layer(
    inputs: int, outputs: int, kernel: int = 3, stride: int = 1, dilation: tuple[int, int] = (1, 1)
) -> nn.Sequential:
    padding = tuple((step * (kernel - 1) + 1 - stride + 1) // 2 for step in dilation)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Gauge(nn.Sequential):
    def __init__(self) -> None:
        layers = _layer(1, 16, 4, 2), _layer(16, 24, 3, 2), _layer(24, 32, 3, 2), _layer(32, 48, 3, 2)
        super().__init__(
            *layers, nn.Flatten(), nn.Linear(48 * 16, 64), nn.ReLU(), nn.Linear(64, SIDEWAYS + 1)
        )


class Mapper(nn.Module):
    """Letter shapes down to an eighth of the size, then a column's width of context at a sixteenth."""

    def __init__(
        self, letters: Sequence[nn.Module], fine: int, coarse: int, dilations: Sequence[tuple[int, int]]
    ) -> None:
        super().__init__()
        self.letters = nn.Sequential(*letters)
        self.down = _layer(fine, coarse, stride=2)
        self.context = nn.ModuleList(_layer(coarse, coarse, dilation=dilation) for dilation in dilations)
        self.up = _layer(coarse, fine // 2, 1)
        self.across = _layer(fine, fine // 2, 1)
        self.head = nn.Sequential(_layer(fine // 2, fine // 2), nn.Conv2d(fine // 2, 2, 1))
        nn.init.constant_(self.head[1].bias, -2.0)

    def forward(self, ink: Tensor) -> tuple[Tensor, Tensor]:
        letters = self.letters(ink)
        context = self.down(letters)
        for layer in self.context:
            context = context + layer(context)
        joined = self.across(letters) + nn.functional.interpolate(self.up(context), scale_factor=2.0)
        # The two channels are the upper and the lower half of a cell.
        halves = self.head(joined).permute(0, 2, 1, 3)
        return halves.flatten(1, 2).unsqueeze(1), context


def first_look() -> Mapper:
    letters = _layer(1, 16, 6, 4), _layer(16, 32, 3, 2)
    return Mapper(letters, 32, 48, [(1, 1), (2, 2), (1, 4), (3, 6), (1, 1)])


def second_look() -> Mapper:
    letters = _layer(1, 16, 4, 2), _layer(16, 32, 3, 2), _layer(32, 32), _layer(32, 64, 3, 2), _layer(64, 64)
    return Mapper(letters, 64, 80, [(1, 1), (1, 2), (2, 4), (1, 8), (4, 3), (2, 5), (1, 1)])


def to_onnx(network: nn.Module) -> NDArray[np.uint8]:
    free = {0: "count"} if isinstance(network, Gauge) else {2: "rows", 3: "columns"}
    return packed_graph(network, torch.zeros(1, 1, TILE, TILE), free)

"""The line recogniser: PP-OCRv6 small, cut down to grey pixels and the Latin alphabet."""

from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import pairwise

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

_WIDTH, _HEADS = 120, 8
_STAGES = (
    (96, (True, False, False)),
    (192, (False, True, False, True, False, True, False)),
    (384, (False, True, False)),
)
"""Channels, and which blocks weigh their channels by the whole line."""


class _Block(nn.Module):
    """Takes and gives (lines, rows, columns, channels), so that nearly all the work is matrix products."""

    def __init__(self, inputs: int, outputs: int, weighs: bool) -> None:
        super().__init__()
        self.keeps_shape = inputs == outputs
        self.spread = nn.Conv2d(inputs, inputs, 3, (1 if self.keeps_shape else 2, 1), 1, groups=inputs)
        gate = nn.Linear(inputs, inputs // 4), nn.ReLU(), nn.Linear(inputs // 4, inputs), nn.Hardsigmoid()
        self.gate = nn.Sequential(*gate) if weighs else None
        self.mix = nn.Sequential(nn.Linear(inputs, 2 * inputs), nn.GELU(), nn.Linear(2 * inputs, outputs))

    def forward(self, values: Tensor) -> Tensor:
        values = self.spread(values.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        if self.gate:
            values = values * self.gate(values.mean((1, 2), keepdim=True))
        mixed: Tensor = self.mix(values)
        return values + mixed if self.keeps_shape else mixed


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.before = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 3 * _WIDTH))
        self.after = nn.Linear(_WIDTH, _WIDTH)
        self.mix = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.SiLU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, frames: Tensor) -> Tensor:
        heads = self.before(frames).reshape(frames.shape[0], -1, 3, _HEADS, _WIDTH // _HEADS)
        queries, keys, values = heads.permute(2, 0, 3, 1, 4).unbind()
        attended = (queries @ keys.transpose(2, 3) * (_WIDTH // _HEADS) ** -0.5).softmax(3) @ values
        frames = frames + self.after(attended.transpose(1, 2).flatten(2))
        return torch.add(frames, self.mix(frames))


class LineNetwork(nn.Module):
    """From (lines, 1, rows, columns) in -1..1 to logits of (lines, columns / 4, classes)."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 48, 3, 2, 1)
        pad = nn.ZeroPad2d((0, 1, 0, 1))
        self.edges = nn.Sequential(pad, nn.Conv2d(48, 24, 2), nn.ReLU(), pad, nn.Conv2d(24, 48, 2), nn.ReLU())
        self.down = nn.Conv2d(96, 48, 3, 2, 1)
        self.widen = nn.Linear(48, 96)
        plan = [(96, False), *((channels, weighs) for channels, stage in _STAGES for weighs in stage)]
        self.blocks = nn.Sequential(*(_Block(before[0], *block) for before, block in pairwise(plan)))
        self.shortcut, self.narrow = nn.Linear(384, _WIDTH), nn.Linear(384, _WIDTH)
        self.neighbours = nn.Conv2d(_WIDTH, _WIDTH, (1, 7), 1, (0, 3), groups=_WIDTH)
        self.context = nn.Sequential(_Attention(), _Attention(), nn.LayerNorm(_WIDTH, 1e-6))
        self.letters = nn.Linear(_WIDTH, classes)

    def forward(self, lines: Tensor) -> Tensor:
        values = self.first(lines).relu()
        pooled = functional.max_pool2d(functional.pad(values, (0, 1, 0, 1)), 2, 1)
        values = self.down(torch.cat([pooled, self.edges(values)], 1)).relu().permute(0, 2, 3, 1)
        # The original also halves the columns here, which leaves too few frames for narrow type read small.
        columns = self.blocks(self.widen(values).relu()).mean(1)
        frames = functional.silu(self.narrow(columns))
        near = self.neighbours(frames.transpose(1, 2).unsqueeze(2)).flatten(2).transpose(1, 2)
        frames = self.context(frames + functional.silu(near)) + functional.silu(self.shortcut(columns))
        logits: Tensor = self.letters(frames)
        return logits


def pretrained(alphabet: str) -> LineNetwork:
    """With the weights in RapidOCR's wheel. Class 0 is CTC's blank, and the alphabet follows."""
    file = distribution("rapidocr").locate_file("rapidocr/models/PP-OCRv6_rec_small.onnx")
    original = onnx.load(str(file))
    known = ["", *original.metadata_props[0].value.split("\n"), " "]
    first, *middle, letters, letter_biases = _weights(original)
    rows = [0, *(known.index(letter if letter in known else "#") for letter in alphabet)]
    network = LineNetwork(len(rows))
    weights = first.sum(1), *middle, letters[rows], letter_biases[rows]
    for parameter, weight in zip(network.parameters(), weights, strict=True):
        parameter.data = weight.reshape(parameter.shape).contiguous()
    return network


def _weights(original: onnx.ModelProto) -> Iterator[Tensor]:
    """In the graph's order and PyTorch's layout, with batch normalisation folded into its convolution."""
    stored = {one.name: torch.tensor(onnx.numpy_helper.to_array(one)) for one in original.graph.initializer}
    weights: list[Tensor] = []
    for node in original.graph.node:
        own = [stored[name] for name in node.input if name in stored and stored[name].numel() > 8]
        if node.op_type == "BatchNormalization":
            scale, shift, mean, variance = own
            gain = scale / (variance + 1e-5).sqrt()
            weights[-1:] = weights[-1] * gain[:, None, None, None], shift - mean * gain
        else:
            weights += [weight.T if node.op_type == "MatMul" else weight for weight in own]
    return iter(weights)

"""Trains the network that recognises script."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from training.descent import descend
from training.graphs import packed_graph
from training.ink.script_tiles import SIDE, ScriptTiles
from training.ink.tiles import UNKNOWN
from training.segmenting.unet import convolution

PAGES, BATCH, STEPS = 8000, 32, 11_000
_LAYERS = ((16, 4, 2), (24, 3, 2), (24, 3, 1), (40, 3, 2), (40, 3, 1), (48, 3, 2), (48, 3, 1))
"""The width, the kernel's side and the stride of each."""
_BARE_WEIGHT = 3.0
"""How much more a bare cell counts: a capture has many, and one that is taken for script is enough."""


def fit_script(seed: int) -> nn.Module:
    """The `relief` of a picture in; for each cell, the log odds of script out."""
    torch.manual_seed(seed)
    tiles = ScriptTiles(np.random.default_rng(seed), PAGES)
    inputs = (3, *(width for width, _, _ in _LAYERS))
    head = nn.Conv2d(inputs[-1], 1, 1)
    network = nn.Sequential(
        *(convolution(n, *layer) for n, layer in zip(inputs, _LAYERS, strict=False)), head
    )

    def loss() -> Tensor:
        batch = zip(*(tiles.draw() for _ in range(BATCH)), strict=True)
        pictures, labels = (torch.from_numpy(np.array(part, np.float32)) for part in batch)
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(pictures.contiguous(memory_format=torch.channels_last))
        weights = (labels != UNKNOWN) * torch.where(labels == 0, _BARE_WEIGHT, 1)
        return functional.binary_cross_entropy_with_logits(logits[:, 0].float(), labels.clamp(min=0), weights)

    descend(network, head, loss, STEPS)
    return network


def script_graph(network: nn.Module) -> NDArray[np.uint8]:
    return packed_graph(network, torch.zeros(1, 3, SIDE, SIDE), {2: "rows", 3: "columns"})

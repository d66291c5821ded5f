"""The network that sees a fragment whole. It is used as it was published; nothing in it is trained here."""

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from foliolens.material.appearance import VIEW
from training.graphs import packed_graph

SOURCE = "mobilenetv3_large_100.ra_in1k"


class Pretrained(nn.Module):
    """From RGB levels of 0 to 255 to the features before ImageNet's classes."""

    def __init__(self) -> None:
        super().__init__()
        self.body = timm.create_model(SOURCE, pretrained=True, num_classes=0, exportable=True)

    def forward(self, rgb: Tensor) -> Tensor:
        mean, spread = (
            torch.tensor(self.body.pretrained_cfg[name])[:, None, None] for name in ("mean", "std")
        )
        return self.body((rgb / 255 - mean) / spread)


def whole_graph() -> NDArray[np.uint8]:
    return packed_graph(Pretrained(), torch.zeros(1, 3, VIEW, VIEW), {})

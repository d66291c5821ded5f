"""The network that sees a fragment whole: the first blocks of a published one. Nothing is trained."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
import timm
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional

from foliolens.material.appearance import VIEW
from training.graphs import exported, packed

SOURCE = "vit_small_patch14_dinov2.lvd142m"
BLOCKS = (6, 9)
"""Of twelve. In development, the sixth told paper from parchment best, and the ninth leather from stone."""


class Pretrained(nn.Module):
    """From `view_of` to four parts for each of `BLOCKS`.

    They are the class token, the mean of all patches, and the mean and the spread of those on the surface.
    """

    def __init__(self) -> None:
        super().__init__()
        self.body = timm.create_model(SOURCE, pretrained=True, img_size=VIEW).eval()
        self.body.blocks = self.body.blocks[: max(BLOCKS)]

    def tokens_of(self, views: Tensor) -> Tensor:
        mean, spread = (
            torch.tensor(self.body.pretrained_cfg[name])[:, None, None] for name in ("mean", "std")
        )
        return self.body._pos_embed(self.body.patch_embed((views[:, :3] / 255 - mean) / spread))

    def forward(self, views: Tensor) -> Tensor:
        tokens, features = self.tokens_of(views), []
        cover = functional.avg_pool2d(views[:, 3:], self.body.patch_embed.patch_size).flatten(2) + 1e-4
        cover = cover / cover.sum()
        for number, block in enumerate(self.body.blocks, 1):
            tokens = block(tokens)
            if number in BLOCKS:
                level = functional.layer_norm(tokens, (self.body.embed_dim,))
                patches = level[:, 1:]
                own = cover @ patches
                spread = (cover @ (patches - own).square()).sqrt()
                features += [level[:, :1], patches.mean(dim=1, keepdim=True), own, spread]
        return torch.cat(features, dim=1).flatten(1)


def whole_graph() -> NDArray[np.uint8]:
    """It multiplies in 8 bits."""
    with TemporaryDirectory() as folder:
        path, model = Path(folder, "whole.onnx"), exported(Pretrained(), torch.zeros(1, 4, VIEW, VIEW), {})
        # Processors without VNNI overflow on weights of the full range.
        quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        return packed(_fused(path))


def _fused(path: Path) -> onnx.ModelProto:
    """With the operations merged as ONNX Runtime would at each start, which halves the time to load it."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path.with_stem("fused"))
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    model = onnx.load(options.optimized_model_filepath)
    # It names the newest version of every set of operators, which an older release would refuse.
    used = {node.domain for node in model.graph.node}
    for unused in [one for one in model.opset_import if one.domain not in used]:
        model.opset_import.remove(unused)
    return model

"""A U-Net small enough for one CPU core, and its ONNX form."""

import io
from itertools import pairwise

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

DARK_FLOOR = 0.04
"""Added to the local brightness before dividing by it, so that noise on a black ground stays small."""
USUAL_WEIGHT = 0.1
"""About the root mean square at which Muon's steps and its weight decay balance."""


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class UNet(nn.Module):
    """RGB from 0 to 1 in, logits out. The finest level is at half size, which saves most of the cost.

    A `local` network sees each pixel relative to the brightness around it. Any other also sees a summary of
    the whole image, which tells a white page that fills the frame from a white ground.
    """

    def __init__(self, widths: tuple[int, ...], outputs: int, *, local: bool, inputs: int = 3) -> None:
        super().__init__()
        self.local = local
        self.down = nn.ModuleList(
            nn.Sequential(
                convolution(above, width, 4 if above == inputs else 3, 2), convolution(width, width)
            )
            for above, width in pairwise((inputs, *widths))
        )
        self.summary = None if local else nn.Conv2d(widths[-1], widths[-1], 1)
        self.bottom = convolution(widths[-1], widths[-1])
        self.narrow = nn.ModuleList(nn.Conv2d(below, width, 1) for width, below in pairwise(widths))
        self.up = nn.ModuleList(convolution(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], 4 * outputs, 3, padding=1)

    def forward(self, rgb: Tensor) -> Tensor:
        if self.local:
            coarse = functional.avg_pool2d(rgb, 16).mean(1, keepdim=True)
            around = functional.avg_pool2d(coarse, 5, 1, 2, count_include_pad=False)
            features = (
                rgb * functional.interpolate(3 / (around + DARK_FLOOR), scale_factor=16, mode="bilinear") - 3
            )
        else:
            features = 4 * rgb - 2
        levels = []
        for step in self.down:
            features = step(features.contiguous(memory_format=torch.channels_last))
            levels.append(features)
        if self.summary is not None:
            features = features + self.summary(features.mean((2, 3), keepdim=True))
        features = self.bottom(features)
        for level in reversed(range(len(self.up))):
            enlarged = functional.interpolate(self.narrow[level](features), scale_factor=2)
            features = self.up[level](levels[level] + enlarged.to(features.dtype))
        return functional.pixel_shuffle(self.head(features), 2)


@torch.no_grad()
def load_onnx(network: UNet, graph: np.ndarray) -> UNet:
    """Gives a network the weights that `to_onnx` stored, and leaves it in `eval` mode.

    The export folded each normalisation into its convolution. The kernels get back their usual size, for
    which the learning rate is set, and the normalisation takes the rest.
    """
    model = onnx.load_from_string(graph.tobytes()).graph
    stored = {
        one.name.removesuffix(".16"): torch.tensor(numpy_helper.to_array(one)) for one in model.initializer
    }
    nodes = [node for node in model.node if node.op_type == "Conv"]
    levels = reversed(range(len(network.up)))
    layers = [layer for step in network.down for layer in step] + [network.summary, network.bottom]
    layers += [layer for level in levels for layer in (network.narrow[level], network.up[level])]
    for layer, node in zip(filter(None, [*layers, network.head]), nodes, strict=True):
        kernel, bias = stored[node.input[1]].float(), stored[node.input[2]]
        if isinstance(layer, nn.Conv2d):
            layer.load_state_dict({"weight": kernel, "bias": bias})
        else:
            gain = kernel.square().mean((1, 2, 3)).sqrt().clamp(min=1e-6) / USUAL_WEIGHT
            layer[0].weight.copy_(kernel / gain[:, None, None, None])
            layer[1].running_var.copy_(gain**-2 - layer[1].eps)
            layer[1].bias.copy_(bias)
    return network.eval()


def to_onnx(network: UNet) -> np.ndarray:
    """The graph's bytes, with probabilities out and the weights stored at half precision."""
    buffer = io.BytesIO()
    sizes = {"rgb": {2: "rows", 3: "columns"}}
    whole = nn.Sequential(network, nn.Sigmoid()).cpu().eval()
    example = (torch.zeros(1, 3, 128, 128),)
    torch.onnx.export(whole, example, buffer, input_names=["rgb"], dynamic_axes=sizes, dynamo=False)
    model = onnx.load_from_string(buffer.getvalue())
    for weight in model.graph.initializer:
        if len(weight.dims) == 4:
            name = weight.name
            weight.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(weight).astype(np.float16), f"{name}.16")
            )
            model.graph.node.insert(
                0, helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            )
    return np.frombuffer(model.SerializeToString(), np.uint8)

"""DINOv2-small (Meta, Apache-2.0) as an ONNX graph with 8-bit weights. Nothing in it is trained here."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

SOURCE = "facebook/dinov2-small"
PATCH, WIDTH, HEADS, PRETRAINED_GRID = 14, 384, 6, 37


class _Graph:
    def __init__(self) -> None:
        self.weights = load_file(hf_hub_download(SOURCE, "model.safetensors"))
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def _constant(self, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def halved(self, values: NDArray[np.float32]) -> str:
        """Stored in 16 bits. ONNX Runtime unpacks this, and `packed`, once when it loads the graph."""
        return self.add("Cast", values.astype(np.float16), to=TensorProto.FLOAT)

    def packed(self, values: NDArray[np.float32], axes: tuple[int, ...]) -> str:
        """Stored in 8 bits, with one step for all the values along `axes`."""
        step = np.maximum(np.abs(values).max(axis=axes, keepdims=True), 1e-12) / 127
        steps = self.add("Cast", np.rint(values / step).astype(np.int8), to=TensorProto.FLOAT)
        return self.add("Mul", steps, step.astype(np.float32))

    def linear(self, tokens: str, name: str, gain: NDArray[np.float32] | float = 1.0) -> str:
        product = self.add("MatMul", tokens, self.packed(self.weights[f"{name}.weight"].T * gain, (0,)))
        return self.add("Add", product, self.halved(self.weights[f"{name}.bias"] * gain))

    def normalised(self, tokens: str, name: str) -> str:
        gain, bias = (self.halved(self.weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self.add("LayerNormalization", tokens, gain, bias, epsilon=1e-6)


def build_backbone(side: int, channels: int, taps: Sequence[int]) -> NDArray[np.uint8]:
    """Takes (tiles, channels, side, side); gives the mean token after each block in `taps`, side by side."""
    graph = _Graph()
    tokens, means = _embed(graph, side, channels), []
    for block in range(max(taps)):
        tokens = _block(graph, tokens, f"encoder.layer.{block}")
        if block + 1 in taps:
            level = graph.add("LayerNormalization", tokens, np.ones(WIDTH, np.float32))
            means.append(graph.add("ReduceMean", level, np.array([1]), keepdims=0))
    output = graph.add("Concat", *means, axis=1)
    whole = helper.make_graph(
        graph.nodes,
        SOURCE,
        [helper.make_tensor_value_info("tiles", TensorProto.FLOAT, [1, channels, side, side])],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, [1, WIDTH * len(taps)])],
        graph.constants,
    )
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def _embed(graph: _Graph, side: int, channels: int) -> str:
    kernel = graph.weights["embeddings.patch_embeddings.projection.weight"]
    bias = graph.weights["embeddings.patch_embeddings.projection.bias"]
    kernel = kernel.sum(axis=1, keepdims=True) if channels == 1 else kernel
    patches = graph.add("Conv", "tiles", graph.halved(kernel), bias, strides=[PATCH, PATCH])
    rows = graph.add("Transpose", graph.add("Reshape", patches, np.array([1, WIDTH, -1])), perm=[0, 2, 1])
    positions = graph.weights["embeddings.position_embeddings"]
    planes = positions[0, 1:].T.reshape(WIDTH, PRETRAINED_GRID, PRETRAINED_GRID)
    grid = (side // PATCH,) * 2
    resized = np.stack(
        [cv2.resize(plane, grid, interpolation=cv2.INTER_CUBIC).ravel() for plane in planes], 1
    )
    first = graph.weights["embeddings.cls_token"] + positions[:, :1]
    return graph.add("Concat", first, graph.add("Add", rows, graph.packed(resized, (0,))), axis=1)


def _block(graph: _Graph, tokens: str, name: str) -> str:
    level = graph.normalised(tokens, f"{name}.norm1")

    def by_head(part: str, order: list[int], gain: float = 1.0) -> str:
        projected = graph.linear(level, f"{name}.attention.attention.{part}", gain)
        split = graph.add("Reshape", projected, np.array([1, -1, HEADS, WIDTH // HEADS]))
        return graph.add("Transpose", split, perm=order)

    query = by_head("query", [0, 2, 1, 3], (WIDTH // HEADS) ** -0.5)
    attention = graph.add("Softmax", graph.add("MatMul", query, by_head("key", [0, 2, 3, 1])))
    mixed = graph.add("MatMul", attention, by_head("value", [0, 2, 1, 3]))
    joined = graph.add("Reshape", graph.add("Transpose", mixed, perm=[0, 2, 1, 3]), np.array([1, -1, WIDTH]))
    gains = [graph.weights[f"{name}.layer_scale{index}.lambda1"] for index in (1, 2)]
    tokens = graph.add("Add", tokens, graph.linear(joined, f"{name}.attention.output.dense", gains[0]))
    hidden = graph.add("Gelu", graph.linear(graph.normalised(tokens, f"{name}.norm2"), f"{name}.mlp.fc1"))
    return graph.add("Add", tokens, graph.linear(hidden, f"{name}.mlp.fc2", gains[1]))

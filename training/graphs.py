"""Turns a trained network into the ONNX graph that a model file keeps."""

import io
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from torch import Tensor, nn

_SMALL, _LARGE = 1024, 50_000  # Weights of a tensor. Small ones are left as they are.


def packed_graph(
    network: nn.Module, example: Tensor, free_axes: Mapping[int, str], levels: int = 127
) -> NDArray[np.uint8]:
    """With 8-bit weights, a quarter of the size; ONNX Runtime turns them back to floats when it loads.

    Large tensors take `levels` steps either side of zero. Fewer make a model file compress further.
    """
    return packed(exported(network, example, free_axes), levels)


def exported(network: nn.Module, example: Tensor, free_axes: Mapping[int, str]) -> onnx.ModelProto:
    file = io.BytesIO()
    torch.onnx.export(
        network.cpu().eval(),
        (example,),
        file,
        input_names=["x"],
        dynamic_axes={"x": dict(free_axes)},
        opset_version=17,
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


def packed(model: onnx.ModelProto, levels: int = 127) -> NDArray[np.uint8]:
    """The graph's bytes, with its floats stored as in `packed_graph`."""
    floats = [tensor for tensor in model.graph.initializer if tensor.data_type == onnx.TensorProto.FLOAT]
    for tensor in [tensor for tensor in floats if np.prod(tensor.dims) > _SMALL]:
        _store_in_8_bits(model.graph, tensor, levels if np.prod(tensor.dims) > _LARGE else 127)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def _store_in_8_bits(graph: onnx.GraphProto, tensor: onnx.TensorProto, levels: int) -> None:
    name, weights = tensor.name, numpy_helper.to_array(tensor)
    steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True) / levels + np.float32(
        1e-12
    )
    tensor.CopyFrom(numpy_helper.from_array(np.round(weights / steps).astype(np.int8), f"{name}.levels"))
    graph.initializer.append(numpy_helper.from_array(steps, f"{name}.steps"))
    graph.node.insert(0, helper.make_node("Mul", [f"{name}.floats", f"{name}.steps"], [name]))
    graph.node.insert(
        0, helper.make_node("Cast", [f"{name}.levels"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT)
    )

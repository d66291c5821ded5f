"""Turns the trained recogniser into an ONNX graph that multiplies in 8 bits."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic

from training.reading.network import LineNetwork


def quantised_graph(network: LineNetwork, height: int) -> NDArray[np.uint8]:
    """For one line at a time, of any length."""
    with TemporaryDirectory() as folder:
        whole, small = Path(folder, "whole.onnx"), Path(folder, "small.onnx")
        example = (torch.zeros(1, 1, height, 4 * height),)
        free = {"x": {3: "columns"}}
        torch.onnx.export(
            network.eval(),
            example,
            whole,
            input_names=["x"],
            dynamic_axes=free,
            opset_version=20,
            dynamo=False,
        )
        # Weights of 7 bits, as processors without VNNI overflow on 8.
        quantize_dynamic(whole, small, ["MatMul"], per_channel=True, reduce_range=True)
        return np.frombuffer(small.read_bytes(), np.uint8)

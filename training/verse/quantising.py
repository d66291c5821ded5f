"""Makes the two looks compute in 8-bit integers, in about half the time of floats."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from foliolens.imaging.networks import Network
from foliolens.sources.opening import open_page
from foliolens.sources.tables.examples import Example
from foliolens.verse.candidates import Networks
from foliolens.verse.finder import examine_page

Graph = NDArray[np.uint8]

_PAGES = 8
"""Pages with verse on which the range of each layer's values is measured."""


class _Recorder(Network, CalibrationDataReader):
    """A network that keeps its inputs, and gives them back to the quantiser."""

    def __init__(self, graph: Graph) -> None:
        super().__init__(graph)
        self._batches: list[NDArray[np.float32]] = []

    def __call__(self, batch: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        self._batches.append(batch)
        return super().__call__(batch)

    def get_next(self) -> dict[str, NDArray[np.float32]] | None:
        return {"x": self._batches.pop()} if self._batches else None


def quantise_looks(graphs: Mapping[str, Graph], examples: Sequence[Example]) -> dict[str, Graph]:
    """The graphs with each `first-FOLD` and `second-FOLD` quantised, on pages of the other folds.

    The gauge is too small to gain.
    """
    quantised, gauge = dict(graphs), Network(graphs["gauge"])
    for fold in (name.removeprefix("first-") for name in graphs if name.startswith("first-")):
        looks = {name: _Recorder(graphs[name]) for name in (f"first-{fold}", f"second-{fold}")}
        pages = [example for example in examples if example.boxes and str(example.fold) != fold]
        for page in pages[:: max(len(pages) // _PAGES, 1)][:_PAGES]:
            examine_page(open_page(page.ref), Networks(gauge, *looks.values()))
        quantised |= {name: _quantised(graphs[name], inputs) for name, inputs in looks.items()}
    return quantised


def _quantised(graph: Graph, inputs: CalibrationDataReader) -> Graph:
    with tempfile.TemporaryDirectory() as folder:
        floats, integers = Path(folder, "floats.onnx"), Path(folder, "integers.onnx")
        # Loading the graph unpacks its weights into the constants that the quantiser expects.
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(floats)
        onnxruntime.InferenceSession(graph.tobytes(), options)
        layers = [node.name for node in onnx.load(floats).graph.node if node.op_type == "Conv"]
        quantize_static(
            floats,
            integers,
            inputs,
            op_types_to_quantize=["Conv", "Relu", "Add", "Resize"],
            # With its one input channel, the first layer is faster in floats. The last gives the log odds.
            nodes_to_exclude=[layers[0], layers[-1]],
            per_channel=True,
            reduce_range=True,  # 7-bit weights, whose sums cannot overflow on processors without VNNI.
            activation_type=QuantType.QUInt8,
            weight_type=QuantType.QInt8,
        )
        return np.fromfile(integers, np.uint8)

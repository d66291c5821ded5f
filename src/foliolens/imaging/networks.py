"""Runs a network on one core; parallel work is by process."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from foliolens.errors import UsageError


class Network:
    """An ONNX graph with one input, from the bytes that a model file keeps as a uint8 array."""

    def __init__(self, graph: NDArray[np.uint8]) -> None:
        # Read as the library loads. Without it, it stores a device identifier and reports to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # Where the caller's program loaded it first.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        # Pages differ in size, so an arena would only grow, and no plan of memory would be used twice.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(graph.tobytes(), options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise UsageError(f"the model file holds a damaged network: {error}") from error
        self._input = self._session.get_inputs()[0].name

    def __call__(self, batch: NDArray[Any]) -> list[NDArray[np.float32]]:
        """Each of the graph's outputs for this input."""
        outputs: list[NDArray[np.float32]] = self._session.run(None, {self._input: batch})
        return outputs

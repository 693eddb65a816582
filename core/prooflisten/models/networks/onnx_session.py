"""A model in ONNX Runtime, on the CPU."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import onnxruntime

from prooflisten.models.networks.layers import Array

_ERRORS_ONLY = 3


class Model(NamedTuple):
    graph: bytes
    weights: Mapping[str, Array]  # those that the graph only names; a session copies them


class Session:
    def __init__(self, model: Model, threads: int) -> None:
        _share_memory()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, _ERRORS_ONLY
        options.enable_mem_pattern = False  # it keeps a plan for every length of input
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # it would starve the other models
        options.add_session_config_entry("session.use_env_allocators", "1")
        weights = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in model.weights.values()]
        options.add_external_initializers(list(model.weights), weights)
        self._session = onnxruntime.InferenceSession(model.graph, options, providers=["CPUExecutionProvider"])
        self._inputs = [one.name for one in self._session.get_inputs()]

    def __call__(self, *inputs: Array) -> list[Array]:
        return list(self._session.run(None, dict(zip(self._inputs, inputs, strict=True))))


@cache
def _share_memory() -> None:
    """Else each session keeps the most that it ever needed."""
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, None)

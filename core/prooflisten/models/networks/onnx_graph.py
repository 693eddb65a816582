"""Builds an ONNX graph in memory."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import ModelProto, TensorProto, helper, numpy_helper

from prooflisten.models.networks.layers import Array
from prooflisten.models.networks.onnx_session import Model

_OPSET, _IR_VERSION = 20, 9
_CONTRIBUTED = "com.microsoft"  # ONNX Runtime's own operators
_LARGE = 10_000  # numbers; writing so many into the graph and reading them back would double the time to load
_TO_THE_END = 2**62


class Graph:
    """Its values are names. The inputs and outputs are float32, of any shape."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_CONTRIBUTED, 1)]
        self._model = ModelProto(ir_version=_IR_VERSION, opset_import=opsets)
        self._model.graph.name = "network"
        self._names = map("v{}".format, count())
        self._weights: dict[str, Array] = {}

    def input(self) -> str:
        self._model.graph.input.append(
            helper.make_tensor_value_info(name := next(self._names), TensorProto.FLOAT, None)
        )
        return name

    def constant(self, values: ArrayLike, dtype: type[np.generic] = np.float32) -> str:
        array, name = np.asarray(values, dtype, order="C"), next(self._names)
        if array.size < _LARGE:
            self._model.graph.initializer.append(numpy_helper.from_array(array, name))
        else:
            self._weights[name], data_type = array, helper.np_dtype_to_tensor_dtype(array.dtype)
            outside = {"data_location": TensorProto.EXTERNAL, "external_data": [{"key": "location", "value": name}]}
            self._model.graph.initializer.add(name=name, data_type=data_type, dims=array.shape, **outside)
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        return self.outputs_of(operator, 1, *inputs, **attributes)[0]

    def outputs_of(
        self, operator: str, outputs: int, *inputs: str, contributed: bool = False, **attributes: Any
    ) -> list[str]:
        names, domain = [next(self._names) for _ in range(outputs)], _CONTRIBUTED if contributed else ""
        self._model.graph.node.append(helper.make_node(operator, inputs, names, domain=domain, **attributes))
        return names

    def runs(self, rows: str, size: int, *, stride: int = 1, gap: int = 1) -> str:
        """Each run of `size` rows, which lie `gap` apart, as one row. The shape is (batch, row, width)."""
        span = gap * (size - 1)
        bounds = [(start, start - span or _TO_THE_END, 1, stride) for start in range(0, span + 1, gap)]
        return self.node("Concat", *(self.node("Slice", rows, *map(self.integers, one)) for one in bounds), axis=2)

    def model(self, outputs: Sequence[str]) -> Model:
        self._model.graph.output.extend(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs
        )
        return Model(self._model.SerializeToString(), self._weights)

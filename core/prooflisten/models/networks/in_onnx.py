"""The layers in ONNX Runtime, for every kind of CPU. Products with weights are in 8 bits, and the rest in float32."""

from collections.abc import Sequence

import numpy as np

from prooflisten.models.networks.layers import Array, Compiled, Convolution, Linear, Network, Norm
from prooflisten.models.networks.onnx_graph import Graph
from prooflisten.models.networks.onnx_session import Session

# Without VNNI, x86 adds products in pairs, in 16 bits. A wider range overflows, and a narrower one rounds more.
_ROW_RANGE = 80


class OnnxRuntime:
    batches = False

    def __init__(self, threads: int) -> None:
        self._threads = threads

    def compile(self, network: Network, inputs: int) -> Compiled:
        layers = OnnxLayers()
        return Session(layers.model(network(layers, *(layers.input() for _ in range(inputs)))), self._threads)

    def fetch(self, value: Array) -> Array:
        return value


class OnnxLayers(Graph):
    def linear(self, rows: str, weights: Linear) -> str:
        """Each row is rounded by a step of its own, so that its result does not depend on the rows beside it."""
        largest = self.node("ReduceMax", self.node("Abs", rows), self.integers(-1))
        row_step = self.node("Mul", self.node("Max", largest, self.constant(1e-8)), self.constant(1 / _ROW_RANGE))
        one, zero = self.constant(1), self.constant(_ROW_RANGE, np.uint8)
        whole = self.node("QuantizeLinear", self.node("Div", rows, row_step), one, zero)
        weight, step = weights.in_8_bits()
        matrix = self.constant(weight.T, np.int8)
        product = self.node("MatMulIntegerToFloat", whole, matrix, one, self.constant(step), zero, contributed=True)
        product = self.node("Mul", product, row_step)
        return product if weights.bias is None else self.add(product, self.constant(weights.bias))

    def norm(self, rows: str, weights: Norm) -> str:
        return self.node("LayerNormalization", rows, self.constant(weights.scale), self.constant(weights.shift))

    def convolve(self, rows: str, weights: Convolution) -> str:
        size, parts = weights.kernel.shape[2], (self.constant(weights.kernel), self.constant(weights.bias))
        channels = self.node("Transpose", rows, perm=[0, 2, 1])
        convolved = self.node("Conv", channels, *parts, group=weights.groups, pads=[size // 2, (size - 1) // 2])
        return self.node("Transpose", convolved, perm=[0, 2, 1])

    def gelu(self, rows: str) -> str:
        return self.node("Gelu", rows)

    def add(self, first: str, second: str) -> str:
        return self.node("Add", first, second)

    def product(self, rows: str, matrix: str) -> str:
        return self.node("MatMul", rows, matrix)

    def append(self, rows: str, more: str) -> str:
        return self.node("Concat", rows, more, axis=1)

    def split(self, rows: str, parts: int) -> Sequence[str]:
        return self.outputs_of("Split", parts, rows, axis=-1, num_outputs=parts)

    def sliding(self, rows: str, size: int, stride: int, padding: int = 0) -> str:
        if padding:
            rows = self.node("Pad", rows, self.integers(0, padding, 0, 0, padding, 0))
        return self.runs(rows, size, stride=stride)

    def by_head(self, rows: str, heads: int) -> str:
        return self.node("Transpose", self.node("Reshape", rows, self.integers(0, 0, heads, -1)), perm=[0, 2, 1, 3])

    def attend(self, queries: str, keys: str, values: str, bias: str) -> tuple[str, str]:
        attention = self.node("Softmax", self.add(self._scores(queries, keys), bias))
        side_by_side = self.node("Transpose", self.product(attention, values), perm=[0, 2, 1, 3])
        return self.node("Reshape", side_by_side, self.integers(0, 0, -1)), attention

    def self_attend(self, projected: str, heads: int, bias: str | None = None) -> str:
        """Head by head, so that the attention stays in the CPU's cache."""
        parts = self.split(projected, 3 * heads)
        queries, keys, values = parts[:heads], parts[heads : 2 * heads], parts[2 * heads :]
        if bias:  # as one more column of the keys, which saves a pass over the scores
            column = self.node("Reshape", bias, self.integers(0, -1, 1))
            ones = self.node("Expand", self.constant(1), self.node("Shape", column))
            queries = [self.node("Concat", head, ones, axis=2) for head in queries]
            keys = [self.node("Concat", head, column, axis=2) for head in keys]
        attention = (self.node("Softmax", scores) for scores in map(self._scores, queries, keys))
        return self.node("Concat", *map(self.product, attention, values), axis=2)

    def _scores(self, queries: str, keys: str) -> str:
        return self.node("FusedMatMul", queries, keys, transB=1, contributed=True)

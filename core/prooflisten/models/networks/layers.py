"""The few layers that the speech models are made of. Rows have the shape (batch, row, width)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Value = Any  # a runtime's own kind of array, which outside a network can only be sliced or fetched

MASKED = -1e4  # the bias that hides a key from attention; float16 holds it


@dataclass(frozen=True, eq=False)
class Linear:
    weight: Array  # (output, input)
    bias: Array | None = None
    step: Array | None = None  # given with a weight in 8 bits: the value of 1 in each of its rows

    def floats(self, rows: Array | slice = slice(None)) -> NDArray[np.float32]:
        weight = self.weight[rows].astype(np.float32)
        return weight if self.step is None else weight * self.step[rows, None]

    def in_8_bits(self, largest: int = 127) -> tuple[Array, Array]:
        """The weight as whole numbers up to `largest`, and each row's step. One that is rounded already stays so."""
        if self.step is not None:
            return self.weight, self.step
        weight = self.floats()
        step = np.maximum(np.maximum(weight.max(axis=1), -weight.min(axis=1)), 1e-8) / largest
        weight /= step[:, None]
        return np.rint(weight, out=weight).astype(np.int8), step


@dataclass(frozen=True, eq=False)
class Norm:
    scale: Array
    shift: Array


@dataclass(frozen=True, eq=False)
class Convolution:
    kernel: Array  # (output, input of its group, row)
    bias: Array
    groups: int


class Layers(Protocol):
    def linear(self, rows: Value, weights: Linear) -> Value: ...

    def norm(self, rows: Value, weights: Norm) -> Value: ...

    def convolve(self, rows: Value, weights: Convolution) -> Value:
        """Gives as many rows as it is given."""

    def gelu(self, rows: Value) -> Value: ...

    def add(self, first: Value, second: Value) -> Value: ...

    def product(self, rows: Value, matrix: Value) -> Value: ...

    def append(self, rows: Value, more: Value) -> Value: ...

    def split(self, rows: Value, parts: int) -> Sequence[Value]:
        """Side by side, in equal widths."""

    def sliding(self, rows: Value, size: int, stride: int, padding: int = 0) -> Value:
        """Each run of `size` rows as one row, which turns a convolution into a linear layer."""

    def by_head(self, rows: Value, heads: int) -> Value:
        """To (batch, head, row, size)."""

    def attend(self, queries: Value, keys: Value, values: Value, bias: Value) -> tuple[Value, Value]:
        """From all three by head, to rows, and the attention as (batch, head, query, key). Queries are scaled."""

    def self_attend(self, projected: Value, heads: int, bias: Value | None = None) -> Value:
        """For many rows, each with its query, key and value side by side. Queries are scaled."""


Network = Callable[..., Sequence[Value]]  # from `Layers` and the inputs
Compiled = Callable[..., Sequence[Value]]  # from the inputs, which are float32 arrays or earlier outputs


class Runtime(Protocol):
    batches: bool  # it is fastest on many windows at once; if not, it takes batches of one

    def compile(self, network: Network, inputs: int) -> Compiled:
        """The result may be called from several threads at once."""

    def fetch(self, value: Value) -> Array: ...


def with_scaled_queries(weights: Linear, width: int, heads: int) -> Linear:
    """Folds attention's scale into the layer whose first `width` outputs are the queries."""
    scale = np.where(np.arange(len(weights.weight)) < width, np.float32((width // heads) ** -0.5), np.float32(1))
    bias = None if weights.bias is None else weights.bias * scale
    if weights.step is None:
        return Linear(weights.weight * scale[:, None], bias)
    return Linear(weights.weight, bias, weights.step * scale)

"""The layers in torch: in float16 on a GPU. On a CPU they are in float32, which the tests hold the others to."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from prooflisten.models.networks.layers import Array, Compiled, Convolution, Linear, Network, Norm


class TorchRuntime:
    batches = True

    def __init__(self, device: str) -> None:
        self._device = device

    def compile(self, network: Network, inputs: int) -> Compiled:
        layers = TorchLayers(self._device)

        @torch.inference_mode()
        def run(*values: Array | Tensor) -> Sequence[Tensor]:
            return network(layers, *map(layers.hold, values))

        return run

    def fetch(self, value: Tensor) -> Array:
        return value.float().cpu().numpy()


class TorchLayers:
    def __init__(self, device: str) -> None:
        self._device, self._dtype = device, torch.float16 if device == "cuda" else torch.float32
        self._held: dict[object, list[Tensor]] = {}

    def hold(self, values: Array | Tensor) -> Tensor:
        return (values if isinstance(values, Tensor) else torch.tensor(values)).to(self._device, self._dtype)

    def linear(self, rows: Tensor, weights: Linear) -> Tensor:
        return functional.linear(rows, *self._once(weights, lambda: (weights.floats(), weights.bias)))

    def norm(self, rows: Tensor, weights: Norm) -> Tensor:
        scale, shift = self._once(weights, lambda: (weights.scale, weights.shift))
        return functional.layer_norm(rows, scale.shape, scale, shift)

    def convolve(self, rows: Tensor, weights: Convolution) -> Tensor:
        kernel, bias = self._once(weights, lambda: (weights.kernel, weights.bias))
        padded = functional.pad(rows.mT, (kernel.shape[2] // 2, (kernel.shape[2] - 1) // 2))
        return functional.conv1d(padded, kernel, bias, groups=weights.groups).mT

    def gelu(self, rows: Tensor) -> Tensor:
        return functional.gelu(rows)

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return first + second

    def product(self, rows: Tensor, matrix: Tensor) -> Tensor:
        return rows @ matrix

    def append(self, rows: Tensor, more: Tensor) -> Tensor:
        return torch.cat([rows, more], dim=1)

    def split(self, rows: Tensor, parts: int) -> Sequence[Tensor]:
        return rows.chunk(parts, dim=2)

    def sliding(self, rows: Tensor, size: int, stride: int, padding: int = 0) -> Tensor:
        return functional.pad(rows, (0, 0, padding, padding)).unfold(1, size, stride).mT.flatten(2)

    def by_head(self, rows: Tensor, heads: int) -> Tensor:
        return rows.reshape(*rows.shape[:2], heads, -1).transpose(1, 2).contiguous()

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        attention = (queries @ keys.mT + bias).softmax(dim=3)
        return (attention @ values).transpose(1, 2).flatten(2), attention

    def self_attend(self, projected: Tensor, heads: int, bias: Tensor | None = None) -> Tensor:
        queries, keys, values = self.by_head(projected, 3 * heads).chunk(3, dim=1)
        return functional.scaled_dot_product_attention(queries, keys, values, bias, scale=1).transpose(1, 2).flatten(2)

    def _once(self, weights: object, parts: Callable[[], Sequence[Array | None]]) -> list[Tensor]:
        if weights not in self._held:
            self._held[weights] = [self.hold(part) for part in parts() if part is not None]
        return self._held[weights]

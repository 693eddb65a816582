"""The few layers that both speech models are made of, in the fastest arithmetic that this machine has."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

_INT8_RANGE = 127
# Without VNNI the kernel adds products in pairs, in 16 bits. A wider range overflows, and a narrower one rounds more.
_RANGE_WITHOUT_VNNI = 80
CACHED_ROWS = 250  # at a time, so that what is made of them stays in the cache

Product = Callable[[Tensor], tuple[Tensor, Tensor]]  # from rows to their product in whole steps, and each row's step


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    device: str
    dtype: torch.dtype
    int8: bool = False  # matrix products in 8 bits; everything else stays in `dtype`

    @classmethod
    def for_weights(cls, device: str) -> Self:
        """For products with a model's large weights."""
        if device == "cuda":
            return cls(device=device, dtype=torch.float16)
        return cls(device=device, dtype=torch.float32, int8=_cpu_has("vnni") or _has_fbgemm())

    @classmethod
    def for_frames(cls, device: str) -> Self:
        """For work on many narrow rows, where rounding each to 8 bits costs more than it saves."""
        if device == "cpu" and _cpu_has("avx512_bf16"):
            return cls(device=device, dtype=torch.bfloat16)
        return cls.for_weights(device)

    def hold(self, values: Tensor) -> Tensor:
        return values.to(self.device, self.dtype)


@cache
def _cpu_has(feature: str) -> bool:
    probe = getattr(torch.cpu, f"_is_{feature}_supported", None)
    return bool(probe and probe() and torch.backends.mkldnn.is_available())  # type: ignore[no-untyped-call]


def _has_fbgemm() -> bool:
    """Its 8-bit product is the only one in torch that is fast on a few rows without VNNI. torch means to drop it."""
    return torch.backends.quantized.engine in ("x86", "fbgemm") and hasattr(torch, "_make_per_channel_quantized_tensor")


def _steps(values: Tensor, extent: int) -> Tensor:
    """Each row has its own step, so a row's result does not depend on the rows beside it."""
    largest = torch.maximum(values.amax(dim=1, keepdim=True), values.amin(dim=1, keepdim=True).neg_())
    return largest.clamp_(min=1e-8).div_(extent)


def _product_by_onednn(weight: Tensor, step: Tensor) -> Product:
    packed, offsets = torch.ops.onednn.qlinear_prepack(weight, None), torch.zeros(len(weight), dtype=torch.long)

    def product(rows: Tensor) -> tuple[Tensor, Tensor]:
        row_step = _steps(rows, _INT8_RANGE)
        # The kernel takes unsigned bytes, and torch's direct cast to those is slow. The half makes the cast round.
        whole = (rows * row_step.reciprocal()).add_(_INT8_RANGE + 0.5).to(torch.int16).to(torch.uint8)
        result: Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, _INT8_RANGE, packed, step, offsets, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return result, row_step

    return product


def _product_by_fbgemm(weight: Tensor, step: Tensor) -> Product:
    offsets = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        whole = torch._make_per_channel_quantized_tensor(weight, step.double(), offsets, 0)
    packed = torch.ops.quantized.linear_prepack(whole, None)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32

    def product(rows: Tensor) -> tuple[Tensor, Tensor]:
        row_step = _steps(rows, _RANGE_WITHOUT_VNNI)
        return multiply(rows / row_step, 1.0, _RANGE_WITHOUT_VNNI, packed), row_step

    return product


class Linear:
    def __init__(self, weight: Tensor, bias: Tensor | None, arithmetic: Arithmetic, step: Tensor | None = None) -> None:
        """`step` is given with weights that are already in 8 bits: the value of 1 in each row."""
        weight = weight.flatten(1)
        self._bias = arithmetic.hold(torch.zeros(len(weight)) if bias is None else bias.clone())
        self._product = None
        if not arithmetic.int8:
            self._weight = arithmetic.hold(weight if step is None else weight * step.reshape(-1, 1))
            return
        if step is None:
            step = _steps(weight := weight.float(), _INT8_RANGE)
            weight = (weight / step).round_().to(torch.int8)
        kernel = _product_by_onednn if _cpu_has("vnni") else _product_by_fbgemm
        self._product = kernel(weight.contiguous(), step.flatten().float())

    def __call__(self, rows: Tensor) -> Tensor:
        if self._product is None:
            return functional.linear(rows, self._weight, self._bias)
        product, step = self._product(rows)
        return torch.addcmul(self._bias, product, step, out=product)


class LayerNorm:
    def __init__(self, weight: Tensor, bias: Tensor, arithmetic: Arithmetic) -> None:
        self._weight, self._bias = arithmetic.hold(weight), arithmetic.hold(bias)

    def __call__(self, rows: Tensor) -> Tensor:
        return functional.layer_norm(rows, self._weight.shape, self._weight, self._bias)


def sliding_rows(frames: Tensor, size: int, stride: int) -> Tensor:
    """Each run of `size` frames as one row, which turns a convolution into a matrix product."""
    channels = frames.shape[1]
    return frames.flatten().unfold(0, size * channels, stride * channels).contiguous()


def split_heads(rows: Tensor, heads: int) -> Tensor:
    return rows.view(len(rows), heads, -1).transpose(0, 1)


def self_attention(projected: Tensor, heads: int) -> Tensor:
    """`projected` holds each frame's query, key and value side by side."""
    parts = split_heads(projected, 3 * heads)
    if projected.is_cuda or not _cpu_has("avx512_bf16"):
        queries, keys, values = parts[None].chunk(3, dim=1)
        return functional.scaled_dot_product_attention(queries, keys, values)[0].transpose(0, 1).flatten(1)
    # The fused kernel does not use the CPU's bfloat16 units.
    queries, keys, values = parts.to(torch.bfloat16, memory_format=torch.contiguous_format).chunk(3)
    queries *= queries.shape[2] ** -0.5
    attended = projected.new_empty(len(projected), projected.shape[1] // 3)
    by_head = split_heads(attended, heads)
    for head in range(heads) if len(projected) > CACHED_ROWS else [slice(None)]:
        for at in range(0, len(projected), CACHED_ROWS):
            rows = slice(at, at + CACHED_ROWS)
            by_head[head, rows] = (queries[head, rows] @ keys[head].mT).softmax(dim=-1) @ values[head]
    return attended

"""The few layers that both speech models are made of, in the fastest arithmetic that this machine has."""

import warnings
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn import functional

_INT8_RANGE = 127
# Without VNNI the kernel adds products in pairs, in 16 bits. A wider range overflows, and a narrower one rounds more.
_RANGE_WITHOUT_VNNI = 80
CACHED_ROWS = 250  # at a time, so that what is made of them stays in the cache


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    device: str
    dtype: torch.dtype
    int8: bool = False  # matrix products in 8 bits; everything else stays in `dtype`

    @classmethod
    def for_few_rows(cls, device: str) -> Self:
        """For work whose cost is reading the weights."""
        if device == "cuda":
            return cls(device=device, dtype=torch.float16)
        return cls(device=device, dtype=torch.float32, int8=_has_fbgemm())

    @classmethod
    def for_many_rows(cls, device: str) -> Self:
        """For work whose cost is the arithmetic."""
        if device == "cpu" and _cpu_has("avx512_bf16"):
            return cls(device=device, dtype=torch.bfloat16)
        return cls.for_few_rows(device)

    def hold(self, values: Tensor) -> Tensor:
        return values.to(self.device, self.dtype)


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


def _packed(weight: Tensor, step: Tensor | None) -> object:
    if step is None:
        step = _steps(weight := weight.float(), _INT8_RANGE)
        weight = (weight / step).round_().to(torch.int8)
    offsets = torch.zeros(len(weight), dtype=torch.long)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        whole = torch._make_per_channel_quantized_tensor(weight, step.flatten().double(), offsets, 0)
    return torch.ops.quantized.linear_prepack(whole, None)


class Linear:
    def __init__(self, weight: Tensor, bias: Tensor | None, arithmetic: Arithmetic, step: Tensor | None = None) -> None:
        """`step` is given with weights that are already in 8 bits: the value of 1 in each row."""
        weight = weight.flatten(1)
        self._bias = arithmetic.hold(torch.zeros(len(weight)) if bias is None else bias.clone())
        self._packed = _packed(weight, step) if arithmetic.int8 else None
        self._range = _INT8_RANGE if _cpu_has("vnni") else _RANGE_WITHOUT_VNNI
        if not arithmetic.int8:
            self._weight = arithmetic.hold(weight if step is None else weight * step.reshape(-1, 1))

    def __call__(self, rows: Tensor) -> Tensor:
        if self._packed is None:
            return functional.linear(rows, self._weight, self._bias)
        step = _steps(rows, self._range)
        product = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
            rows / step, 1.0, self._range, self._packed
        )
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
    """Every frame attends to every other. `projected` holds queries, keys and values side by side."""
    queries, keys, values = (split_heads(part, heads) for part in projected.chunk(3, dim=1))
    if projected.dtype == torch.bfloat16:  # the fused kernel does not use the CPU's bfloat16 units
        queries, keys, values = queries * queries.shape[2] ** -0.5, keys.contiguous(), values.contiguous()
        attended = torch.empty_like(queries)
        for head, (its_keys, its_values) in enumerate(zip(keys, values, strict=True)):
            for at in range(0, len(projected), CACHED_ROWS):
                rows = slice(at, at + CACHED_ROWS)
                attended[head, rows] = (queries[head, rows] @ its_keys.T).softmax(dim=1) @ its_values
        return attended.transpose(0, 1).flatten(1)
    return (
        functional.scaled_dot_product_attention(queries[None], keys[None], values[None])[0].transpose(0, 1).flatten(1)
    )

"""Reads the weights of a CTranslate2 model, so that one converted copy serves both libraries."""

import math
import mmap
import struct
from pathlib import Path

import torch
from torch import Tensor

from prooflisten.models.torch_layers import Arithmetic, LayerNorm, Linear

_FORMAT_VERSION = 6  # of ctranslate2.specs.model_spec, the same since Whisper was added
_TYPES = (torch.float32, torch.int8, torch.int16, torch.int32, torch.float16, torch.bfloat16)


class WhisperWeights:
    def __init__(self, folder: Path) -> None:
        with (folder / "model.bin").open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        if self._number("I") != _FORMAT_VERSION or self._name() != "WhisperSpec":
            raise ValueError(f"{folder} is not a Whisper model in version {_FORMAT_VERSION} of CTranslate2's format")
        self._number("I")  # the revision
        self._tensors: dict[str, Tensor] = {}
        for _ in range(self._number("I")):
            name = self._name()
            shape = [self._number("I") for _ in range(self._number("B"))]
            dtype, size = _TYPES[self._number("B")], self._number("I")
            tensor = torch.frombuffer(self._data, dtype=dtype, count=math.prod(shape), offset=self._data.tell())
            self._tensors[name] = tensor.reshape(shape)
            self._data.seek(size, 1)
        for _ in range(self._number("I")):
            alias, name = self._name(), self._name()
            self._tensors[alias] = self._tensors[name]

    def __getitem__(self, name: str) -> Tensor:
        return self._tensors[name].clone()  # in the file it is not aligned

    def layers(self, part: str) -> list[str]:
        count = sum(name.startswith(part) and name.endswith("/ffn/layer_norm/beta") for name in self._tensors)
        return [f"{part}/layer_{index}" for index in range(count)]

    def step(self, name: str) -> Tensor | None:
        """The value of 1 in each row of a quantised weight."""
        if f"{name}/weight_scale" not in self._tensors:
            return None
        return (1 / self[f"{name}/weight_scale"].float()).expand(len(self._tensors[f"{name}/weight"]))

    def linear(self, name: str, arithmetic: Arithmetic, *, weight_of: str | None = None) -> Linear:
        weight, step = self[f"{weight_of or name}/weight"], self.step(weight_of or name)
        if weight.dim() == 3:  # a convolution, whose input comes frame by frame
            weight = weight.transpose(1, 2).flatten(1)
        if step is not None and weight.dtype != torch.int8:
            weight, step = weight * step[:, None], None
        return Linear(weight, self[f"{name}/bias"] if f"{name}/bias" in self._tensors else None, arithmetic, step)

    def norm(self, name: str, arithmetic: Arithmetic) -> LayerNorm:
        return LayerNorm(self[f"{name}/layer_norm/gamma"], self[f"{name}/layer_norm/beta"], arithmetic)

    def _number(self, code: str) -> int:
        return int(struct.unpack(code, self._data.read(struct.calcsize(code)))[0])

    def _name(self) -> str:
        return self._data.read(self._number("H"))[:-1].decode()

"""Reads the weights of a CTranslate2 model, so that one converted copy serves both engines."""

import math
import mmap
import struct
from pathlib import Path

import numpy as np
from ml_dtypes import bfloat16

from prooflisten.models.networks.layers import Array, Linear, Norm

_FORMAT_VERSION = 6  # of ctranslate2.specs.model_spec, the same since Whisper was added
_TYPES = (np.float32, np.int8, np.int16, np.int32, np.float16, bfloat16)


class WhisperWeights:
    def __init__(self, folder: Path) -> None:
        with (folder / "model.bin").open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if self._number("I") != _FORMAT_VERSION or self._name() != "WhisperSpec":
            raise ValueError(f"{folder} is not a Whisper model in version {_FORMAT_VERSION} of CTranslate2's format")
        self._number("I")  # the revision
        self._tensors: dict[str, Array] = {}
        for _ in range(self._number("I")):
            name = self._name()
            shape = [self._number("I") for _ in range(self._number("B"))]
            dtype, size = _TYPES[self._number("B")], self._number("I")
            self._tensors[name] = np.frombuffer(self._data, dtype, math.prod(shape), self._data.tell()).reshape(shape)
            self._data.seek(size, 1)
        for _ in range(self._number("I")):
            alias, name = self._name(), self._name()
            self._tensors[alias] = self._tensors[name]

    def __getitem__(self, name: str) -> Array:
        """A copy, since in the file it is not aligned. Only 8-bit numbers keep their type."""
        tensor = self._tensors[name]
        return tensor.astype(np.int8 if tensor.dtype == np.int8 else np.float32)

    def layers(self, part: str) -> list[str]:
        count = sum(name.startswith(part) and name.endswith("/ffn/layer_norm/beta") for name in self._tensors)
        return [f"{part}/layer_{index}" for index in range(count)]

    def linear(self, name: str) -> Linear:
        weight, bias = self[f"{name}/weight"], self[f"{name}/bias"] if f"{name}/bias" in self._tensors else None
        if weight.ndim == 3:  # a convolution, whose input comes frame by frame
            weight = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        if f"{name}/weight_scale" not in self._tensors:
            return Linear(weight, bias)
        step = np.broadcast_to(1 / self[f"{name}/weight_scale"], len(weight))
        return Linear(weight, bias, step) if weight.dtype == np.int8 else Linear(weight * step[:, None], bias)

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}/layer_norm/gamma"], self[f"{name}/layer_norm/beta"])

    def _number(self, code: str) -> int:
        return int(struct.unpack(code, self._data.read(struct.calcsize(code)))[0])

    def _name(self) -> str:
        return self._data.read(self._number("H"))[:-1].decode()

"""The second opinion: a wav2vec2 model that spells what it hears, with no language model to tidy it up."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from safetensors import safe_open

from prooflisten.audio.block import Samples
from prooflisten.models.networks.layers import (
    Array,
    Convolution,
    Layers,
    Linear,
    Norm,
    Runtime,
    Value,
    with_scaled_queries,
)
from prooflisten.recognition.hearing import ALPHABET
from prooflisten.recognition.voicing import HOP

FILES = ("config.json", "vocab.json", "model.safetensors")
_REACH = 400  # the samples that one frame hears
_FRAMES_AT_ONCE = 40  # on a CPU: the convolutions need half a megabyte for each frame


class _Weights:
    def __init__(self, file: Any) -> None:
        self._file, names = file, file.keys()
        self._names = {name.removeprefix("wav2vec2."): name for name in names}

    def __getitem__(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(self._names[name]), np.float32)

    def linear(self, *names: str) -> Linear:
        parts = [self[f"{name}.weight"] for name in names]
        weight = np.concatenate(parts) if len(parts) > 1 else parts[0]
        biases = [self[key] for name in names if (key := f"{name}.bias") in self._names]
        if weight.ndim == 3:
            weight = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        return Linear(weight, np.concatenate(biases) if biases else None)

    def norm(self, name: str) -> Norm:
        return Norm(self[f"{name}.weight"], self[f"{name}.bias"])

    def ending(self, *endings: str) -> Array:
        return next(self[name] for name in self._names if name.endswith(endings))


class _Layer:
    def __init__(self, weights: _Weights, name: str, config: dict[str, Any]) -> None:
        self._heads, self._norm_first = config["num_attention_heads"], config["do_stable_layer_norm"]
        project = weights.linear(*(f"{name}.attention.{part}_proj" for part in "qkv"))
        self._project = with_scaled_queries(project, config["hidden_size"], self._heads)
        self._merge = weights.linear(f"{name}.attention.out_proj")
        self._widen = weights.linear(f"{name}.feed_forward.intermediate_dense")
        self._narrow = weights.linear(f"{name}.feed_forward.output_dense")
        self._norms = weights.norm(f"{name}.layer_norm"), weights.norm(f"{name}.final_layer_norm")

    def __call__(self, do: Layers, rows: Value) -> Value:
        for norm, change in zip(self._norms, (self._attend, self._feed), strict=True):
            if self._norm_first:
                rows = do.add(rows, change(do, do.norm(rows, norm)))
            else:
                rows = do.norm(do.add(rows, change(do, rows)), norm)
        return rows

    def _attend(self, do: Layers, rows: Value) -> Value:
        return do.linear(do.self_attend(do.linear(rows, self._project), self._heads), self._merge)

    def _feed(self, do: Layers, rows: Value) -> Value:
        return do.linear(do.gelu(do.linear(rows, self._widen)), self._narrow)


class _Convolutions:
    """From the first one's taps and kernel to frames, each of which depends only on the samples that it hears."""

    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        names = [f"feature_extractor.conv_layers.{index}" for index in range(len(config["conv_kernel"]))]
        self._shapes = list(zip(config["conv_kernel"], config["conv_stride"], strict=True))
        self._convolutions = [weights.linear(f"{name}.conv") for name in names]
        self._norms = [weights.norm(f"{name}.layer_norm") for name in names if config["feat_extract_norm"] == "layer"]
        self._feature_norm = weights.norm("feature_projection.layer_norm")
        self._project = weights.linear("feature_projection.projection")

    def __call__(self, do: Layers, taps: Value, kernel: Value) -> list[Value]:
        rows = do.product(taps, kernel)
        for index, (convolution, shape) in enumerate(zip(self._convolutions, self._shapes, strict=True)):
            rows = do.linear(do.sliding(rows, *shape), convolution) if index else rows
            rows = do.gelu(do.norm(rows, self._norms[index]) if self._norms else rows)
        return [do.linear(do.norm(rows, self._feature_norm), self._project)]


class _Positions:
    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        direction = weights.ending("weight_v", "original1")
        kernel = direction * weights.ending("weight_g", "original0") / np.sqrt((direction**2).sum(axis=(0, 1)))
        groups = config["num_conv_pos_embedding_groups"]
        self._positions = Convolution(kernel, weights.ending("pos_conv_embed.conv.bias"), groups)
        self._norm = None if config["do_stable_layer_norm"] else weights.norm("encoder.layer_norm")

    def __call__(self, do: Layers, rows: Value) -> Value:
        rows = do.add(rows, do.gelu(do.convolve(rows, self._positions)))
        return do.norm(rows, self._norm) if self._norm else rows


def _to_sounds(positions: _Positions, layers: Sequence[_Layer], do: Layers, rows: Value) -> list[Value]:
    rows = positions(do, rows)
    for layer in layers:
        rows = layer(do, rows)
    return [rows]


def _to_letters(layers: Sequence[_Layer], norm: Norm | None, spell: Linear, do: Layers, rows: Value) -> list[Value]:
    for layer in layers:
        rows = layer(do, rows)
    return [do.linear(do.norm(rows, norm) if norm else rows, spell)]


class Speller:
    """Runs the published weights directly: importing transformers takes longer than checking a short chapter."""

    def __init__(self, folder: Path, runtime: Runtime) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("architectures") != ["Wav2Vec2ForCTC"]:
            raise ValueError("it is not a Wav2Vec2ForCTC model")
        self._runtime, self._first_stride = runtime, config["conv_stride"][0]
        with safe_open(folder / "model.safetensors", "numpy") as file:
            weights, count = _Weights(file), config["num_hidden_layers"]

            def layers(indices: range) -> list[_Layer]:
                return [_Layer(weights, f"encoder.layers.{index}", config) for index in indices]

            first = "feature_extractor.conv_layers.0"
            self._first = weights.linear(f"{first}.conv")
            self._over_time = weights.norm(f"{first}.layer_norm") if config["feat_extract_norm"] == "group" else None
            self._convolve = runtime.compile(_Convolutions(weights, config), 2)
            positions = _Positions(weights, config)
            self._sounds = runtime.compile(partial(_to_sounds, positions, layers(range(count // 2))), 1)
            last = (
                weights.norm("encoder.layer_norm") if config["do_stable_layer_norm"] else None,
                weights.linear("lm_head"),
            )
            self._letters = runtime.compile(partial(_to_letters, layers(range(count // 2, count)), *last), 1)
        # Spaces and apostrophes count as no letter, so "to day" and "today" are spelt alike.
        self._columns = np.zeros(config["vocab_size"], np.intp)
        for symbol, index in json.loads((folder / "vocab.json").read_bytes()).items():
            if len(symbol) == 1:
                self._columns[index] = max(0, ALPHABET.find(symbol.lower()))

    def costs(self, samples: Samples) -> NDArray[np.float32]:
        """For each 20 ms and each letter of the alphabet, how many nats less likely it is than the likeliest."""
        logits = self.logits(np.pad(samples, (0, _REACH)))
        best = np.full((len(ALPHABET), len(logits)), -np.inf, np.float32)
        np.maximum.at(best, self._columns, logits.T)
        costs: NDArray[np.float32] = (best.max(axis=0) - best).T[: len(samples) // HOP]
        return costs

    def sounds(self, samples: Samples) -> NDArray[np.float32]:
        """The middle layer's frames. Earlier ones hold the voice too, and later ones have settled on a spelling."""
        return self._runtime.fetch(self._middle(np.pad(samples, (0, _REACH))))[0, : len(samples) // HOP]

    def logits(self, samples: Samples) -> NDArray[np.float32]:
        return self._runtime.fetch(self._letters(self._middle(samples))[0][0])

    def _middle(self, samples: Samples) -> Value:
        wave = (samples - samples.mean()) / np.sqrt(samples.var() + np.float32(1e-7))
        kernel, bias = self._first_convolution(self._taps(wave).astype(np.float64))
        with_bias = np.vstack([kernel.T, bias]).astype(np.float32)
        step = len(wave) if self._runtime.batches else _FRAMES_AT_ONCE * HOP
        pieces = (wave[at : at + step - HOP + _REACH] for at in range(0, len(wave) - _REACH + 1, step))
        with_one = (np.pad(self._taps(piece), ((0, 0), (0, 1)), constant_values=1) for piece in pieces)
        frames = [self._runtime.fetch(self._convolve(taps[None], with_bias)[0]) for taps in with_one]
        return self._sounds(np.concatenate(frames, axis=1))[0]

    def _taps(self, wave: Samples) -> Array:
        return sliding_window_view(wave, self._first.weight.shape[1])[:: self._first_stride]

    def _first_convolution(self, taps: Array) -> tuple[Array, Array]:
        """With its norm over time folded in, if it has one: a channel's mean and variance follow from the taps'."""
        kernel, bias = self._first.weight, self._first.bias
        if not self._over_time:
            return kernel, np.zeros(len(kernel)) if bias is None else bias
        mean = taps.mean(axis=0)
        covariance = np.einsum("ti,tj->ij", taps, taps) / len(taps) - np.outer(mean, mean)
        variances = np.einsum("ci,ij,cj->c", kernel, covariance, kernel)
        kernel = kernel * (self._over_time.scale / np.sqrt(variances + 1e-5))[:, None]
        return kernel, self._over_time.shift - np.einsum("ci,i->c", kernel, mean)

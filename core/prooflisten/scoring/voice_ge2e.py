"""Resemblyzer's GE2E encoder. Only its weights are used: importing the package would bring in librosa and numba."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.audio.frames import HOP, power_spectra
from prooflisten.audio.mel import mel_filters
from prooflisten.models.networks.layers import Linear
from prooflisten.scoring.voice_encoder import VoiceEncoder
from prooflisten.scoring.voice_ge2e_weights import read_arrays

if TYPE_CHECKING:
    from prooflisten.models.networks.onnx_graph import Graph
    from prooflisten.models.networks.onnx_session import Model

GE2E = "ge2e"
FFT_SIZE, MEL_BANDS, SIZE, LAYERS = 400, 40, 256, 3
WEIGHT_RANGE = 63  # without VNNI, x86 adds products in pairs, in 16 bits
# The long-term spectrum of narration, as dB at some mel bands.
USUAL_SPECTRUM = ((0, 2, 5, 11, 18, 30, 39), (-6, -1, -3, -12, -14, -23, -33))
EQUALISED_SHARE, SMOOTHING_BANDS, LARGEST_CORRECTION_DB = 0.9, 3, 15


class Ge2eEncoder(VoiceEncoder):
    name = GE2E
    limits = (0.80, 0.85)
    stranger = 0.70
    stride = 1

    def __init__(self, weights: Path, cache: Path) -> None:
        from prooflisten.models.networks.onnx_session import Session

        # Each thread would round its share of the windows by a step of its own.
        self._network = Session(_graph(read_arrays(weights, cache)), threads=1)

    def _encode(self, windows: Samples) -> Samples:
        spectra = np.stack([power_spectra(window, FFT_SIZE)[: len(window) // HOP] for window in windows])
        mels = _equalised(spectra @ mel_filters(FFT_SIZE, MEL_BANDS))
        vectors: Samples = self._network(mels.transpose(1, 0, 2))[0][0]
        return vectors


def _graph(arrays: Mapping[str, Samples]) -> "Model":
    """From (frame, window, band), to (1, window, vector). It is too small to gain from a GPU."""
    from prooflisten.models.networks.onnx_graph import Graph

    def gates(name: str) -> Samples:  # ONNX has them in another order than torch
        return arrays[f"lstm.{name}"].reshape(4, SIZE, -1)[[0, 3, 1, 2]].reshape(1, 4 * SIZE, -1)

    graph = Graph()
    frames = graph.input()
    for layer in range(LAYERS):
        biases = np.hstack([gates(f"bias_ih_l{layer}"), gates(f"bias_hh_l{layer}")])[:, :, 0]
        # The first layer reads powers, whose range is far too wide for 8 bits.
        lstm = _lstm_in_8_bits if layer else _lstm
        frames, last = lstm(graph, frames, (gates(f"weight_ih_l{layer}"), gates(f"weight_hh_l{layer}")), biases)
        frames = graph.node("Squeeze", frames, graph.integers(1))
    product = graph.node("MatMul", last, graph.constant(arrays["linear.weight"].T))
    return graph.model([graph.node("Relu", graph.node("Add", product, graph.constant(arrays["linear.bias"])))])


def _lstm(graph: "Graph", frames: str, weights: Sequence[Samples], biases: Samples) -> list[str]:
    return graph.outputs_of("LSTM", 2, frames, *map(graph.constant, (*weights, biases)), hidden_size=SIZE)


def _lstm_in_8_bits(graph: "Graph", frames: str, weights: Sequence[Samples], biases: Samples) -> list[str]:
    matrices, scales = [], []
    for weight in weights:
        whole, step = Linear(weight[0]).in_8_bits(WEIGHT_RANGE)
        matrices.append(graph.constant([whole.T], np.int8))
        scales += [graph.constant([step]), graph.constant([np.zeros_like(step)], np.int8)]
    unused = [""] * 4  # lengths, two first states and peepholes
    inputs = frames, *matrices, graph.constant(biases), *unused, *scales
    return graph.outputs_of("DynamicQuantizeLSTM", 2, *inputs, contributed=True, hidden_size=SIZE)


def _equalised(mels: Samples) -> Samples:
    """Take out the broad colour of the recording, or GE2E hears another microphone as another person."""
    from scipy.ndimage import gaussian_filter1d

    spectrum_db = 20 * np.log10(np.sqrt(mels).mean(axis=(0, 1)) + 1e-9)
    difference = np.interp(np.arange(MEL_BANDS), *USUAL_SPECTRUM) - spectrum_db
    difference = np.clip(difference - np.median(difference), -LARGEST_CORRECTION_DB, LARGEST_CORRECTION_DB)
    gains = 10 ** (EQUALISED_SHARE * gaussian_filter1d(difference, SMOOTHING_BANDS, mode="nearest") / 10)
    corrected = mels * gains.astype(np.float32)
    levelled: Samples = corrected * (mels.mean() / (corrected.mean() + np.float32(1e-20)))
    return levelled

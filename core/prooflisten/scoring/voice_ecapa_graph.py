"""A loaded ECAPA-TDNN as an ONNX graph. It stays in float32, and gives the vectors that SpeechBrain gives."""

from typing import Any

import numpy as np

from prooflisten.models.networks.layers import Array
from prooflisten.models.networks.onnx_graph import Graph
from prooflisten.models.networks.onnx_session import Model

Module = Any  # of SpeechBrain's network
_FRAMES, _CHANNELS = 1, 2  # axes, after that of the windows


def has_published_layout(network: Module) -> bool:
    """Of any size, but with none of the options that `ecapa_graph` leaves out."""
    from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN, TDNNBlock
    from torch.nn import ReLU

    if type(network) is not ECAPA_TDNN:
        return False
    layers = (part for part in network.modules() if isinstance(part, TDNNBlock))
    return (
        network.asp.global_context
        and not any(block.shortcut for block in network.blocks[1:])
        and all(type(layer.activation) is ReLU and layer.conv.conv.groups == 1 for layer in layers)
    )


def ecapa_graph(network: Module) -> Model:
    """From (window, frame, band), to (window, 1, vector)."""
    graph = _EcapaGraph()
    first, *blocks = network.blocks
    stages = [graph.layer(graph.input(), first)]
    for block in blocks:
        stages.append(graph.residual_block(stages[-1], block))
    pooled = graph.pool(graph.layer(graph.join(*stages[1:]), network.mfa), network.asp)
    return graph.model([graph.convolve(graph.normalise(pooled, network.asp_bn), network.fc)])


class _EcapaGraph(Graph):
    def residual_block(self, rows: str, block: Module) -> str:
        layers = block.res2net_block.blocks
        count = len(layers) + 1
        parts = self.outputs_of("Split", count, self.layer(rows, block.tdnn1), axis=_CHANNELS, num_outputs=count)
        for at, layer in enumerate(layers, 1):
            parts[at] = self.layer(parts[at] if at == 1 else self.node("Add", parts[at], parts[at - 1]), layer)
        mixed = self.layer(self.join(*parts), block.tdnn2)
        squeezed = self.node("Relu", self.convolve(self._mean(mixed), block.se_block.conv1))
        gates = self.node("Sigmoid", self.convolve(squeezed, block.se_block.conv2))
        return self.node("Add", self.node("Mul", mixed, gates), rows)

    def pool(self, rows: str, pooling: Module) -> str:
        """Each channel's mean and deviation, over the frames that it attends to."""
        mean = self._mean(rows)
        whole = self.join(mean, self._root(self._mean(self._squares(rows, mean)), pooling.eps))
        # The window's statistics are the same in every frame, so their share of the product is worked out once.
        conv = pooling.tdnn.conv.conv
        matrix = _matrix(conv)
        own, shared = np.split(matrix, [len(matrix) // 3])
        bias = self.node("Add", self._product(whole, shared), self.constant(_array(conv.bias)))
        hidden = self.node("Relu", self.node("Add", self._product(rows, own), bias))
        scores = self.convolve(self.node("Tanh", self.normalise(hidden, pooling.tdnn.norm)), pooling.conv)
        weights = self.node("Exp", self.node("Sub", scores, self._over_frames("ReduceMax", scores)))

        def weighted_mean(values: str) -> str:
            return self.node("Div", self._mean(self.node("Mul", weights, values)), total)

        total = self._mean(weights)
        mean = weighted_mean(rows)
        return self.join(mean, self._root(weighted_mean(self._squares(rows, mean)), pooling.eps))

    def layer(self, rows: str, layer: Module) -> str:
        return self.normalise(self.node("Relu", self.convolve(rows, layer.conv)), layer.norm)

    def convolve(self, rows: str, convolution: Module) -> str:
        """As one product, with each frame's neighbours beside it."""
        conv = convolution.conv
        size, gap = conv.kernel_size[0], conv.dilation[0]
        if margin := gap * (size - 1) // 2:
            padded = self.node("Pad", rows, self.integers(0, margin, 0, 0, margin, 0), mode="reflect")
            rows = self.runs(padded, size, gap=gap)
        return self.node("Add", self._product(rows, _matrix(conv)), self.constant(_array(conv.bias)))

    def normalise(self, rows: str, batch_norm: Module) -> str:
        norm = batch_norm.norm
        scale = _array(norm.weight) / np.sqrt(_array(norm.running_var) + norm.eps)
        shift = _array(norm.bias) - scale * _array(norm.running_mean)
        return self.node("Add", self.node("Mul", rows, self.constant(scale)), self.constant(shift))

    def join(self, *parts: str) -> str:
        return self.node("Concat", *parts, axis=_CHANNELS)

    def _product(self, rows: str, matrix: Array) -> str:
        return self.node("MatMul", rows, self.constant(matrix))

    def _over_frames(self, operator: str, rows: str) -> str:
        return self.node(operator, rows, self.integers(_FRAMES))

    def _mean(self, rows: str) -> str:
        return self._over_frames("ReduceMean", rows)

    def _squares(self, rows: str, mean: str) -> str:
        deviations = self.node("Sub", rows, mean)
        return self.node("Mul", deviations, deviations)

    def _root(self, variance: str, least: float) -> str:
        return self.node("Sqrt", self.node("Max", variance, self.constant(least)))


def _matrix(conv: Module) -> Array:
    """As (neighbour and input, output)."""
    kernel = _array(conv.weight)
    return kernel.transpose(2, 1, 0).reshape(-1, len(kernel))


def _array(tensor: Any) -> Array:
    array: Array = tensor.detach().numpy()
    return array

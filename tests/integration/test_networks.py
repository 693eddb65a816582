"""The layers in ONNX Runtime, which every CPU uses, and in torch, which a GPU uses, against the textbook."""

import numpy as np
import pytest
from scipy.special import softmax

from prooflisten.models.networks.in_onnx import OnnxRuntime
from prooflisten.models.networks.in_torch import TorchRuntime
from prooflisten.models.networks.layers import Convolution, Linear, with_scaled_queries


@pytest.fixture(params=["onnx", "torch"])
def runtime(request):
    return OnnxRuntime(2) if request.param == "onnx" else TorchRuntime("cpu")


@pytest.fixture
def noise():
    rng = np.random.default_rng(0)
    return lambda *shape: rng.standard_normal(shape, np.float32)


def run(runtime, network, *inputs):
    return runtime.fetch(runtime.compile(lambda *values: [network(*values)], len(inputs))(*inputs)[0])


def error(got, wanted):
    return float(np.linalg.norm(got - wanted) / np.linalg.norm(wanted))


def test_a_product_is_close_to_float32_for_loud_and_quiet_rows_and_ignores_their_neighbours(runtime, noise):
    weights = Linear(noise(96, 256), noise(96) / 1000)
    rows = noise(1, 5, 256) * np.float32([1000, 1, 0.001, 0, 1])[:, None]
    got, alone = (run(runtime, lambda do, rows: do.linear(rows, weights), some)[0] for some in (rows, rows[:, 1:2]))
    assert max(map(error, got, rows[0] @ weights.weight.T + weights.bias)) < 0.03
    assert error(alone, got[1:2]) < 1e-6


def test_a_session_keeps_its_own_copy_of_large_weights(noise):
    weights = Convolution(noise(32, 32, 16), noise(32), groups=1)
    network, rows = OnnxRuntime(1).compile(lambda do, rows: [do.convolve(rows, weights)], 1), noise(1, 20, 32)
    (before,) = network(rows)
    weights.kernel[:] = 0
    assert np.array_equal(network(rows)[0], before)


@pytest.mark.parametrize("frames", [7, 600])
def test_attention_is_that_of_the_textbook(runtime, noise, frames):
    projected, bias = noise(1, frames, 3 * 2 * 16), noise(1, 1, 1, frames)
    queries, keys, values = projected.reshape(frames, 3, 2, 16).transpose(1, 2, 0, 3)
    wanted = (softmax(queries @ keys.mT + bias[0], axis=2) @ values).transpose(1, 0, 2).reshape(1, frames, -1)

    def apart(do, projected, bias):
        return do.attend(*(do.by_head(part, 2) for part in do.split(projected, 3)), bias)[0]

    assert error(run(runtime, lambda do, rows, bias: do.self_attend(rows, 2, bias), projected, bias), wanted) < 1e-5
    assert error(run(runtime, apart, projected, bias), wanted) < 1e-5


@pytest.mark.parametrize(("size", "stride", "padding"), [(3, 1, 1), (3, 2, 1), (3, 2, 0), (2, 2, 0)])
@pytest.mark.parametrize("frames", [8, 9])
def test_sliding_rows_are_those_that_a_convolution_reads(runtime, noise, frames, size, stride, padding):
    rows = noise(1, frames, 4)
    padded = np.pad(rows[0], ((padding, padding), (0, 0)))
    wanted = [padded[at : at + size].ravel() for at in range(0, len(padded) - size + 1, stride)]
    assert np.array_equal(run(runtime, lambda do, rows: do.sliding(rows, size, stride, padding), rows)[0], wanted)


@pytest.mark.parametrize("step", [None, np.ones(64, np.float32)], ids=["floats", "8 bits"])
def test_only_the_queries_are_scaled(step):
    scaled = with_scaled_queries(Linear(np.ones((64, 2), np.int8), np.ones(64), step), width=32, heads=2)
    assert scaled.floats()[:, 0].tolist() == scaled.bias.tolist() == [0.25] * 32 + [1] * 32

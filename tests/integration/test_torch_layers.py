"""The fast arithmetic against float32."""

import pytest
import torch
from torch.nn import functional

from prooflisten.models import torch_layers
from prooflisten.models.torch_layers import Arithmetic, Linear, self_attention
from tests.support.cpus import CPUS, pretend


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def error(got, wanted):
    return float((got.float() - wanted).norm() / wanted.norm())


@pytest.mark.parametrize("cpu", CPUS)
def test_a_product_is_close_to_float32_for_loud_and_quiet_rows_and_ignores_their_neighbours(cpu, monkeypatch):
    pretend(monkeypatch, cpu)
    weight, bias = torch.randn(96, 256), torch.randn(96) / 1000
    rows = torch.randn(5, 256) * torch.tensor([1000, 1, 0.001, 0, 1])[:, None]
    linear = Linear(weight, bias, Arithmetic.for_weights("cpu"))
    got = linear(rows)
    assert max(map(error, got, functional.linear(rows, weight, bias))) < 0.03
    assert error(linear(rows[1:2]), got[1:2]) < 1e-6


@pytest.mark.parametrize("frames", [7, 600])
@pytest.mark.parametrize("bfloat16", [False, True])
def test_attention_is_that_of_the_textbook(frames, bfloat16, monkeypatch):
    monkeypatch.setattr(torch_layers, "_cpu_has", lambda feature: bfloat16)
    projected = torch.randn(frames, 3 * 2 * 16)
    queries, keys, values = projected.view(frames, 3, 2, 16).permute(1, 2, 0, 3)
    wanted = ((queries @ keys.mT / 4).softmax(dim=2) @ values).transpose(0, 1).flatten(1)
    assert error(self_attention(projected, 2), wanted) < (0.02 if bfloat16 else 1e-5)

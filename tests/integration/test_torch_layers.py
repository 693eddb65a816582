"""The fast arithmetic against float32."""

import pytest
import torch
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN
from torch.nn import functional

from prooflisten.models import torch_layers
from prooflisten.models.torch_layers import Arithmetic, Linear, self_attention
from prooflisten.scoring.voice_ecapa import disarm_lazy_modules
from prooflisten.scoring.voice_ecapa_network import EcapaNetwork, is_plain_ecapa
from tests.support.cpus import CPUS, pretend

disarm_lazy_modules()  # Hypothesis walks sys.modules once the tests are collected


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


@pytest.mark.parametrize(("cpu", "limit"), list(zip(CPUS, [0.05, 0.05, 1e-4], strict=True)))
@torch.inference_mode()
def test_ecapa_computes_what_speechbrain_computes(cpu, limit, monkeypatch):
    pretend(monkeypatch, cpu)
    module = ECAPA_TDNN(80, channels=[64, 64, 64, 64, 192], attention_channels=16)
    for _ in range(30):  # gives the norms statistics, without which they do nothing
        module(torch.randn(4, 40, 80) * 3 + torch.randn(4, 1, 80))
    features = torch.randn(3, 150, 80) * 3 + torch.randn(3, 1, 80)
    assert is_plain_ecapa(module.eval())
    assert error(EcapaNetwork(module, Arithmetic.for_weights("cpu"))(features), module(features)) < limit


@pytest.mark.parametrize(
    "change", [{"global_context": False}, {"activation": torch.nn.GELU}, {"groups": [1, 2, 2, 2, 1]}], ids=str
)
def test_another_form_of_ecapa_is_left_to_speechbrain(change):
    assert not is_plain_ecapa(ECAPA_TDNN(80, channels=[32, 32, 32, 32, 96], **change))

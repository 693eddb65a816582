"""Makes the models take the arithmetic of an older CPU than this one."""

from prooflisten.models import torch_layers

CPUS = ["this CPU", "AVX2 only", "no fast 8-bit product"]


def pretend(monkeypatch, cpu):
    if cpu != "this CPU":
        monkeypatch.setattr(torch_layers, "_cpu_has", lambda feature: False)
    if cpu == "no fast 8-bit product":
        monkeypatch.setattr(torch_layers, "_has_fbgemm", lambda: False)

"""Runs the speech models. Each is written once, as a function of `Layers`, and a runtime compiles it."""

from prooflisten.models.networks.layers import Runtime


def runtime_for(device: str, threads: int) -> Runtime:
    if device == "cuda":
        from prooflisten.models.networks.in_torch import TorchRuntime

        return TorchRuntime(device)
    from prooflisten.models.networks.in_onnx import OnnxRuntime

    return OnnxRuntime(threads)

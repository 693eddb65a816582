"""A loaded ECAPA-TDNN, run on rows of frames: several times as fast on a CPU as SpeechBrain's convolutions."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from prooflisten.models.torch_layers import Arithmetic, Linear

_LEAST_VARIANCE = 1e-12


def is_plain_ecapa(module: Any) -> bool:
    """Whether it has the published model's form. Its sizes may differ."""
    if type(module).__name__ != "ECAPA_TDNN":
        return False
    return (
        isinstance(module.mfa.activation, torch.nn.ReLU)
        and module.asp.global_context
        and not any(block.shortcut for block in module.blocks[1:])
        and all(part.groups == 1 for part in module.modules() if isinstance(part, torch.nn.Conv1d))
    )


def _linear(wrapper: Any, arithmetic: Arithmetic) -> Linear:
    return Linear(wrapper.conv.weight.detach().transpose(1, 2), wrapper.conv.bias.detach(), arithmetic)


class _Norm:
    def __init__(self, wrapper: Any, arithmetic: Arithmetic) -> None:
        norm = wrapper.norm
        scale = norm.weight.detach() * (norm.running_var + norm.eps).rsqrt()
        self._scale = arithmetic.hold(scale)
        self._shift = arithmetic.hold(norm.bias.detach() - norm.running_mean * scale)

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.addcmul(self._shift, rows, self._scale, out=rows)


class _Convolution:
    def __init__(self, block: Any, arithmetic: Arithmetic) -> None:
        self._linear, self._norm = _linear(block.conv, arithmetic), _Norm(block.norm, arithmetic)
        taps, dilation = block.conv.conv.kernel_size[0], block.conv.conv.dilation[0]
        self._offsets = (torch.arange(taps, device=arithmetic.device) - taps // 2) * dilation

    def __call__(self, frames: Tensor) -> Tensor:
        if len(self._offsets) > 1:
            last = len(frames) - 1
            around = torch.arange(len(frames), device=frames.device)[:, None] + self._offsets
            mirrored = last - (last - around.abs()).abs()
            frames = frames.index_select(0, mirrored.flatten()).view(len(frames), -1)
        return self._norm(self._linear(frames).relu_())


class _Block:
    def __init__(self, block: Any, arithmetic: Arithmetic) -> None:
        self._enter, self._leave = _Convolution(block.tdnn1, arithmetic), _Convolution(block.tdnn2, arithmetic)
        self._chain = [_Convolution(link, arithmetic) for link in block.res2net_block.blocks]
        self._squeeze = _linear(block.se_block.conv1, arithmetic)
        self._excite = _linear(block.se_block.conv2, arithmetic)

    def __call__(self, frames: Tensor) -> Tensor:
        first, *rest = self._enter(frames).chunk(len(self._chain) + 1, dim=1)
        parts = [first]
        for index, (link, part) in enumerate(zip(self._chain, rest, strict=True)):
            parts.append(link(part + parts[-1] if index else part))
        change = self._leave(torch.cat(parts, dim=1))
        gate = self._excite(self._squeeze(change.mean(dim=0, keepdim=True)).relu_()).sigmoid_()
        return torch.addcmul(frames, change, gate)


class EcapaNetwork:
    def __init__(self, module: Any, arithmetic: Arithmetic) -> None:
        self._arithmetic, exact = arithmetic, Arithmetic(device=arithmetic.device, dtype=torch.float32)
        self._first = _Convolution(module.blocks[0], arithmetic)
        self._blocks = [_Block(block, arithmetic) for block in module.blocks[1:]]
        self._join = _Convolution(module.mfa, arithmetic)
        # The attention sees each frame beside the window's mean and spread, whose part is the same for all frames.
        attend = module.asp.tdnn.conv.conv
        weight, width = attend.weight.detach(), attend.in_channels // 3
        self._attend_frame = Linear(weight[:, :width], None, arithmetic)
        self._attend_window = Linear(weight[:, width:], attend.bias.detach(), exact)
        self._attend_norm = _Norm(module.asp.tdnn.norm, arithmetic)
        self._weigh = _linear(module.asp.conv, arithmetic)
        self._norm, self._project = _Norm(module.asp_bn, exact), _linear(module.fc, exact)

    def __call__(self, features: Tensor) -> Tensor:
        """From (window, frame, band) to (window, 1, size). One at a time, a window's layers stay in the cache."""
        return torch.stack([self._embed(window) for window in self._arithmetic.hold(features)])

    def _embed(self, features: Tensor) -> Tensor:
        layers = [self._first(features)]
        for block in self._blocks:
            layers.append(block(layers[-1]))
        frames = self._join(torch.cat(layers[1:], dim=1))
        exact = frames.float()
        window = self._attend_window(_mean_and_spread(exact, torch.full_like(exact[:, :1], 1 / len(frames))))
        hidden = self._attend_norm(self._attend_frame(frames).add_(window).relu_()).tanh_()
        weights = functional.softmax(self._weigh(hidden), dim=0, dtype=torch.float32)
        return self._project(self._norm(_mean_and_spread(exact, weights)))


def _mean_and_spread(frames: Tensor, weights: Tensor) -> Tensor:
    mean = (frames * weights).sum(dim=0, keepdim=True)
    variance = (frames - mean).square_().mul_(weights).sum(dim=0, keepdim=True)
    return torch.cat([mean, variance.clamp_(min=_LEAST_VARIANCE).sqrt_()], dim=1)

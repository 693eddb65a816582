"""Which device the models run on."""

import ctypes
import logging
import sys
from functools import cache

from prooflisten.errors import ModelError, one_line

log = logging.getLogger("prooflisten")


@cache
def torch_device(setting: str) -> str:
    """What the setting `device` comes to on this machine: cpu or cuda."""
    if setting == "cpu":
        return "cpu"

    if not _finds_gpu():
        problem = "torch finds no GPU"
    elif cause := _failure_on_gpu():
        problem = f"torch cannot use the GPU ({cause})"
        if setting == "auto":
            log.warning("%s, so the models run on the CPU", problem)
    else:
        return "cuda"
    if setting == "cuda":
        raise ModelError(f"device is set to cuda, but {problem}: set it to auto or cpu")
    return "cpu"


def _finds_gpu() -> bool:
    """Importing torch takes seconds, which a machine without NVIDIA's driver is spared."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False

    import torch

    return torch.cuda.is_available()


def _failure_on_gpu() -> str | None:
    """torch also calls a GPU available that is full, or too old or too new for its kernels. Only running one tells."""
    import torch

    try:
        ones = torch.ones(8, 8, dtype=torch.float16, device="cuda")
        (ones @ ones).sum().item()
    except Exception as error:  # a RuntimeError, an AssertionError, or one of torch's own
        return one_line(error)
    return None

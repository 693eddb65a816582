"""The pipeline's steps on SQL rows, and what runs them. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prooflisten_workers.submission.submit import SubmittedBatch, submit

__all__ = ["SubmittedBatch", "submit"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'prooflisten_workers' has no attribute {name!r}")
    return getattr(import_module("prooflisten_workers.submission.submit"), name)

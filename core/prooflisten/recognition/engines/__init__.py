"""The engines. Each module here is one, and `recogniser.engine` names it, with hyphens for underscores."""

from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from prooflisten.recognition.recogniser import Recogniser, Setup


class Engine(Protocol):
    """What such a module holds. It imports its libraries only when it loads a model."""

    def load(self, setup: Setup) -> Recogniser: ...

    def results_key(self, model: str, cache: Path, *, ask_hub: bool) -> str:
        """Stands for this engine with these weights, and downloads none. Hearings are reused under it."""


def find_engine(name: str) -> Engine:
    return cast(Engine, import_module(f"{__name__}.{name.replace('-', '_')}"))

"""The second opinion: another model, which spells out the stretches that the recogniser leaves in doubt."""

from contextlib import suppress
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from prooflisten.audio.block import Samples
from prooflisten.errors import ModelError
from prooflisten.models.failures import failing_as
from prooflisten.models.networks import runtime_for
from prooflisten.models.sources import find_source
from prooflisten.models.threads import LOADING


class SecondOpinion(Protocol):
    def costs(self, samples: Samples) -> NDArray[np.float32]:
        """For each frame and each letter of the alphabet, how many nats less likely it is than the likeliest."""

    def sounds(self, samples: Samples) -> NDArray[np.float32]:
        """For each frame, a vector that points the same way wherever the same speech sound is made."""


def load_second_opinion(model: str, cache: Path, device: str, threads: int) -> SecondOpinion:
    remedy = 'check recogniser.second_opinion, or set it to "none"'
    with LOADING, failing_as(f"cannot load the second opinion {model}", remedy):
        from prooflisten.recognition.wav2vec2 import FILES, Speller

        return Speller(find_source(model).fetch(FILES, cache), runtime_for(device, threads))


def second_opinion_key(model: str, cache: Path, *, ask_hub: bool) -> str:
    # One that cannot be found adds nothing to a hearing: a block that needs it fails.
    with suppress(ModelError, OSError):
        return find_source(model, ask_hub=ask_hub).content_key(cache)
    return model

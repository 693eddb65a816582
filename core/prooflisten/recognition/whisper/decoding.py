"""What one run of Whisper gives, whichever library runs it, and where it has to be stopped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from prooflisten.audio.block import RATE, Samples
from prooflisten.recognition.voicing import Voicing
from prooflisten.recognition.whisper.token_times import TokenTimes

Encoded = TypeVar("Encoded")

_TOKENS_PER_S = 14  # more than anyone says, in any script
_LOOP_TOKENS, _LOOP_TURNS = 20, 4  # a loop is at least this long, and has come round this often


@dataclass(frozen=True, kw_only=True)
class Decoding(Generic[Encoded]):
    tokens: list[int]  # with the end mark, if Whisper came to one and the library can weigh it
    log_probabilities: list[float]
    token_times: Callable[[Voicing], TokenTimes]
    no_speech: float  # the probability that the window holds none
    memory: Encoded  # of the audio, against which other wordings are weighed


class LoadedWhisper(Protocol[Encoded]):
    end: int  # the end mark

    def text(self, tokens: Sequence[int]) -> str: ...

    def log_ratio(self, decoding: Decoding[Encoded], count: int, rival: str) -> float | None:
        """How much likelier the first `count` tokens of a decoding are than `rival`; None if it cannot say."""


def without_marks(text: str) -> str:
    """A manuscript that spells one of Whisper's marks is still only text."""
    return text.replace("<|", "<")


def unknown_language(language: str) -> ValueError:
    return ValueError(f"it does not know the language {language!r}, which must be a code such as en, de or fr")


def most_tokens(samples: Samples) -> int:
    return 16 + len(samples) * _TOKENS_PER_S // RATE


def loop_start(tokens: list[int]) -> int | None:
    """Where the second turn of a loop starts, if the tokens end in one."""
    for period in range(1, len(tokens) // _LOOP_TURNS + 1):
        length = max(_LOOP_TOKENS, period * _LOOP_TURNS)
        if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
            start = len(tokens) - length + period
            while start > period and tokens[start - 1] == tokens[start - 1 - period]:
                start -= 1
            return start
    return None


def shared_start(first: list[int], second: list[int]) -> int:
    """How many tokens both start with."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))

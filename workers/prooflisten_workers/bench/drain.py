"""Whether a recorder still gets to empty its buffer on time while the recogniser is flat out."""

import multiprocessing
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Protocol

from prooflisten.errors import ModelError, one_line
from prooflisten.findings import Json
from prooflisten.settings import Settings
from prooflisten.timing.clock import SYSTEM_CLOCK, Clock
from prooflisten.timing.percentiles import percentile
from prooflisten.timing.stopwatch import Stopwatch

PERIOD_S = 0.2
MODEL_PATIENCE_S = 120.0
RING_BUFFERS_S = (30, 60)
MOST_BLOCKS = 10  # held in memory and decoded round and round
LOADED, DECODED = "loaded", "decoded"


class Load(Protocol):
    def take_decodes(self) -> int:
        """How many blocks were decoded since the last call."""


@dataclass(frozen=True, kw_only=True)
class Drain:
    overshoots_s: Sequence[float]  # how much longer than its period each turn of the loop took
    decodes: int

    @property
    def worst_overshoot_s(self) -> float:
        return percentile(self.overshoots_s, 1)

    def to_json(self) -> Json:
        return {
            "period_s": PERIOD_S,
            "periods": len(self.overshoots_s),
            "decodes": self.decodes,
            "mean_overshoot_s": sum(self.overshoots_s) / len(self.overshoots_s),
            "worst_overshoot_s": self.worst_overshoot_s,
            # A ring buffer has to hold all that is recorded during the longest gap.
            "margin_s": {str(ring_s): ring_s - PERIOD_S - self.worst_overshoot_s for ring_s in RING_BUFFERS_S},
        }


def drain(load: Load, seconds: float, clock: Clock = SYSTEM_CLOCK) -> Drain:
    load.take_decodes()  # those that finished before the window
    window, overshoots_s = Stopwatch(clock), list[float]()
    while not overshoots_s or window.elapsed_s < seconds:
        period = Stopwatch(clock)
        clock.sleep(PERIOD_S)
        overshoots_s.append(max(0.0, period.elapsed_s - PERIOD_S))
    if not (decodes := load.take_decodes()):
        raise ModelError(
            f"no block was decoded in {seconds:g} s, so the loop ran beside nothing: "
            "raise --seconds, or end whatever else holds this host's recogniser"
        )
    return Drain(overshoots_s=overshoots_s, decodes=decodes)


class _Recogniser:
    def __init__(self, news: Connection) -> None:
        self._news = news

    def wait_until_loaded(self, patience_s: float) -> None:
        if not self._news.poll(patience_s):
            raise ModelError(
                f"the recogniser was not ready within {patience_s:g} s: "
                "fetch its model first with `prooflisten bench blocks`, or end a capture that is live here"
            )
        self._receive()

    def take_decodes(self) -> int:
        decodes = 0
        while self._news.poll():
            decodes += self._receive() == DECODED
        return decodes

    def _receive(self) -> object:
        try:
            message = self._news.recv()
        except EOFError as error:
            raise ModelError("the recogniser's process died: check that the machine has memory enough") from error
        if isinstance(message, ModelError):
            raise message
        return message


@contextmanager
def busy_recogniser(captured: Path, settings: Settings, patience_s: float = MODEL_PATIENCE_S) -> Iterator[Load]:
    """A loaded recogniser that decodes without pause. Like `live` beside a recorder, it is a process of its own."""
    context = multiprocessing.get_context("spawn")
    news, sender = context.Pipe(duplex=False)
    process = context.Process(target=_recognise_for_ever, args=(captured, settings, sender), daemon=True)
    process.start()
    sender.close()
    try:
        recogniser = _Recogniser(news)
        recogniser.wait_until_loaded(patience_s)
        yield recogniser
    finally:
        process.kill()
        process.join()
        news.close()


def _recognise_for_ever(captured: Path, settings: Settings, news: Connection) -> None:
    from prooflisten.proofing.listener import load_listener
    from prooflisten_workers.bench.audio import blocks_of
    from prooflisten_workers.bench.blocks import in_the_slot

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it
    with suppress(BrokenPipeError):  # the parent was killed
        try:
            with_speech = (block for block in blocks_of(captured, settings.block_seconds) if block.turns)
            if not (blocks := list(islice(with_speech, MOST_BLOCKS))):
                raise ModelError("the audio holds no speech to decode: give a recording of speech with --wav")
            listener = load_listener(settings)
            in_the_slot(listener.load, settings)
            news.send(LOADED)
            for block in cycle(blocks):
                in_the_slot(partial(listener.hear, block, None, None), settings)
                news.send(DECODED)
        except Exception as error:
            news.send(ModelError(one_line(error)))

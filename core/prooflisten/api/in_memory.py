"""The workers' stages, chained for one file with no database."""

from dataclasses import dataclass, field
from pathlib import Path

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Block
from prooflisten.audio.prepare import Prepared, prepare
from prooflisten.audio.runs import run_number
from prooflisten.errors import ModelError
from prooflisten.findings import Json
from prooflisten.proofing.listener import Hearing, Script, load_listener
from prooflisten.recognition.slot import RecogniserSlot, at_low_priority
from prooflisten.scoring.blocks import score_block
from prooflisten.settings import Settings


@dataclass
class Listening:
    """Recognises blocks as they come, holding the host's slot for each."""

    settings: Settings
    script: Script | None
    hearings: list[Hearing] = field(default_factory=list)
    failure: ModelError | None = None
    _run: int = -1

    def __call__(self, block: Block) -> None:
        run = run_number(block.end_s, block.audio_s)
        previous = self.hearings[-1] if run == self._run else None
        listener = load_listener(self.settings)
        with RecogniserSlot(self.settings).hold():
            hearing = at_low_priority(self.settings, lambda: listener.hear(block, self.script, previous))
        self.hearings.append(Hearing.from_json(hearing.to_json()))  # rounded as the store has it
        self._run = run


@dataclass
class Scoring:
    settings: Settings
    voice_model: str | None
    scores: list[Json] = field(default_factory=list)
    failure: ModelError | None = None

    def __call__(self, block: Block) -> None:
        self.scores.append(score_block(block, self.settings, self.voice_model))


def stream(source: Path | ArrayAudio, settings: Settings, *consumers: Listening | Scoring) -> Prepared:
    """Read the audio once. A consumer whose model fails keeps the cause, and the others go on."""

    def hand_over(block: Block) -> None:
        for consumer in consumers:
            if consumer.failure is None:
                try:
                    consumer(block)
                except ModelError as error:
                    consumer.failure = error

    return prepare(source, settings, on_block=hand_over if consumers else None)

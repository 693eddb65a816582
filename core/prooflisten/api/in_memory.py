"""The workers' steps, chained for one file with no database."""

from dataclasses import dataclass, field
from pathlib import Path

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Block
from prooflisten.audio.block_frames import frames_of
from prooflisten.audio.prepare import prepare
from prooflisten.audio.runs import run_number
from prooflisten.checks.book import BookChapter, BookEvidence, ReferenceVoices
from prooflisten.checks.chapter import ChapterEvidence, Lacking
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.judge import judge_book, judge_chapter
from prooflisten.checks.profiles import Profile
from prooflisten.checks.registry import registry
from prooflisten.errors import ModelError
from prooflisten.findings import Findings
from prooflisten.proofing.listener import Hearing, Script, load_listener
from prooflisten.recognition.slot import RecogniserSlot, at_low_priority
from prooflisten.scoring.blocks import BlockScore, score_block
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
        hear = listener.hear_raw if self.settings.raw else listener.hear
        with RecogniserSlot(self.settings).hold():
            hearing = at_low_priority(self.settings, lambda: hear(block, self.script, previous))
        self.hearings.append(Hearing.from_json(hearing.to_json()))  # rounded as the store has it
        self._run = run


@dataclass
class Scoring:
    settings: Settings
    voice_model: str | None
    scores: list[BlockScore] = field(default_factory=list)
    failure: ModelError | None = None

    def __call__(self, block: Block) -> None:
        self.scores.append(score_block(block, self.settings, self.voice_model))


def measure(
    source: Path | ArrayAudio,
    settings: Settings,
    listening: Listening | None = None,
    scoring: Scoring | None = None,
    script: Script | None = None,
) -> InMemory:
    """Read the audio once. A consumer whose model fails keeps the cause, and the other goes on."""
    consumers = [consumer for consumer in (listening, scoring) if consumer]
    frames = []

    def hand_over(block: Block) -> None:
        frames.append(frames_of(block))
        for consumer in consumers:
            if consumer.failure is None:
                try:
                    consumer(block)
                except ModelError as error:
                    consumer.failure = error

    return InMemory(
        prepared=prepare(source, settings, on_block=hand_over if consumers else None),
        frames=frames,
        scores=scoring.scores if scoring and not scoring.failure else None,
        hearings=listening.hearings if listening and not listening.failure else None,
        script=script,
    )


def judge_alone(
    recorded: InMemory, settings: Settings, profile: Profile, voices: ReferenceVoices | Lacking | None = None
) -> Findings:
    """Every check, on a book of one chapter."""
    checks, evidence = registry().checks.values(), ChapterEvidence(recorded, settings, profile)
    chapter = BookChapter(name="the audio", evidence=lambda: evidence)
    book = judge_book(BookEvidence(chapters=[chapter], options=settings, profile=profile, voices=voices), checks)
    return judge_chapter(evidence, checks) + book[chapter] + book[None]

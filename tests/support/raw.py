"""Raw recordings made up from text, for testing the rules on retakes without a model."""

from dataclasses import replace
from functools import cache

import numpy as np

from prooflisten.audio.block import RATE, Block, Turn
from prooflisten.audio.block_frames import frames_of
from prooflisten.audio.frames import runs
from prooflisten.audio.scan.events import Event
from prooflisten.checks.judge import judge_chapter
from prooflisten.checks.registry import registry
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.recognition.hearing import ALPHABET, FRAME_S, HeardWord, Hearing, Letters, Stretch
from prooflisten.settings import Options
from tests.support.judging import evidence
from tests.support.sounds import hiss, prepared_with_blocks

FRAME = round(FRAME_S * RATE)
PAUSE, FRAMES_PER_LETTER = 25, 4


@cache
def _prepared():
    return prepared_with_blocks(hiss(1))[0]


class Session:
    """In `said`, "|" is a pause, as is a full stop, and "*" is a clap. Whisper leaves out a word that starts with "~".

    In "house/hows", Whisper hears the first and the second opinion spells the other.
    """

    def __init__(self, said, text, *, spelt=True, events=(), whole_book=False, **options):
        parts, self._columns = [np.zeros(PAUSE * FRAME)], [0] * PAUSE
        self.words, self.claps, unworded = [], [], []
        for token in said.replace(". ", ". | ").split():
            start_s, (word, _, letters) = self._seconds, token.lstrip("~").partition("/")
            parts.append(self._sound(token, [each for each in (letters or word).lower() if each.isalpha()]))
            if token == "*":
                self.claps.append(Event(sound="click", start_s=start_s, end_s=start_s + 0.01))
            elif token.startswith("~"):
                unworded.append(Stretch(start_s, self._seconds, self._seconds - start_s))
            elif token != "|":
                self.words.append(HeardWord(f" {word}", start_s, self._seconds, 0.95, self._seconds - start_s))
        self.samples = np.concatenate([*parts, self._sound("|", [])])
        costs = np.where(np.eye(len(ALPHABET))[self._columns], 0, 12).astype(np.float32)
        hearing = Hearing(words=tuple(self.words), unworded=tuple(unworded), letters=(Letters.pack(0, costs),) * spelt)
        self.evidence = evidence(
            options=Options(**{"raw": True} | options),
            prepared=replace(_prepared(), duration_s=self._seconds, events=(*self.claps, *events)),
            frames=[frames_of(self.block)],
            hearings=[hearing],
            script=text and Script(Manuscript(text), options.get("language", "en")),
            whole_book=whole_book,
        )

    @property
    def _seconds(self):
        return round(len(self._columns) * FRAME_S, 2)

    @property
    def block(self):
        turns = tuple(Turn(max(0, a - 2000), b + 2000) for a, b in runs(self.samples != 0, RATE // 4))
        noisy = self.samples + np.random.default_rng(0).standard_normal(len(self.samples)) / 5000
        seconds = len(noisy) / RATE
        return Block(index=0, audio_s=seconds, end_s=seconds, prep_s=0, start=0, samples=np.float32(noisy), turns=turns)

    def _sound(self, token, letters):
        frames = {"|": PAUSE, "*": 5}.get(token, FRAMES_PER_LETTER * len(letters))
        spikes = [column for letter in letters for column in (0, max(0, ALPHABET.find(letter)), 0, 0)]
        self._columns += spikes or [0] * frames
        moments = np.arange(frames * FRAME) / RATE
        if token == "*":
            return np.random.default_rng(0).uniform(-0.9, 0.9, len(moments)) * np.exp(-moments / 0.015)
        return 0.1 * (token != "|") * (np.sin(2 * np.pi * 150 * moments) + np.sin(2 * np.pi * 450 * moments))

    def findings(self, *chosen_s):
        checks = [registry().checks[name] for name in ("retake", "text", "signal", "pause", "stray_sound")]
        return judge_chapter(replace(self.evidence, chosen_s=chosen_s), checks)

    def defects(self, *chosen_s):
        """The kind and the heard words of each timed one, in order."""
        timed = [defect for defect in self.findings(*chosen_s).defects if defect.start_s is not None]
        return [(defect.kind, defect.heard) for defect in sorted(timed, key=lambda defect: defect.start_s)]

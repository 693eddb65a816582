"""A studio whose recordings have a sound for each word and a pause for each "_", so that they can be cut."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from prooflisten.recognition.hearing import Hearing
from tests.support.hearings import WORD_S, hearing
from tests.support.sounds import hiss
from tests.support.studio import RATE, Studio

WHOLE = {"block_seconds": 300}


def paused(text):
    """With a pause after each sentence."""
    return "_ " + " ".join(f"{word} _" if word[-1] in ".!?" else word for word in text.split())


def heard(said):
    words = hearing(said, said)
    return Hearing(words=tuple(word for word in words.words if word.text != " _"), letters=words.letters)


def voice(said):
    times = np.arange(round(WORD_S * RATE)) / RATE
    buzz = sum(np.sin(2 * np.pi * (130 + 45 * times) * harmonic * times) / harmonic for harmonic in range(1, 40))
    word = 0.12 * buzz * np.sin(np.pi * times / WORD_S) ** 2
    samples = np.concatenate([word * (token != "_") for token in said.split()])
    return samples + hiss(len(samples) / RATE)


class Booth(Studio):
    edited = None  # what is heard in audio that was not recorded here

    def __init__(self, folder, database_url=None, *, like=None):
        """It starts with a copy of the home of the booth that it is `like`."""
        if like:
            shutil.copytree(like.folder / "home", folder / "home")
        super().__init__(folder, database_url)
        self._by_length, self.decoded = {}, []
        self._said = like._said[:] if like else []
        choice = SimpleNamespace(name="ge2e", notice=None)
        patch = self.enter_context(pytest.MonkeyPatch.context())
        patch.setattr("prooflisten_workers.steps.score.choose_voice_model_afresh", lambda *_: choice)

    def record(self, file, said):
        """The stand-in knows a recording by its length, so each gets a few samples of its own."""
        said = paused(said)
        if said not in self._said:
            self._said.append(said)
        samples = np.r_[voice(said), hiss((1 + self._said.index(said)) / 1000)]
        self._by_length[len(samples)] = said
        soundfile.write(path := self.write(file, ""), samples, RATE)
        return path

    def chapter(self, name, text, said, **options):
        """Records one chapter of the book, and checks the book."""
        self.write(f"book/{name}.txt", text)
        self.record(f"book/{name}.wav", said)
        return self.check("book", project="book", options=WHOLE | options)

    def pack(self, *flags):
        return self._pickups("pickups", "--out", self.folder / "pack", *flags)

    def receive(self, *said):
        """Each text comes in a file of its own."""
        names = [f"reply-{len(self._said)}-{at}.wav" for at in range(len(said))]
        return self._pickups("receive", *map(self.record, names, said))

    def states(self):
        return {each["number"]: each["state"] for each in self._pickups("pickups")}

    def mark(self, text, words, chapter_id=1, **more):
        place = {"text_start": text.index(words), "text_end": text.index(words) + len(words)}
        answer = self.web.post(f"/api/chapters/{chapter_id}/defects", json=place | more)
        assert answer.status_code == 201, answer.text
        return answer.json()

    def _pickups(self, *arguments):
        status, output = self.run(*arguments, "--json")
        assert status == 0
        return json.loads(output)["pickups"]

    def _hear(self, block):
        self.decoded.append(said := self._by_length.get(round(block.audio_s * RATE)) or paused(self.edited))
        return heard(said)

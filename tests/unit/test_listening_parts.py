from functools import partial
from itertools import groupby, product
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prooflisten.audio.block import RATE, WINDOW_S, Block, Turn
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.placing import place
from prooflisten.proofing.spelling import misfits
from prooflisten.recognition.hearing import ALPHABET
from prooflisten.recognition.recogniser import Speech
from prooflisten.recognition.voicing import HOP, Voicing
from prooflisten.recognition.whisper.draft import Drafter
from prooflisten.recognition.whisper.sweeps import sweep_window
from prooflisten.recognition.whisper.token_times import by_attention, by_shares
from prooflisten.recognition.window import pack
from tests.support.hearings import STORY

SCRIPT = Script(Manuscript(STORY), "en")


def block_of(turns_s):
    turns = tuple(Turn(start * RATE, end * RATE) for start, end in turns_s)
    samples = np.arange(turns[-1].end, dtype=np.float32)
    return Block(index=0, audio_s=0, end_s=0, prep_s=0, start=0, samples=samples, turns=turns)


def test_windows_hold_each_sample_of_speech_once_and_know_its_time():
    block = block_of([(1, 20), (22, 30), (31, 70)])
    windows = pack([block])
    assert all(len(window.samples) <= WINDOW_S * RATE for window in windows)
    assert np.array_equal(np.concatenate([w.samples for w in windows]), np.concatenate([*map(block.cut, block.turns)]))
    assert windows[0].locate(18.5, 19.5) == (0, 19.5, 22.5)


def test_a_word_belongs_to_the_clip_that_it_is_mostly_in():
    (window,) = pack([block_of([(1, 3)]), block_of([(2, 5)])])
    assert window.locate(2.4, 3.6) == (1, 2.0, 3.0)


@pytest.mark.parametrize(
    ("heard", "guess"),
    [
        ("", " The ferry left"),
        (" The ferry left the harb", "our at dawn."),
        (" The fairy", " left the"),
        (" The ferry left the harbor at dawn,", " nobody on board"),
        (" The ferry left. Its lighthouse had", " been dark"),
    ],
)
def test_the_draft_follows_the_reading(heard, guess):
    assert Drafter(SCRIPT, 0)(heard).startswith(guess)


def test_there_is_no_draft_for_speech_that_is_not_in_the_manuscript():
    assert Drafter(SCRIPT, 0)(" Would you please stop that noise") == ""


def test_a_block_finds_both_its_places_across_a_long_skip():
    filler = " ".join(f"word{letter}{other}" for letter, other in product("abcdefghijklmnopqrst", repeat=2))
    script = Script(Manuscript(f"{filler} {STORY.replace('By noon', filler + ' By noon')} {filler}"), "en")
    parts = place(script, Wording(STORY, "en"), None)
    assert " ".join(script.wording.written(part.expected) + "." for part in parts) == STORY


def test_a_refrain_is_placed_where_the_last_block_ended():
    script, length = Script(Manuscript(f"{STORY} " * 20), "en"), len(SCRIPT.wording)
    assert place(script, SCRIPT.wording, 7 * length)[0].expected == range(7 * length, 8 * length)


@given(st.integers(0, 1000), st.lists(st.text("ab", max_size=3), min_size=1, max_size=3))
def test_a_wordings_misfit_is_that_of_its_best_alignment(seed, wordings):
    costs = np.random.default_rng(seed).uniform(0, 9, (5, len(ALPHABET))).astype(np.float32)
    best = {}
    for path in product(range(3), repeat=len(costs)):
        spelt = "".join(ALPHABET[column] for column, _ in groupby(path) if column)
        best[spelt] = min(best.get(spelt, np.inf), costs[range(len(costs)), path].sum())
    assert misfits(costs, wordings) == pytest.approx([best[wording] for wording in wordings], abs=1e-4)


def test_a_voice_has_a_pitch_and_a_hiss_has_none():
    buzz = (np.arange(RATE) * 120 / RATE % 1 - 0.5).astype(np.float32)
    hiss = np.random.default_rng(0).normal(0, 0.3, RATE).astype(np.float32)
    voicing = Voicing.of(np.concatenate([buzz, hiss]))
    assert voicing.voiced_s(0, 50) > 0.9
    assert voicing.voiced_s(52, 100) < 0.1


class FakeWhisper:
    """Each second of audio is a word, whose number is the samples' value. `write` picks (word, second) pairs."""

    end = -1

    def __init__(self, write):
        self._write = write

    def transcribe(self, samples):
        starts = np.flatnonzero(np.diff(samples, prepend=0) > 0)
        written = self._write([(int(samples[start]), start // HOP + 10) for start in starts])
        attention = np.zeros((len(written) + 1, 1500), np.float32)
        for row, (_, frame) in enumerate(written):
            attention[row, frame] = 1
        tokens, times = [word for word, _ in written], partial(by_attention, attention, np.ones(1500, int))
        return SimpleNamespace(tokens=tokens, log_probabilities=[0] * len(tokens), token_times=times, no_speech=0)

    def text(self, tokens):
        return "".join(f" word{'abcdefghijklm'[token]}" for token in tokens)


@pytest.mark.parametrize(
    "write",
    [
        lambda words: words[:5],
        lambda words: words[:2] + words[6:] if len(words) == 10 else words,
        lambda words: words[4:] if len(words) == 10 else words,
        lambda words: words + [(12, words[-1][1])] * 9,
        lambda words: words[:1] * (len(words) == 10) if len(words) >= 8 else words,
    ],
    ids=["gives up", "skips ahead", "starts late", "invents an ending", "gives up twice"],
)
def test_the_transcript_is_whole_whatever_whisper_does_at_first(write):
    samples = np.concatenate([np.repeat([word, 0], [RATE * 3 // 5, RATE * 2 // 5]) for word in range(1, 11)])
    sounding = samples[::HOP] > 0
    voicing = Voicing(sounding, sounding, sounding.astype(float))
    whisper = FakeWhisper(write)
    made = sweep_window(
        whisper, Speech(samples=samples, voicing=voicing), whisper.transcribe(samples), whisper.transcribe
    )
    assert "".join(word.text[-1] for sweep in made for word in sweep.words) == "bcdefghijk"


def test_a_token_lies_in_the_longest_sound_of_its_share_and_never_past_the_audio():
    sounding = np.repeat([True, False, True, False], [12, 30, 30, 8])  # the second share starts on the first's tail
    voicing = Voicing(sounding, sounding, sounding.astype(float))
    assert by_shares([0, 10, 74, 90, 95], voicing) == ([0, 10, 74, 79, 80], [5, 50, 74, 79])

"""Sentences of the example book's narration, for tests on the real recognisers."""

import re
from functools import cache

import numpy as np
from faster_whisper import decode_audio

from prooflisten.audio.block import RATE
from prooflisten.audio.cutter import BlockCutter
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.listener import Script, load_listener
from prooflisten.proofing.word_errors import proof_chapter
from prooflisten.settings import Settings
from tests.support.cli import EXAMPLE_BOOK

TEXT = " ".join((EXAMPLE_BOOK / "03.txt").read_text().split())
SENTENCES = re.split(r"(?<=\.) ", TEXT)
CLEAR = slice(1, 3)  # sentences in which no word is so doubtful that a CPU's rounding decides it


def bare(words):
    """Whisper is often torn between a comma and a full stop, and a capital follows from that."""
    return [word.strip(" ,.").lower() for word in words]


def blocks_of(samples, seconds=40):
    cutter = BlockCutter(RATE, seconds)
    return cutter.feed(samples) + cutter.finish()


def defects_of(samples, text, *, seconds=40, **changes):
    settings, hearings = Settings(**changes), []
    script = Script(Manuscript(text), settings.language)
    for block in blocks_of(samples, seconds):
        hearings.append(load_listener(settings).hear(block, script, hearings[-1] if hearings else None))
    return proof_chapter(hearings, script, settings, duration_s=len(samples) / RATE).defects


@cache
def first_sentences():
    """The first four sentences' audio, cut in the pauses."""
    samples = decode_audio(str(EXAMPLE_BOOK / "03.mp3"))
    heard = load_listener(Settings()).hear(blocks_of(samples)[0], Script(Manuscript(TEXT), "en"), None)
    ends = np.cumsum([len(sentence.split()) for sentence in SENTENCES[:4]])
    cuts = [0, *(round((heard.words[end - 1].end_s + heard.words[end].start_s) / 2 * RATE) for end in ends)]
    return np.split(samples, cuts[1:])[:4]

"""Audio for tests: the example book's speech, tones, and files made from them."""

import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.prepare import prepare
from prooflisten.audio.reader import read_mono
from prooflisten.settings import Settings
from tests.support.servers import program

BOOK = Path(__file__).parents[2] / "examples" / "book"


@cache
def _chapter(name, rate):
    samples, native = read_mono(BOOK / f"{name}.mp3")
    return soxr.resample(samples, native, rate)


def speech(name="01", *, rate=16_000, seconds=None):
    """A fresh copy. Chapters 01 and 02 have one voice and 03 another; each starts with 0.8 s of room tone."""
    return _chapter(name, rate)[: None if seconds is None else round(seconds * rate)].copy()


def meeting_acx():
    """The first chapter as prepared, but with the second of room tone that ACX advises."""
    prepared = prepare(BOOK / "01.mp3", Settings())
    return replace(prepared, levels=replace(prepared.levels, head_s=1))


def tone(hertz=997, *, rate=48_000, seconds=2.0, amplitude=1.0, phase=0.0):
    return (amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate + phase)).astype(np.float32)


def hiss(seconds, *, rate=16_000, level_db=-74):
    return (np.random.default_rng(0).standard_normal(round(seconds * rate)) * 10 ** (level_db / 20)).astype(np.float32)


def ffmpeg(*arguments):
    return subprocess.run([program("ffmpeg"), "-y", "-nostdin", *map(str, arguments)], check=True, capture_output=True)


def encode(path, samples, rate, *options):
    source = path.with_name("unencoded.wav")
    soundfile.write(source, samples, rate, "FLOAT")
    ffmpeg("-i", source, *options, path)
    return path


def prepared_with_blocks(source, rate=16_000, **options):
    blocks = []
    source = source if isinstance(source, Path) else ArrayAudio(source, rate)
    return prepare(source, Settings(**options), on_block=blocks.append), blocks

"""Any input, played as one WAV file from any byte."""

import io
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
import soundfile
import soxr

from prooflisten.audio.prepare import prepare
from prooflisten.audio.reader import read_mono
from prooflisten.audio.source import RemoteFile
from prooflisten.audio.tape import HEADER, Tape
from prooflisten.settings import Settings
from tests.support.sounds import encode, hiss, speech

RATE, SECONDS = 16_000, 23
FORMATS = {  # with how far a seek may miss, in seconds
    "a.wav": (0, "-rf64", "always", "-c:a", "pcm_s24le"),
    "a.aiff": (0,),
    "a.flac": (0,),
    "constant.mp3": (0.04, "-b:a", "32k", "-compression_level", "9"),
    "variable.mp3": (0, "-q:a", "7", "-compression_level", "9"),
    "a.m4a": (0, "-aac_coder", "fast"),
    "a.webm": (0.002, "-compression_level", "0"),
}


@cache
def measured(path, span_s):
    return prepare(path, Settings(), span_s=span_s)


def tape_of(path, span_s=None):
    return closing(Tape(measured(path, span_s), span_s, path.name))


def played(tape, file):
    sound = b""
    while len(sound) < tape.size:
        sound += tape.read(file, len(sound))
    return soundfile.read(io.BytesIO(sound), dtype="float32")


def heard_at(tape, file, second):
    sound = tape.read(file, HEADER.size + 2 * second * tape.rate)
    return np.frombuffer(sound, "<i2", tape.rate) / 2**15


@pytest.fixture(scope="module")
def voice():
    return speech(seconds=SECONDS) + hiss(SECONDS, level_db=-50)


@pytest.mark.parametrize("name", FORMATS)
def test_it_plays_through_with_no_seam_and_from_anywhere(tmp_path, voice, name):
    slack_s, *options = FORMATS[name]
    path = encode(tmp_path / name, voice, RATE, *options)
    whole, rate = read_mono(path)
    with tape_of(path) as tape:
        np.testing.assert_allclose(played(tape, path)[0], whole, atol=1e-4)
    with tape_of(path) as tape:
        for second in (17, 11, 1):
            got, slack = heard_at(tape, path, second), round(slack_s * rate)
            around = whole[second * rate - slack : (second + 1) * rate + slack]
            assert np.correlate(around, got).max() > 0.98 * got @ got, second


def test_a_chapter_of_a_fast_stereo_file_is_mono_at_48_khz_with_no_seam(tmp_path):
    sound = speech(rate=96_000, seconds=14)
    soundfile.write(path := tmp_path / "book.wav", np.c_[sound, -sound], 96_000, "FLOAT")
    with tape_of(path, (2.0, 13.5)) as tape:
        samples, rate = played(tape, path)
    assert rate == 48_000
    np.testing.assert_allclose(samples, soxr.resample(sound[192_000:1_296_000], 96_000, rate), atol=1e-3)


def test_two_days_of_audio_still_fit_in_a_wav(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", hiss(1, rate=44_100), 44_100)
    prepared = prepare(path, Settings())
    tapes = [Tape(replace(prepared, duration_s=hours * 3600), None, "a") for hours in (10, 48)]
    assert [(tape.rate, tape.size < 2**32) for tape in tapes] == [(44_100, True), (12_000, True)]


class Counted(io.FileIO):
    bytes_read = 0

    def read(self, size=-1):
        Counted.bytes_read += len(data := super().read(size))
        return data


@pytest.mark.parametrize("name", ["a.wav", "a.aiff", "constant.mp3"])
def test_a_remote_file_is_not_read_up_to_the_place(tmp_path, voice, name):
    path = encode(tmp_path / name, np.tile(voice, 10), RATE, *FORMATS[name][1:])
    Counted.bytes_read = 0
    with closing(Tape(replace(measured(path, (0, 5)), duration_s=10 * SECONDS), None, name)) as tape:
        assert heard_at(tape, RemoteFile(str(path), partial(Counted, path)), 9 * SECONDS + 3).std() > 0.01
    assert Counted.bytes_read < path.stat().st_size / 3

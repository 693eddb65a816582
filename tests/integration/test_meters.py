import base64
import json
import re

import numpy as np
import pyloudnorm
import pytest
import soundfile

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.prepare import Prepared, prepare
from prooflisten.settings import Settings
from tests.support import spoil
from tests.support.sounds import ffmpeg, hiss, prepared_with_blocks, speech, tone


def levels_of(samples, rate):
    return prepare(ArrayAudio(samples, rate), Settings()).levels


def by_ffmpeg(path):
    meters = "astats=measure_perchannel=none,ebur128=peak=true:metadata=1,ametadata=print"
    log = ffmpeg("-i", path, "-af", meters, "-f", "null", "-").stderr.decode()
    labels = {"rms_db": "RMS level dB:", "peak_db": "Peak level dB:", "lufs": r"r128\.I=", "true_peak_db": "Peak:"}
    return {metric: float(re.findall(rf"{label} *(-?[\d.]+)", log)[-1]) for metric, label in labels.items()}


@pytest.mark.parametrize(
    ("rate", "gains"),
    [(16_000, [1]), (22_050, [0.1]), (44_100, [1]), (44_100, [1, 0.5]), (48_000, [1, 1]), (96_000, [0.7])],
)
def test_the_meters_agree_with_ffmpeg_and_pyloudnorm_on_speech(tmp_path, rate, gains):
    samples = speech(rate=rate, seconds=12.3)[:, None] * np.float32(gains)
    soundfile.write(tmp_path / "a.wav", samples, rate, "FLOAT")
    ours, theirs = prepare(tmp_path / "a.wav", Settings()).levels, by_ffmpeg(tmp_path / "a.wav")
    for metric, tolerance in {"rms_db": 0.1, "peak_db": 0.1, "lufs": 0.1, "true_peak_db": 0.2}.items():
        assert getattr(ours, metric) == pytest.approx(theirs[metric], abs=tolerance), metric
    assert ours.lufs == pytest.approx(pyloudnorm.Meter(rate).integrated_loudness(samples), abs=0.1)


def test_a_full_scale_sine_reads_as_the_standards_say():
    levels = levels_of(tone(), 48_000)
    assert (levels.rms_db, levels.lufs, levels.peak_db) == pytest.approx((-3.01, -3.01, 0), abs=0.01)


def test_the_true_peak_is_found_between_samples_and_across_chunks():
    burst = tone(12_000, seconds=0.002, amplitude=0.5, phase=np.pi / 4) * np.hanning(96)
    levels = levels_of(np.r_[np.zeros(5 * 48_000 - 48), burst, np.zeros(100)], 48_000)
    assert (levels.peak_db, levels.true_peak_db) == pytest.approx((-9.03, -6.02), abs=0.05)


def test_silence_counts_in_rms_but_is_gated_out_of_loudness():
    levels = levels_of(np.r_[tone(seconds=20, amplitude=0.1), np.zeros(20 * 48_000)], 48_000)
    assert (levels.rms_db, levels.lufs, levels.noise_floor_db) == pytest.approx((-26.02, -23.01, -120), abs=0.05)


@pytest.mark.parametrize("rate", [11_025, 44_100])
def test_the_noise_floor_is_the_quietest_window_of_four_tenths(rate):
    samples = tone(rate=rate, seconds=8, amplitude=0.1)
    samples[round(1.0 * rate) : round(1.3 * rate)] = 0  # too short to fill a window
    samples[round(4.75 * rate) : round(5.25 * rate)] /= 100  # across two chunks
    assert levels_of(samples, rate).noise_floor_db == pytest.approx(-63.01, abs=0.05)


@pytest.mark.parametrize("room_db", [-200, -74, -52])
@pytest.mark.parametrize("gain", [1, 0.05])
def test_head_and_tail_are_the_room_tone_around_the_speech_whatever_clicks_in_it(room_db, gain):
    words = speech()
    spoken = np.flatnonzero(np.abs(words) > 0.01)
    samples = np.r_[np.zeros(32_000), words[spoken[0] : spoken[-1]], np.zeros(48_000)]
    spoil.click(samples, 16_000, 0.5)
    levels = levels_of((samples + hiss(len(samples) / 16_000, level_db=room_db)) * gain, 16_000)
    assert (levels.head_s, levels.tail_s) == pytest.approx((2, 3), abs=0.1)


@pytest.mark.parametrize("count", [1, 100, 1600])
def test_a_very_short_file_has_levels_but_no_windowed_ones(count):
    prepared, _ = prepared_with_blocks(np.full(count, 0.5))
    assert (prepared.levels.peak_db, prepared.levels.lufs, prepared.levels.noise_floor_db) == (-6.021, None, None)


def test_what_is_prepared_survives_json():
    samples = speech(seconds=9)
    spoil.click(samples, 16_000, 0.3)
    samples[-1] = np.nan
    prepared, _ = prepared_with_blocks(np.c_[samples, -samples])
    assert all([prepared.events, prepared.damage, prepared.inverted_channels])
    assert Prepared.from_json(json.loads(json.dumps(prepared.to_json(), allow_nan=False))) == prepared


def test_the_waveform_keeps_a_lone_peak_in_its_place():
    samples = np.zeros(60 * 11_025)
    samples[45 * 11_025 + 9] = -0.25
    heights = base64.b64decode(prepare(ArrayAudio(samples, 11_025), Settings()).waveform)
    assert heights == bytes(1125) + bytes([128]) + bytes(374)

import numpy as np
import pytest

from prooflisten.checks.builtin.signal import artifact_score
from prooflisten.findings import Defect, Kind, Severity
from prooflisten.settings import Settings
from tests.support import spoil
from tests.support.judging import judged
from tests.support.sounds import encode, hiss, prepared_with_blocks, speech, tone

RATE = 16_000


def signal_defects(source, rate=RATE, **options):
    prepared, _ = prepared_with_blocks(source, rate, **options)
    return [
        d for d in judged("signal", prepared=prepared, options=Settings(**options)).defects if d.kind != "threshold"
    ]


def assert_only(defects, kind, times, slack_s):
    assert [defect.kind for defect in defects] == [kind]
    assert (defects[0].start_s, defects[0].end_s) == pytest.approx(times, abs=slack_s)


@pytest.mark.parametrize("chapter", ["01", "02", "03"])
def test_clean_speech_has_no_signal_defect(chapter):
    assert signal_defects(speech(chapter, rate=44_100), 44_100) == []


FAULTS = {
    "zeros": (Kind.DROPOUT, spoil.drop, {"seconds": 0.03}),
    "hiss in the gap": (Kind.DROPOUT, spoil.drop, {"fill": "hiss", "fade_s": 0.002}),
    "held sample": (Kind.DROPOUT, spoil.drop, {"fill": "held"}),
    "long gap": (Kind.DROPOUT, spoil.drop, {"seconds": 0.7}),
    "at full scale": (Kind.CLIPPING, spoil.clip, {"ceiling": 1, "overdrive": 4}),
    "clipped, then lowered": (Kind.CLIPPING, spoil.clip, {"overdrive": 5}),
    "spike in a word": (Kind.CLICK, spoil.click, {"height": 0.6}),
    "burst in a word": (Kind.CLICK, spoil.click, {"shape": "burst", "height": 0.6}),
    "white noise": (Kind.NOISE, spoil.add_noise, {}),
    "brown noise": (Kind.NOISE, spoil.add_noise, {"colour": "brown"}),
    "hum": (Kind.NOISE, spoil.add_hum, {}),
    "pure hum": (Kind.NOISE, spoil.add_hum, {"hertz": 60, "harmonics": [1]}),
}
SLACK_S = {Kind.DROPOUT: 0.03, Kind.CLICK: 0.01, Kind.CLIPPING: 0.4, Kind.NOISE: 1.2}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("rate", "mp3", "gain"), [(16_000, False, 0.2), (44_100, True, 1)])
def test_each_fault_is_one_defect_of_its_kind_in_its_place(fault, rate, mp3, gain):
    kind, damage, how = FAULTS[fault]
    samples = speech(rate=rate, seconds=18)
    times = damage(samples, rate, spoil.loudest_moment(samples, rate, 5, 8) + 0.02, **how)
    samples = spoil.through_mp3(samples, rate, 192) if mp3 else samples
    assert_only(signal_defects(samples * gain, rate), kind, times, SLACK_S[kind])


def test_slight_clipping_of_one_channel_is_found():
    left = speech(seconds=10)
    right = left * 0.9
    times = spoil.clip(right, RATE, spoil.loudest_moment(left, RATE, 5, 8), seconds=0.1, overdrive=2, ceiling=0.7)
    assert_only(signal_defects(np.c_[left, right]), Kind.CLIPPING, times, 0.15)


@pytest.mark.parametrize("block_seconds", [1, 7, 30])
def test_faults_at_the_edges_of_blocks_are_found_once_for_any_block_length(block_seconds):
    samples = speech()
    samples = np.r_[hiss(29.98 - spoil.loudest_moment(samples, RATE, 27, 29) - 0.03), samples]
    spoil.drop(samples, RATE, 29.98, seconds=0.04)
    spoil.click(samples, RATE, 0.999)
    found = [(d.kind, round(d.start_s, 2)) for d in signal_defects(samples, block_seconds=block_seconds)]
    assert found == [(Kind.CLICK, 1), (Kind.DROPOUT, 29.98)]


@pytest.mark.parametrize("level_db", [-200, -60])
def test_a_long_silence_is_one_defect_across_blocks_and_the_head_is_none(level_db):
    words = speech()
    words = words[: np.flatnonzero(np.abs(words) > 0.01)[-1]]
    samples = np.r_[hiss(6), words, hiss(40, level_db=level_db), words]
    end_s = 6 + len(words) / RATE
    assert_only(signal_defects(samples), Kind.LONG_SILENCE, (end_s, end_s + 40.8), 0.25)
    assert signal_defects(samples, signal={"long_silence_s": 45}) == []


def test_digital_silence_between_synthesised_sentences_is_no_dropout():
    samples = speech()
    levels = np.convolve(samples**2, np.ones(3200) / 3200, "same")
    samples[levels < 1e-5] = 0
    assert (samples == 0).mean() > 0.1
    assert signal_defects(samples) == []


def test_a_fast_noise_gate_is_no_dropout_but_a_dropout_behind_it_still_is(tmp_path):
    gate = "agate=threshold=0.015:range=0.001:ratio=20:attack=2:release=60"
    samples = speech("03")
    assert signal_defects(encode(tmp_path / "a.wav", samples, RATE, "-af", gate)) == []
    times = spoil.drop(samples, RATE, spoil.loudest_moment(samples, RATE, 5, 8) + 0.03)
    assert_only(signal_defects(encode(tmp_path / "a.wav", samples, RATE, "-af", gate)), Kind.DROPOUT, times, 0.03)


def test_a_steady_tone_is_not_clipping():
    samples = np.r_[speech(seconds=5), tone(440, rate=RATE, seconds=1, amplitude=0.3) * np.hanning(RATE) ** 0.1]
    assert Kind.CLIPPING not in [defect.kind for defect in signal_defects(samples)]


@pytest.mark.parametrize(("damage", "told"), [(spoil.add_hum, "Hum at 50 Hz throughout"), (spoil.add_noise, "Noise")])
def test_a_background_under_the_whole_file_is_one_defect_if_it_is_loud(damage, told):
    def with_background(level_db):
        samples = speech()
        damage(samples, RATE, 0, seconds=99, level_db=level_db)
        return signal_defects(samples)

    (defect,) = with_background(-14)
    assert defect.message.startswith(told)
    assert defect.context["level_db"] == pytest.approx(-14, abs=3)
    assert with_background(-26) == []


def test_a_run_of_clicks_is_one_defect():
    samples = speech(seconds=12)
    for at_s in np.arange(3, 8, 0.5):
        spoil.click(samples, RATE, at_s, height=0.8)
    (defect,) = signal_defects(samples)
    assert defect.context["count"] >= 8


def test_a_place_that_is_reported_as_unreadable_is_not_also_a_dropout():
    samples = speech(seconds=10)
    start = round((spoil.loudest_moment(samples, RATE, 5, 8) + 0.02) * RATE)
    samples[start : start + 800] = np.nan
    assert signal_defects(samples) == []


@pytest.mark.parametrize(
    ("warnings", "errors", "minutes", "score"),
    [(0, 0, 10, 5), (1, 0, 0.1, 4.17), (30, 0, 10, 3), (0, 10, 10, 3), (0, 1000, 1, 1)],
)
def test_the_artifact_score_follows_its_formula(warnings, errors, minutes, score):
    severities = [Severity.WARNING] * warnings + [Severity.ERROR] * errors
    defects = [Defect(kind=Kind.CLICK, severity=s, message="", start_s=1, end_s=1.1) for s in severities]
    assert artifact_score(defects, minutes * 60) == score

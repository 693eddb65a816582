"""One file is brought to a profile, and nothing else is done to it."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.signal import correlate, welch

from prooflisten import UsageError
from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.prepare import prepare
from prooflisten.audio.reader import read_mono
from prooflisten.audio.time_map import TimeMap
from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.production import sample
from prooflisten.production.channels import mix_for, natural_channels
from prooflisten.production.encoding import write_audio
from prooflisten.production.filters import limited
from prooflisten.production.formats import CODECS, Format, kbps_for, rate_for
from prooflisten.production.loudness import book_loudness
from prooflisten.production.mastering import Original, Recipe, master
from prooflisten.proofing.credits.announcement import Announcement
from prooflisten.settings import Settings
from tests.support.measuring import levels_by_ffmpeg, probed
from tests.support.sounds import ffmpeg, hiss, speech, tone

RATE = 16_000
ACX = load_profile("acx")


@pytest.fixture
def mastered(tmp_path):
    def run(samples, profile=ACX, codec="pcm", rate=RATE):
        soundfile.write(source := tmp_path / "source.wav", samples, RATE, "FLOAT")
        prepared = prepare(source, Settings())
        count = natural_channels(prepared)
        recipe = Recipe(
            profile=profile,
            target_lufs=book_loudness([(prepared, count)], profile),
            format=Format(codec=codec, rate=rate, channels=count, kbps=kbps_for(profile, codec, rate, count)),
            mix=mix_for(prepared, count),
        )
        path = tmp_path / f"master{recipe.format.suffix}"
        return master(Original(path=source, name="source"), recipe, path, Settings()), path

    return run


def level_db(samples):
    return 20 * np.log10(samples.std() + 1e-12)


def missed(made, profile=ACX):
    return [
        metric for metric, limits in profile.ranges.items() if not limits.holds(getattr(made.measured.levels, metric))
    ]


@pytest.mark.parametrize(
    ("name", "codec", "gain"), [("acx", "mp3", 0.1), ("acx", "mp3", 3), ("podcast", "mp3", 0.2), ("ebu-r128", "pcm", 1)]
)
def test_ffmpeg_measures_the_encoded_file_within_the_profile(mastered, name, codec, gain):
    profile = load_profile(name)
    made, path = mastered(speech(seconds=8) * gain, profile, codec, 44_100)
    assert missed(made, profile) == []
    ruled = {metric: value for metric, value in levels_by_ffmpeg(path).items() if metric in profile.ranges}
    assert len(ruled) == 2
    assert all(profile.ranges[metric].holds(value) for metric, value in ruled.items())
    assert made.measured.rate == 44_100
    assert made.measured.encoding.constant is (True if codec == "mp3" else None)


def test_the_time_map_says_where_the_speech_went(mastered):
    source = speech(seconds=8)
    made, path = mastered(source, codec="mp3", rate=44_100)
    ffmpeg("-i", path, "-ar", RATE, low := path.with_name("low.wav"))
    shift_s = (correlate(read_mono(low)[0], source).argmax() - len(source) + 1) / RATE
    assert shift_s > 0.5
    assert made.time_map.to_old(3 + shift_s, 4 + shift_s) == pytest.approx((3, 4), abs=0.001)


def test_a_time_map_has_no_old_place_for_what_is_new_or_runs_across_a_join():
    edited = TimeMap([(0, 1, 10), (15, 13, 5)])
    assert edited.to_old(14, 15) == (16, 17)
    assert edited.to_new(9, 16) == [(10, 11), (13, 14)]
    assert edited.to_old(0, 2) == (0, 1)
    assert [edited.to_old(*span) for span in ((11.5, 12), (10, 14), (19, 20))] == [None] * 3


def test_the_limiter_holds_peaks_between_samples_and_leaves_the_rest_alone():
    quiet = tone(300, rate=44_100, seconds=1, amplitude=0.1)
    burst = tone(11_025, rate=44_100, seconds=0.1, phase=np.pi / 4) * np.hanning(4410).astype(np.float32)
    source = np.concatenate([quiet, burst, quiet])[:, None]
    held = np.concatenate(list(limited(np.array_split(source, 7), 44_100, 44_100, 1, -3.0)))
    assert len(held) == len(source)
    assert -3.3 < prepare(ArrayAudio(held[:, 0], 44_100), Settings()).levels.true_peak_db < -2.9
    for calm in (slice(1000, 40_000), slice(60_000, -1000)):
        assert np.abs(held[calm] - source[calm]).max() < 1e-4


def test_loudness_is_given_up_before_the_limiter_would_crush_the_speech(mastered):
    loud = Profile(name="loud", lufs={"min": -7}, true_peak_db={"max": -1})
    made, _ = mastered(speech(seconds=8), loud)
    assert missed(made, loud) == ["lufs"]
    assert made.measured.levels.lufs > -14


def test_head_and_tail_are_the_rooms_own_sound(mastered):
    room = hiss(9, level_db=-72) + tone(1000, rate=RATE, seconds=9, amplitude=0.0005)
    words = np.concatenate([speech(seconds=4)[12_000:], np.zeros(RATE), speech(seconds=4)[12_000:]])
    made, path = mastered(words + room[: len(words)])
    assert (made.measured.levels.head_s, made.measured.levels.tail_s) == pytest.approx((1.5, 1.5), abs=0.15)
    samples = read_mono(path)[0]
    for edge in (samples[400:RATE], samples[-RATE:-400]):
        assert level_db(edge) - made.outcome["gain_db"] == pytest.approx(level_db(room), abs=1.5)
        hertz, power = welch(edge, RATE)
        assert hertz[power.argmax()] == 1000


def test_digital_silence_at_the_ends_gives_way_to_room_tone_and_a_long_tail_is_cut(mastered):
    made, path = mastered(np.concatenate([np.zeros(RATE), speech(seconds=8), hiss(7), np.zeros(RATE)]))
    assert made.outcome["head_s"] == 0
    assert made.measured.levels.tail_s == pytest.approx(4.5, abs=0.1)
    assert -80 < level_db(read_mono(path)[0][400:RATE]) < -66


def test_speech_is_never_taken_for_room_tone(mastered):
    gated = speech(seconds=8)[12_000:].reshape(-1, 400)
    gated[gated.std(axis=1) < 0.005] = 0
    made, path = mastered(gated.ravel())
    assert not made.outcome["has_room_tone"]
    assert level_db(read_mono(path)[0][:RATE]) < -90


@pytest.mark.parametrize("fault", [tone(30, rate=RATE, seconds=8, amplitude=0.01), 0.05], ids=["rumble", "offset"])
def test_the_high_pass_is_used_where_it_helps(mastered, fault):
    assert not mastered(speech(seconds=8))[0].outcome["high_pass"]
    made, _ = mastered(speech(seconds=8) + fault)
    assert made.outcome["high_pass"]
    assert missed(made) == []


def test_the_gain_gives_way_to_the_noise_floor_but_added_room_tone_does_not_hide_it(mastered):
    made, _ = mastered(speech(seconds=8) + hiss(8, level_db=-59.7))
    assert missed(made) == []
    assert made.measured.levels.rms_db < -21.5
    made, _ = mastered(speech(seconds=8) + hiss(8, level_db=-45))
    assert missed(made) == ["noise_floor_db"]
    assert made.measured.levels.noise_floor_db - made.outcome["gain_db"] == pytest.approx(-45, abs=0.7)


@pytest.mark.parametrize(("right", "channels"), [(0, 1), (-1, 2)], ids=["dead", "inverted"])
def test_a_faulty_channel_is_mended(mastered, right, channels):
    made, _ = mastered(speech(seconds=6)[:, None] * [1, right])
    measured = made.measured
    assert (measured.channels, measured.dead_channels, measured.inverted_channels) == (channels, (), ())
    assert missed(made) == []


@pytest.mark.parametrize(
    "samples", [np.zeros(RATE), tone(rate=RATE, seconds=0.05), hiss(2)], ids=["silent", "blip", "hiss"]
)
def test_a_file_without_speech_keeps_its_length(mastered, samples):
    assert mastered(samples)[0].measured.duration_s == len(samples) / RATE


def test_one_noisy_chapter_takes_the_whole_book_down_with_it():
    clean = prepare(ArrayAudio(speech(seconds=8), RATE), Settings())
    noisy = replace(clean, levels=replace(clean.levels, noise_floor_db=clean.levels.rms_db - 38))
    assert book_loudness([(clean, 1)] * 3, ACX) - book_loudness([(clean, 1), (clean, 1), (noisy, 1)], ACX) in (1.5, 2)


@pytest.mark.parametrize(("codec", "bits"), [*((codec, 16) for codec in CODECS), ("pcm", 24), ("flac", 24)])
def test_every_format_gives_the_same_bytes_twice_with_its_tags_and_cover(tmp_path, codec, bits):
    ffmpeg(
        "-f",
        "lavfi",
        "-i",
        "testsrc=s=64x64",
        "-frames:v",
        1,
        cover := tmp_path / f"c.{'png' if bits == 16 else 'jpg'}",
    )
    form = Format(codec=codec, rate=48_000, channels=2, kbps=kbps_for(ACX, codec, 48_000, 2), bits=bits)
    samples = tone(seconds=0.5, amplitude=0.1)[:, None].repeat(2, axis=1)
    for name in "ab":
        write_audio(tmp_path / name, [samples], form, {"title": "Ça = 1; 二"}, cover)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    found = probed(tmp_path / "a")
    audio, *pictures = found["streams"]
    assert (found["format"].get("tags", {}) | audio.get("tags", {}))["title"] == "Ça = 1; 二"
    assert [picture["disposition"]["attached_pic"] for picture in pictures] == [1] * CODECS[codec].holds_cover
    assert prepare(tmp_path / "a", Settings()).encoding.codec == codec
    if not form.kbps:
        assert int(audio.get("bits_per_raw_sample") or audio["bits_per_sample"]) == bits


def test_sixteen_bits_are_dithered(tmp_path):
    faint = tone(1000, amplitude=0.4 / 2**15)  # rounding alone would leave nothing of it
    write_audio(tmp_path / "faint.wav", [faint[:, None]], Format(codec="pcm", rate=48_000, channels=1))
    assert read_mono(tmp_path / "faint.wav")[0] @ faint / (faint @ faint) == pytest.approx(1, abs=0.05)


def test_rate_and_bit_rate_follow_the_profile_and_the_codec():
    podcast = load_profile("podcast")
    assert [rate_for(podcast, codec, [22_050] * 2 + [48_000]) for codec in ("mp3", "opus", "flac")] == [
        44100,
        48000,
        22050,
    ]
    assert kbps_for(Profile(name="own", min_kbps=200), "mp3", 44_100, 1) == 224
    with pytest.raises(UsageError, match="opus cannot be written at 44100 Hz"):
        rate_for(ACX, "opus", [48_000])


def test_the_sample_is_from_the_story_and_leaves_out_the_announcements(tmp_path):
    short, long = sample.Body(0, 20, 20), sample.Body(0, 900, 900)
    chapters = [(short, "00"), (long, "01_Opening_Credits"), (long, "02", "Preface"), (long, "03"), (long, "04")]
    assert max(chapters, key=lambda chapter: sample.fitness(*chapter)) == (long, "03")

    word, gap, pause = tone(200, rate=RATE, seconds=1.8, amplitude=0.1), hiss(0.2), hiss(2.2)
    sentence = np.concatenate([*[word, gap] * 9, word, pause])  # 22 s, of which the last 2.2 are its pause
    soundfile.write(path := tmp_path / "long.wav", np.tile(sentence, 16), RATE)
    opening = Announcement(edge="start", start_s=0, end_s=19.7, heard="", known_by=("wording",))
    closing = replace(opening, edge="end", start_s=88.1, end_s=352)
    for announced, first, last in (([opening], 1, (13, 14)), ([opening, closing], 1, (4,)), (None, 2, (14, 15))):
        start_s, end_s = sample.sample_of(Original(path=path, name=""), sample.body_of(352, announced), ACX).span_s
        assert 22 * first - 2.1 < start_s < 22 * first - 0.1
        assert any(22 * number - 2.1 < end_s < 22 * number - 0.1 for number in last)

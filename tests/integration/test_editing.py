"""Editing one file, on made-up speech whose words, breaths and pauses are known to the sample."""

import io

import numpy as np
import pytest
import soundfile
from wavinfo import WavInfoReader

from prooflisten.audio import wav_writer
from prooflisten.audio.edit_list import Edit, Pickup, Role
from prooflisten.audio.wav import read_header
from prooflisten.errors import AudioError
from prooflisten.production.editing import Recipe, edit
from prooflisten.production.editing.reaper import reaper_project
from prooflisten.production.mastering import Original
from tests.support.reaper import read_project, render

ROOM, BREATH, VOICE = 3e-4, 3e-3, 0.1


class Reading:
    """`script` has a letter and a length for each sound: a sentence is a capital, b a breath, and - a pause."""

    def __init__(self, script, rate=16_000, gain=1.0):
        rng, parts, self.spans, self.rate = np.random.default_rng(len(script)), [], {}, rate
        for name, seconds in ((token[0], float(token[1:])) for token in script.split()):
            at_s, times = sum(map(len, parts)) / rate, np.arange(round(seconds * rate)) / rate
            self.spans[name] = at_s, at_s + seconds
            sound = rng.standard_normal(len(times)) * (BREATH if name == "b" else ROOM)
            if name.isupper():  # syllables, with a consonant's closure in each second
                swell = (0.7 + 0.3 * np.sin(2 * np.pi * 4 * times)) * (abs(times % 1 - 0.5) > 0.03)
                sound += VOICE * swell * np.sin(2 * np.pi * pitch_of(name) * times)
            parts.append(sound * gain)
        self.samples = np.concatenate(parts)[:, None]

    def around(self, name, outside_s=0.1):
        return {"start_s": self.spans[name][0] - outside_s, "end_s": self.spans[name][1] + outside_s}


def pitch_of(name):
    return 200 + 100 * (ord(name) - ord("A"))


def heard(samples, rate):
    """The script of a reading, found anew from its samples."""
    frames = samples[: len(samples) // (size := rate // 100) * size].reshape(-1, size)
    levels = frames.std(axis=1)
    pitches = np.abs(np.fft.rfft(frames, axis=1)).argmax(axis=1) * rate / size
    names = np.where(levels > 0.02, [chr(ord("A") + round((p - 200) / 100) % 26) for p in pitches], "-")
    names[(levels > 0.6 * BREATH) & (levels < 1.5 * BREATH)] = "b"
    found = []
    for run in np.split(names, np.flatnonzero(names[1:] != names[:-1]) + 1):
        if found and (len(run) <= (8 if run[0] == "-" else 2) or found[-1][0] == run[0]):
            found[-1][1] += len(run) / 100
        else:
            found.append([str(run[0]), len(run) / 100])
    return found


def is_like(found, script):
    wanted = [(token[0], float(token[1:])) for token in script.split()]
    assert [name for name, _ in found] == [name for name, _ in wanted], found
    assert [seconds for _, seconds in found] == pytest.approx([seconds for _, seconds in wanted], abs=0.045), found
    return True


class Bench:
    def __init__(self, folder):
        self.folder, self.paths = folder, {}

    def pickup(self, reading, name, samples=None):
        path = self.paths[name * 64] = self.folder / f"{name}.flac"
        soundfile.write(path, reading.samples if samples is None else samples, reading.rate, "PCM_24")
        return Pickup(number=7, audio_key=name * 64, file=path.name, **reading.around(name, 0))

    def edit(self, reading, *edits, samples=None, file="take.wav", subtype="PCM_16", span_s=None, **recipe):
        self.source, self.path = self.folder / file, self.folder / "edited.wav"
        soundfile.write(self.source, reading.samples if samples is None else samples, reading.rate, subtype)
        original = Original(path=self.source, name=file, span_s=span_s)
        self.edit_list = edit(original, Recipe(edits=edits, **recipe), self.paths, self.path)
        self.samples, rate = soundfile.read(self.path, always_2d=True)
        names = {None: file} | {key: path.name for key, path in self.paths.items()}
        self.project = self.folder / "edited.rpp"
        self.project.write_bytes(reaper_project(self.edit_list, 'a "take"\n>', names, span_s[0] if span_s else 0))
        by_project, project_rate = render(self.project)
        assert (project_rate, by_project.shape) == (rate, self.samples.shape)
        assert abs(by_project - self.samples).max() <= (2**-7 if subtype == "PCM_U8" else 2**-15)
        return heard(self.samples[:, 0], rate)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


def retake(reading, name="X", outside_s=0.1):
    return Edit(**reading.around(name, outside_s), text='So "it" begins\n')


def replacing(reading, name, pickup, outside_s=0.0):
    return Edit(**reading.around(name, outside_s), slack_s=(0.12, 0.12), text="A sentence.", pickup=pickup)


@pytest.mark.parametrize(
    ("raw", "edited"),
    [
        ("-1 A2 -.7 X1 -2 B2 -1", "-1 A2 -.7 B2 -1"),
        ("-1 A2 -.9 X1 -.25 B2 -1", "-1 A2 -.9 B2 -1"),
        ("-1 A2 -.7 X1 -1 b.3 B2 -1", "-1 A2 -.4 b.3 B2 -1"),
        ("-1 A2 -.4 b.3 X1 -1 B2 -1", "-1 A2 -.7 B2 -1"),
        ("-1 A2 -9 X1 -2 B2 -1", "-1 A2 -1.5 B2 -1"),
        ("-1 X1 -3 B2 -1", "-1 B2 -1"),
        ("-1 A2 -.5 X1 -2", "-1 A2 -2"),
    ],
)
def test_a_retake_goes_and_the_narrators_own_pause_stays(bench, raw, edited):
    reading = Reading(raw)
    assert is_like(bench.edit(reading, retake(reading)), edited)
    assert bench.edit_list.joins[0].warnings == ()


def test_a_whisper_between_two_retakes_stays(bench):
    reading = Reading("-1 A2 -.7 X1 -.5 b.5 -.5 Y1 -1 B2 -1")
    found = bench.edit(reading, retake(reading), retake(reading, "Y"))
    assert [name for name, _ in found] == list("-A-b-B-")


def test_with_no_pause_the_cut_is_still_made_and_the_join_says_so(bench):
    reading = Reading("-1 A2 X1 -1 B2 -1")
    found = bench.edit(reading, retake(reading, outside_s=0))
    assert "".join(name for name, _ in found if name.isupper()) == "AB"
    assert found[1][1] == pytest.approx(2, abs=0.15)
    assert bench.edit_list.joins[0].warnings == ("no pause before it: cut at the quietest point",)


@pytest.mark.parametrize("error_s", [-0.15, 0, 0.2])
def test_a_pickup_takes_its_sentences_place_at_the_same_level_though_the_times_are_out(bench, error_s):
    reading, sent = Reading("-1 A3 -.6 X2 -.9 B3 -1"), Reading("-.5 S1 -.4 P3 -.3 T1", 44_100, gain=0.25)
    pickup = bench.pickup(sent, "P", np.repeat(sent.samples, 2, axis=1))
    assert is_like(
        bench.edit(reading, replacing(reading, "X", pickup, error_s), subtype="PCM_24"), "-1 A3 -.6 P3 -.9 B3 -1"
    )
    assert bench.edit_list.joins[0].gain_db == pytest.approx(12, abs=0.5)


def test_a_skipped_sentence_gets_a_pause_of_room_tone_on_either_side(bench):
    reading, sent = Reading("-1 A3 -.8 B3 -1"), Reading("P2", 48_000)
    skip = Edit(start_s=4.4, end_s=4.4, slack_s=(0.5, 0.5), text="", pickup=bench.pickup(sent, "P"))
    assert is_like(bench.edit(reading, skip), "-1 A3 -.8 P2 -.8 B3 -1")
    assert Role.ROOM_TONE in {item.role for item in bench.edit_list.items}
    pauses = np.concatenate([bench.samples[64_800:76_000], bench.samples[109_600:120_800]])
    assert 20 * np.log10(pauses.reshape(-1, 400).std(axis=1) / ROOM) == pytest.approx(0, abs=2)


def test_edits_that_touch_share_their_pauses(bench):
    reading, sent = Reading("-1 A3 -.5 X1 -2 Y2 -.9 Z2 -.7 W1 -2 B3 -1"), Reading("-1 P1 -1 Q2 -1")
    first, second = (replacing(reading, old, bench.pickup(sent, new)) for old, new in ("YP", "ZQ"))
    found = bench.edit(reading, retake(reading), first, second, retake(reading, "W"))
    assert is_like(found, "-1 A3 -.5 P1 -.9 Q2 -.7 B3 -1")
    cues = WavInfoReader(str(bench.path)).cues
    assert [label for label, _ in map(cues.label_and_note, range(1, 4))] == [
        'Retake: So "it" begins',
        *["Pickup 7: A sentence."] * 2,
    ]
    start, end = (round(time_s * 16_000) for time_s in bench.edit_list.joins[2].new_s)
    assert (dict(cues.each_cue())[3], cues.range(3)) == (start, end - start)
    assert [marker[3] for marker in read_project(bench.project).findall("MARKER")][:2] == [
        "Retake: So 'it' begins",
        "Pickup 7: A sentence.",
    ]


@pytest.mark.parametrize(("sides", "recipe"), [([1, 0], {"dead_channels": [1]}), ([1, -1], {"inverted_channels": [1]})])
def test_a_pickup_goes_where_a_stereo_take_has_its_voice(bench, sides, recipe):
    reading, sent = Reading("-1 A3 -.6 X2 -.9 B3 -1"), Reading("-1 P2 -1")
    pickup = bench.pickup(sent, "P", sent.samples * [0, 0.5])
    found = bench.edit(reading, replacing(reading, "X", pickup), samples=reading.samples * sides, **recipe)
    assert is_like(found, "-1 A3 -.6 P2 -.9 B3 -1")
    assert bench.samples[:, 1] == pytest.approx(bench.samples[:, 0] * sides[1], abs=2**-14)


def test_a_pickup_is_not_turned_up_until_it_clips_and_one_that_is_not_in_its_file_is_named(bench):
    reading, sent = Reading("-1 A3 -.6 X2 -.9 B3 -1"), Reading("-1 P2 -1", gain=0.1)
    sent.samples[30_000] = 0.3
    pickup = bench.pickup(sent, "P")
    bench.edit(reading, replacing(reading, "X", pickup))
    assert abs(bench.samples).max() < 1
    assert "too quiet, or it would clip" in bench.edit_list.joins[0].warnings[0]
    with pytest.raises(AudioError, match=r"P\.flac: ends before pickup 7"):
        bench.edit(reading, replacing(reading, "X", pickup.model_copy(update={"start_s": 9, "end_s": 11})))


@pytest.mark.parametrize(
    ("file", "subtype", "rate"),
    [
        *(("take.wav", subtype, 8_000) for subtype in ("PCM_U8", "PCM_16", "PCM_32", "FLOAT", "DOUBLE")),
        ("take.wav", "PCM_24", 96_000),
        ("take.flac", "PCM_16", 22_050),
        ("take.flac", "PCM_24", 44_100),
        ("take.aiff", "PCM_24", 48_000),
    ],
)
def test_all_but_the_crossfade_is_sample_for_sample_as_it_was(bench, file, subtype, rate):
    reading = Reading("-1 A1 -.7 X1 -1 B1 -1", rate)
    bench.edit(reading, retake(reading), samples=reading.samples * [1, 0.7], file=file, subtype=subtype)
    assert (soundfile.info(bench.path).subtype, soundfile.info(bench.path).samplerate) == (subtype, rate)
    source, stretches = soundfile.read(bench.source)[0], bench.edit_list.untouched
    for offset, position, length in stretches:
        assert np.array_equal(bench.samples[position : position + length], source[offset : offset + length])
    assert len(bench.samples) - sum(length for *_, length in stretches) == pytest.approx(0.02 * rate, abs=2)
    assert bench.edit_list.time_map.to_old(3, 3.5) == pytest.approx((5, 5.5), abs=0.02)


def test_a_chapter_of_a_longer_file_is_edited_alone(bench):
    reading = Reading("-1 C2 -2 A2 -.7 X1 -2 B2 -2 D1")
    cut = Edit(start_s=3.6, end_s=4.8, text="")
    assert is_like(bench.edit(reading, cut, span_s=(4, 13.7)), "-1 A2 -.7 B2 -1")


def test_a_file_too_large_for_wav_is_rf64(bench):
    reading = Reading("-1 A1 -.7 X1 -1 B1 -1")
    bench.edit(reading, retake(reading))
    with bench.path.open("rb") as file:
        header = wav_writer._header(read_header(file, "edited.wav"), 2**33, 2**33 + 72)
    assert header[:4] == b"RF64"
    samples = bench.path.read_bytes()[len(header) :][:64_000]
    assert np.array_equal(soundfile.read(io.BytesIO(header + samples), 32_000)[0], bench.samples[:32_000, 0])

"""Audio as recorders, pipes and converters leave it."""

import struct

import numpy as np
import pytest
import soundfile

from prooflisten.audio.prepare import Prepared, prepare
from prooflisten.audio.reader import read_mono
from prooflisten.causes import items_of
from prooflisten.errors import AudioError
from prooflisten.findings import Kind, Severity
from prooflisten.inputs.files import is_audio
from prooflisten.settings import Settings
from tests.support.judging import judged
from tests.support.sounds import encode, ffmpeg, hiss, prepared_with_blocks, speech

RATE, SECONDS = 44_100, 6


@pytest.fixture(scope="module")
def voice():
    return speech(rate=RATE, seconds=SECONDS)


def prepared_and_defects(path):
    prepared = Prepared.from_json(prepare(path, Settings()).to_json())
    return prepared, judged("damage", "file_format", prepared=prepared).defects


def written(path, samples, rate=RATE, subtype="PCM_16", **options):
    soundfile.write(path, samples, rate, subtype, **options)
    return path


def with_length(data, label, length, order="<"):
    at = data.index(label) + 4
    return data[:at] + struct.pack(f"{order}I", length) + data[at + 4 :]


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW"])
@pytest.mark.parametrize("length", [0x7F000000, 0x7FFFF000, 2**30 - 1, 10**9 - 36, 2 * 10**9])
def test_the_round_length_that_a_pipe_leaves_is_no_truncation(tmp_path, voice, length, subtype):
    path = written(tmp_path / "a.wav", voice, subtype=subtype)
    data = path.read_bytes().replace(b"fact", b"junk")  # from a pipe, a count of the samples is a guess too
    path.write_bytes(with_length(with_length(data, b"data", length), b"RIFF", length + 36))
    prepared, defects = prepared_and_defects(path)
    assert (prepared.duration_s, defects) == (SECONDS, ())


def test_an_aiff_that_sox_wrote_to_a_pipe_is_not_truncated(tmp_path, voice):
    path = written(tmp_path / "a.aiff", voice)
    data = bytearray(with_length(path.read_bytes(), b"SSND", 0x7F000008, ">"))
    struct.pack_into(">I", data, data.index(b"COMM") + 10, 0x7F000000 // 2)
    path.write_bytes(data)
    assert prepared_and_defects(path)[1] == ()


def test_a_long_wav_that_was_cut_short_is_still_truncated(tmp_path, voice):
    path = written(tmp_path / "a.wav", voice)
    path.write_bytes(with_length(path.read_bytes(), b"data", 5 * 3600 * RATE * 2))
    assert [defect.context["cause"] for defect in prepared_and_defects(path)[1]] == ["truncated"]


@pytest.mark.parametrize("codec", ["pcm_s24le", "pcm_mulaw"])
def test_rf64_reads_whole_from_a_file_and_from_a_pipe(tmp_path, voice, codec):
    path = encode(tmp_path / "a.wav", voice, RATE, "-rf64", "always", "-c:a", codec)
    (tmp_path / "piped.wav").write_bytes(ffmpeg("-i", path, "-rf64", "always", "-f", "wav", "-").stdout)
    for prepared, defects in map(prepared_and_defects, (path, tmp_path / "piped.wav")):
        assert (prepared.duration_s, defects) == (SECONDS, ())


def test_a_big_endian_wav_is_refused_and_not_read_as_noise(tmp_path, voice):
    with pytest.raises(AudioError, match="big-endian"):
        prepared_and_defects(written(tmp_path / "a.wav", voice, endian="BIG"))


@pytest.mark.parametrize(("picture", "true", "false"), [("png", b"png", b"jpg"), ("jpg", b"jpeg", b"tiff")])
def test_cover_art_of_the_wrong_type_does_not_matter(tmp_path, voice, picture, true, false):
    plain, cover = encode(tmp_path / "plain.mp3", voice, RATE), tmp_path / f"cover.{picture}"
    ffmpeg("-f", "lavfi", "-i", "testsrc", "-frames:v", 1, cover)
    ffmpeg("-i", plain, "-i", cover, "-map", 0, "-map", 1, "-c", "copy", path := tmp_path / "art.mp3")
    path.write_bytes(path.read_bytes().replace(b"image/" + true, b"image/" + false))
    assert b"image/" + false in path.read_bytes()
    assert prepared_and_defects(path) == prepared_and_defects(plain)


def test_a_very_long_silent_tail_is_measured_and_leaves_the_head_as_it_is(tmp_path):
    voice = speech(rate=8000, seconds=3.9)
    clean, _ = prepared_and_defects(encode(tmp_path / "clean.m4a", voice, 8000))
    prepared, defects = prepared_and_defects(encode(tmp_path / "a.m4a", voice, 8000, "-af", "apad=pad_dur=240"))
    assert defects == ()
    assert prepared.levels.head_s == pytest.approx(clean.levels.head_s, abs=0.05)
    assert prepared.levels.tail_s == pytest.approx(240 + clean.levels.tail_s, abs=0.2)


@pytest.mark.parametrize("made", ["plain", "tagged", "piped"])
def test_wavs_joined_with_cat_are_read_whole_and_the_joint_is_named(tmp_path, voice, made):
    one = written(tmp_path / "one.wav", voice)
    data = {
        "plain": one.read_bytes(),
        "tagged": one.read_bytes() + b"LIST\x05\0\0\0INFOx\0",
        "piped": with_length(one.read_bytes(), b"data", 0xFFFFFFFF),
    }[made]
    (path := tmp_path / "a.wav").write_bytes(data * 3)
    np.testing.assert_array_equal(read_mono(path)[0], np.tile(read_mono(one)[0], 3))
    np.testing.assert_array_equal(read_mono(path, span_s=(5, 13))[0], read_mono(path)[0][5 * RATE : 13 * RATE])
    (defect,) = prepared_and_defects(path)[1]
    assert (defect.kind, defect.severity) == (Kind.FORMAT, Severity.WARNING)
    assert "joined on at 0:06.0" in defect.message


def test_mp3s_joined_with_their_tags_are_not_called_damaged(tmp_path, voice):
    one = encode(tmp_path / "one.mp3", voice, RATE, "-metadata", f"comment={'x' * 9000}")
    (path := tmp_path / "a.mp3").write_bytes(one.read_bytes() * 2)
    prepared, (defect,) = prepared_and_defects(path)
    assert prepared.duration_s == pytest.approx(2 * SECONDS, abs=0.1)
    assert (defect.severity, defect.context["joined_at_s"]) == (Severity.WARNING, pytest.approx(SECONDS, abs=0.1))


def changing(folder, voice, suffix, first, second):
    one, other = (encode(folder / f"{n}.{suffix}", voice, RATE, *how) for n, how in enumerate((first, second)))
    (folder / "joined").write_bytes(one.read_bytes() + other.read_bytes())
    return folder / "joined"


@pytest.mark.parametrize("suffix", ["wav", "mp3", "aac"])
@pytest.mark.parametrize(("first", "second"), [((), ("-ac", 2)), (("-ar", 24_000, "-ac", 2), ())])
def test_a_change_of_rate_or_channels_is_named_and_the_speech_keeps_its_pace(tmp_path, voice, suffix, first, second):
    path = changing(tmp_path, voice, suffix, first, second)
    prepared, (defect,) = prepared_and_defects(path)
    assert prepared.duration_s == pytest.approx(2 * SECONDS, abs=0.15)
    assert (defect.kind, defect.severity) == (Kind.FORMAT, Severity.ERROR)
    assert defect.context["changes_at_s"] == pytest.approx(SECONDS, abs=0.15)
    if suffix == "wav":
        assert np.corrcoef(*read_mono(path)[0].reshape(2, -1))[0, 1] > 0.999


def test_an_ogg_that_stops_at_a_change_of_format_says_so(tmp_path, voice):
    _, defects = prepared_and_defects(changing(tmp_path, voice, "ogg", (), ("-ac", 2)))
    assert any("number of channels changes at 0:06.0" in defect.message for defect in defects)


@pytest.mark.parametrize("offsets", [(0.1,), (0.1, -0.1)])
def test_a_dc_offset_is_named_and_the_models_hear_the_clean_speech(tmp_path, voice, offsets):
    path = written(tmp_path / "a.wav", 0.3 * voice[:, None] + offsets)
    _, (clean,) = prepared_with_blocks(0.3 * voice, RATE)
    prepared, (block,) = prepared_with_blocks(path)
    np.testing.assert_allclose(block.samples, clean.samples, atol=3e-4)
    assert (len(block.turns), prepared.events) == (len(clean.turns), ())
    (defect,) = prepared_and_defects(path)[1]
    assert defect.message.startswith("A DC offset of -20 dB")


def test_a_channel_with_only_a_dc_offset_is_silent(tmp_path, voice):
    path = written(tmp_path / "a.wav", np.c_[voice, 0.02 + hiss(SECONDS, rate=RATE)])
    assert prepared_and_defects(path)[0].dead_channels == (1,)


@pytest.mark.parametrize(("subtype", "gain"), [("PCM_U8", 1), ("PCM_U8", 0.3), ("ULAW", 1), ("ALAW", 1)])
def test_8_bit_audio_is_clipped_only_if_it_is(tmp_path, subtype, gain):
    def clipping(samples):
        prepared, _ = prepared_with_blocks(written(tmp_path / "a.wav", gain * samples, subtype=subtype))
        return [event.start_s for event in prepared.events if event.sound == "clipping"]

    voice = speech(rate=RATE, seconds=20)
    assert clipping(voice) == []
    voice[8 * RATE : 9 * RATE] = np.clip(8 * voice[8 * RATE : 9 * RATE], -0.5, 0.5)
    assert clipping(voice) == [pytest.approx(8.3, abs=0.4)]


@pytest.mark.parametrize("suffix", ["wma", "wv", "tta", "au", "ac3", "voc"])
def test_rarer_formats_are_found_and_read(tmp_path, voice, suffix):
    path = encode(tmp_path / f"a.{suffix}", voice, RATE)
    prepared, defects = prepared_and_defects(path)
    assert (is_audio(path), defects) == (True, ())
    assert prepared.encoding.lossless == (suffix not in ("wma", "ac3"))
    assert prepared.duration_s == pytest.approx(SECONDS, abs=0.1)
    assert prepared.levels.rms_db == pytest.approx(20 * np.log10(voice.std()), abs=0.2)


def test_the_same_fault_of_format_in_many_files_is_one_item(tmp_path, voice):
    offset = [0.3 * voice + each for each in (0.1, 0.05)]
    dead = [np.c_[voice, 0 * voice], np.c_[0.5 * voice, 0 * voice], np.c_[0 * voice, voice]]
    paths = [written(tmp_path / f"{number}.wav", samples) for number, samples in enumerate([*offset, *dead])]
    items = items_of(defect for path in paths for defect in prepared_and_defects(path)[1])
    assert [len(item.places) for item in items] == [2, 2, 1]

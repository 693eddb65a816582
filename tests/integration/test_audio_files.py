import http.server
import io
import struct
import threading

import numpy as np
import pytest
import soundfile

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.chapters import chapter_marks
from prooflisten.audio.prepare import prepare, probe
from prooflisten.audio.reader import open_audio, read_mono
from prooflisten.audio.wav import read_header
from prooflisten.errors import AudioError, MissingAudioError, UsageError
from prooflisten.findings import Kind, Severity
from prooflisten.settings import Settings
from tests.support.judging import judged
from tests.support.sounds import encode, ffmpeg, prepared_with_blocks, speech, tone

RATE = 48_000
SECONDS = 7


@pytest.fixture(scope="module")
def voice():
    return speech(rate=RATE, seconds=SECONDS)


def defects_of(path):
    return judged(prepared=prepare(path, Settings())).defects


def error_db(got, wanted):
    return 20 * np.log10(1e-9 + (got[: len(wanted)] - wanted).std() / wanted.std())


def wav_bytes(samples, subtype="PCM_16", kind="WAV"):
    file = io.BytesIO()
    soundfile.write(file, samples, RATE, subtype, format=kind)
    return bytearray(file.getvalue())


def saved(folder, data):
    (folder / "audio").write_bytes(data)  # no extension, as in the media store
    return folder / "audio"


@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW"])
def test_every_kind_of_wav_reads_as_libsndfile_reads_it(tmp_path, voice, kind, subtype):
    path = saved(tmp_path, wav_bytes(np.c_[voice, voice / 2], subtype, kind))
    with open_audio(path) as reader:
        frames = np.concatenate(list(reader.chunks()))
    np.testing.assert_allclose(frames, soundfile.read(path)[0], atol=1e-7)
    assert (reader.rate, reader.damage) == (RATE, [])


@pytest.mark.parametrize("length", [0, 0xFFFFFFFF, 0x7FFFF000, 0x80000000, 9600])
def test_a_wav_with_an_unknown_or_stale_length_is_read_to_its_end(tmp_path, voice, length):
    data = wav_bytes(voice)
    data[4:8] = data[40:44] = struct.pack("<I", length)
    path = saved(tmp_path, data)
    assert prepare(path, Settings()).duration_s == SECONDS
    assert defects_of(path) == ()


def test_a_wav_from_a_pipe_is_read_to_its_end(tmp_path, voice):
    piped = ffmpeg("-i", saved(tmp_path, wav_bytes(voice)), "-f", "wav", "-").stdout
    assert b"data\xff\xff\xff\xff" in piped
    assert len(read_mono(saved(tmp_path, piped))[0]) == len(voice)


@pytest.mark.parametrize("tags", [b"LIST\x05\0\0\0INFOx\0id3 \x02\0\0\0ab", b"TAG" + b"x" * 125])
def test_tags_after_the_samples_are_not_played(tmp_path, voice, tags):
    assert len(read_mono(saved(tmp_path, wav_bytes(voice) + tags))[0]) == len(voice)


def test_a_header_that_is_still_being_written_is_not_an_error(voice):
    data = wav_bytes(voice[:10])
    assert [size for size in range(60) if read_header(io.BytesIO(data[:size]), "a.wav")] == list(range(44, 60))


FORMATS = {
    "a.wav": ((), -60),
    "a.flac": ((), -60),
    "a.aiff": ((), -60),
    "cbr.mp3": (("-b:a", "192k"), -20),
    "vbr.mp3": (("-q:a", "2"), -20),
    "a.ogg": (("-c:a", "libvorbis", "-q:a", "6"), -15),
    "a.opus": (("-b:a", "96k"), -12),
    "a.m4a": (("-b:a", "128k", "-aac_pns", "0"), -15),
    "a.webm": (("-b:a", "96k"), -12),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_decodes_in_step_and_a_span_is_exactly_that_part_of_it(tmp_path, voice, name):
    options, worst_db = FORMATS[name]
    path = encode(tmp_path / name, voice, RATE, *options).rename(tmp_path / "no extension: ü")
    whole, rate = read_mono(path)
    assert rate == RATE
    assert len(whole) == pytest.approx(len(voice), abs=1024)
    assert error_db(whole, voice) < worst_db
    part, _ = read_mono(path, span_s=(4.25, 5.5))
    assert len(part) == 60_000
    assert error_db(part, whole[204_000:264_000]) < -50
    assert len(read_mono(path, span_s=(60, 61))[0]) == 0
    assert defects_of(path) == ()


@pytest.mark.parametrize("rate", [8000, 11_025, 192_000])
def test_the_extremes_of_the_sample_rates_give_the_same_speech(rate):
    prepared, (block,) = prepared_with_blocks(speech(rate=rate, seconds=6), rate)
    assert len(block.samples) == 96_000
    assert block.turns[0].start / 16_000 == pytest.approx(0.62, abs=0.1)
    assert prepared.events == ()


def test_an_mp3_with_cover_art_reads_as_one_without(tmp_path, voice):
    plain = encode(tmp_path / "plain.mp3", voice, RATE, "-b:a", "192k")
    ffmpeg("-f", "lavfi", "-i", "testsrc=s=600x600", "-frames:v", 1, tmp_path / "cover.png")
    ffmpeg("-i", plain, "-i", tmp_path / "cover.png", "-map", 0, "-map", 1, "-c", "copy", tmp_path / "art.mp3")
    with_art = saved(tmp_path, (tmp_path / "art.mp3").read_bytes() + b"TAG" + bytes(125))
    assert error_db(read_mono(with_art)[0], read_mono(plain)[0]) < -100
    encoding = prepare(with_art, Settings()).encoding
    assert (encoding.kbps, encoding.constant, defects_of(with_art)) == (192, True, ())


def test_a_vbr_mp3_without_its_length_header_has_its_true_length_and_is_not_refused(tmp_path, voice):
    padded = np.r_[np.zeros(3 * RATE), voice]  # small first frames make FFmpeg guess far too long
    path = encode(tmp_path / "a.mp3", padded, RATE, "-q:a", "0", "-write_xing", "0")
    prepared = prepare(path, Settings(max_file_hours=11 / 3600))
    assert prepared.duration_s == pytest.approx(10, abs=0.06)
    assert (prepared.encoding.constant, prepared.damage) == (False, ())


@pytest.mark.parametrize("junk", [bytes(24_000), np.random.default_rng(1).bytes(24_000)], ids=["zeros", "random"])
def test_an_mp3_damaged_in_the_middle_decodes_on_and_reports_the_gap(tmp_path, voice, junk):
    data = bytearray(encode(tmp_path / "a.mp3", voice, RATE, "-b:a", "192k").read_bytes())
    data[72_000:96_000] = junk  # from 3 s to 4 s
    path = saved(tmp_path, data)
    (defect,) = defects_of(path)
    assert (defect.kind, defect.severity, defect.context["cause"]) == (Kind.UNREADABLE, Severity.ERROR, "gap")
    assert defect.context["at_s"] == pytest.approx(3, abs=0.1)
    assert defect.context["lost_s"] == pytest.approx(1, abs=0.2)
    damaged, late = read_mono(path)[0], read_mono(tmp_path / "a.mp3")[0][5 * RATE : 6 * RATE]
    assert error_db(damaged[np.abs(damaged[3 * RATE :] - late[0]).argmin() + 3 * RATE :], late) < -50


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.aiff", "a.mp3", "a.opus", "a.m4a", "a.webm"])
def test_a_truncated_file_is_an_error_that_says_where_it_stops(tmp_path, voice, name):
    data = encode(tmp_path / name, voice, RATE, *["-movflags", "faststart"] * (name == "a.m4a")).read_bytes()
    path = saved(tmp_path, data[: len(data) * 6 // 10])
    (defect,) = defects_of(path)
    assert (defect.kind, defect.severity) == (Kind.UNREADABLE, Severity.ERROR)
    assert defect.context["at_s"] == pytest.approx(0.6 * SECONDS, abs=0.8)
    assert f"stops decoding at 0:0{defect.context['at_s']:.1f}" in defect.message
    with pytest.raises(AudioError, match="stops decoding"):
        probe(path, Settings())


def test_mp3s_joined_end_to_end_are_read_whole_though_their_formats_differ(tmp_path, voice):
    bare = ("-write_xing", 0, "-id3v2_version", 0)
    first = encode(tmp_path / "a.mp3", voice, RATE, *bare).read_bytes()
    second = encode(tmp_path / "b.mp3", voice, RATE, "-ac", 2, "-ar", 44_100, *bare).read_bytes()
    assert prepare(saved(tmp_path, first + second), Settings()).duration_s == pytest.approx(2 * SECONDS, abs=0.15)


def test_an_m4b_with_chapter_and_cover_streams_splits_at_its_marks(tmp_path, voice):
    marks = [("Über", 0, 3000), ("Two", 3000, 7000)]
    chapters = "".join(f"[CHAPTER]\nTIMEBASE=1/1000\nSTART={a}\nEND={b}\ntitle={title}\n" for title, a, b in marks)
    (tmp_path / "marks").write_text(f";FFMETADATA1\n{chapters}", encoding="utf-8")
    ffmpeg("-f", "lavfi", "-i", "testsrc", "-frames:v", 1, tmp_path / "cover.png")
    extras = ("-i", tmp_path / "cover.png", "-i", tmp_path / "marks", "-map", 1, "-map", 0, "-map_chapters", 2)
    path = encode(tmp_path / "a.m4b", voice, RATE, *extras, "-c:v", "copy", "-disposition:v", "attached_pic")
    assert chapter_marks(path) == [("Über", 0, 3), ("Two", 3, 7)]
    second = prepare(path, Settings(), span_s=(3, 7))
    assert (second.duration_s, second.damage) == (4, ())
    assert second.levels.rms_db == pytest.approx(20 * np.log10(voice[3 * RATE :].std()), abs=0.3)


def test_tags_that_are_not_utf_8_do_not_keep_a_file_from_being_read(tmp_path, voice):
    tags = b";FFMETADATA1\ntitle=Caf\xe9\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=7000\ntitle=\xdcber\n"
    (tmp_path / "tags").write_bytes(tags)
    path = encode(tmp_path / "a.m4b", voice, RATE, "-i", tmp_path / "tags", "-map_metadata", 1)
    assert b"Caf\xe9" in path.read_bytes()
    assert chapter_marks(path) == [("\ufffdber", 0, 7)]
    assert defects_of(path) == ()


@pytest.mark.parametrize(("right", "told"), [(-1, "right channel is inverted"), (0, "right channel is silent")])
def test_stereo_with_a_bad_channel_keeps_its_speech_and_earns_a_format_defect(tmp_path, right, told):
    mono = speech(seconds=6)
    soundfile.write(tmp_path / "a.wav", np.c_[mono, right * mono], 16_000)
    _, (block,) = prepared_with_blocks(tmp_path / "a.wav")
    assert error_db(block.samples, mono) < -50
    (defect,) = defects_of(tmp_path / "a.wav")
    assert defect.kind is Kind.FORMAT
    assert told in defect.message


def test_a_second_speaker_who_starts_late_on_the_other_channel_is_heard():
    first, second = speech(seconds=10), speech("03", seconds=10)
    prepared, (block,) = prepared_with_blocks(np.c_[np.r_[first, 0 * second], np.r_[0 * first, second]])
    assert prepared.dead_channels == ()
    assert np.corrcoef(block.samples[160_000:], second)[0, 1] > 0.99


@pytest.mark.parametrize(
    ("data", "error", "told"),
    [
        (b"", MissingAudioError, "is empty"),
        (wav_bytes(np.zeros(0)), MissingAudioError, "no audio samples"),
        (b"Chapter One\n" * 500, AudioError, "not an audio file"),
        (wav_bytes(np.zeros(9))[:30], AudioError, "not an audio file"),
        (wav_bytes(np.zeros(9)).replace(struct.pack("<I", RATE), struct.pack("<I", 4000)), AudioError, "4000 Hz"),
    ],
    ids=["empty", "header only", "text", "half a header", "4 kHz"],
)
@pytest.mark.parametrize("stage", [prepare, probe])
def test_a_file_without_usable_audio_is_one_line_that_names_it(tmp_path, stage, data, error, told):
    with pytest.raises(error, match=f"^07.mp3: .*{told}.*$"):
        stage(saved(tmp_path, data), Settings(), name="07.mp3")


def test_an_absent_file_is_missing(tmp_path):
    with pytest.raises(MissingAudioError, match=r"gone\.wav: no such"):
        prepare(tmp_path / "gone.wav", Settings())


def test_a_silent_file_reads_minus_120_and_is_an_error(tmp_path):
    path = saved(tmp_path, wav_bytes(np.zeros(RATE)))
    levels = prepare(path, Settings()).levels
    assert {levels.rms_db, levels.peak_db, levels.true_peak_db, levels.noise_floor_db, levels.lufs} == {-120}
    assert [(defect.kind, defect.severity) for defect in defects_of(path)] == [(Kind.MISSING, Severity.ERROR)]
    with pytest.raises(MissingAudioError, match="only silence"):
        probe(path, Settings())


def test_samples_that_are_not_numbers_are_located_and_spoil_no_meter(tmp_path):
    samples = tone(amplitude=0.1)
    samples[RATE : RATE + 3] = np.nan, np.inf, 1e30
    path = saved(tmp_path, wav_bytes(samples, "FLOAT"))
    assert prepare(path, Settings()).levels.rms_db == pytest.approx(-23.01, abs=0.01)
    assert [(d.context["cause"], d.context["at_s"]) for d in defects_of(path)] == [("not_a_number", 1)]


@pytest.mark.parametrize("name", ["list.m3u8", "list.ffconcat", "list.mp3"])
def test_a_playlist_is_never_followed(tmp_path, voice, name):
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    encode(tmp_path / "real.mp3", voice, RATE)
    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.mp3"
        hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:7\n#EXTINF:7,\nreal.mp3\n#EXTINF:7,\n{url}\n#EXT-X-ENDLIST\n"
        (tmp_path / name).write_text(hls if name.endswith("m3u8") else "ffconcat version 1.0\nfile real.mp3\n")
        with pytest.raises(AudioError, match="audio"):
            prepare(tmp_path / name, Settings())
        server.shutdown()
    assert asked == []


@pytest.mark.parametrize("kind", ["wav", "mp3"])
def test_a_file_past_48_hours_is_refused_before_any_of_it_is_decoded(tmp_path, voice, kind):
    if kind == "wav":
        start, bytes_per_s = wav_bytes(voice), 2 * RATE
    else:
        bare = ("-b:a", "32k", "-write_xing", 0, "-id3v2_version", 0)
        start, bytes_per_s = encode(tmp_path / "a.mp3", voice, RATE, *bare).read_bytes() * 80, 4000
    with saved(tmp_path, start).open("r+b") as file:
        file.truncate(49 * 3600 * bytes_per_s)  # sparse
    with pytest.raises(AudioError, match="limit of 48 h"), open_audio(tmp_path / "audio", max_hours=48):
        pytest.fail("it was opened for reading")


@pytest.mark.parametrize(
    "shape",
    [lambda x: x.astype(float), lambda x: (x * 32767).astype(np.int16), lambda x: np.c_[x, x], lambda x: [[x, x]]],
)
def test_an_array_may_be_integers_or_have_its_channels_either_way(shape):
    prepared = prepare(ArrayAudio(shape(tone(amplitude=0.5)), RATE), Settings())
    assert (prepared.duration_s, prepared.levels.rms_db) == (2, pytest.approx(-9.03, abs=0.01))


@pytest.mark.parametrize("samples", [np.zeros((100, 100)), np.arange(100), ["a"]])
def test_an_array_that_is_no_recording_is_refused(samples):
    with pytest.raises(UsageError):
        prepare(ArrayAudio(samples, RATE), Settings())

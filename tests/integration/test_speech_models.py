"""The models that are run here without their own libraries give what those libraries give."""

import json
import os
import shutil
import string
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
import pytest
import torch
from faster_whisper import decode_audio
from faster_whisper.feature_extractor import FeatureExtractor
from rapidfuzz.distance import Levenshtein

from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.models.networks.in_onnx import OnnxRuntime
from prooflisten.models.networks.in_torch import TorchRuntime
from prooflisten.models.sources import HubSource, find_source
from prooflisten.recognition import wav2vec2
from prooflisten.recognition.wav2vec2 import FILES, Speller
from prooflisten.recognition.whisper import files
from prooflisten.recognition.whisper.draft import Drafter
from prooflisten.recognition.whisper.features import whisper_features
from prooflisten.recognition.whisper.files import whisper_folder
from prooflisten.recognition.whisper.model import Whisper
from prooflisten.settings import Settings
from tests.support.cli import EXAMPLE_BOOK

RUNTIMES = {"onnx": OnnxRuntime(2), "torch": TorchRuntime("cpu")}


@pytest.fixture(scope="module")
def folder():
    settings = Settings()
    return whisper_folder(settings.recogniser.model, settings.model_cache)


@pytest.fixture(scope="module")
def speech():
    return decode_audio(str(EXAMPLE_BOOK / "01.mp3"))[: 7 * 16_000]


@pytest.fixture(scope="module")
def by_ctranslate2(folder, speech):
    features = FeatureExtractor()(np.pad(speech, (0, 480_000 - len(speech))))[None, :, :3000]
    prompt = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]
    model = ctranslate2.models.Whisper(str(folder), compute_type="int8")
    (result,) = model.generate(ctranslate2.StorageView.from_array(features.copy()), [prompt], beam_size=1)
    return result.sequences_ids[0]


def words(text):
    return text.lower().translate(str.maketrans("", "", string.punctuation)).split()


@pytest.mark.parametrize("bands", [80, 128])
def test_whispers_features_are_those_of_faster_whisper(speech, bands):
    wanted = FeatureExtractor(feature_size=bands)(np.pad(speech, (0, 480_000 - len(speech))))[:, :3000]
    assert np.abs(whisper_features(speech, bands) - wanted).max() < 2e-3


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_whisper_writes_what_ctranslate2_writes(folder, speech, by_ctranslate2, runtime):
    whisper = Whisper(folder, "en", RUNTIMES[runtime])
    (decoding,) = whisper.transcribe([speech], [None])
    assert len(by_ctranslate2) > 10
    assert words(whisper.text(decoding.tokens)) == words(whisper.text(by_ctranslate2))


def test_a_full_window_in_fewer_frames_and_8_bits_is_heard_as_in_all_of_them_and_float32(folder):
    window = decode_audio(str(EXAMPLE_BOOK / "01.mp3"))[: 28 * 16_000]
    fast, exact = (Whisper(folder, "en", runtime) for runtime in RUNTIMES.values())
    (got,), (wanted,) = (whisper.transcribe([window], [None]) for whisper in (fast, exact))
    assert [len(one.memory.frames.spans) for one in (got, wanted)] == [700, 1500]
    assert Levenshtein.distance(words(fast.text(got.tokens)), words(exact.text(wanted.tokens))) <= 2
    assert np.mean(got.log_probabilities) == pytest.approx(np.mean(wanted.log_probabilities), abs=0.03)


def test_a_gpus_batch_writes_and_weighs_each_window_as_if_it_were_alone(folder, speech):
    whisper, text = Whisper(folder, "en", RUNTIMES["torch"]), (EXAMPLE_BOOK / "01.txt").read_text()
    windows = [speech[: 4 * 16_000], speech, speech[3 * 16_000 :]]
    scripts = [Script(Manuscript(text), "en"), Script(Manuscript(text.replace(" the ", " that ")), "en"), None]

    def drafts():
        return [script and Drafter(script, 0) for script in scripts]

    for together, window, draft in zip(whisper.transcribe(windows, drafts()), windows, drafts(), strict=True):
        (alone,) = whisper.transcribe([window], [draft])
        assert together.tokens == alone.tokens
        assert together.log_probabilities == pytest.approx(alone.log_probabilities, abs=2e-3)
        rival = whisper.text(alone.tokens[:3]) + " elephant"
        assert whisper.log_ratio(together, 4, rival) == pytest.approx(whisper.log_ratio(alone, 4, rival), abs=2e-3)


@pytest.mark.parametrize("large", [False, True], ids=["base layout", "large layout"])
def test_the_second_opinion_computes_what_transformers_computes(tmp_path, speech, large):
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC

    torch.manual_seed(0)
    layout = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True} if large else {}
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 48}
    model = Wav2Vec2ForCTC(Wav2Vec2Config(conv_dim=(8,) * 7, initializer_range=0.3, **sizes, **layout)).eval()
    model.save_pretrained(tmp_path)
    (tmp_path / "vocab.json").write_text(json.dumps({"<pad>": 0, "A": 1}))
    samples = speech[16_000:32_000]
    with torch.inference_mode():
        expected = model(torch.from_numpy((samples - samples.mean()) / samples.std())[None]).logits[0].numpy()
    assert Speller(tmp_path, RUNTIMES["torch"]).logits(samples) == pytest.approx(expected, abs=2e-3)


def test_a_ctranslate2_folder_is_used_where_it_lies(folder, tmp_path):
    assert whisper_folder(str(folder), tmp_path) == folder
    assert not list(tmp_path.iterdir())


def test_a_model_is_converted_once_and_a_broken_conversion_leaves_nothing_to_load(tmp_path, monkeypatch):
    source, cache, conversions = tmp_path / "model", tmp_path / "cache", []
    source.mkdir()

    def convert(source, target):
        conversions.append(target)
        target.mkdir()
        (target / "model.bin").write_text(f"attempt {len(conversions)}")
        if len(conversions) == 1:
            raise OSError("no space left")

    monkeypatch.setattr(files, "_convert", convert)
    with pytest.raises(OSError, match="no space"):
        whisper_folder(str(source), cache)
    with ThreadPoolExecutor(4) as pool:
        (converted,) = set(pool.map(lambda _: whisper_folder(str(source), cache), range(4)))
    assert ((converted / "model.bin").read_text(), len(conversions)) == ("attempt 2", 2)


def test_a_hub_model_in_ctranslate2s_format_needs_no_conversion(folder, tmp_path, monkeypatch):
    download = tmp_path / "download"
    shutil.copytree(folder, download, copy_function=os.symlink)
    monkeypatch.setattr(HubSource, "fetch", lambda *_: download)
    assert (whisper_folder(f"someone/faster-whisper@{40 * 'a'}", tmp_path) / "model.bin").is_file()


def test_the_second_opinion_is_the_same_on_any_number_of_threads_and_close_to_float32(speech):
    download = find_source("facebook/wav2vec2-base-960h").fetch(FILES, Settings().model_cache)
    runtimes = OnnxRuntime(1), OnnxRuntime(3), RUNTIMES["torch"]
    one, three, exact = (Speller(download, runtime).costs(speech[:64_000]) for runtime in runtimes)
    assert np.array_equal(one, three)
    assert np.mean(one.argmin(axis=1) == exact.argmin(axis=1)) > 0.95


def test_the_second_opinion_is_the_same_when_its_convolutions_take_a_piece_at_a_time(speech, monkeypatch):
    download = find_source("facebook/wav2vec2-base-960h").fetch(FILES, Settings().model_cache)
    speller, piece = Speller(download, RUNTIMES["onnx"]), wav2vec2._FRAMES_AT_ONCE * 320
    clips = [speech[16_000:][:length] for length in (400, piece + 79, piece + 80, piece + 399, piece + 400, 3 * piece)]
    in_pieces = list(map(speller.logits, clips))
    assert list(map(len, in_pieces)) == [(len(clip) - 80) // 320 for clip in clips]
    monkeypatch.setattr(wav2vec2, "_FRAMES_AT_ONCE", 1000)
    for clip, logits in zip(clips, in_pieces, strict=True):
        assert logits == pytest.approx(speller.logits(clip), abs=1e-4)

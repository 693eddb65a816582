import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.frames import power_spectra
from prooflisten.audio.mel import mel_filters
from prooflisten.checks.chapter import Lacking
from prooflisten.errors import AudioError, ModelError
from prooflisten.findings import Kind, Severity
from prooflisten.scoring.blocks import score_block
from prooflisten.scoring.mos import estimate_mos
from prooflisten.scoring.voice import choose_voice_model, load_voice_encoder, similarity_limits
from prooflisten.scoring.voice_encoder import unit
from prooflisten.scoring.voice_ge2e import Ge2eEncoder
from prooflisten.scoring.voice_ge2e_weights import ge2e_weights, read_arrays
from prooflisten.scoring.voice_print import cosine, voice_print
from prooflisten.settings import Settings
from tests.support import spoil
from tests.support.ecapa import save_ecapa
from tests.support.judging import evidence, judged
from tests.support.sounds import hiss, prepared_with_blocks, speech

RATE = 16_000


def verdict_of(samples, voice_model="ge2e"):
    prepared, blocks = prepared_with_blocks(samples)
    scores = json.loads(json.dumps([score_block(block, Settings(), voice_model) for block in blocks], allow_nan=False))
    return SimpleNamespace(
        findings=judged("mos", "signal", "voice_change", prepared=prepared, scores=scores),
        voice=evidence(scores=scores).voice_print,
    )


def print_of(samples, model="ge2e"):
    return np.array(voice_print(ArrayAudio(samples, RATE), Settings(), model).vector)


@pytest.fixture(scope="module")
def small_ecapa(tmp_path_factory):
    return str(save_ecapa(tmp_path_factory.mktemp("ecapa")))


@pytest.mark.parametrize("noise_db", [-200, -35])
def test_mos_is_the_figure_that_speechmos_gives(noise_db):
    from speechmos import dnsmos

    samples = speech(seconds=9.01) + hiss(9.01, level_db=noise_db)
    assert estimate_mos(samples[:-160], Settings()) == pytest.approx(dnsmos.run(samples, RATE)["p808_mos"], abs=0.005)


def test_the_mel_filters_are_those_that_ge2e_was_trained_on():
    from librosa.filters import mel

    np.testing.assert_allclose(mel_filters(400, 40).T, mel(sr=RATE, n_fft=400, n_mels=40), atol=1e-7)


def test_noise_lowers_the_mos_and_silence_does_not():
    clean, noisy = speech(seconds=12), speech(seconds=12)
    spoil.add_noise(noisy, RATE, 0, seconds=12, level_db=-12)
    usual, spoilt, padded = (
        verdict_of(samples, None).findings.value("mos_score") for samples in (clean, noisy, np.r_[hiss(30), clean])
    )
    assert spoilt < 3.3 < 3.8 < usual
    assert padded == pytest.approx(usual, abs=0.1)


@pytest.mark.parametrize("samples", [hiss(3, level_db=-50), speech()[RATE : RATE + 1600]], ids=["room tone", "0.1 s"])
def test_a_file_without_speech_is_an_error_and_has_no_mos_or_voice(samples):
    verdict = verdict_of(samples)
    assert [(defect.kind, defect.severity) for defect in verdict.findings.defects] == [(Kind.MISSING, Severity.ERROR)]
    assert verdict.findings.value("mos_score") is None
    assert isinstance(verdict.voice, Lacking)


def test_a_single_word_is_scored():
    verdict = verdict_of(speech(seconds=1.4))
    assert 1 < verdict.findings.value("mos_score") < 5
    assert np.linalg.norm(verdict.voice.vector) == pytest.approx(1, abs=1e-3)


def test_ge2e_tells_voices_apart_and_is_not_misled_by_level_or_microphone():
    narrator, again = print_of(speech("01")), speech("02")
    duller = np.convolve(again, 0.75 ** np.arange(40) / 4, "same")
    assert cosine(narrator, print_of(again)) > 0.95
    assert cosine(narrator, print_of(duller)) > 0.93
    assert cosine(narrator, print_of(speech("03"))) < similarity_limits("ge2e")[0] - 0.05


def test_ge2e_computes_what_torch_computes_even_after_its_plain_copy_is_damaged(tmp_path):
    import torch

    weights = ge2e_weights(Settings().model_cache)
    mels = (power_spectra(speech(), 400)[100:580] @ mel_filters(400, 40)).reshape(3, 160, 40).transpose(1, 0, 2).copy()
    network = torch.nn.ModuleDict({"lstm": torch.nn.LSTM(40, 256, 3), "linear": torch.nn.Linear(256, 256)})
    network.load_state_dict({name: torch.tensor(one) for name, one in read_arrays(weights, tmp_path).items()}, False)
    wanted = network.linear(network.lstm(torch.from_numpy(mels))[1][0][-1]).relu().detach().numpy()
    (copy,) = tmp_path.glob("*/*.npz")
    for kept in (copy.read_bytes(), copy.read_bytes()[:-1000], b""):
        copy.write_bytes(kept)
        found = Ge2eEncoder(weights, tmp_path)._network(mels)[0][0]
        assert (unit(found) * unit(wanted)).sum(axis=1).min() > 0.995


def test_a_clip_without_speech_has_no_voice_print():
    with pytest.raises(AudioError, match="no speech"):
        print_of(hiss(3))


@pytest.mark.parametrize("stride", [1, 3], ids=["every window", "as sparsely as ECAPA"])
def test_a_sentence_in_another_voice_is_one_defect(monkeypatch, stride):
    monkeypatch.setattr(load_voice_encoder("ge2e", Settings()), "stride", stride)
    first, second = speech("01")[:-RATE], speech("02") * 2
    assert verdict_of(np.r_[first, second]).findings.defects == ()
    intruder = speech("03", seconds=6.4) * np.minimum(1, np.linspace(30, 0, 102_400))
    (defect,) = verdict_of(np.r_[first, intruder, second]).findings.defects
    assert (defect.kind, defect.severity) == (Kind.VOICE_CHANGE, Severity.ERROR)
    assert (defect.start_s, defect.end_s) == pytest.approx((35.2, 40.6), abs=2)


def test_a_speechbrain_folder_is_chosen_without_a_notice(small_ecapa):
    assert choose_voice_model(Settings(speaker={"model": small_ecapa})) == (small_ecapa, None)


def test_loading_speechbrain_leaves_the_callers_modules_safe_to_walk(small_ecapa):
    load_voice_encoder(str(small_ecapa), Settings())
    assert __file__ in [getattr(module, "__file__", None) for module in list(sys.modules.values())]


def test_a_speechbrain_model_embeds_at_most_half_of_a_block(small_ecapa):
    _, (block, *_) = prepared_with_blocks(speech())
    sparse, dense = (score_block(block, Settings(), model)["voice"]["spans"] for model in (small_ecapa, "ge2e"))
    assert len(dense) // 3 <= len(sparse) <= len(dense) / 2


@pytest.mark.parametrize("damage", ["absent", "weights"])
def test_a_voice_model_that_will_not_load_is_one_line_with_the_remedy(tmp_path, damage):
    if damage == "weights":
        (save_ecapa(tmp_path / "model") / "embedding_model.ckpt").write_bytes(b"half a file")
    with pytest.raises(ModelError, match=r"^the voice encoder .*model won't load: \D.*speaker\.model.*$"):
        choose_voice_model(Settings(speaker={"model": str(tmp_path / "model")}))


def test_without_the_hub_auto_falls_back_to_ge2e_with_a_notice_and_without_librosa(tmp_path):
    script = (
        "import sys; from prooflisten.scoring.voice import *; from prooflisten.settings import Settings;"
        "print(*choose_voice_model(Settings()), 'librosa' in sys.modules, sep='|')"
    )
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    output = subprocess.run([sys.executable, "-c", script], env=offline, capture_output=True, text=True, check=True)
    name, notice, librosa = output.stdout.strip().split("|")
    assert (name, librosa) == ("ge2e", "False")
    assert "GE2E" in notice

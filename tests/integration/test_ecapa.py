"""The voice encoder against SpeechBrain's own interface to the same folder."""

import numpy as np
import pytest

from prooflisten.scoring.voice import load_voice_encoder
from prooflisten.scoring.voice_ecapa import disarm_lazy_modules
from prooflisten.scoring.voice_ecapa_graph import has_published_layout
from prooflisten.scoring.voice_encoder import LEVEL_DB, unit
from prooflisten.settings import Settings
from tests.support.ecapa import save_ecapa
from tests.support.sounds import speech

WINDOW = 25_600


def fitted_to(windows, folder):
    """Gives each layer a normalisation of its own, as training does. Without it, all vectors are nearly the same."""
    import torch
    from speechbrain.inference.classifiers import EncoderClassifier

    disarm_lazy_modules()
    model = EncoderClassifier.from_hparams(str(folder), overrides={"pretrained_path": str(folder)})
    network = model.mods.embedding_model
    random = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for norm in (part for part in network.modules() if isinstance(part, torch.nn.BatchNorm1d)):
            norm.momentum = None
            norm.weight.uniform_(0.5, 1.5, generator=random)
            norm.bias.uniform_(-0.5, 0.5, generator=random)
        network.train()
        model.encode_batch(torch.from_numpy(windows))
    torch.save(network.eval().state_dict(), folder / "embedding_model.ckpt")
    return model


@pytest.mark.parametrize(
    ("recipe", "runs_in_onnx"),
    [
        pytest.param({"real_size": True}, True, id="as published"),
        pytest.param({"option": "res2net_scale: 4"}, True, id="of other sizes"),
        pytest.param({"option": "global_context: False"}, False, id="without context"),
        pytest.param({"option": "groups: [1, 2, 2, 2, 1]"}, False, id="grouped"),
        pytest.param({"option": "activation: !name:torch.nn.GELU"}, False, id="another activation"),
    ],
)
def test_the_vectors_are_speechbrains(tmp_path, recipe, runs_in_onnx):
    import torch

    windows = speech()[: 7 * WINDOW].reshape(7, WINDOW)
    windows = windows * (10 ** (LEVEL_DB / 20) / windows.std(axis=1, keepdims=True))
    theirs = fitted_to(windows, save_ecapa(tmp_path, **recipe))
    wanted = unit(theirs.encode_batch(torch.from_numpy(windows))[:, 0].numpy())
    assert (wanted[1:] @ wanted[0]).max() < 0.9
    assert has_published_layout(theirs.mods.embedding_model) == runs_in_onnx

    ours = load_voice_encoder(str(tmp_path), Settings(device="cpu", threads=2))
    np.testing.assert_allclose(ours.embed_windows(windows), wanted, atol=1e-4)
    np.testing.assert_allclose(ours.embed_windows(windows[:1]), wanted[:1], atol=1e-4)

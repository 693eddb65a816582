"""SpeechBrain's speaker encoders, of which ECAPA-TDNN is the default."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from prooflisten.audio.block import Samples
from prooflisten.models.device import torch_device
from prooflisten.models.sources import FolderSource, find_source, reach_hub
from prooflisten.models.threads import thread_count, threads_side_by_side
from prooflisten.scoring.voice_encoder import VoiceEncoder

ECAPA = "speechbrain/spkrec-ecapa-voxceleb"
RECIPE, WEIGHTS = "hyperparams.yaml", "embedding_model.ckpt"
_WINDOWS_AT_ONCE = 3  # more are no faster on a CPU, and ONNX Runtime would keep their memory


def speechbrain_folder(model: str, cache: Path) -> Path:
    """The folder itself, or the hub's files. Those already downloaded need no network."""
    source = find_source(model, RECIPE)
    if isinstance(source, FolderSource):
        if not (source.folder / RECIPE).is_file():
            raise FileNotFoundError(f"there is no {source.folder / RECIPE}")
        return source.folder
    if recipe := source.downloaded(RECIPE):
        names = [RECIPE, WEIGHTS, *_files_named_in(recipe)]
        if all(map(source.downloaded, names)):  # else the download was interrupted
            return source.fetch(names, cache)
    reach_hub(source.repository, source.commit, RECIPE)
    return source.fetch(["*.yaml", "*.ckpt", "*.txt"], cache)


def _files_named_in(recipe: Path) -> list[str]:
    return [line.rpartition(">/")[2].strip() for line in recipe.read_text("utf-8").splitlines() if "path>/" in line]


def disarm_lazy_modules() -> None:
    """SpeechBrain leaves stand-ins in sys.modules that raise ImportError at whoever asks for their `__file__`."""
    from speechbrain.utils.importutils import LazyModule

    for module in list(sys.modules.values()):
        if isinstance(module, LazyModule):
            vars(module).setdefault("__file__", None)


class SpeechBrainEncoder(VoiceEncoder):
    # Its cosines run far lower than GE2E's: SpeechBrain itself takes 0.25 for "the same speaker".
    limits = (0.45, 0.55)
    stranger = 0.30
    stride = 3

    def __init__(self, name: str, folder: Path, device: str, threads: int | None) -> None:
        from speechbrain.inference.classifiers import EncoderClassifier

        from prooflisten.scoring.voice_ecapa_graph import has_published_layout

        disarm_lazy_modules()
        chosen = torch_device(device)
        model = EncoderClassifier.from_hparams(
            source=str(folder),
            overrides={"pretrained_path": str(folder)},  # the recipe names the hub, even in a folder of one's own
            overrides_must_match=False,
            run_opts={"device": "cuda:0" if chosen == "cuda" else chosen},
        )
        self.name, self._threads = name, thread_count(threads)
        self._network: Callable[[Any], Any] = model.encode_batch
        if chosen == "cpu" and has_published_layout(model.mods.embedding_model):
            self._network = _in_onnx(model.mods, threads_side_by_side(self._threads))

    def _encode(self, windows: Samples) -> Samples:
        import torch

        torch.set_num_threads(self._threads)
        with torch.inference_mode():
            vectors: Samples = self._network(torch.from_numpy(windows))[:, 0].cpu().numpy()
        return vectors


def _in_onnx(modules: Any, threads: int) -> Callable[[Any], Any]:
    """SpeechBrain's `encode_batch`, in under half of its processor time. The features are still the recipe's."""
    import torch

    from prooflisten.models.networks.onnx_session import Session
    from prooflisten.scoring.voice_ecapa_graph import ecapa_graph

    session = Session(ecapa_graph(modules.embedding_model), threads)
    compute_features, normalise = modules.compute_features, modules.mean_var_norm

    def encode_batch(windows: Any) -> Any:
        features = normalise(compute_features(windows.float()), torch.ones(len(windows)))
        vectors = [session(group.contiguous().numpy())[0] for group in features.split(_WINDOWS_AT_ONCE)]
        return torch.from_numpy(np.concatenate(vectors))

    return encode_batch

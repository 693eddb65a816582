"""SpeechBrain's speaker encoders, of which ECAPA-TDNN is the default."""

import sys
from pathlib import Path

from prooflisten.audio.block import Samples
from prooflisten.models.device import torch_device
from prooflisten.models.sources import FolderSource, find_source, reach_hub
from prooflisten.models.threads import thread_count
from prooflisten.scoring.voice_encoder import VoiceEncoder

ECAPA = "speechbrain/spkrec-ecapa-voxceleb"
RECIPE, WEIGHTS = "hyperparams.yaml", "embedding_model.ckpt"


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

        disarm_lazy_modules()
        self.name, self._threads = name, thread_count(threads)
        chosen = torch_device(device)
        self._model = EncoderClassifier.from_hparams(
            source=str(folder),
            overrides={"pretrained_path": str(folder)},  # the recipe names the hub, even in a folder of one's own
            overrides_must_match=False,
            run_opts={"device": "cuda:0" if chosen == "cuda" else chosen},
        )

    def _encode(self, windows: Samples) -> Samples:
        import torch

        torch.set_num_threads(self._threads)
        with torch.inference_mode():
            vectors: Samples = self._model.encode_batch(torch.from_numpy(windows))[:, 0].cpu().numpy()
        return vectors

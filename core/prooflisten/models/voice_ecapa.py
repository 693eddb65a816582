"""SpeechBrain's speaker encoders, of which ECAPA-TDNN is the default."""

import sys
from pathlib import Path

from prooflisten.audio.block import Samples
from prooflisten.models.voice_encoder import VoiceEncoder, torch_device

ECAPA = "speechbrain/spkrec-ecapa-voxceleb"
RECIPE, WEIGHTS = "hyperparams.yaml", "embedding_model.ckpt"
HUB_TIMEOUT_S = 5


def speechbrain_folder(model: str) -> Path:
    """The folder itself, or the hub's files. Those already downloaded need no network."""
    folder = Path(model).expanduser()
    if folder.is_dir() or folder.is_absolute() or model.startswith("."):
        if not (folder / RECIPE).is_file():
            raise FileNotFoundError(f"there is no {folder / RECIPE}")
        return folder

    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download, try_to_load_from_cache

    recipe, weights = (try_to_load_from_cache(model, name) for name in (RECIPE, WEIGHTS))
    if isinstance(recipe, str) and isinstance(weights, str) and _complete(Path(recipe)):
        return Path(recipe).parent
    get_hf_file_metadata(hf_hub_url(model, RECIPE), timeout=HUB_TIMEOUT_S)  # fails fast, where a download would retry
    return Path(snapshot_download(model, allow_patterns=["*.yaml", "*.ckpt", "*.txt"]))


def _complete(recipe: Path) -> bool:
    """Whether an interrupted download left out none of the files that the recipe names."""
    names = [line.rpartition(">/")[2].strip() for line in recipe.read_text("utf-8").splitlines() if "path>/" in line]
    return all((recipe.parent / name).is_file() for name in names)


def disarm_lazy_modules() -> None:
    """SpeechBrain leaves stand-ins in sys.modules that raise ImportError at whoever asks for their `__file__`."""
    from speechbrain.utils.importutils import LazyModule

    for module in list(sys.modules.values()):
        if isinstance(module, LazyModule):
            vars(module).setdefault("__file__", None)


class SpeechBrainEncoder(VoiceEncoder):
    # Its cosines run far lower than GE2E's: SpeechBrain itself takes 0.25 for "the same speaker".
    limits = (0.45, 0.55)
    stride = 3

    def __init__(self, name: str, device: str, threads: int | None) -> None:
        folder = str(speechbrain_folder(name))
        from speechbrain.inference.classifiers import EncoderClassifier

        from prooflisten.models.torch_layers import Arithmetic
        from prooflisten.models.voice_ecapa_network import EcapaNetwork, is_plain_ecapa

        disarm_lazy_modules()
        self.name, self.threads = name, threads
        chosen = torch_device(device)
        self._model = EncoderClassifier.from_hparams(
            source=folder,
            overrides={"pretrained_path": folder},  # the recipe names the hub, even in a folder of one's own
            overrides_must_match=False,
            run_opts={"device": "cuda:0" if chosen == "cuda" else chosen},
        )
        self._network = self._model.mods.embedding_model
        if chosen == "cpu" and is_plain_ecapa(self._network):
            self._network = EcapaNetwork(self._network, Arithmetic.for_weights(chosen))

    def _encode(self, windows: Samples) -> Samples:
        import torch

        parts, device = self._model.mods, self._model.device
        with torch.inference_mode():
            lengths = torch.ones(len(windows), device=device)
            features = parts.mean_var_norm(parts.compute_features(torch.from_numpy(windows).to(device)), lengths)
            vectors: Samples = self._network(features)[:, 0].cpu().numpy()
        return vectors

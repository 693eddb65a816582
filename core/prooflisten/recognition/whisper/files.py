"""Finds a Whisper model in CTranslate2's format, converting it once if need be."""

import logging
import shutil
from pathlib import Path

from filelock import FileLock

from prooflisten.hashing import key_of
from prooflisten.models.digests import folder_digest
from prooflisten.models.failures import writing_to
from prooflisten.models.sources import FolderSource, HubSource, find_source
from prooflisten.models.threads import LOADING

log = logging.getLogger("prooflisten")

_TOKENIZER = "tokenizer.json"
_SEAL = ".digest"  # of the other files, as they were converted
_PATTERNS = ("*.json", "*.txt", "model.bin", "model.safetensors", "model-*.safetensors")


def whisper_source(model: str, *, ask_hub: bool = True) -> FolderSource | HubSource:
    """For a folder, a hub id, or one of faster-whisper's short names, such as large-v3."""
    if "/" not in model and not Path(model).expanduser().is_dir():
        with LOADING:
            from faster_whisper.utils import _MODELS  # its public way to resolve a name downloads the weights

        model = _MODELS.get(model.lower(), model)
    return find_source(model, ask_hub=ask_hub)


def whisper_folder(model: str, cache: Path) -> Path:
    """A folder that CTranslate2 can load, for a model in either format."""
    source = whisper_source(model)
    if isinstance(source, FolderSource) and (source.folder / "model.bin").is_file():
        return source.folder
    target = cache.expanduser() / "whisper" / f"{source.label}-{key_of(source.content_key(cache))[:12]}"
    if _is_intact(target, cache):
        return target

    with writing_to(cache):
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{target}.lock").acquire()
    with lock:
        if not _is_intact(target, cache):
            if target.exists():
                log.warning("%s in the model cache is damaged, so it is made again", target)
            original = source.fetch(_PATTERNS, cache)
            draft = Path(f"{target}.partial")  # renamed into place, so that a kill leaves no half model
            for leftover in (draft, target):
                shutil.rmtree(leftover, ignore_errors=True)
            with writing_to(cache):
                _convert(original, draft)
                (draft / _SEAL).write_text(folder_digest(draft, cache))
                draft.rename(target)
    return target


def _is_intact(folder: Path, cache: Path) -> bool:
    try:
        return (folder / _SEAL).read_bytes() == folder_digest(folder, cache).encode()
    except OSError:
        return False


def _convert(source: Path, target: Path) -> None:
    if (source / "model.bin").is_file():
        shutil.copytree(source, target)
        return
    if not (source / "config.json").is_file():
        raise FileNotFoundError(f"{source} holds no Whisper model")

    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    TransformersConverter(str(source)).convert(str(target), quantization="int8")
    if (source / _TOKENIZER).is_file():
        shutil.copyfile(source / _TOKENIZER, target / _TOKENIZER)
    else:
        AutoTokenizer.from_pretrained(source).backend_tokenizer.save(str(target / _TOKENIZER))

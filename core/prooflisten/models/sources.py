"""Where a model comes from: a folder, or one commit of a repository on the Hugging Face hub."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from prooflisten.errors import one_line
from prooflisten.models.digests import file_digest, folder_digest
from prooflisten.models.failures import ModelFilesError

# So that every host runs the same weights, whatever their publishers upload later.
PINNED = {
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "facebook/wav2vec2-base-960h": "22aad52d435eb6dbaf354bdad9b0da84ce7d6156",
    "speechbrain/spkrec-ecapa-voxceleb": "0f99f2d0ebe89ac095bcc5903c4dd8f72b367286",
}
HUB_TIMEOUT_S = 5


@dataclass(frozen=True)
class FolderSource:
    folder: Path

    @property
    def label(self) -> str:
        return self.folder.name

    def content_key(self, cache: Path) -> str:
        return folder_digest(self.folder, cache)

    def fetch(self, patterns: Sequence[str], cache: Path) -> Path:
        return self.folder


@dataclass(frozen=True)
class HubSource:
    repository: str
    commit: str

    @property
    def label(self) -> str:
        return self.repository.rpartition("/")[2]

    def content_key(self, cache: Path) -> str:
        """A commit is a hash of its files, so none has to be downloaded."""
        return f"{self.repository}@{self.commit}"

    def downloaded(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(self.repository, name, revision=self.commit)
        return Path(path) if isinstance(path, str) else None

    def fetch(self, patterns: Sequence[str], cache: Path) -> Path:
        """The folder with the files that match. Those named in full and already downloaded need no network."""
        files = [file for name in patterns if (file := self.downloaded(name))]
        if len(files) == len(patterns):
            folder = files[0].parent
        else:
            from huggingface_hub import snapshot_download  # with its HTTP client, half a second

            with _asking_the_hub():
                folder = Path(snapshot_download(self.repository, revision=self.commit, allow_patterns=list(patterns)))
        for file in (file for pattern in patterns for file in folder.glob(pattern)):
            if not _is_intact(file, cache):
                raise ModelFilesError(
                    f"the download of {file.name} is damaged; delete {folder.parents[1]}, and it is fetched again"
                )
        return folder


def find_source(model: str, first_file: str = "config.json", *, ask_hub: bool = True) -> FolderSource | HubSource:
    """For a folder, a hub id, or `id@revision`. An id with no pin stays at the commit that was last downloaded."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return FolderSource(folder)
    if folder.is_absolute() or model.startswith("."):
        raise FileNotFoundError(f"there is no folder {folder}")
    repository, _, revision = model.partition("@")
    revision = revision or PINNED.get(repository.lower(), "main")
    if re.fullmatch(r"[0-9a-f]{40}", revision):
        return HubSource(repository, revision)

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _asking_the_hub():  # it refuses a name that cannot be an id
        file = try_to_load_from_cache(repository, first_file, revision=revision)
    if not isinstance(file, str):
        if not ask_hub:
            raise ModelFilesError("it has not been downloaded")
        reach_hub(repository, revision, first_file)
        with _asking_the_hub():
            file = hf_hub_download(repository, first_file, revision=revision)
    return HubSource(repository, Path(file).parent.name)


def reach_hub(repository: str, revision: str, name: str) -> None:
    """Fails fast, where a download would retry."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    with _asking_the_hub():
        get_hf_file_metadata(hf_hub_url(repository, name, revision=revision), timeout=HUB_TIMEOUT_S)


@contextmanager
def _asking_the_hub() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client passes on the errors of whichever HTTP library it uses
        raise ModelFilesError(
            f"it cannot be downloaded ({one_line(error).rstrip('.')}); "
            "check its name, the network and the disk, or name a folder that holds it"
        ) from error


def _is_intact(file: Path, cache: Path) -> bool:
    """The hub's cache links to each large file under its SHA-256."""
    if file.is_symlink() and re.fullmatch(r"[0-9a-f]{64}", digest := file.readlink().name):
        return file_digest(file, cache) == digest
    if file.suffix == ".json":
        try:
            json.loads(file.read_bytes())
        except ValueError:
            return False
    return True

"""A stand-in for the Hugging Face hub, with a download cache of its own in the real layout."""

import hashlib
from pathlib import Path

import huggingface_hub.constants


class Hub:
    """Serves one folder as every repository, while `is_up`."""

    def __init__(self, monkeypatch, cache, folder):
        self.cache, self.folder, self.is_up, self.revisions_asked = cache, Path(folder), True, []
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", self._answer)
        monkeypatch.setattr(huggingface_hub, "snapshot_download", self._download)

    def _answer(self, *_, **__):
        if not self.is_up:
            raise ConnectionError("the hub is down")

    def _download(self, repository, *, revision="main", **_):
        self._answer()
        self.revisions_asked.append(revision)
        root = self.cache / f"models--{repository.replace('/', '--')}"
        snapshot = root / "snapshots" / revision
        for folder in (snapshot, root / "blobs"):
            folder.mkdir(parents=True, exist_ok=True)
        for file in self.folder.iterdir():
            if not (snapshot / file.name).exists():
                blob = root / "blobs" / hashlib.sha256(file.read_bytes()).hexdigest()
                blob.write_bytes(file.read_bytes())
                (snapshot / file.name).symlink_to(blob)
        return str(snapshot)

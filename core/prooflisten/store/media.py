"""The media store: submitted and made audio, manifests, excerpts for reports, and the blocks of running batches."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import fsspec
import numpy as np
from fsspec.implementations.local import LocalFileSystem, make_path_posix

from prooflisten.atomic import sync_folder, write_atomically
from prooflisten.audio.block import Samples
from prooflisten.audio.source import AudioFile, RemoteFile
from prooflisten.errors import (
    AudioError,
    LostMediaError,
    MissingAudioError,
    ProoflistenError,
    StorageError,
    UnwritableError,
    UsageError,
    one_line,
)
from prooflisten.hashing import key_of_file
from prooflisten.store.tables import Take

FULL_SCALE = 32768
COPIED_AT_ONCE = 1 << 20
_NAME = re.compile(r"[0-9a-z]+(/[0-9a-z]+)?")  # no row can lead out of its folder


class Folder(StrEnum):
    AUDIO = "audio"  # by key; also covers
    EXCERPTS = "excerpts"  # a folder for each audio key
    MANIFESTS = "manifests"  # by a batch's token
    BLOCKS = "blocks"  # a folder for each batch's token


def stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


class MediaStore:
    def __init__(self, url: str) -> None:
        """`url` is an fsspec URL or a folder. In a folder's name, `::` is only text."""
        try:
            # Other hosts write here too, so a remembered listing would be wrong; so would a remembered endpoint.
            self._files, self._root = (
                fsspec.url_to_fs(url, use_listings_cache=False, skip_instance_cache=True)
                if "://" in url
                else (LocalFileSystem(), make_path_posix(url).rstrip("/"))
            )
        except (ImportError, ValueError) as error:
            raise UsageError(f"setting media_url: {one_line(error)}; for S3, install the extra `s3`") from error
        self._is_local = isinstance(self._files, LocalFileSystem)
        self.name: str = self._files.unstrip_protocol(self._root).removeprefix("file://")

    def put_audio(self, key: str, source: Path) -> None:
        """`key` is the file's SHA-256. Raises AudioError, and stores nothing, if that is no longer so."""
        if self.size_of_audio(key) is not None:
            return
        digest = hashlib.sha256()
        with self._create(self._audio(key)) as copy:
            for piece in _pieces(source):
                digest.update(piece)
                copy.write(piece)
            if digest.hexdigest() != key:
                raise AudioError(f"{source}: changed while it was being submitted; submit it again once it is saved")

    def adopt_audio(self, key: str, source: Path) -> None:
        """As `put_audio`, for a file that nobody will write to again. On the same disk it is not copied."""
        if self._is_local and self.size_of_audio(key) is None:
            with suppress(OSError), source.open("r+b") as file:
                os.fsync(file.fileno())
                (stored := Path(self._audio(key))).parent.mkdir(parents=True, exist_ok=True)
                stored.hardlink_to(source)
        self.put_audio(key, source)

    def settle_audio(self) -> None:
        """The audio that was stored so far then outlasts a power cut."""
        if self._is_local:
            with suppress(OSError):  # some network disks cannot, and there may be none yet
                sync_folder(Path(self._root, Folder.AUDIO))

    def size_of_audio(self, key: str) -> int | None:
        """None if it is not there."""
        with self._explained(), suppress(FileNotFoundError):
            return int(self._files.size(self._audio(key)))
        return None

    def holds_audio(self) -> bool:
        with self._explained():
            return bool(self._files.exists(f"{self._root}/audio"))

    @contextmanager
    def audio(self, key: str) -> Iterator[Path]:
        """Stored audio as a local file; from a remote store, a temporary copy."""
        if self._is_local:
            with self._explained(), self._expected("the submitted audio", "submit it again"):
                self._files.info(self._audio(key))
            yield Path(self._audio(key))
            return
        with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
            with self._explained(), self._expected("the submitted audio", "submit it again"):
                self._files.get_file(self._audio(key), str(Path(folder, key)))
            yield Path(folder, key)

    @contextmanager
    def audio_of(self, take: Take) -> Iterator[Path]:
        """A take's audio as a local file: from the store, or where it was submitted if that is unchanged.

        A file that changes within the block raises at its end, so keep nothing that was read until then.
        """
        if take.audio_in_store and take.audio_key:
            with self.audio(take.audio_key) as path:
                yield path
            return
        _require_unchanged(take)
        try:
            yield Path(take.audio_path)
        except Exception:
            _require_unchanged(take)  # if it has changed, that is why it could not be read
            raise
        _require_unchanged(take)

    @contextmanager
    def audio_in_place(self, take: Take) -> Iterator[AudioFile]:
        """Like `audio_of`, but a remote store sends only the parts that are read."""
        if self._is_local or not (take.audio_in_store and take.audio_key):
            with self.audio_of(take) as path:
                yield path
            return
        address = self._audio(take.audio_key)
        with self._explained(), self._expected("the submitted audio", "submit it again"):
            yield RemoteFile(address, lambda: self._files.open(address, "rb", block_size=COPIED_AT_ONCE))

    def put_excerpt(self, key: str, sound: bytes) -> None:
        """`key` starts with that of its audio, and a slash."""
        with self.create(Folder.EXCERPTS, key) as file:
            file.write(sound)

    def excerpt(self, key: str) -> bytes | None:
        without_folder = key.rpartition("/")[2]  # as the first release filed them
        return self._content(Folder.EXCERPTS, key) or self._content(Folder.EXCERPTS, without_folder)

    def put_manifest(self, token: str, lines: bytes) -> None:
        """A batch's, so that its lines can be listed again whatever becomes of the file."""
        with self.create(Folder.MANIFESTS, token) as file:
            file.write(lines)

    def manifest(self, token: str) -> bytes | None:
        return self._content(Folder.MANIFESTS, token)

    def put_origin(self, key: str, folder: str) -> None:
        """Where the paths start in an exported list of lines. `key` is the list's SHA-256."""
        with self._create(f"{self._root}/origins/{key}") as file:
            file.write(os.fsencode(folder))

    def origin_of(self, manifest: Path) -> Path | None:
        with suppress(OSError):  # reading it as a manifest will say why
            folder = self._content("origins", key_of_file(manifest))
            return Path(os.fsdecode(folder)) if folder else None
        return None

    def put_block(self, token: str, take_id: int, index: int, samples: Samples) -> None:
        pcm = np.clip(np.rint(samples * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype("<i2")
        with self._create(f"{self._blocks(token)}/{take_id}/{index}.pcm") as file:
            file.write(pcm.tobytes())

    def block(self, token: str, take_id: int, index: int) -> Samples:
        with self._explained(), self._expected(f"block {index}", "retry the batch"):
            pcm = self._files.cat_file(f"{self._blocks(token)}/{take_id}/{index}.pcm")
        return np.frombuffer(pcm, "<i2", len(pcm) // 2).astype(np.float32) / np.float32(FULL_SCALE)

    def remove_blocks(self, token: str, take_id: int | None = None) -> None:
        """Remove one take's blocks, or the whole batch's."""
        self.remove(Folder.BLOCKS, token if take_id is None else f"{token}/{take_id}")

    def create(self, folder: Folder, name: str) -> AbstractContextManager[BinaryIO]:
        return self._create(self._path(folder, name))

    def remove(self, folder: Folder, name: str) -> None:
        path = self._path(folder, name)
        with self._explained(), suppress(FileNotFoundError):
            if not self._is_local:
                self._files.rm(path, recursive=True)
            elif folder in (Folder.BLOCKS, Folder.EXCERPTS):
                # fsspec would read brackets in the path as a pattern. Another step may be removing part of it.
                shutil.rmtree(path, ignore_errors=True)
            else:
                Path(path).unlink()

    def sizes(self, folder: Folder) -> dict[str, int]:
        """In bytes, of each whole file below the folder, by its path from there."""
        top = f"{self._root}/{folder}"
        with self._explained():
            found = self._files.find(top, detail=True)
        sizes = {path.removeprefix(f"{top}/"): int(about["size"]) for path, about in found.items()}
        return {name: size for name, size in sizes.items() if not name.endswith(".partial")}

    def probe(self) -> None:
        """Prove that the store can be written."""
        token = uuid4().hex
        self.put_block(token, 0, 0, np.zeros(1, np.float32))
        self.remove_blocks(token)

    def _content(self, folder: str, name: str) -> bytes | None:
        with self._explained(), suppress(FileNotFoundError):
            return bytes(self._files.cat_file(self._path(folder, name)))
        return None

    def _audio(self, key: str) -> str:
        return self._path(Folder.AUDIO, key)

    def _blocks(self, token: str) -> str:
        return self._path(Folder.BLOCKS, token)

    def _path(self, folder: str, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise LostMediaError(f"media store {self.name}: nothing can be named {name!r}; check the book again")
        return f"{self._root}/{folder}/{name}"

    @contextmanager
    def _create(self, path: str) -> Iterator[BinaryIO]:
        """A file that appears whole or not at all."""
        with self._explained(UnwritableError):
            if self._is_local:
                with write_atomically(Path(path)) as file:
                    yield file
                return
            upload = self._files.open(path, "wb", autocommit=False)
            try:
                with upload:
                    yield upload
            except AudioError:
                upload.discard()  # or the parts sent so far would be kept, and paid for
                raise
            upload.commit()

    @contextmanager
    def _expected(self, what: str, remedy: str) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            raise LostMediaError(f"media store {self.name}: {what} is not there; {remedy}") from error

    @contextmanager
    def _explained(self, kind: type[StorageError] = StorageError) -> Iterator[None]:
        try:
            yield
        except ProoflistenError:
            raise
        except Exception as error:  # each fsspec backend raises its own client's errors
            raise kind(
                f"media store {self.name}: {one_line(error)}; put that right and run the command again"
            ) from error


def _pieces(source: Path) -> Iterator[bytes]:
    try:
        with source.open("rb") as file:
            while piece := file.read(COPIED_AT_ONCE):
                yield piece
    except OSError as error:
        raise AudioError(f"{source}: cannot be read ({error.strerror}); check the file") from error


def _require_unchanged(take: Take) -> None:
    path = Path(take.audio_path)
    with suppress(OSError):
        status = path.stat()
        # A modification time can be set back, as `cp -p` does. That leaves a later change time, and the bytes decide.
        if stamp(path) == take.audio_stamp and (
            status.st_ctime_ns == status.st_mtime_ns or _key_at(path, status.st_ctime_ns) == take.audio_key
        ):
            return
    raise MissingAudioError(f"{take.chapter.file} was moved or changed after it was submitted: check it again")


@lru_cache(maxsize=1024)  # an M4B is hashed once, not for each of its chapters
def _key_at(path: Path, _changed_ns: int) -> str:
    return key_of_file(path)

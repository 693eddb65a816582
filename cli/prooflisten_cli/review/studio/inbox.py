"""Files that arrive in pieces, and wait on disk until a batch takes them.

A file only grows. Each piece adds a **seal**, the SHA-256 of the seal before it and the piece, and is taken only from
a sender who names the seal before it. So whoever has the last seal has sent, or compared, every byte.
"""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import HTTPException
from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, Field

from prooflisten.atomic import sync_folder
from prooflisten.errors import UnwritableError
from prooflisten.hashing import key_of
from prooflisten.inputs.uploaded import LONGEST_NAME

PIECE_BYTES = 2 << 20
SEAL_BYTES = 32

Seal = Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")]  # empty before the first piece


class Incoming(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    size: Annotated[int, Field(ge=0)]
    namesakes: Annotated[int, Field(ge=0)] = 0  # other files of this name and size that its sender has found here
    seal: Seal = ""  # of as much as its sender knows to be here

    @property
    def key(self) -> str:
        return key_of(self.name, self.size, self.namesakes)


class Arrived(BaseModel):
    size: int
    seal: Seal


class Inbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def arrived(self, incoming: Incoming) -> Arrived:
        """Asking counts as use, so the first files of a long upload are not cleared before the last arrives."""
        content, seals = self._paths(incoming.key)
        with suppress(FileNotFoundError), seals.open("rb") as file:
            os.utime(content)
            count = file.seek(0, os.SEEK_END) // SEAL_BYTES
            size = min(count * PIECE_BYTES, incoming.size)
            if count and content.stat().st_size >= size:
                file.seek((count - 1) * SEAL_BYTES)
                return Arrived(size=size, seal=file.read(SEAL_BYTES).hex())
        return Arrived(size=0, seal="")

    def append(self, incoming: Incoming, piece: bytes) -> Arrived:
        """The piece is on the disk before its seal, and both before this returns."""
        content, seals = self._paths(incoming.key)
        try:
            with self._lock(incoming.key):
                before = self.arrived(incoming)
                if before.seal != incoming.seal or _is_whole(incoming, before):
                    raise HTTPException(409, f"{incoming.name} has grown or gone: ask how much of it is here")
                if len(piece) != (due := min(PIECE_BYTES, incoming.size - before.size)):
                    raise HTTPException(400, f"the next piece of {incoming.name} has {due} bytes, not {len(piece)}")
                seal = hashlib.sha256(bytes.fromhex(before.seal) + piece).digest()
                if not before.seal:
                    self._remove(incoming.key)  # a file that was left here may be linked into the media store
                _write_at(content, before.size, piece)
                _write_at(seals, before.size // PIECE_BYTES * SEAL_BYTES, seal)
                if not before.seal:
                    sync_folder(self.folder)
        except OSError as error:
            raise UnwritableError(f"{self.folder}: {error.strerror}; put that right and try again") from error
        return Arrived(size=before.size + len(piece), seal=seal.hex())

    def whole(self, incoming: Incoming) -> Path:
        arrived = self.arrived(incoming)
        if arrived.seal != incoming.seal or not _is_whole(incoming, arrived):
            raise HTTPException(409, f"{incoming.name} is not here in full: upload it again")
        return self._paths(incoming.key)[0]

    def remove(self, files: Iterable[Incoming]) -> None:
        for incoming in files:
            with self._lock(incoming.key):
                if self.arrived(incoming).seal == incoming.seal:
                    self._remove(incoming.key)

    def clear_abandoned(self, kept_s: float) -> None:
        for content in self.folder.glob("*.bytes"):
            with self._lock(content.stem), suppress(FileNotFoundError):
                if content.stat().st_mtime < time.time() - kept_s:
                    self._remove(content.stem)

    def turn_of(self, book: str) -> BaseFileLock:
        """Held while a book takes its files, so that a second press of Start finds what the first one did."""
        return FileLock(self.folder / f"book-{key_of(book)[0]}.lock")

    def _remove(self, key: str) -> None:
        for path in reversed(self._paths(key)):
            path.unlink(missing_ok=True)

    def _paths(self, key: str) -> tuple[Path, Path]:
        return self.folder / f"{key}.bytes", self.folder / f"{key}.seals"

    def _lock(self, key: str) -> BaseFileLock:
        """One of sixteen, so that no upload leaves a lock file of its own behind."""
        return FileLock(self.folder / f"{key[0]}.lock")


def _is_whole(incoming: Incoming, arrived: Arrived) -> bool:
    return bool(arrived.seal) and arrived.size == incoming.size  # an empty file has one piece too


def _write_at(path: Path, offset: int, content: bytes) -> None:
    """Whatever a crash left past the offset was never acknowledged."""
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())

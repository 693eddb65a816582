"""What a model's files hold, as hashes. A large file is read once, and again only when it has changed."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from prooflisten.atomic import write_atomically
from prooflisten.hashing import key_of, key_of_file

_SMALL_BYTES = 65_536  # as quickly read as looked up
_DIGEST_LENGTH = 64


def file_digest(file: Path, cache: Path) -> str:
    """Its SHA-256."""
    stat = file.stat()
    if stat.st_size <= _SMALL_BYTES:
        return key_of_file(file)
    # `cp -p` and rsync restore the modification time, but nothing restores the time of the last change.
    stamp = key_of(str(file.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return _noted_digest(file, cache.expanduser() / "digests" / stamp)


def folder_digest(folder: Path, cache: Path) -> str:
    """Of the files that lie directly in it, less the hidden ones."""
    files = [file for file in folder.iterdir() if file.is_file() and not file.name.startswith(".")]
    return key_of({file.name: file_digest(file, cache) for file in files})


@lru_cache(maxsize=256)
def _noted_digest(file: Path, note: Path) -> str:
    with suppress(OSError):
        if len(digest := note.read_text("ascii", errors="ignore")) == _DIGEST_LENGTH:
            return digest
    digest = key_of_file(file)
    with suppress(OSError), write_atomically(note) as noted:  # a read-only cache only costs time
        noted.write(digest.encode())
    return digest

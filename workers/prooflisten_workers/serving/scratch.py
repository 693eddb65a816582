"""Room for the server's temporary files. It lies in the home, since the system's own may be small, or be memory."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from uuid import uuid4

from filelock import BaseFileLock, FileLock, Timeout


class Scratch:
    """Each server has a folder, and holds a lock beside it. A free lock marks what a killed server left behind."""

    def __init__(self, home: Path) -> None:
        self._root = home.expanduser().resolve() / "scratch"
        self._own = self._root / uuid4().hex
        self._in_use = _lock_of(self._own)
        self._making = Lock()

    def own_folder(self) -> Path:
        """Made on first use, so that a server that only reviews writes nothing here."""
        with self._making:
            if not self._in_use.is_locked:
                self._in_use.acquire()
            self._own.mkdir(exist_ok=True)
        return self._own

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """An empty one, which is removed afterwards."""
        with tempfile.TemporaryDirectory(dir=self.own_folder(), ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def sweep(self) -> None:
        for folder in self._root.glob("*/"):
            with suppress(Timeout, OSError):
                with (lock := _lock_of(folder)).acquire(0):
                    shutil.rmtree(folder)
                Path(lock.lock_file).unlink(missing_ok=True)

    def close(self) -> None:
        self._in_use.release()
        self.sweep()


def _lock_of(folder: Path) -> BaseFileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)

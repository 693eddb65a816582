"""The real command, with one thing made to go wrong: `[*COMMAND, "send_twice", "scheduler"]`."""

import os
import resource
import signal
import sys
from pathlib import Path

# Run by its path, since the command's folder is not the repository.
COMMAND = [sys.executable, "-c", f"import runpy; runpy.run_path({__file__!r}, run_name='__main__')"]


def send_twice():
    from prooflisten_workers.cluster.broker import Broker

    send = Broker.send
    Broker.send = lambda *arguments, **keywords: [send(*arguments, **keywords) for _ in range(2)]


def spawn_processes():
    """As Celery does on macOS."""
    import billiard

    billiard.set_start_method("spawn", force=True)


def spring_traps():
    """Reading `poison*` kills the process every time, `once*` the first time; `stuck*` hangs while `stuck` exists."""
    from prooflisten_workers.steps import prepare as step

    prepare = step.prepare

    def trapped(path, settings, *, name, **keywords):
        if name.startswith("poison") or (name.startswith("once") and not Path("sprung").exists()):
            Path("sprung").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if name.startswith("stuck") and Path("stuck").exists():
            Path("sprung").touch()
            signal.pause()
        return prepare(path, settings, name=name, **keywords)

    step.prepare = trapped


def fill_disk():
    """While `full` exists, the media store takes nothing but the smallest files."""
    from prooflisten.store.media import MediaStore

    put_block = MediaStore.put_block

    def limited(media, token, take_id, index, samples):
        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000 if Path("full").exists() else soft, hard))
        try:
            put_block(media, token, take_id, index, samples)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))

    MediaStore.put_block = limited


if __name__ == "__main__":
    from prooflisten_cli.main import main

    globals()[sys.argv.pop(1)]()
    main()

"""Status 1 means that a gate failed, so nothing else may end with it."""

import os
import subprocess
import sys

import numpy as np
import pytest

from prooflisten import settings
from prooflisten_cli import main
from tests.support.cli import COMMAND


def exhaust_memory():
    np.empty(2**60, np.uint8)


def raising(error):
    def fail():
        raise error

    return fail


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        (exhaust_memory, "error: out of memory; "),
        (raising(RuntimeError("can't allocate memory\nat line 9")), "(RuntimeError: can't allocate memory)"),
        (raising(EOFError("Ran out of input")), "(EOFError: Ran out of input)"),
    ],
)
def test_a_crash_is_one_line_and_status_3(monkeypatch, capsys, fault, said):
    monkeypatch.setattr(sys, "argv", ["prooflisten", "cancel", "1"])
    monkeypatch.setattr(settings, "load_settings", fault)
    monkeypatch.setattr(main, "LIBRARY_DEFAULTS", {})

    with pytest.raises(SystemExit) as ended:
        main.main()

    assert ended.value.code == 3
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line


def test_output_that_nobody_reads_is_status_3(cli):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as closed:
        done = subprocess.run(
            [*COMMAND, "status"],
            cwd=cli.folder,
            env=cli.environment(),
            stdout=closed,
            stderr=subprocess.PIPE,
            check=False,
        )

    assert (done.returncode, done.stderr) == (3, b"")

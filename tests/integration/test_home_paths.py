import os
import sys
from contextlib import closing

import numpy as np
import pytest

from prooflisten.settings import Settings
from prooflisten_workers.steps.worker import Worker

NAMES = ["what now?", "my%20books", "a::b", "50% #1 [draft] me@home"]
if sys.platform == "linux":  # other systems refuse such a name
    NAMES.append(os.fsdecode(b"caf\xe9"))


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_everything_lands_in_the_home_whatever_its_name(tmp_path, name):
    home = tmp_path / name / "home"
    worker = Worker.connect(Settings(home=home))
    with closing(worker.database):
        worker.media.put_block("batch", 1, 0, np.zeros(8))

    assert len(worker.media.block("batch", 1, 0)) == 8
    assert (home / "prooflisten.db").is_file()
    assert (home / "media" / "blocks" / "batch" / "1" / "0.pcm").is_file()
    assert list(tmp_path.iterdir()) == [home.parent]

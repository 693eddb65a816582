import tracemalloc

import numpy as np
import soundfile

from prooflisten.audio.prepare import prepare
from prooflisten.settings import Settings
from tests.support.sounds import speech


def test_memory_does_not_grow_with_the_length_of_the_file(tmp_path):
    def peak_bytes(copies):
        soundfile.write(tmp_path / "a.flac", np.tile(speech(), copies), 16_000)
        tracemalloc.start()
        prepare(tmp_path / "a.flac", Settings(), on_block=lambda block: None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    peak_bytes(1)  # the imports
    assert peak_bytes(16) < 1.2 * peak_bytes(4)

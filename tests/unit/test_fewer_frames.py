"""Thinning the silence and merging frames, before and inside Whisper's encoder."""

import numpy as np
import pytest

from prooflisten.recognition.whisper.frames import FRAMES, Frames, with_sparse_silence


@pytest.mark.parametrize("sounding", [25, 26, 27, 28, 700, 1498, 1499, 1500])
def test_all_the_sound_is_kept_and_the_silence_is_accounted_for(sounding):
    kept, spans = with_sparse_silence(sounding)
    assert kept[:sounding].tolist() == list(range(sounding))
    assert (kept[-1], spans.sum(), spans.min()) == (FRAMES - 1, FRAMES, 1)
    assert len(kept) <= sounding + (FRAMES - sounding) / 4 + 1


def test_frames_of_one_sound_become_one_and_other_sounds_stay_apart():
    rng = np.random.default_rng(0)
    sounds, lengths = rng.standard_normal((40, 64), np.float32), rng.integers(1, 12, 40)
    rows = np.repeat(sounds, lengths, axis=0)
    rows += rng.standard_normal(rows.shape, np.float32) / 100
    frames = Frames(rows[None], np.full(len(rows), 2))
    merged = frames.merged(len(rows) * 2 // 3).merged(len(rows) // 2)
    assert len(merged.spans) == len(rows) // 2
    assert set(2 * lengths.cumsum()) <= set(merged.spans.cumsum())
    assert np.repeat(merged.rows[0], merged.spans // 2, axis=0) == pytest.approx(rows, abs=0.05)


def test_frames_that_are_all_alike_still_come_down_to_the_limit():
    row = np.arange(8, dtype=np.float32)
    merged = Frames(np.tile(row, (1, 100, 1)), np.ones(100, int)).merged(30)
    assert (len(merged.spans), merged.spans.sum()) == (30, 100)
    assert merged.rows[0] == pytest.approx(np.tile(row, (30, 1)))


def test_few_frames_are_left_as_they_are():
    frames = Frames(np.ones((1, 10, 4), np.float32), np.ones(10, int))
    assert frames.merged(10) is frames

"""Whether a step's error would have come with any other file too."""

import errno

import numpy as np

from prooflisten.audio.block import RATE, Block, Turn
from prooflisten.errors import LostMediaError, ModelError, StorageError, UnwritableError
from prooflisten.scoring.blocks import score_block
from prooflisten.settings import Settings
from prooflisten.store.step_graph import GRAPH
from prooflisten.store.tables import StepKind
from prooflisten_workers.steps.worker import Job

DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
TRIAL_S = 10


def stops_check(error: Exception) -> bool:
    """With no other host to turn to, `check` stops, and resumes once the disk or the store is put right."""
    return _is_disk_fault(error) or (isinstance(error, StorageError) and not isinstance(error, LostMediaError))


def host_needs_mending(job: Job, error: Exception) -> bool:
    """The recogniser is not judged here: a batch names its own, so only other hosts can show whose fault that is."""
    # A store that is nearly full would still take a probe.
    if isinstance(error, UnwritableError) or _is_disk_fault(error):
        return True
    recognises = GRAPH[job.step.kind].recognises
    try:
        if isinstance(error, LostMediaError):
            return not job.worker.media.holds_audio()  # as where a shared folder is not mounted
        if isinstance(error, StorageError):
            job.worker.media.probe()
        elif job.step.kind == StepKind.SCORE or (isinstance(error, ModelError) and not recognises):
            score_some_noise(job.settings, job.batch.voice_model)
    except Exception:  # whatever it is, it came with no file in hand
        return True
    return False


def _is_disk_fault(error: BaseException | None) -> bool:
    if isinstance(error, OSError) and error.errno in DISK_FAULTS:
        return True
    return error is not None and _is_disk_fault(error.__cause__)


def score_some_noise(settings: Settings, voice_model: str | None) -> None:
    """Tries the scoring models with no file in hand."""
    noise = np.random.default_rng(0).normal(0, 0.05, TRIAL_S * RATE).astype(np.float32)
    turns = (Turn(0, len(noise)),)
    block = Block(index=0, audio_s=TRIAL_S, end_s=TRIAL_S, prep_s=0, start=0, samples=noise, turns=turns)
    score_block(block, settings, voice_model)

"""Score: MOS, voice and artefacts for a run of blocks."""

from collections.abc import Callable

from sqlalchemy import update

from prooflisten.errors import ModelError
from prooflisten.scoring.blocks import score_block
from prooflisten.scoring.voice import choose_voice_model_afresh
from prooflisten.store.tables import Batch, BlockRow, Runner, Take
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.steps.keys import Keys, file_under
from prooflisten_workers.steps.worker import Job


def run_score(job: Job) -> None:
    voice_model = voice_model_of_batch(job)
    keys = Keys(job.settings)
    takes = {take.id: take for take in job.takes}
    for row in job.blocks_of_run(BlockRow.score_s.is_(None)):
        job.take_in_hand(takes[row.take_id])
        block = job.load_block(row)
        stopwatch = Stopwatch(job.worker.clock)
        score = score_block(block, job.settings, voice_model)
        results = {"score": score, "mos_score": score["mos"], "score_s": stopwatch.elapsed_s}
        key = keys.score(takes[row.take_id], voice_model)
        with job.lease.commit() as session:
            file_under(session, takes[row.take_id], Take.score_key, key)
            session.execute(update(BlockRow).filter_by(take_id=row.take_id, index=row.index).values(results))
    with job.lease.finish():
        pass


def voice_model_of_batch(job: Job, has_worked: Callable[[str], bool] = lambda name: False) -> str | None:
    """The first step to ask chooses for the whole batch. None, with a notice, if no encoder can be had."""
    with job.worker.database.read() as session:
        batch = session.get_one(Batch, job.batch.id)
    if batch.voice_model or batch.voice_notice:
        return batch.voice_model
    name: str | None
    try:
        choice = choose_voice_model_afresh(job.settings, has_worked)
        name, notice = choice.name, choice.notice
    except ModelError as error:
        if job.batch.runner == Runner.CLUSTER and job.step.attempts < job.settings.cluster.max_attempts:
            raise  # the hub may be back, or another host may have the encoder
        name, notice = None, str(error)
    with job.lease.fenced() as session:
        batch = session.get_one(Batch, job.batch.id)
        if not (batch.voice_model or batch.voice_notice):
            batch.voice_model, batch.voice_notice = name, notice
        return batch.voice_model

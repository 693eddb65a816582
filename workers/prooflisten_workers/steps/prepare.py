"""Prepare: one pass over each file of a parcel, for its meters and its blocks."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from prooflisten.audio.block import Block
from prooflisten.audio.prepare import Prepared, prepare, probe
from prooflisten.checks.aspects import WITHOUT_MODELS
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.judge import judge_chapter
from prooflisten.errors import AudioError, ModelError
from prooflisten.kinds import audio_defect
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.production.inherited import with_inherited_faults
from prooflisten.settings import Mode
from prooflisten.store.columns import utc_now
from prooflisten.store.lineage import Lineage, Parent
from prooflisten.store.results import block_row, fail_take, save_findings
from prooflisten.store.tables import BlockRow, StepKind, Take, TranscriptLine
from prooflisten_workers.steps.keys import Keys
from prooflisten_workers.steps.reuse import Wanted, borrow, find_lenders, was_scored
from prooflisten_workers.steps.runs import plan_runs
from prooflisten_workers.steps.score import voice_model_of_batch
from prooflisten_workers.steps.worker import Job


def run_prepare(job: Job) -> None:
    keys = Keys(job.settings)
    # A duration marks a take that an earlier attempt has finished.
    for take in job.one_by_one([take for take in job.takes if take.failure is None and take.duration_s is None]):
        try:
            if job.settings.mode is Mode.GENERATE:
                _probe(job, take)
            else:
                _prepare(job, take, keys)
        except AudioError as error:
            with job.lease.commit() as session:
                fail_take(session, take, audio_defect(error))
    with job.lease.finish() as session:
        plan_runs(session, job.step, job.takes)


def _probe(job: Job, take: Take) -> None:
    with job.worker.media.audio_of(take) as path:
        duration_s = probe(
            path, job.settings, span_s=take.span_s, name=take.chapter.file, may_be_silent=take.may_be_silent
        )
    with job.lease.commit() as session:
        session.execute(update(Take).where(Take.id == take.id).values(duration_s=duration_s))


def _prepare(job: Job, take: Take, keys: Keys) -> None:
    with job.worker.database.read() as session:
        parent = Lineage(session, [take.chapter_id]).parent(take) if job.settings.mode.uses_models else None
        source = parent and parent.take.prepared
    decode_key, score_key = _decode_key(job, take, keys, parent), _score_key(job, take, keys)
    wanted = Wanted(prepare_key=keys.prepare(take), decode_key=decode_key, score_key=score_key)
    with job.worker.database.read() as session:
        lenders = find_lenders(session, take, wanted, needs_blocks=job.settings.mode.uses_models)
    if lenders.whole:
        prepared, rows = Prepared.from_json(lenders.whole[0]), lenders.whole[1]
    else:
        prepared, rows = _read(job, take)
    if parent and source:
        prepared = with_inherited_faults(prepared, Prepared.from_json(source), parent.time_map)
    # All that these checks need to know of the text is whether it has any words.
    script = Script(Manuscript(""), job.settings.language) if take.may_be_silent else None
    evidence = ChapterEvidence(InMemory(prepared=prepared, script=script), job.settings, job.batch.options.rules)
    findings = judge_chapter(evidence, job.checks(WITHOUT_MODELS))
    with job.lease.commit() as session:
        _add_new_blocks(session, take, rows)
        borrow(session, take, wanted, lenders)
        results = {"duration_s": prepared.duration_s, "prepared": prepared.to_json(), "prepare_key": wanted.prepare_key}
        session.execute(update(Take).where(Take.id == take.id).values(results))
        save_findings(session, take, StepKind.PREPARE, findings)


def _decode_key(job: Job, take: Take, keys: Keys, parent: Parent | None) -> str | None:
    """A raw recording that `edit` only copied has been heard already, and more closely."""
    if not parent or parent.take.audio_key != take.audio_key:
        return keys.decode(take)
    as_raw = Keys(job.settings.model_copy(update={"raw": True})).decode(take)
    return as_raw if as_raw == parent.take.decode_key else keys.decode(take)


def _score_key(job: Job, take: Take, keys: Keys) -> str | None:
    """Only audio that was scored before needs the voice encoder chosen now. Else that would hold up the recogniser."""

    def has_scored_it(voice_model: str) -> bool:
        key = keys.score(take, voice_model)
        with job.worker.database.read() as session:
            return key is not None and was_scored(session, Take.score_key == key)

    with job.worker.database.read() as session:
        is_known = was_scored(session, Take.audio_key == take.audio_key)
    with suppress(ModelError):  # the score step will try again
        return keys.score(take, voice_model_of_batch(job, has_scored_it)) if is_known else None
    return None


def _read(job: Job, take: Take) -> tuple[Prepared, list[BlockRow]]:
    rows = []

    def keep(block: Block) -> None:
        job.stop_if_unwanted()
        job.worker.media.put_block(job.batch.token, take.id, block.index, block.samples)
        rows.append(block_row(take.id, block, utc_now()))

    with job.worker.media.audio_of(take) as path:
        on_block = keep if job.settings.mode.uses_models else None
        prepared = prepare(path, job.settings, span_s=take.span_s, name=take.chapter.file, on_block=on_block)
    finished = utc_now()
    for row in rows:
        row.ready_at = finished  # none can be decoded before the whole file is prepared
    return prepared, rows


def _add_new_blocks(session: Session, take: Take, rows: Sequence[BlockRow]) -> None:
    """Blocks that a live pass or an earlier try has stored are kept, with their results."""
    stored = dict(session.execute(select(BlockRow.index, BlockRow.layout).where(BlockRow.take_id == take.id)).all())
    kept = {row.index for row in rows if stored.get(row.index) == row.layout}
    # A recorder may still change the end of its file when it closes it.
    if outdated := stored.keys() - kept:
        for table, index in ((BlockRow, BlockRow.index), (TranscriptLine, TranscriptLine.block_index)):
            session.execute(delete(table).filter_by(take_id=take.id).where(index.in_(outdated)))
    session.add_all(row for row in rows if row.index not in kept)
    session.flush()

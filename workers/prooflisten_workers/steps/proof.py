"""Proof: joins a chapter's blocks and raises its defects. It needs no model."""

from sqlalchemy import select, update

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.pass_rule import missed_limits
from prooflisten.findings import Findings, Json
from prooflisten.proofing.listener import Hearing
from prooflisten.proofing.text import judge_text, with_sentences
from prooflisten.scoring.blocks import judge_sound
from prooflisten.store.results import SUBMISSION, save_findings
from prooflisten.store.tables import BlockRow, MeasurementRow, StepKind, Take
from prooflisten_workers.steps.worker import Job


def run_proof(job: Job) -> None:
    if job.settings.mode.uses_models:
        for take in job.one_by_one([take for take in job.takes if take.duration_s is not None]):
            _proof(job, take)
    with job.lease.finish():
        pass
    # Only now: were they removed by a worker that had lost its lease, a retry could be missing them.
    for take in job.takes:
        job.worker.media.remove_blocks(job.batch.token, take.id)


def _proof(job: Job, take: Take) -> None:
    with job.worker.database.read() as session:
        prepared = Prepared.from_json(session.scalar(select(Take.prepared).where(Take.id == take.id)) or {})
        blocks = session.execute(
            select(BlockRow.hearing, BlockRow.score).where(BlockRow.take_id == take.id).order_by(BlockRow.index)
        ).all()
        manuscript_was_unusable = session.scalar(
            select(MeasurementRow.id).filter_by(take_id=take.id, metric="wer_score", step=SUBMISSION)
        )
    # A metric whose blocks are incomplete is left out here, and the verdict marks it as failed.
    findings = Findings()
    changes: Json = {}
    if all(block.score is not None for block in blocks):
        sound = judge_sound(prepared, [block.score for block in blocks], job.settings)
        findings, changes["voice"] = sound.findings, sound.voice
    if all(block.hearing is not None for block in blocks) and not manuscript_was_unusable:
        hearings = [Hearing.from_json(block.hearing) for block in blocks]
        script = job.script(take, job.batch.lexicon)
        text = judge_text(hearings, script, job.settings, duration_s=prepared.duration_s, whole_book=take.whole_book)
        findings = with_sentences(findings, text, hearings, job.settings.language) + text.findings
        changes |= {"part": text.part and text.part.to_json(), "matched": text.matched}
    with job.lease.commit() as session:
        save_findings(session, take, StepKind.PROOF, findings + missed_limits(findings, job.settings))
        if changes:
            session.execute(update(Take).where(Take.id == take.id).values(changes))

"""Proof: joins a chapter's blocks and raises its defects. It needs no model."""

from dataclasses import asdict

from sqlalchemy import select, update

from prooflisten.checks.aspects import WITH_MODELS, Aspect
from prooflisten.checks.judge import judge_chapter
from prooflisten.findings import Json
from prooflisten.proofing.matching.book import describe_part
from prooflisten.scoring.voice_print import VoicePrint
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.results import SUBMISSION, save_findings
from prooflisten.store.tables import MeasurementRow, StepKind, Take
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
        take = session.get_one(Take, take.id, options=WITH_EVIDENCE)
        unusable_text = session.scalar(select(MeasurementRow.id).filter_by(take_id=take.id, step=SUBMISSION))
    evidence = StoredTake(job.worker.database, take, job.batch).evidence()
    findings = judge_chapter(evidence, job.checks({Aspect.SOUND} if unusable_text else WITH_MODELS))
    # The checks of the whole book need these of every chapter.
    kept: Json = {"voice": asdict(voice) if isinstance(voice := evidence.voice_print, VoicePrint) else None}
    if (placement := evidence.placement) and (script := evidence.recorded.script):
        part = placement.part
        kept |= {"part": part and part.to_json(), "matched": describe_part(part, script.manuscript)}
    with job.lease.commit() as session:
        save_findings(session, take, StepKind.PROOF, findings)
        session.execute(update(Take).where(Take.id == take.id).values(kept))

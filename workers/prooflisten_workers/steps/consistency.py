"""Consistency: runs the checks that need the whole book."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import delete, select, update

from prooflisten.checks.aspects import aspects_of
from prooflisten.checks.book import BookChapter, BookEvidence, ReferenceVoices
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.judge import judge_book
from prooflisten.findings import Kind
from prooflisten.kinds import PIPELINE
from prooflisten.proofing.mishearing import Mishearing
from prooflisten.scoring.voice_print import voice_print
from prooflisten.store.narrators import NARRATORS, narrators_of
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.results import save_all_findings, save_batch_defects
from prooflisten.store.tables import Batch, Chapter, DefectRow, StepKind, Take
from prooflisten_workers.steps.proof_again import mishearing_in_book, with_what_the_book_shows
from prooflisten_workers.steps.score import voice_model_of_batch
from prooflisten_workers.steps.whole_book import is_rest_of_book, shared_manuscripts
from prooflisten_workers.steps.worker import Job, Worker


def run_consistency(job: Job) -> None:
    voices = _voices_to_match(job)
    takes, odd_ones = _takes_to_compare(job)
    misheard = mishearing_in_book(job)
    with job.worker.database.read() as session:
        narrators = narrators_of(session, job.batch.project_id)
    chapters = {
        take: BookChapter(
            name=take.file,
            character=narrators.get(take.chapter_id) or take.character,
            is_settled=take.batch_id != job.batch.id and take.passed is not None and take.id not in odd_ones,
            evidence=partial(_evidence, job, take, misheard),
        )
        for take in takes
    }
    manuscripts, replaced = shared_manuscripts(job, chapters)
    book = BookEvidence(
        chapters=list(chapters.values()),
        options=job.settings,
        profile=job.batch.options.rules,
        voices=voices,
        manuscripts=manuscripts,
    )
    findings = judge_book(book, job.checks(aspects_of(job.settings.mode)))
    proofed_again = with_what_the_book_shows(job, takes, misheard)

    with job.lease.finish() as session:
        save_all_findings(session, StepKind.PROOF, proofed_again)
        batch, batch_defects = session.get_one(Batch, job.batch.id), list(findings[None].defects)
        if batch.voice_notice and not batch.voice_model:
            batch_defects.append(PIPELINE.defect(f"Could not compare voices: {batch.voice_notice}"))
        own = [(take, findings[chapter]) for take, chapter in chapters.items() if take.batch_id == batch.id]
        save_all_findings(session, StepKind.CONSISTENCY, own)
        session.execute(delete(DefectRow).filter_by(batch_id=batch.id, step=NARRATORS))  # from before a retry
        save_batch_defects(session, batch, StepKind.CONSISTENCY, batch_defects)
        session.execute(update(DefectRow).where(DefectRow.id.in_(replaced)).values(replaced_by=batch.id))


def _evidence(job: Job, take: Take, misheard: Mishearing) -> ChapterEvidence:
    return replace(StoredTake(job.worker.database, take, job.batch).evidence(), mishearing=misheard)


def _takes_to_compare(job: Job) -> tuple[Sequence[Take], set[int | None]]:
    """This batch's takes and the rest of the book, in its order; and those that were found to differ from it."""
    wanted = Take.batch_id == job.batch.id
    if job.batch.compare_with_project:
        wanted |= is_rest_of_book(job.batch)
    in_order = select(Take).join(Chapter).where(wanted).order_by(Chapter.position, Take.id)
    differs = DefectRow.step.in_([StepKind.CONSISTENCY, NARRATORS]) & DefectRow.kind.in_(
        [Kind.CONSISTENCY, Kind.DELIVERY]
    )
    with job.worker.database.read() as session:
        odd_ones = session.scalars(select(DefectRow.take_id).filter_by(project_id=job.batch.project_id).where(differs))
        return session.scalars(in_order.options(*WITH_EVIDENCE)).all(), set(odd_ones)


def _voices_to_match(job: Job) -> ReferenceVoices | None:
    with job.worker.database.read() as session:
        any_audio = session.scalar(select(Take.id).where(Take.batch_id == job.batch.id, Take.duration_s > 0).limit(1))
    # A batch whose every file was refused must not wait for a model to load.
    if not (job.settings.mode.uses_models and any_audio and (voice_model := voice_model_of_batch(job))):
        return None
    return reference_voices(job.worker, job.batch, voice_model)


def reference_voices(worker: Worker, batch: Batch, voice_model: str) -> ReferenceVoices:
    clips = {}
    for clip in batch.reference_clips:
        with worker.media.audio(clip["key"]) as path:
            clips[clip["character"]] = voice_print(path, worker.settings.with_options(batch.options), voice_model)
    return ReferenceVoices(model=voice_model, clips=clips)

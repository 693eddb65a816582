"""Consistency: what can only be judged across chapters. Voices, channels, and the gaps between files."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import undefer

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.consistency import ChapterFacts, judge_consistency, voice_print
from prooflisten.findings import Defect, Findings, Json, Kind, pipeline_defect
from prooflisten.store.results import save_all_findings, save_batch_defects
from prooflisten.store.tables import Batch, Chapter, DefectRow, StepKind, Take
from prooflisten_workers.steps.score import voice_model_of_batch
from prooflisten_workers.steps.whole_book import is_rest_of_book, judge_whole_book
from prooflisten_workers.steps.worker import Job


def run_consistency(job: Job) -> None:
    with job.worker.database.read() as session:
        any_audio = session.scalar(select(Take.id).where(Take.batch_id == job.batch.id, Take.duration_s > 0).limit(1))
    # A batch whose every file was refused must not wait for a model to load.
    voice_model = voice_model_of_batch(job) if job.settings.mode.uses_models and any_audio else None
    takes, odd_ones = _takes_to_compare(job)
    own = [take for take in takes if take.batch_id == job.batch.id]
    findings: dict[int, Findings] = defaultdict(Findings)

    readable = [take for take in takes if take.prepared]
    facts = [
        ChapterFacts(
            name=take.file,
            character=take.character,
            voice=take.voice,
            prepared=Prepared.from_json(take.prepared),
            is_settled=take.batch_id != job.batch.id and take.passed is not None and take.id not in odd_ones,
        )
        for take in readable
        if take.prepared
    ]
    references = _reference_voices(job, voice_model) if voice_model else {}
    judged = judge_consistency(facts, references, job.settings, job.profile, voice_model)
    findings.update(zip((take.id for take in readable), judged, strict=True))

    batch_defects: list[Defect] = []
    replaced: list[int] = []
    for key in dict.fromkeys(take.manuscript_key for take in own if take.whole_book and take.manuscript_key):
        book = judge_whole_book(job, key, [take for take in own if take.manuscript_key == key])
        batch_defects += book.missing
        replaced += book.replaced
        for take_id, found in book.by_take.items():
            findings[take_id] += found

    with job.lease.finish() as session:
        batch = session.get_one(Batch, job.batch.id)
        if batch.voice_notice and not batch.voice_model:
            batch_defects.append(pipeline_defect(f"Could not compare voices: {batch.voice_notice}"))
        save_all_findings(session, StepKind.CONSISTENCY, [(take, findings[take.id]) for take in own])
        save_batch_defects(session, batch, StepKind.CONSISTENCY, batch_defects)
        session.execute(update(DefectRow).where(DefectRow.id.in_(replaced)).values(replaced_by=batch.id))


def _takes_to_compare(job: Job) -> tuple[Sequence[Take], set[int | None]]:
    """This batch's takes and the rest of the book, in its order; and those that were found to differ from it."""
    wanted = Take.batch_id == job.batch.id
    if job.batch.compare_with_project:
        wanted |= is_rest_of_book(job.batch)
    in_order = select(Take).join(Chapter).where(wanted).order_by(Chapter.position, Take.id)
    differs = (DefectRow.step == StepKind.CONSISTENCY) & DefectRow.kind.in_([Kind.CONSISTENCY, Kind.DELIVERY])
    with job.worker.database.read() as session:
        odd_ones = session.scalars(select(DefectRow.take_id).filter_by(project_id=job.batch.project_id).where(differs))
        return session.scalars(in_order.options(undefer(Take.prepared), undefer(Take.voice))).all(), set(odd_ones)


def _reference_voices(job: Job, voice_model: str) -> dict[str | None, Json]:
    voices = {}
    for clip in job.batch.reference_clips:
        with job.worker.media.audio(clip["key"]) as path:
            voices[clip["character"]] = voice_print(path, job.settings, voice_model)
    return voices

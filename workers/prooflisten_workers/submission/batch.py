"""Stores a batch: its chapters, their new takes, and the first steps."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

from sqlalchemy import exists, select
from sqlalchemy.orm import Session, aliased, object_session

from prooflisten.findings import Findings, Measurement
from prooflisten.inputs.listing import pack
from prooflisten.kinds import CLASH
from prooflisten.store.columns import storable
from prooflisten.store.database import now, upsert
from prooflisten.store.discards import hold_off_removals, reclaim_audio
from prooflisten.store.media import MediaStore
from prooflisten.store.projects import add_to_lexicon, lexicon_of
from prooflisten.store.results import FAILURE, SUBMISSION, save_all_findings
from prooflisten.store.standings import restate, restate_batch
from prooflisten.store.step_graph import Scope, nodes_of
from prooflisten.store.tables import WHOLE_BATCH, Batch, Chapter, ManuscriptRow, Runner, Step, StepState, Take
from prooflisten_workers.submission.chapters import chapters_of, note_new_places, supersede
from prooflisten_workers.submission.gather import Gathered, Item
from prooflisten_workers.submission.projects import place

# Short clips share their steps. A small book gains nothing by it.
CLIP_BYTES = 1_500_000
PARCEL_BYTES = 12_000_000
PARCEL_CLIPS = 40
FEWEST_CLIPS_TO_GROUP = 9


def create_batch(session: Session, gathered: Gathered, runner: Runner, fingerprint: str | None = None) -> Batch:
    hold_off_removals(session)
    placement = place(session, gathered)
    project = placement.project
    add_to_lexicon(session, project.id, gathered.lexicon)
    batch = Batch(
        project=project,
        runner=runner,
        priority=gathered.priority,
        source=gathered.source,
        folder=gathered.folder,
        afresh=gathered.afresh,
        fingerprint=fingerprint or gathered.fingerprint,
        options=gathered.options,
        checks=gathered.checks,
        lexicon=lexicon_of(session, project.id),
        reference_clips=gathered.reference_clips,
        compare_with_project=not gathered.is_capture,  # earlier captures are not held to the same voice
        created_at=now(session),
    )
    session.add(batch)
    session.flush()
    chapters = chapters_of(session, batch, gathered, placement.moved_from)
    removed = supersede(session, batch, chapters, gathered)
    batch.notices = [notice for notice in (placement.notice, _about_removed(removed)) if notice]
    batch.voice_model = voice_model_of_the_rest(session, batch)
    _store_manuscripts(session, batch, gathered.items)
    parcels = parcels_of([item.audio.size for item in gathered.items])
    takes = [
        _take(batch, chapter, item, parcel, gathered.audio_in_store)
        for chapter, item, parcel in zip(chapters, gathered.items, parcels, strict=True)
    ]
    session.add_all(takes)
    session.flush()
    _store_problems(session, batch, list(zip(takes, gathered.items, strict=True)))
    note_new_places(session, batch)
    # Words that are back on the list concern every chapter.
    restate(session, project.id) if gathered.lexicon else restate_batch(session, batch)
    add_steps(session, batch, takes)
    return batch


def keep_manifest(media: MediaStore, batch: Batch, gathered: Gathered) -> None:
    """In the transaction that stores the batch. It also makes sure of the audio that was put in the store before."""
    files = {item.audio.key: item.audio.path for item in gathered.items if item.audio.key and gathered.audio_in_store}
    clips = dict.fromkeys(clip["key"] for clip in gathered.reference_clips)
    reclaim_audio(cast(Session, object_session(batch)), media, clips | files)
    if listed := {storable(item.entry.name): item.entry.listed for item in gathered.items if item.entry.listed}:
        media.put_manifest(batch.token, pack(listed))


def add_steps(session: Session, batch: Batch, takes: Sequence[Take]) -> None:
    """The steps that are known before any audio is read. Prepare adds those of each run of blocks."""
    labels = {
        Scope.PARCEL: {parcel: label_of(list(group)) for parcel, group in groupby(takes, lambda take: take.parcel)},
        Scope.BATCH: {WHOLE_BATCH: batch.project.name},
    }
    ready = {"state": StepState.READY, "ready_at": now(session)}
    waiting = {"state": StepState.WAITING}
    nodes = nodes_of(batch)
    session.add_all(
        Step(batch_id=batch.id, parcel=parcel, kind=node.kind, label=label, **(ready if node is nodes[0] else waiting))
        for node in nodes
        for parcel, label in labels.get(node.scope, {}).items()
    )
    session.flush()


def label_of(takes: Sequence[Take]) -> str:
    return takes[0].file + (f" and {len(takes) - 1} more" if len(takes) > 1 else "")


def _about_removed(files: Sequence[str]) -> str | None:
    more = f" and {len(files) - 3} more" if len(files) > 3 else ""
    return f"{', '.join(files[:3])}{more}: no longer listed, and so no longer part of the book" if files else None


def voice_model_of_the_rest(session: Session, batch: Batch) -> str | None:
    """Chapters that stay must be compared with the new ones, so their encoder is kept. Otherwise it is chosen anew."""
    latest = aliased(Take)
    stays = exists().where(latest.chapter_id == Chapter.id, latest.is_latest)
    rest = select(Batch).join(Take).join(Chapter).where(Take.id == Chapter.shown_take_id, stays)
    measured = rest.where(Batch.project_id == batch.project_id, Batch.voice_model.is_not(None))
    last = session.scalar(measured.order_by(Batch.id.desc()).limit(1))
    return last.voice_model if last and last.options.speaker == batch.options.speaker else None


def _store_manuscripts(session: Session, batch: Batch, items: Sequence[Item]) -> None:
    manuscripts = {item.text.key: item.text.manuscript for item in items if item.text.key and item.text.manuscript}
    if batch.mode.uses_models and (rows := [{"key": key, **vars(manuscripts[key])} for key in sorted(manuscripts)]):
        session.execute(upsert(session, ManuscriptRow).on_conflict_do_nothing(), rows)


def _store_problems(session: Session, batch: Batch, submitted: Sequence[tuple[Take, Item]]) -> None:
    no_audio = [(take, Findings(defects=(item.audio.problem,))) for take, item in submitted if item.audio.problem]
    save_all_findings(session, FAILURE, no_audio)
    of_text = ((take, _problems_of_text(item, batch)) for take, item in submitted)
    save_all_findings(session, SUBMISSION, [(take, found) for take, found in of_text if found.defects])


def _problems_of_text(item: Item, batch: Batch) -> Findings:
    found = Findings()
    if batch.mode.uses_models and (problem := item.text.problem):
        found += Findings((Measurement.failed("wer_score", problem.message),), (problem,))
    if clash := item.entry.clash:
        found += Findings(defects=(CLASH.defect(clash, context={"group": item.entry.name.partition("#")[0]}),))
    return found


def parcels_of(sizes: Sequence[int]) -> list[int]:
    """A small batch gets small parcels, since the recogniser waits for the first to be prepared."""
    most_bytes = min(PARCEL_BYTES, max(CLIP_BYTES, sum(sizes) // FEWEST_CLIPS_TO_GROUP))
    parcels, parcel, clips, size = [], WHOLE_BATCH, 0, 0
    for own_size in sizes:
        is_clip = len(sizes) >= FEWEST_CLIPS_TO_GROUP and own_size <= CLIP_BYTES
        if not (is_clip and 0 < clips < PARCEL_CLIPS and size + own_size <= most_bytes):
            parcel, clips, size = parcel + 1, 0, 0
        clips, size = clips + is_clip, size + own_size
        parcels.append(parcel)
    return parcels


def _take(batch: Batch, chapter: Chapter, item: Item, parcel: int, audio_in_store: bool) -> Take:
    span_start_s, span_end_s = item.entry.span_s or (None, None)
    return Take(
        chapter=chapter,
        batch_id=batch.id,
        file=chapter.file,
        parcel=parcel,
        character=item.entry.character,
        audio_path=str(item.audio.path),
        audio_key=item.audio.key,
        audio_stamp=item.audio.stamp,
        audio_in_store=audio_in_store,
        span_start_s=span_start_s,
        span_end_s=span_end_s,
        failure=item.audio.problem and item.audio.problem.message,
        text_key=item.text.key,
        manuscript_key=item.text.key if item.text.manuscript and batch.mode.uses_models else None,
        whole_book=item.entry.whole_book,
    )

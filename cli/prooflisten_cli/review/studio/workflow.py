"""What a book's page shows: how far its batches and chapters are, and what has been made of it."""

from collections.abc import Sequence

from sqlalchemy import exists, or_, select
from sqlalchemy.orm import Session, aliased

from prooflisten.findings import Json
from prooflisten.reports.book import revision_of
from prooflisten.reports.pickup_pack.records import outcome_of_reply
from prooflisten.store.edits import edits_waiting
from prooflisten.store.joins import joins_of
from prooflisten.store.listening import shares_listened
from prooflisten.store.progress import progress_of
from prooflisten.store.queries import IS_CURRENT, IS_OPEN
from prooflisten.store.shortfalls import Shortfalls
from prooflisten.store.tables import (
    Batch,
    BatchState,
    Chapter,
    DefectRow,
    Extra,
    ExtraKind,
    Making,
    Production,
    Project,
    Step,
    StepKind,
    StepState,
    Take,
)
from prooflisten_cli.review.studio.stages import IS_CRASH, situations
from prooflisten_workers.delivery import results_of
from prooflisten_workers.forecast import time_left_s
from prooflisten_workers.steps.worker import Worker

MOST_LISTED = 200


def progress_document(session: Session, project: Project) -> Json:
    """Cheap enough to be asked for every few seconds."""
    (situation,) = situations(session, [project])
    batches = session.scalars(select(Batch).filter_by(project_id=project.id).order_by(Batch.id.desc())).all()
    crashed = select(DefectRow.batch_id, DefectRow.message).filter_by(project_id=project.id)
    crashes = dict(session.execute(crashed.where(IS_CRASH, IS_OPEN, IS_CURRENT)).all())
    unfinished = {each.id for each in situation.batches if each.left_unchecked or not each.is_over}
    unfinished |= {batch.id for batch in batches[:1] if batch.state == BatchState.CANCELLED}  # such as a reply
    submitted = next((batch for batch in batches if not batch.makes and not batch.is_reply), None)
    return situation.to_json() | {
        "revision": revision_of(session, project.id),
        "reasons": situation.tally.reasons[:MOST_LISTED],
        "titles_to_come": situation.to_come,
        "listened": shares_listened(session, [project.id]).get(project.id, 0),
        "options": submitted and submitted.options.model_dump(include={"profile", "language", "raw"}),
        "notices": submitted.notices if submitted else [],
        "batches": [
            _batch(session, batch) | {"crash": crashes.get(batch.id)}
            for batch in reversed(batches)
            if batch.id in unfinished or batch.id in crashes
        ],
        "listed": _chapters(session, project),
    }


def results_document(worker: Worker, project: Project) -> Json:
    with worker.database.read() as session:
        joins = joins_of(session, Chapter.project_id == project.id)
        replies = select(Batch).filter_by(project_id=project.id, is_reply=True, state=BatchState.DONE)
        reply = session.scalar(replies.order_by(Batch.id.desc()).limit(1))
        edit, masters = (last_made(session, project.id, making) for making in Making)
        document: Json = {
            "reply": reply and outcome_of_reply(session, reply),
            "joins": sum(join.made is not None for join in joins),
            "edit": edit and _made(session, edit),
            "masters": masters and _made(session, masters) | {"order": order_of(session, masters)},
        }
    for name, batch in {"edit": edit, "masters": masters}.items():
        if batch:
            results = results_of(worker, batch.id)
            document[name] |= {
                "files": sum(each.audio_key is not None for each in results),
                "unmade": [each.file for each in results if not each.audio_key][:MOST_LISTED],
                "missed": [(each.file, rule) for each in results for rule in each.missed][:MOST_LISTED],
            }
    return document | {"edits_waiting": edits_waiting(worker.database, project.id)}


def last_made(session: Session, project_id: int, making: Making) -> Batch | None:
    done = select(Batch).filter_by(project_id=project_id, makes=making, state=BatchState.DONE)
    return session.scalar(done.order_by(Batch.id.desc()).limit(1))


def order_of(session: Session, masters: Batch) -> Json:
    """What they were made to, which the next masters are likely to want too."""
    recipes = select(Production.recipe).join(Take, Take.id == Production.take_id).where(Take.batch_id == masters.id)
    recipe = session.scalars(recipes.limit(1)).one()
    return {
        "profile": masters.options.profile,
        "m4b": session.get(Extra, (masters.id, ExtraKind.M4B)) is not None,
        "title": recipe["tags"].get("album"),
        "author": recipe["tags"].get("artist"),
        "narrator": recipe["tags"].get("composer"),
        "cover": recipe["cover"],
    }


def _batch(session: Session, batch: Batch) -> Json:
    return vars(progress_of(session, batch)) | {
        "work": "reply" if batch.is_reply else batch.makes or "check",
        "listens": batch.mode.uses_models,
        "time_left_s": None if batch.is_over else time_left_s(session, batch),
    }


def _chapters(session: Session, project: Project) -> list[Json]:
    its_proof = Step.batch_id == Take.batch_id, Step.parcel == Take.parcel, Step.kind == StepKind.PROOF
    is_proofed = exists().where(*its_proof, Step.state == StepState.DONE).label("is_proofed")
    latest = select(Chapter.id, Chapter.file, Take.duration_s, Take.passed, is_proofed).join(Take)
    latest = latest.where(Chapter.project_id == project.id, Take.is_latest).order_by(Chapter.position, Chapter.id)
    rows = session.execute(latest.limit(MOST_LISTED)).all()
    shortfalls = Shortfalls([project.id], [row.id for row in rows])
    reasons = shortfalls.reasons(session, shortfalls.defects(session))
    return [
        {
            "id": row.id,
            "file": row.file,
            "duration_s": row.duration_s,
            "is_proofed": row.is_proofed,
            "reasons": None if row.passed is None else reasons.get(row.id, []),
        }
        for row in rows
    ]


def _made(session: Session, batch: Batch) -> Json:
    is_pruned = exists().where(Take.batch_id == batch.id, Take.duration_s > 0, ~Take.audio_in_store)
    return {
        "batch_id": batch.id,
        "at": batch.finished_at,
        "is_kept": not session.scalar(select(is_pruned)),
        "changed": _changed_since(session, batch),
    }


def _changed_since(session: Session, made: Batch) -> Sequence[str]:
    """The chapters that have got other audio since, other than by being mastered, or that have left the book."""
    later = select(Batch.id).where(Batch.project_id == made.project_id, Batch.id > made.id)
    later = later.where(Batch.is_reply.is_not(True), Batch.makes.is_distinct_from(Making.MASTER))
    own = select(Batch.id).where(Batch.project_id == made.project_id, Batch.id >= made.id)
    own = own.where(or_(Batch.id == made.id, Batch.makes == Making.MASTER))
    known = aliased(Take)
    is_only_checked_again = exists().where(
        known.chapter_id == Take.chapter_id, known.audio_key == Take.audio_key, known.batch_id.in_(own)
    )
    got_new_audio = select(Take.chapter_id).where(Take.batch_id.in_(later), ~is_only_checked_again)
    changed = select(Chapter.file).filter_by(project_id=made.project_id).order_by(Chapter.position, Chapter.id)
    return session.scalars(changed.where(Chapter.id.in_(got_new_audio) | (Chapter.removed_by > made.id))).all()

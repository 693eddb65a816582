"""A book of many clips, written into a store by bulk inserts. Its rows are as wide as those of a real check."""

import base64

from sqlalchemy import JSON, insert, literal, select, text

from prooflisten.checks.aspects import Aspect
from prooflisten.checks.pass_rule import reasons_to_fail
from prooflisten.checks.registry import registry
from prooflisten.findings import Severity
from prooflisten.hashing import key_of, key_of_file
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.database import in_chunks
from prooflisten.store.media import stamp
from prooflisten.store.projects import ensure_project
from prooflisten.store.results import defect_columns
from prooflisten.store.tables import Batch, Chapter, DefectRow, ManuscriptRow, MeasurementRow, Standing, Take
from tests.support.review import METRICS, TEXT, click, misread

EVIDENCE = {
    "prepared": {"waveform": base64.b64encode(bytes(range(100, 200)) * 16).decode()},
    "voice": {"embedding": "0" * 1900},
}


def clip_name(number):
    return f"clip-{number:06}.wav"


def faults(count):
    """One in ten is a place of the same name, and one in ten fails its clip."""
    for number in range(count):
        start_s = 2 + number % 15
        if number % 10 == 0:
            yield misread("Maelis", "malice", start_s, group="maelis")
        elif number % 10 == 5:
            yield misread("Nobody had lit the lamp", "", start_s, severity=Severity.ERROR)
        else:
            yield misread("house", "horse", start_s) if number % 2 else click(start_s)


def add_book(shelf, name, clips, defects, *, is_running=False):
    """The defects are spread evenly. Every clip has the shelf's scale for its audio."""
    found = [[] for _ in range(clips)]
    for number, defect in enumerate(faults(defects)):
        found[number * clips // defects].append(defect)
    with shelf.database.write() as session:
        options = BatchOptions(profile="none")
        batch = Batch(project=ensure_project(session, name), runner="cluster", source=name, fingerprint=name)
        batch.options, batch.checks, batch.voice_model = options, registry().stamps(options), "ge2e"
        batch.state = "running" if is_running else "done"
        session.add(batch)
        session.merge(ManuscriptRow(key=key_of(TEXT), text=TEXT, pages=[], sections=[]))
        session.flush()
        for some in in_chunks(enumerate(found)):
            _add_clips(session, shelf, batch, some)
        _add_results(session, batch)


def settle(shelf):
    """As autovacuum would have by now. Nothing gathers statistics in SQLite."""
    if not shelf.database.is_sqlite:
        with shelf.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.execute(text("VACUUM ANALYZE"))


def _add_clips(session, shelf, batch, clips):
    def inserted(table, rows):
        return session.scalars(insert(table).returning(table.id, sort_by_parameter_order=True), rows).all()

    own = {"project_id": batch.project_id}
    chapters = [own | {"file": clip_name(at), "position": at, "source": batch.source} for at, _ in clips]
    audio = {"audio_path": str(shelf.scale), "audio_key": key_of_file(shelf.scale), "audio_stamp": stamp(shelf.scale)}
    alike = audio | EVIDENCE | {"batch_id": batch.id, "manuscript_key": key_of(TEXT), "duration_s": 20.0}
    takes = []
    for chapter_id, (at, defects) in zip(inserted(Chapter, chapters), clips, strict=True):
        reasons = reasons_to_fail(defects, {})
        verdict = {"passed": not reasons, "reasons": reasons} if batch.is_over else {}
        takes.append(alike | verdict | {"chapter_id": chapter_id, "file": clip_name(at), "parcel": 1 + at // 40})
    rows = [
        defect_columns(defect)
        | own
        | {"batch_id": batch.id, "chapter_id": take["chapter_id"], "take_id": take_id}
        | {"step": "proof", "ordinal": ordinal, "aspect": Aspect.TEXT, "fingerprint": key_of(take_id, ordinal)}
        | {"cause_key": defect.context.get("group") and key_of(batch.project_id, defect.context["group"])}
        for take_id, take, (_, defects) in zip(inserted(Take, takes), takes, clips, strict=True)
        for ordinal, defect in enumerate(defects)
    ]
    if rows:
        session.execute(insert(DefectRow).execution_options(render_nulls=True), rows)


def _add_results(session, batch):
    def copy(table, **columns):
        rows = select(*(each if hasattr(each, "label") else literal(each) for each in columns.values()))
        session.execute(insert(table).from_select(list(columns), rows.where(Take.batch_id == batch.id)))

    shown = select(Take.id).where(Take.chapter_id == Chapter.id).scalar_subquery()
    session.execute(
        Chapter.__table__.update().where(Chapter.project_id == batch.project_id).values(shown_take_id=shown)
    )
    for aspect in Aspect:
        copy(Standing, chapter_id=Take.chapter_id, aspect=aspect.value, take_id=Take.id)
    for metric in registry().metrics:
        copy(
            MeasurementRow,
            take_id=Take.id,
            step="proof",
            metric=metric,
            aspect=registry().aspect_of_metric(metric).value,
            value=METRICS.get(metric, 1.0) * (0.95 + Take.id % 101 * Take.id % 97 / 970.0),
            status="measured",
            settings=literal({}, JSON),
        )

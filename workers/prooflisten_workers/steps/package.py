"""Package: makes the files that go with a batch's chapters, which are the retail sample and the M4B."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import av
from sqlalchemy import select, update

from prooflisten.audio.prepare import Prepared, prepare
from prooflisten.checks.builtin.delivery import delivery
from prooflisten.checks.builtin.delivery_encoding import delivery_encoding
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.judge import judge_chapter
from prooflisten.checks.pass_rule import stops_a_pass
from prooflisten.findings import Json
from prooflisten.hashing import key_of
from prooflisten.production import mastering
from prooflisten.production.audiobook import BookChapter, write_audiobook
from prooflisten.production.sample import Body, sample_of
from prooflisten.store.discards import reclaim_audio
from prooflisten.store.recorded import WITH_EVIDENCE
from prooflisten.store.tables import Extra, ExtraKind, Production, Take
from prooflisten_workers.steps.produce import cover_of, keep, original_of, scratch_file
from prooflisten_workers.steps.worker import Job

Chapters = Sequence[tuple[Take, Production]]


def run_package(job: Job) -> None:
    with job.worker.database.read() as session:
        unmade = select(Extra).filter_by(batch_id=job.batch.id, audio_key=None)
        extras = session.scalars(unmade.order_by(Extra.kind != ExtraKind.SAMPLE)).all()
        made = select(Take, Production).join(Production, Production.take_id == Take.id).options(*WITH_EVIDENCE)
        in_order = made.where(Take.batch_id == job.batch.id).order_by(Take.id)
        chapters = session.execute(in_order).all() if extras else []
    for extra in extras:
        needed = [(take, made) for take, made in chapters if extra.recipe.get("file", take.file) == take.file]
        if all(take.prepared for take, _ in needed):  # a book that lacks a chapter must not look whole
            _package(job, extra, needed)
    with job.lease.finish():
        pass


def _package(job: Job, extra: Extra, chapters: Chapters) -> None:
    key = key_of(extra.kind, mastering.VERSION, av.__version__, extra.recipe, [made.key for _, made in chapters])
    with job.worker.database.read() as session:
        lent = session.scalar(select(Extra).where(Extra.key == key).limit(1))
    if lent and lent.audio_key and job.worker.media.size_of_audio(lent.audio_key):
        audio_key, outcome = lent.audio_key, lent.outcome
    else:
        with scratch_file() as path:
            outcome = PACKERS[extra.kind](job, extra.recipe, chapters, path)
            audio_key = keep(job, path)
    with job.lease.commit() as session:
        reclaim_audio(session, job.worker.media, {audio_key: None})
        done = update(Extra).filter_by(batch_id=extra.batch_id, kind=extra.kind)
        session.execute(done.values(key=key, audio_key=audio_key, outcome=outcome))


def _sample(job: Job, order: Json, chapters: Chapters, path: Path) -> Json:
    """From the unmastered take, so that it is encoded only once."""
    ((_, production),) = chapters
    recipe = mastering.Recipe.model_validate(production.recipe | {"tags": order["tags"]})
    with job.worker.database.read() as session:
        source = session.get_one(Take, production.source_take_id)
    with original_of(job, source) as original, cover_of(job, recipe.cover) as cover:
        part = sample_of(original, Body(*order["body"]), recipe.profile)
        made = mastering.master(part, recipe, path, job.settings, cover=cover, on_chunk=job.stop_if_unwanted)
    evidence = ChapterEvidence(InMemory(prepared=made.measured), job.settings, recipe.profile)
    missed = filter(stops_a_pass, judge_chapter(evidence, [delivery, delivery_encoding]).defects)
    return made.outcome | _measured(made.measured) | {"span_s": part.span_s, "missed": [d.message for d in missed]}


def _audiobook(job: Job, order: Json, chapters: Chapters, path: Path) -> Json:
    tags = [(production.outcome or {})["tags"] for _, production in chapters]
    parts = []
    for (take, _), its_tags in zip(chapters, tags, strict=True):
        prepared, opened = Prepared.from_json(take.prepared or {}), partial(job.worker.media.audio_of, take)
        parts.append(BookChapter(its_tags["title"], prepared.duration_s, prepared.rate, prepared.channels, opened))
    of_book = {key: value for key, value in tags[0].items() if key != "track"} | {"title": tags[0].get("album", "")}
    with cover_of(job, order["cover"]) as cover:
        write_audiobook(path, parts, of_book, cover=cover, on_chunk=job.stop_if_unwanted)
    # The limit is for what users submit; this file is as long as all the chapters together.
    unlimited = job.settings.model_copy(update={"max_file_hours": job.settings.max_file_hours * len(parts)})
    return _measured(prepare(path, unlimited, name="the M4B"))


def _measured(prepared: Prepared) -> Json:
    return {"duration_s": prepared.duration_s, "levels": asdict(prepared.levels)}


PACKERS: dict[str, Callable[[Job, Json, Chapters, Path], Json]] = {ExtraKind.SAMPLE: _sample, ExtraKind.M4B: _audiobook}

"""A reviewer says who reads what, and the stored voices are compared again: each narrator's among themselves."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.checks.book import BookChapter, BookEvidence
from prooflisten.checks.builtin.voice_match import CONSISTENCY, SIMILARITY, voice_match
from prooflisten.checks.judge import judge_book
from prooflisten.checks.voice_pools import Pool, by_voice
from prooflisten.errors import UsageError
from prooflisten.findings import Findings
from prooflisten.scoring.voice import similarity_limits
from prooflisten.store.database import in_chunks
from prooflisten.store.narrators import NARRATORS, narrators_of
from prooflisten.store.projects import lock_project
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake
from prooflisten.store.results import save_all_findings
from prooflisten.store.tables import Batch, Chapter, DefectRow, MeasurementRow, NarratorRow, Standing, StepKind, Take
from prooflisten.store.verdicts import refresh_verdicts
from prooflisten_workers.steps.consistency import reference_voices
from prooflisten_workers.steps.worker import Worker


@dataclass(frozen=True, kw_only=True)
class Voice:
    narrator: str | None  # None if nobody has named it
    takes: list[Take]


def voices_of(session: Session, project_id: int) -> list[Voice]:
    """The book's chapters by their narrator, and those that have none by how they sound."""
    takes, names = _heard_takes(session, project_id), narrators_of(session, project_id)
    named: dict[str, list[Take]] = defaultdict(list)
    unnamed: dict[str, list[Pool]] = defaultdict(list)
    for at, take in enumerate(takes):
        if name := names.get(take.chapter_id) or take.character:
            named[name].append(take)
        elif voice := take.voice:
            vector = np.array(voice["vector"], np.float32)
            unnamed[voice["model"]].append(Pool(members=(at,), vector=vector, speech_s=voice["speech_s"]))
    alike = (
        pools for model, all_pools in unnamed.items() for pools in by_voice(all_pools, similarity_limits(model)[0])
    )
    voices = [Voice(narrator=None, takes=[takes[pool.members[0]] for pool in pools]) for pools in alike]
    voices += [Voice(narrator=name, takes=its_takes) for name, its_takes in named.items()]
    return sorted(voices, key=lambda voice: (voice.takes[0].chapter.position, voice.takes[0].chapter_id))


def say_who_reads(worker: Worker, project_id: int, said: Mapping[int, str | None]) -> None:
    """`said` is by chapter, and None takes a name back. A chapter that is unlike its narrator's others still fails."""
    said = {chapter_id: " ".join((name or "").split()) or None for chapter_id, name in said.items()}
    with worker.database.read() as session:
        if strangers := said.keys() - set(session.scalars(select(Chapter.id).filter_by(project_id=project_id))):
            raise UsageError(f"the project has no chapter {min(strangers)}")
        before = _state(session, project_id)
        takes, names = _heard_takes(session, project_id), narrators_of(session, project_id) | said
        batches = session.scalars(select(Batch).filter_by(project_id=project_id)).all()
        compared = select(Take.id).join(MeasurementRow).join(Chapter).where(Chapter.project_id == project_id)
        judged = set(session.scalars(compared.where(MeasurementRow.metric == SIMILARITY.name)))
    found = [
        _judged_again(worker, batch, takes, own, names)
        for batch in batches
        if (own := [take for take in takes if take.batch_id == batch.id and take.id in judged])
    ]
    with worker.database.write() as session:
        lock_project(session, project_id)
        if _state(session, project_id) != before:
            raise UsageError("the book has changed in the meantime: say it again")
        for some in in_chunks(said):
            session.execute(delete(NarratorRow).where(NarratorRow.chapter_id.in_(some)))
        if rows := [{"chapter_id": chapter_id, "name": name} for chapter_id, name in said.items() if name]:
            session.execute(insert(NarratorRow), rows)
        for of_batch in found:
            _replace_findings(session, of_batch)


def _heard_takes(session: Session, project_id: int) -> Sequence[Take]:
    heard = select(Take).join(Standing).join(Chapter, Chapter.id == Take.chapter_id).options(*WITH_EVIDENCE)
    heard = heard.where(Chapter.project_id == project_id, Standing.aspect == Aspect.SOUND)
    return session.scalars(heard.order_by(Chapter.position, Chapter.id)).all()


def _state(session: Session, project_id: int) -> object:
    batches = select(Batch.id, Batch.finished_at).filter_by(project_id=project_id).order_by(Batch.id)
    return session.execute(batches).all(), narrators_of(session, project_id)


def _judged_again(
    worker: Worker, batch: Batch, book: Sequence[Take], own: Sequence[Take], names: Mapping[int, str | None]
) -> list[tuple[Take, Findings]]:
    """A batch's takes, by that batch's limits and reference clips."""
    if not batch.voice_model:
        return []
    chapters = {
        take: BookChapter(
            name=take.file,
            character=names.get(take.chapter_id) or take.character,
            evidence=StoredTake(worker.database, take, batch).evidence,
        )
        for take in (book if batch.compare_with_project else own)
    }
    voices = reference_voices(worker, batch, batch.voice_model)
    evidence = BookEvidence(
        chapters=list(chapters.values()), options=batch.options, profile=batch.options.rules, voices=voices
    )
    findings = judge_book(evidence, [voice_match])
    return [(take, findings[chapters[take]]) for take in own]


def _replace_findings(session: Session, found: Sequence[tuple[Take, Findings]]) -> None:
    save_all_findings(session, NARRATORS, found)  # first, so that it sees the decisions on the old ones
    take_ids = [take.id for take, _ in found]
    outdated = delete(DefectRow).filter_by(step=StepKind.CONSISTENCY, kind=CONSISTENCY.name)
    for some in in_chunks(take_ids):
        session.execute(outdated.where(DefectRow.take_id.in_(some)))
    refresh_verdicts(session, take_ids)

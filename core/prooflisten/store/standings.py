"""Keeps the `standings` table, which only ever follows from the takes and the word list."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import groupby

from sqlalchemy import ColumnElement, delete, exists, insert, select, true, update
from sqlalchemy.orm import Session

from prooflisten.checks.aspects import Aspect
from prooflisten.settings import Mode
from prooflisten.store.carrying import carry_over
from prooflisten.store.chapter_state import Submitted, state_of
from prooflisten.store.projects import lexicon_of, lock_project
from prooflisten.store.tables import Batch, Chapter, DefectRow, ManuscriptRow, Standing, Take
from prooflisten.store.to_come import restate_to_come

NO_SYNC = {"synchronize_session": False}


def restate_batch(session: Session, batch: Batch) -> None:
    """After a batch was stored, finished or started again."""
    own = Chapter.id.in_(select(Take.chapter_id).where(Take.batch_id == batch.id).correlate(None))
    restate(session, batch.project_id, own | (Chapter.removed_by == batch.id))


def restate(session: Session, project_id: int, which: ColumnElement[bool] | None = None) -> None:
    """Work out afresh the state of the project's chapters, or of those that meet the condition."""
    lock_project(session, project_id)
    wanted = (Chapter.project_id == project_id) & (true() if which is None else which)
    batches = _batches_that_count(session, project_id)
    forgotten = _ForgottenWords(session, project_id, batches)
    standings, shown_takes = [], []
    for chapter_id, history in _histories(session, wanted, batches).items():
        results, shown = state_of(history)
        shown_takes.append({"id": chapter_id, "shown_take_id": shown.take_id})
        for aspect, (take, due) in results.items():
            due = due or (forgotten.why_due(take) if aspect is Aspect.TEXT and aspect in take.aspects else None)
            standings.append({"chapter_id": chapter_id, "aspect": aspect, "take_id": take.take_id, "due": due})
    chapters = select(Chapter.id).where(wanted)
    session.execute(delete(Standing).where(Standing.chapter_id.in_(chapters)), execution_options=NO_SYNC)
    session.execute(update(Chapter).where(wanted).values(shown_take_id=None), execution_options=NO_SYNC)
    if standings:
        session.execute(insert(Standing).execution_options(render_nulls=True), standings)
        session.execute(update(Chapter), shown_takes)
    carry_over(session, project_id, wanted)
    mark_superseded(session, DefectRow.chapter_id.in_(chapters))
    restate_to_come(session, project_id)


def mark_superseded(session: Session, defects: ColumnElement[bool]) -> None:
    """A row that someone holds is left unmarked until next time, so that a submission waits for nobody."""
    stands = exists().where(Standing.take_id == DefectRow.take_id)
    outdated = select(DefectRow.id).where(defects, DefectRow.superseded.is_(None), ~stands)
    free = outdated.with_for_update(of=DefectRow, skip_locked=True).correlate(None)
    for which, mark in ((DefectRow.id.in_(free), True), (defects & DefectRow.superseded & stands, None)):
        session.execute(update(DefectRow).where(which).values(superseded=mark), execution_options=NO_SYNC)


def _batches_that_count(session: Session, project_id: int) -> Sequence[Batch]:
    batches = session.scalars(select(Batch).where(Batch.project_id == project_id).order_by(Batch.id)).all()
    return batches[max((at for at, batch in enumerate(batches) if batch.afresh), default=0) :]


def _histories(session: Session, wanted: ColumnElement[bool], batches: Sequence[Batch]) -> dict[int, list[Submitted]]:
    """The takes of each chapter that is still in the book."""
    by_id = {batch.id: batch for batch in batches}
    first_audit = next((batch.id for batch in batches if batch.mode is Mode.AUDIT), None)

    @cache
    def aspects(batch_id: int, has_text: bool) -> frozenset[Aspect]:
        mode, options = by_id[batch_id].mode, by_id[batch_id].options
        reads_it_all = mode is not Mode.GENERATE
        checked = {
            Aspect.METERS: reads_it_all,
            Aspect.DELIVERY: reads_it_all and options.rules.has_rules,
            Aspect.SOUND: mode.uses_models,
            Aspect.TEXT: mode.uses_models and has_text,
        }
        return frozenset(aspect for aspect, is_checked in checked.items() if is_checked)

    place = Take.id, Take.chapter_id, Take.batch_id, Take.is_latest
    content = Take.audio_key, Take.span_start_s, Take.span_end_s, Take.text_key
    takes = select(*place, *content, Take.passed, Take.failure).join(Chapter).where(wanted)
    rows = session.execute(takes.where(Take.batch_id >= min(by_id, default=0)).order_by(Take.chapter_id, Take.id))
    histories = {}
    for chapter_id, group in groupby(rows, lambda row: row.chapter_id):
        its_takes = list(group)
        if its_takes[-1].is_latest:
            histories[chapter_id] = [
                Submitted(
                    take_id=take.id,
                    batch_id=take.batch_id,
                    audio=take.audio_key and (take.audio_key, take.span_start_s, take.span_end_s),
                    text_key=take.text_key,
                    aspects=aspects(take.batch_id, take.text_key is not None),
                    profile=by_id[take.batch_id].options.profile,
                    is_complete=take.passed is not None and take.failure is None,
                    has_failed=take.failure is not None,
                    follows_audit=first_audit is not None and first_audit < take.batch_id,
                )
                for take in its_takes
            ]
    return histories


class _ForgottenWords:
    """An entry of the word list keeps defects from being raised, so a text that it excused needs proofing again."""

    def __init__(self, session: Session, project_id: int, batches: Sequence[Batch]) -> None:
        listed = set(lexicon_of(session, project_id))
        self._session = session
        self._gone = {batch.id: [entry for entry in batch.lexicon if entry not in listed] for batch in batches}
        self._words_of_text: dict[str | None, set[str]] = {}

    def why_due(self, take: Submitted) -> str | None:
        for entry in self._gone[take.batch_id]:
            if take.text_key not in self._words_of_text:
                text = self._session.scalar(select(ManuscriptRow.text).where(ManuscriptRow.key == take.text_key))
                self._words_of_text[take.text_key] = _words(text or "")
            if _words(entry.partition("=")[0]) & self._words_of_text[take.text_key]:
                return f'Proofed with "{entry}", which has left the word list: check it in audit mode'
        return None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))

"""A reviewer's decisions. Each place keeps its own, so one that turns up later is undecided."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import EllipsisType
from typing import NamedTuple

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from prooflisten.checks.pass_rule import can_be_dismissed
from prooflisten.errors import UsageError
from prooflisten.findings import Kind
from prooflisten.store.carrying import copies_of
from prooflisten.store.database import in_chunks, now
from prooflisten.store.items import places_of
from prooflisten.store.leases import lock_batch
from prooflisten.store.projects import add_to_lexicon, lexicon_of, lock_project
from prooflisten.store.queries import IS_CURRENT
from prooflisten.store.results import REVIEWER
from prooflisten.store.same_fault import twins_of
from prooflisten.store.standings import restate
from prooflisten.store.tables import Batch, Decision, DefectRow, LexiconWord
from prooflisten.store.verdicts import refresh_verdicts

LONGEST_NAME_WORDS = 3
NAME_IS_RIGHT = "The name is right"  # the note, where the reviewer wrote none
_WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f]*(?:['’-][\w\u0300-\u036f]+)*")
_POSSESSIVE = re.compile(r"['’]s$")


class Ruling(NamedTuple):
    """What is left out keeps its value. A decision of None opens the place again."""

    decision: str | EllipsisType | None = ...
    note: str | EllipsisType | None = ...


class _Review(NamedTuple):
    decision: str | None
    note: str | None
    name_is_right: bool


class ConfirmedName(NamedTuple):
    entries: list[str]  # of the word list
    places: list[DefectRow]  # of the item, now dismissed
    decision_before: str | None  # which they all had
    others: list[DefectRow]  # undecided defects just like them, now dismissed too


def decide(
    session: Session,
    defect: DefectRow,
    decision: Decision | EllipsisType | None = ...,
    note: str | EllipsisType | None = ...,
) -> None:
    """Decide the item of which the defect is a place. A note goes to all its places, and so does opening it again."""
    take_turns(session, defect.project_id)
    places = places_of(session, defect)
    settled = set(places if decision is None else _to_settle(places))
    _rule(session, {place: Ruling(decision if place in settled else ..., note) for place in places})


def decide_places(session: Session, defect: DefectRow, rulings: Mapping[int, Ruling]) -> None:
    """Decide just these places of the defect's cause, given by their ids."""
    take_turns(session, defect.project_id)
    _rule(session, {place: rulings[place.id] for place in _chosen(session, defect, rulings)})


def names_in(kind: str, expected: str | None) -> list[str]:
    """What "This name is right" would add to the word list: nothing, if the defect is not a misheard name."""
    words = [_POSSESSIVE.sub("", word) for word in _WORD.findall(expected or "")]
    if kind != Kind.SUBSTITUTION or len(words) > LONGEST_NAME_WORDS:
        return []
    # A word on its own may be an invented common noun, or in a script that has no capitals.
    return words if len(words) == 1 else [word for word in words if word[0].isupper() and len(word) > 1]


def confirm_name(session: Session, defect: DefectRow) -> ConfirmedName:
    """List the name as it was heard at each place, and dismiss the item and the undecided defects just like it."""
    if not names_in(defect.kind, defect.expected):
        raise UsageError(f"defect {defect.id} is not a misheard name: dismiss it instead")
    take_turns(session, defect.project_id)
    if not (places := _to_settle(places_of(session, defect))):
        raise UsageError(f"the places of defect {defect.id} were decided one by one: open it again first")
    decision_before, wordings, own = places[0].decision, set(map(_wording, places)), set(places)
    undecided = select(DefectRow).where(
        DefectRow.project_id == defect.project_id,
        DefectRow.kind == Kind.SUBSTITUTION,
        DefectRow.decision.is_(None),
        IS_CURRENT,
    )
    # The name heard as something else may be a true misreading, so that stays open.
    others = [other for other in session.scalars(undecided) if other not in own and _wording(other) in wordings]
    entries = list(dict.fromkeys(entry for place in places for entry in _entries(place)))
    _record(session, {each: _Review(Decision.DISMISSED, each.note or NAME_IS_RIGHT, True) for each in places + others})
    add_to_lexicon(session, defect.project_id, entries)
    _restate_if_used(session, defect.project_id, entries)
    return ConfirmedName(entries, places, decision_before, others)


def take_name_back(
    session: Session,
    defect: DefectRow,
    *,
    decision: Decision | None,
    places: Sequence[int],
    others: Sequence[int],
    words: Sequence[str],
) -> None:
    """Undo `confirm_name`: its `places` had `decision`, and `words` were new. The reviewer's own notes stay."""
    take_turns(session, defect.project_id)
    before: dict[DefectRow, str | None] = {
        other: None for other in _rows(session, others) if other.project_id == defect.project_id and other.name_is_right
    }
    before |= dict.fromkeys(_chosen(session, defect, places or [defect.id]), decision)
    _refuse_binding(each for each in before if before[each] == Decision.DISMISSED)
    _record(session, {each: _Review(before[each], _own_note(each), False) for each in before})
    for word in words:
        forget_word(session, defect.project_id, word)


def forget_word(session: Session, project_id: int, word: str) -> list[int]:
    """Take an entry off the word list, and open the defects that it dismissed again. Returns their ids."""
    take_turns(session, project_id)
    listed = delete(LexiconWord).where(LexiconWord.project_id == project_id, LexiconWord.word == word)
    if not session.scalar(listed.returning(LexiconWord.word)):
        return []
    reopened = _dismissed_by(session, project_id, word)
    _record(session, {each: _Review(None, _own_note(each), False) for each in reopened})
    _restate_if_used(session, project_id, [word])
    return [each.id for each in reopened]


def _restate_if_used(session: Session, project_id: int, entries: Sequence[str]) -> None:
    """Only an entry that a batch was proofed with can make a chapter due, and restating a large book is slow."""
    used = session.scalars(select(Batch.lexicon).filter_by(project_id=project_id)).all()
    if any(entry in lexicon for lexicon in used for entry in entries):
        restate(session, project_id)


def _to_settle(places: list[DefectRow]) -> list[DefectRow]:
    """Once places differ, an item's decision is for the undecided ones: it must not undo one that was singled out."""
    is_alike = len({place.decision for place in places}) == 1
    return [place for place in places if is_alike or place.decision is None]


def _rows(session: Session, ids: Iterable[int]) -> list[DefectRow]:
    fresh = select(DefectRow).execution_options(populate_existing=True)
    return [row for some in in_chunks(ids) for row in session.scalars(fresh.where(DefectRow.id.in_(some)))]


def _chosen(session: Session, defect: DefectRow, ids: Iterable[int]) -> list[DefectRow]:
    wanted = set(ids)
    places = [
        row for row in _rows(session, wanted) if row is defect or (row.cause_key and row.cause_key == defect.cause_key)
    ]
    if strangers := wanted - {place.id for place in places}:
        raise UsageError(f"defect {defect.id} has no place {min(strangers)}: give the ids in its `places`")
    return places


def _rule(session: Session, rulings: Mapping[DefectRow, Ruling]) -> None:
    _refuse_binding(place for place, ruling in rulings.items() if ruling.decision == Decision.DISMISSED)
    reviews, undone = {}, set()
    for place, ruling in rulings.items():
        decision = place.decision if isinstance(ruling.decision, EllipsisType) else ruling.decision
        note = place.note if isinstance(ruling.note, EllipsisType) else ruling.note
        reviews[place] = _Review(decision, note, bool(place.name_is_right) and decision == Decision.DISMISSED)
        undone |= set() if reviews[place].name_is_right else _listed_by(place)
    _record(session, reviews)
    for project_id in {place.project_id for place in rulings}:
        for word in lexicon_of(session, project_id):
            if word.casefold() in undone and not _dismissed_by(session, project_id, word):
                forget_word(session, project_id, word)


def _refuse_binding(to_dismiss: Iterable[DefectRow]) -> None:
    if not all(map(can_be_dismissed, to_dismiss)):
        raise UsageError("a missed delivery rule cannot be dismissed, since the shop would reject it: fix the file")


def _own_note(defect: DefectRow) -> str | None:
    return None if defect.note == NAME_IS_RIGHT else defect.note


def _dismissed_by(session: Session, project_id: int, word: str) -> list[DefectRow]:
    dismissed = select(DefectRow).filter_by(project_id=project_id, name_is_right=True)
    return [defect for defect in session.scalars(dismissed) if word.casefold() in _listed_by(defect)]


def _listed_by(defect: DefectRow) -> set[str]:
    """The entries, in lower case, that this defect's dismissal put on the word list."""
    return {entry.casefold() for entry in _entries(defect)} if defect.name_is_right else set()


def _entries(defect: DefectRow) -> list[str]:
    """A bare name excuses only a near miss; with how it sounds, it excuses just what was heard."""
    names = names_in(defect.kind, defect.expected)
    written, heard = (_WORD.findall(text or "") for text in (defect.expected, defect.heard))
    if not names or len(written) != len(names) or not heard:
        return names  # other words differ too, so it is not known which sound was the name
    sound = " ".join(heard)
    if written[-1] != names[-1]:  # a possessive
        sound = re.sub(r"['’]?s$", "", sound)
    return [f"{' '.join(names)} = {sound}"]


def _wording(defect: DefectRow) -> tuple[str, ...]:
    return tuple(" ".join(re.findall(r"\w+", (text or "").casefold())) for text in (defect.expected, defect.heard))


def _record(session: Session, reviews: Mapping[DefectRow, _Review]) -> None:
    """The same fault in the same audio is decided in every batch that found it, whichever of them is on screen."""
    own = [defect for defect in reviews if defect.step == REVIEWER]
    copies = [(defect, copy) for defect in own for copy in session.scalars(select(DefectRow).where(copies_of(defect)))]
    twins = twins_of(session, [defect for defect in reviews if defect.step != REVIEWER])
    with_twins = {twin: reviews[defect] for defect, twin in (*twins, *copies)} | dict(reviews)
    take_ids, decided_at = {row.take_id for row in with_twins if row.take_id}, now(session)
    rows = [
        review._asdict() | {"id": row.id, "note": (review.note or "").strip() or None, "decided_at": decided_at}
        for row, review in with_twins.items()
    ]
    if rows:
        session.execute(update(DefectRow), rows)
    refresh_verdicts(session, take_ids)


def take_turns(session: Session, project_id: int) -> None:
    """With other reviewers, and with steps that are copying decisions to a new batch's defects."""
    unfinished = select(Batch.id).where(Batch.project_id == project_id, Batch.finished_at.is_(None))
    for batch_id in session.scalars(unfinished.order_by(Batch.id)).all():
        lock_batch(session, batch_id)
    lock_project(session, project_id)

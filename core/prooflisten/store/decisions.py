"""A reviewer's decisions on defects."""

import re
from collections.abc import Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from prooflisten.checks.pass_rule import can_be_dismissed
from prooflisten.errors import UsageError
from prooflisten.findings import Kind
from prooflisten.store.database import now
from prooflisten.store.leases import lock_batch
from prooflisten.store.projects import add_to_lexicon, lexicon_of, lock_project
from prooflisten.store.queries import IS_CURRENT
from prooflisten.store.same_fault import twins_of
from prooflisten.store.standings import restate
from prooflisten.store.tables import Batch, Decision, DefectRow, LexiconWord
from prooflisten.store.verdicts import refresh_verdict

LONGEST_NAME_WORDS = 3
NAME_IS_RIGHT = "The name is right"  # the note, where the reviewer wrote none
_WORD = re.compile(r"[^\W\d_][\w\u0300-\u036f]*(?:['’-][\w\u0300-\u036f]+)*")
_POSSESSIVE = re.compile(r"['’]s$")


def decide(session: Session, defect: DefectRow, decision: Decision | None, note: str | None) -> None:
    """A decision of None opens the defect again."""
    if decision == Decision.DISMISSED and not can_be_dismissed(defect):
        raise UsageError("a missed delivery rule cannot be dismissed, since the shop would reject it: fix the file")
    _take_turns(session, defect.project_id)
    is_still_right = bool(defect.name_is_right) and decision == Decision.DISMISSED
    undone = set() if is_still_right else _listed_by(defect)
    _record(session, [(defect, note)], decision, name_is_right=is_still_right)
    for word in lexicon_of(session, defect.project_id):
        if word.casefold() in undone and not _dismissed_by(session, defect.project_id, word):
            forget_word(session, defect.project_id, word)


def names_in(kind: str, expected: str | None) -> list[str]:
    """What "This name is right" would add to the word list: nothing, if the defect is not a misheard name."""
    words = [_POSSESSIVE.sub("", word) for word in _WORD.findall(expected or "")]
    if kind != Kind.SUBSTITUTION or len(words) > LONGEST_NAME_WORDS:
        return []
    # A word on its own may be an invented common noun, or in a script that has no capitals.
    return words if len(words) == 1 else [word for word in words if word[0].isupper() and len(word) > 1]


def confirm_name(session: Session, defect: DefectRow) -> tuple[list[str], list[int]]:
    """List the name, and dismiss this defect and the undecided ones just like it. Returns the entries and the ids."""
    if not (names := names_in(defect.kind, defect.expected)):
        raise UsageError(f"defect {defect.id} is not a misheard name: dismiss it instead")
    _take_turns(session, defect.project_id)
    undecided = select(DefectRow).where(
        DefectRow.project_id == defect.project_id,
        DefectRow.kind == Kind.SUBSTITUTION,
        DefectRow.decision.is_(None),
        DefectRow.id != defect.id,
        IS_CURRENT,
    )
    # The name heard as something else may be a true misreading, so that stays open.
    alike = [defect, *(other for other in session.scalars(undecided) if _wording(other) == _wording(defect))]
    _record(session, [(each, each.note or NAME_IS_RIGHT) for each in alike], Decision.DISMISSED, name_is_right=True)
    entries = _entries(names, defect)
    add_to_lexicon(session, defect.project_id, entries)
    restate(session, defect.project_id)
    return entries, [each.id for each in alike]


def forget_word(session: Session, project_id: int, word: str) -> list[int]:
    """Take an entry off the word list, and open the defects that it dismissed again. Returns their ids."""
    _take_turns(session, project_id)
    listed = delete(LexiconWord).where(LexiconWord.project_id == project_id, LexiconWord.word == word)
    if not session.scalar(listed.returning(LexiconWord.word)):
        return []
    reopened = _dismissed_by(session, project_id, word)
    _record(session, [(each, None if each.note == NAME_IS_RIGHT else each.note) for each in reopened], None)
    restate(session, project_id)
    return [each.id for each in reopened]


def _dismissed_by(session: Session, project_id: int, word: str) -> list[DefectRow]:
    dismissed = select(DefectRow).filter_by(project_id=project_id, name_is_right=True)
    return [defect for defect in session.scalars(dismissed) if word.casefold() in _listed_by(defect)]


def _listed_by(defect: DefectRow) -> set[str]:
    """The entries, in lower case, that this defect's dismissal put on the word list."""
    names = names_in(defect.kind, defect.expected) if defect.name_is_right else []
    return {entry.casefold() for entry in _entries(names, defect)} if names else set()


def _entries(names: list[str], defect: DefectRow) -> list[str]:
    """A bare name excuses only a near miss; with how it sounds, it excuses just what was heard."""
    written, heard = (_WORD.findall(text or "") for text in (defect.expected, defect.heard))
    if len(written) != len(names) or not heard:
        return names  # other words differ too, so it is not known which sound was the name
    sound = " ".join(heard)
    if written[-1] != names[-1]:  # a possessive
        sound = re.sub(r"['’]?s$", "", sound)
    return [f"{' '.join(names)} = {sound}"]


def _wording(defect: DefectRow) -> list[list[str]]:
    return [re.findall(r"\w+", (text or "").casefold()) for text in (defect.expected, defect.heard)]


def _record(
    session: Session,
    notes: Sequence[tuple[DefectRow, str | None]],
    decision: Decision | None,
    *,
    name_is_right: bool = False,
) -> None:
    """The same fault in the same audio is decided in every batch that found it, whichever of them is on screen."""
    review = {"decision": decision, "name_is_right": name_is_right, "decided_at": now(session)}
    twins = [(twin, note) for defect, note in notes for twin in twins_of(session, defect)]
    for twin, note in twins:
        values = review | {"note": (note or "").strip() or None}
        session.execute(update(DefectRow).where(DefectRow.id == twin.id).values(values))
    for take_id in {twin.take_id for twin, _ in twins if twin.take_id}:
        refresh_verdict(session, take_id)


def _take_turns(session: Session, project_id: int) -> None:
    """With other reviewers, and with steps that are copying decisions to a new batch's defects."""
    unfinished = select(Batch.id).where(Batch.project_id == project_id, Batch.finished_at.is_(None))
    for batch_id in session.scalars(unfinished.order_by(Batch.id)).all():
        lock_batch(session, batch_id)
    lock_project(session, project_id)

"""The edits that a book calls for: its open retakes and its received pickups, less those that were undone."""

from collections.abc import Iterable

from sqlalchemy import select, union

from prooflisten.audio.edit_list import Edit, Pickup
from prooflisten.proofing.kinds import RETAKE
from prooflisten.store.database import Database
from prooflisten.store.joins import made_joins, undone_edits
from prooflisten.store.pickups import Splice, splices_of
from prooflisten.store.retakes import Cut, cuts_of
from prooflisten.store.starts import Start, starts_of
from prooflisten.store.tables import Chapter, DefectRow, Making, PickupRow

TOUCHING_S = 0.011
WORD_SLACK_S = 0.12  # by which a recogniser misplaces the edge of a word
LONGEST_SEARCH_S = 1.0  # from a faulty reading towards the next word that stays


def edits_of(database: Database, project_id: int) -> dict[int, list[Edit]]:
    """By chapter, on its unedited take."""
    return {start.take.chapter_id: _edits(database, start) for start in _editable(database, project_id)}


def edits_waiting(database: Database, project_id: int) -> int:
    """How many joins `edit` would now make or take away."""
    count = 0
    for start in _editable(database, project_id):
        with database.read() as session:
            made = [join.edit for join in made_joins(session, start)[1]]
        wanted = _edits(database, start)
        count += len(_unlike(wanted, made)) + len(_unlike(made, wanted))
    return count


def _editable(database: Database, project_id: int) -> list[Start]:
    retaken = select(DefectRow.chapter_id).filter_by(project_id=project_id, kind=RETAKE.name)
    with_pickups = select(PickupRow.chapter_id).filter_by(project_id=project_id)
    with database.read() as session:
        return starts_of(session, Making.EDIT, Chapter.id.in_(union(retaken, with_pickups)))


def _edits(database: Database, start: Start) -> list[Edit]:
    with database.read() as session:
        cuts, undone = cuts_of(session, start.take), undone_edits(session, start.take)
    edits = [*_retakes(cuts), *map(_pickup, splices_of(database, start.take))]
    return sorted(_unlike(edits, undone), key=lambda edit: edit.start_s)


def _unlike(edits: Iterable[Edit], others: list[Edit]) -> list[Edit]:
    return [edit for edit in edits if not any(map(edit.is_like, others))]


def _retakes(cuts: Iterable[Cut]) -> list[Edit]:
    """Several attempts at one passage are cut as one."""
    edits: list[Edit] = []
    for cut in cuts:
        start_s, text = cut.start_s, cut.heard
        if edits and start_s - edits[-1].end_s <= TOUCHING_S:
            earlier = edits.pop()
            start_s, text = earlier.start_s, f"{earlier.text} / {text}"
        edits.append(Edit(start_s=start_s, end_s=cut.end_s, text=text))
    return edits


def _pickup(splice: Splice) -> Edit:
    (start_s, end_s), (kept_to_s, kept_from_s) = splice.replaced_s, splice.between_s
    before = max(kept_to_s, start_s - LONGEST_SEARCH_S), start_s
    after = end_s, min(kept_from_s, end_s + LONGEST_SEARCH_S)
    if splice.is_skipped:
        before = after = splice.replaced_s
    said_from_s, said_to_s = splice.speech_s
    return Edit(
        start_s=round(sum(before) / 2, 3),
        end_s=round(sum(after) / 2, 3),
        slack_s=(_slack_s(*before), _slack_s(*after)),
        text=splice.sentence,
        pickup=Pickup(
            number=splice.number, audio_key=splice.audio_key, file=splice.name, start_s=said_from_s, end_s=said_to_s
        ),
    )


def _slack_s(from_s: float, to_s: float) -> float:
    return round(abs(to_s - from_s) / 2 + WORD_SLACK_S, 3)

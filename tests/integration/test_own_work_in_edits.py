"""How a reviewer's own defects and place follow the time maps of edits."""

import pytest
from sqlalchemy import select

from prooflisten.findings import Severity
from prooflisten.store.listening import Progress, note_played, progress_in
from prooflisten.store.own_defects import Passage, add_own_defect
from prooflisten.store.standings import restate
from prooflisten.store.tables import Production, Take
from tests.support.review import File, Shelf

# Of a recording of 20 s: 4 to 6 s is a retake, and 10 to 12 s is read again in a pickup of 3 s.
CUT = [[0, 0, 4], [6, 4, 14]]
PICKED_UP = [[0, 0, 10], [12, 13, 8]]
BOTH = [[0, 0, 4], [6, 4, 4], [12, 11, 8]]


class Edits(Shelf):
    def __init__(self, cli):
        super().__init__(cli)
        self.add(File("01.wav"))

    def edit(self, kept, source=1):
        length_s = kept[-1][1] + kept[-1][2]
        self.add(File("01.wav", take={"audio_key": f"{kept} {source}", "duration_s": length_s}))
        with self.database.write() as session:
            take = self.latest(session)
            session.add(Production(take_id=take.id, source_take_id=source, recipe={}, time_map=kept))
            restate(session, take.chapter.project_id)

    def latest(self, session):
        return session.scalars(select(Take).filter_by(is_latest=True)).one()

    def mark(self, note, start_s, end_s):
        with self.database.write() as session:
            passage = Passage(start_s=start_s, end_s=end_s, words=note, context={})
            add_own_defect(session, self.latest(session), passage, Severity.ERROR, note)

    def marked(self):
        return {defect["note"]: (defect["start_s"], defect["end_s"]) for defect in self.defects()}


@pytest.fixture
def edits(cli):
    edits = Edits(cli)
    yield edits
    edits.database.close()


def test_a_defect_moves_with_its_passage_and_ends_when_that_is_replaced(edits):
    for note, times in {"across": (3.5, 6.6), "cut": (4.5, 5), "replaced": (9.9, 11), "after": (15, 15)}.items():
        edits.mark(note, *times)
    edits.edit(BOTH)
    assert edits.marked() == {"across": (3.5, 4.6), "after": (14, 14)}
    edits.edit(CUT)  # the pickup's join is undone
    assert edits.marked() == {"across": (3.5, 4.6), "replaced": (7.9, 9), "after": (13, 13)}


def test_a_defect_in_a_pickup_stays_while_that_pickup_does(edits):
    edits.edit(PICKED_UP)
    edits.mark("still wrong", 11, 12)
    edits.edit(BOTH)
    edits.edit([[0, 1, 19]], source=3)
    assert edits.marked() == {"still wrong": (10, 11)}
    edits.edit([[0, 0, 10], [12, 12.7, 8]])
    assert edits.marked() == {}


def test_a_skipped_passage_that_is_spliced_in_ends_its_defect(edits):
    edits.mark("skipped", 5, 5.6)
    edits.edit([[0, 0, 5.3], [5.3, 9.3, 14.7]])
    assert edits.marked() == {}


def test_after_an_edit_only_the_pickup_is_left_to_hear(edits):
    with edits.database.write() as session:
        note_played(session, edits.latest(session), Progress(11, [(0, 20)]))
    edits.edit(BOTH)
    with edits.database.read() as session:
        assert progress_in(session, edits.latest(session)) == (8, [(0, 8), (11, 19)])

"""Whatever a studio does to a book, `gate`, `defects`, the pickups and the page agree with a small model of it."""

import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.book_model import EDITIONS, READINGS, STORIES, WORD, Book, said, written
from tests.support.studio import Studio

BOOKS, MOVES = int(os.environ.get("STATE_MACHINE_BOOKS", 4)), 22
CHAPTERS = st.sampled_from(list(STORIES))
CHECKS = {
    "mode": st.sampled_from(["generate", "delivery", "audit", "test"]),
    "profile": st.sampled_from(["level", "none"]),
    "alone": st.booleans(),
}


def fault_of(defect):
    return Path(defect["file"]).stem, defect["expected"] or "too quiet"


class StudioMachine(RuleBasedStateMachine):
    def __init__(self, database_url):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.studio, self.book = Studio(Path(self.folder.name), database_url), Book()
        self.disk, self.crashed, self.listed = {}, None, []

    def teardown(self):
        self.studio.close()
        self.folder.cleanup()

    @initialize(readings=st.permutations(READINGS), mode=st.sampled_from(["audit", "audit", "delivery"]))
    def begin(self, readings, mode):
        for name, reading in zip(STORIES, readings, strict=False):
            self.put(name, reading, "first")
        self.check(mode, "level", alone=False)

    def put(self, name, reading, edition):
        reading = "right" if (name, reading) == ("3", "misnames") else reading  # it has no name to get wrong
        self.studio.record(f"book/{name}.wav", said(name, reading), quiet=reading == "quiet")
        self.studio.write(f"book/{name}.txt", written(name, edition))
        self.disk[name] = reading, edition

    @rule(name=CHAPTERS, reading=st.sampled_from(READINGS), **CHECKS)
    def record_a_take(self, name, reading, **check):
        self.put(name, reading, self.disk.get(name, (None, "first"))[1])
        self.check(**check, name=name)

    @rule(name=CHAPTERS, edition=st.sampled_from(EDITIONS), **CHECKS)
    def edit_a_manuscript(self, name, edition, **check):
        self.put(name, self.disk.get(name, ("right",))[0], edition)
        self.check(**check, name=name)

    @precondition(lambda self: len(self.disk) > 1)
    @rule(name=CHAPTERS, **CHECKS)
    def remove_a_chapter(self, name, **check):
        if self.disk.pop(name, None):
            for suffix in ("wav", "txt"):
                (self.studio.folder / f"book/{name}.{suffix}").unlink()
        self.check(**check)

    @rule(**CHECKS)
    def check_again(self, **check):
        self.check(**check)

    @rule(steps=st.integers(0, 14), **CHECKS)
    def crash(self, steps, **check):
        self.check(**check, crash_after=steps)

    @precondition(lambda self: self.crashed)
    @rule()
    def run_the_crashed_command_again(self):
        self.check(*self.crashed[0][:4])

    def check(self, mode, profile, alone, name=None, crash_after=None):
        names = sorted(self.disk)
        name = (name or names[-1]) if alone else None
        files = {each: self.disk[each] for each in ([name] if alone else names[:1] if mode == "test" else names)}
        command = mode, profile, alone, name, files
        resumes = self.crashed and self.crashed[0] == command
        has_word = self.crashed[1] if resumes else self.book.has_word
        self.studio.check(f"book/{name}.wav" if alone else "book", mode=mode, profile=profile, crash_after=crash_after)
        is_whole = not alone and len(files) == len(names)
        self.book.check(files, mode, profile, is_whole=is_whole, finishes=crash_after is None, has_word=has_word)
        self.crashed = None if crash_after is None else (command, has_word)

    @precondition(lambda self: any(defect["expected"] != "Maelis" for defect in self.listed))
    @rule(
        pick=st.integers(0, 9),
        decision=st.sampled_from(["dismissed", "accepted", None]),
        note=st.sampled_from(["a", None]),
    )
    def decide(self, pick, decision, note):
        defects = [defect for defect in self.listed if defect["expected"] != "Maelis"]
        defect = defects[pick % len(defects)]
        is_refused = defect["kind"] == "delivery" and decision == "dismissed"
        assert self.studio.decide(defect, decision, note).status_code == (400 if is_refused else 200)
        if not is_refused:
            self.book.decide(*fault_of(defect), decision, note)

    def open_names(self):
        return [defect for defect in self.listed if defect["expected"] == "Maelis" and not defect["decision"]]

    @precondition(open_names)
    @rule()
    def confirm_the_name(self):
        assert self.studio.web.post(f"/api/defects/{self.open_names()[0]['id']}/name-is-right").json()["words"] == [
            WORD
        ]
        self.book.has_word = True
        for defect in self.open_names():
            self.book.decide(*fault_of(defect), "dismissed", "The name is right")

    @precondition(lambda self: self.book.has_word)
    @rule()
    def remove_the_word(self):
        assert self.studio.web.delete("/api/projects/1/words", params={"word": WORD}).json()["words"] == []
        self.book.forget_word()

    @invariant()
    def all_agree_with_the_model(self):
        self.listed = self.studio.defects()
        found = {fault_of(defect): (defect["decision"], defect["note"]) for defect in self.listed}
        assert len(found) == len(self.listed)
        # What a crashed check had found so far may show, unless a finished one has a result.
        assert self.book.defects().items() <= found.items() <= self.book.defects(also_partial=True).items()

        gate, verdicts = self.studio.gate(), self.book.verdicts()
        assert {Path(chapter["file"]).stem: chapter["passed"] for chapter in gate["chapters"]} == verdicts
        assert gate["passed"] == all(verdicts.values())

        pickups = [(row["Chapter"][0], row["Should be"] or "too quiet", row["Note"]) for row in self.studio.pickups()]
        wanted = [(*fault, note or "") for fault, (decision, note) in found.items() if decision != "dismissed"]
        assert sorted(pickups) == sorted(wanted)

        page = self.studio.page()
        files = {chapter["id"]: chapter["file"] for chapter in page["chapters"]}
        shown = [defect | {"file": files[defect["chapter_id"]]} for defect in page["defects"]]
        assert {fault_of(defect): (defect["decision"], defect["note"]) for defect in shown} == found
        assert {Path(chapter["file"]).stem: chapter["passed"] for chapter in page["chapters"]} == verdicts
        assert page["overview"]["passed"] == gate["passed"]


def run(new_database, books):
    limits = settings(max_examples=books, stateful_step_count=MOVES, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: StudioMachine(new_database()), settings=limits)


def test_on_sqlite():
    run(lambda: None, BOOKS)


def test_on_postgresql(postgres):
    run(postgres.new_database, BOOKS // 2)

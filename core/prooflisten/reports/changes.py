"""What a new take fixed, what remains and what is new."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal

from sqlalchemy import exists, or_, select
from sqlalchemy.orm import Session, aliased

from prooflisten.causes import by_cause
from prooflisten.findings import TEXT_KINDS, Kind
from prooflisten.reports.figures import figures_of
from prooflisten.reports.heard_again import Retake
from prooflisten.reports.page_data import ChangeCounts
from prooflisten.reports.selection import Extent
from prooflisten.store.database import in_chunks
from prooflisten.store.items import cause_in_project
from prooflisten.store.queries import Scope, find_defects
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import Batch, Chapter, Decision, DefectRow, Take

SLACK_S = 2.0  # edits move what follows them by up to the change in length, and this much more
NEARBY_CHARACTERS = 2
BETWEEN_WORDS_CHARACTERS = 6  # added words may be placed on either side of the punctuation between two words
GROWTH_CHARACTERS = 20  # a fault that has grown by much more, as where a take is cut short, is a new one


class Changes:
    """Of one chapter, from an earlier take and its defects to the present ones."""

    def __init__(
        self, retake: Retake, old: Take, new: Take, before: Sequence[DefectRecord], defects: Sequence[DefectRecord]
    ) -> None:
        self.chapter_id, self.since_batch, self.defects, self._retake = new.chapter_id, old.batch_id, defects, retake
        same_text, shift_s = (
            old.manuscript_key == new.manuscript_key,
            abs((old.duration_s or 0) - (new.duration_s or 0)),
        )
        self._gone, self._remaining = compare(before, defects, same_text=same_text, shift_s=shift_s)

    def of(self, defect_id: int) -> Literal["new", "remaining"]:
        return "remaining" if defect_id in self._remaining else "new"

    @cached_property
    def fixed(self) -> list[DefectRecord]:
        """The earlier take's defects whose place was heard again and is right, unless they were dismissed."""
        return [each for each in self._gone if each["decision"] != Decision.DISMISSED and self._retake.has_fixed(each)]


def changes_of(session: Session, extent: Extent, among: Iterable[int] | None = None) -> Iterator[Changes]:
    """For each chapter, or each `among` these, that has an earlier take to compare with."""
    batches = session.execute(select(Batch.id, Batch.options).where(Batch.project_id == extent.project.id))
    rules = {batch_id: (options.mode, options.profile) for batch_id, options in batches}
    for some in in_chunks(_retaken(session, extent, among) if len(rules) > 1 else ()):
        takes = {take.chapter_id: take for take in extent.takes_of(session, some)}
        earlier, figures = _earlier_takes(session, takes, rules), figures_of(session, extent, some)
        now = _by_chapter(session, extent.scope, earlier)
        before = {
            batch_id: _by_chapter(session, Scope(batch=batch_id), earlier)
            for batch_id in {take.batch_id for take in earlier.values()}
        }
        for number, old in earlier.items():
            retake = Retake(session, old, takes[number], now[number], figures[number].values)
            yield Changes(retake, old, takes[number], before[old.batch_id][number], now[number])


def change_counts(changes: Iterable[Changes]) -> ChangeCounts:
    """In items. One that is still there in any place is not new."""
    takes, fixed, still_open, remaining = 0, [], [], set()
    for each in changes:
        takes += 1
        fixed += each.fixed
        still_open += [defect for defect in each.defects if defect["decision"] != Decision.DISMISSED]
        remaining |= {defect["id"] for defect in each.defects if each.of(defect["id"]) == "remaining"}
    stayed = [any(place["id"] in remaining for place in item) for item in by_cause(still_open, cause_in_project)]
    mended = by_cause(fixed, cause_in_project)
    return {"takes": takes, "fixed": len(mended), "remaining": stayed.count(True), "new": stayed.count(False)}


def compare(
    old: Sequence[DefectRecord], new: Sequence[DefectRecord], *, same_text: bool, shift_s: float
) -> tuple[list[DefectRecord], set[int]]:
    """The old defects that are gone, and the ids of the new ones that were there before. The nearest pair off first."""
    by_family = defaultdict(list)
    for defect in new:
        by_family[_family(defect)].append(defect)
    pairs = sorted(
        (abs((before["start_s"] or 0) - (after["start_s"] or 0)), before["id"], after["id"])
        for before in old
        for after in by_family[_family(before)]
        if _is_same_place(before, after, same_text, shift_s)
    )
    paired, remaining = set(), set()
    for _, old_id, new_id in pairs:
        if old_id not in paired and new_id not in remaining:
            paired.add(old_id)
            remaining.add(new_id)
    return [defect for defect in old if defect["id"] not in paired], remaining


def _family(defect: DefectRecord) -> tuple[str, ...]:
    if defect["kind"] in TEXT_KINDS:
        return ("text",)  # a word that is now wrong in another way is not fixed
    subject = defect["context"].get("rule") or defect["context"].get("metric")
    return defect["kind"], str(subject or (defect["message"] if defect["kind"] == Kind.PIPELINE else ""))


def _is_same_place(before: DefectRecord, after: DefectRecord, same_text: bool, shift_s: float) -> bool:
    if before["start_s"] is None or after["start_s"] is None:
        return True
    old, new = before["context"], after["context"]
    if "text_start" not in old or "text_start" not in new:
        return bool(abs(before["start_s"] - after["start_s"]) <= shift_s + SLACK_S)
    if same_text:
        gap = max(old["text_start"], new["text_start"]) - min(old["text_end"], new["text_end"])
        old_length, new_length = (place["text_end"] - place["text_start"] for place in (old, new))
        nearby = NEARBY_CHARACTERS if old_length or new_length else BETWEEN_WORDS_CHARACTERS
        return bool(gap < nearby and new_length <= 2 * old_length + GROWTH_CHARACTERS)
    return (before["expected"], old.get("sentence")) == (after["expected"], new.get("sentence"))


def _retaken(session: Session, extent: Extent, among: Iterable[int] | None) -> Sequence[int]:
    """The chapters that once had other audio or text. A book that is checked again has two takes of each."""
    old = aliased(Take)
    content = ("audio_key", "span_start_s", "span_end_s", "manuscript_key")
    differs = or_(*(getattr(old, name).is_distinct_from(getattr(Take, name)) for name in content))
    chapters = select(Chapter.id).join(Take).where(extent.holds if among is None else extent.is_its_take())
    chapters = chapters.where(exists().where(old.chapter_id == Chapter.id, old.id < Take.id, differs))
    queries = [chapters] if among is None else [chapters.where(Chapter.id.in_(some)) for some in in_chunks(among)]
    return [number for query in queries for number in session.scalars(query)]


def _earlier_takes(session: Session, takes: Mapping[int, Take], rules: Mapping[int, object]) -> dict[int, Take]:
    """Each chapter's last finished take that had other audio, or failing that other text, and was held to its rules."""
    current = {number: take for number, take in takes.items() if take.passed is not None and not take.failure}
    superseded = select(Take).where(Take.chapter_id.in_(current), ~Take.is_latest, Take.passed.is_not(None))
    other_audio, other_text = {}, {}
    for old in session.scalars(superseded.order_by(Take.id)):
        take = current[old.chapter_id]
        if old.id < take.id and rules[old.batch_id] == rules[take.batch_id]:
            if (old.audio_key, old.span_s) != (take.audio_key, take.span_s):
                other_audio[old.chapter_id] = old
            elif old.manuscript_key != take.manuscript_key:
                other_text[old.chapter_id] = old
    return other_text | other_audio


def _by_chapter(session: Session, scope: Scope, chapter_ids: Collection[int]) -> dict[int | None, list[DefectRecord]]:
    defects: dict[int | None, list[DefectRecord]] = defaultdict(list)
    for defect in find_defects(session, scope, where=[DefectRow.chapter_id.in_(chapter_ids)]):
        defects[defect["chapter_id"]].append(defect)
    return defects

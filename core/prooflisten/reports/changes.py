"""What a new take fixed, what remains and what is new."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.findings import TEXT_KINDS, Kind
from prooflisten.reports.heard_again import Retake
from prooflisten.reports.page_data import Metrics
from prooflisten.reports.selection import Selection
from prooflisten.store.queries import Scope, find_defects
from prooflisten.store.records import DefectRecord
from prooflisten.store.tables import Batch, Chapter, Decision, Take

SLACK_S = 2.0  # edits move what follows them by up to the change in length, and this much more
NEARBY_CHARACTERS = 2
BETWEEN_WORDS_CHARACTERS = 6  # added words may be placed on either side of the punctuation between two words
GROWTH_CHARACTERS = 20  # a fault that has grown by much more, as where a take is cut short, is a new one


@dataclass(frozen=True, kw_only=True)
class Changes:
    since_batch: int
    fixed: list[DefectRecord]  # the earlier take's defects whose place was heard again and is right, unless dismissed
    remaining: set[int]  # ids of this take's defects; its others are new


def changes_of(
    session: Session,
    selection: Selection,
    defects: Mapping[int | None, Sequence[DefectRecord]],
    metrics: Mapping[int, Metrics],
) -> dict[int, Changes]:
    """By chapter, as are the arguments, for each chapter that has an earlier take to compare with."""
    earlier = _earlier_takes(session, selection)
    before: dict[tuple[int, int | None], list[DefectRecord]] = defaultdict(list)
    for batch_id in {take.batch_id for take in earlier.values()}:
        for defect in find_defects(session, Scope(batch=batch_id)):
            before[batch_id, defect["chapter_id"]].append(defect)
    changes = {}
    for take in selection.takes:
        if old := earlier.get(take.chapter_id):
            gone, remaining = compare(
                before[old.batch_id, old.chapter_id],
                defects.get(take.chapter_id, ()),
                same_text=old.manuscript_key == take.manuscript_key,
                shift_s=abs((old.duration_s or 0) - (take.duration_s or 0)),
            )
            retake = Retake(session, old, take, defects.get(take.chapter_id, ()), metrics.get(take.chapter_id, {}))
            fixed = [each for each in gone if each["decision"] != Decision.DISMISSED and retake.has_fixed(each)]
            changes[take.chapter_id] = Changes(since_batch=old.batch_id, fixed=fixed, remaining=remaining)
    return changes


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


def _earlier_takes(session: Session, selection: Selection) -> dict[int, Take]:
    """Each chapter's last finished take that had other audio, or failing that other text, and was held to its rules."""
    batches = session.execute(select(Batch.id, Batch.options).where(Batch.project_id == selection.project.id))
    rules = {batch_id: (options.mode, options.profile) for batch_id, options in batches}
    current = {take.chapter_id: take for take in selection.takes if take.passed is not None and not take.failure}
    superseded = (
        select(Take)
        .join(Chapter)
        .where(Chapter.project_id == selection.project.id, ~Take.is_latest, Take.passed.is_not(None))
    )
    other_audio, other_text = {}, {}
    for old in session.scalars(superseded.order_by(Take.id).execution_options(yield_per=1000)):
        if (take := current.get(old.chapter_id)) and old.id < take.id and rules[old.batch_id] == rules[take.batch_id]:
            if (old.audio_key, old.span_s) != (take.audio_key, take.span_s):
                other_audio[old.chapter_id] = old
            elif old.manuscript_key != take.manuscript_key:
                other_text[old.chapter_id] = old
    return other_text | other_audio

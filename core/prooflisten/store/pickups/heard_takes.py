"""The takes that were listened to, each with those of its faults that reading again would cure."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import func, select

from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.signal_defects import CAUSES, LONG_SILENCE, MUSIC
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.kinds import RETAKE
from prooflisten.proofing.places import sentence_span
from prooflisten.store.database import Database, in_chunks
from prooflisten.store.lineage import Lineage, audio_of
from prooflisten.store.pickups.passages import Passage, copies_of, find_again, trimmed
from prooflisten.store.queries import IS_OPEN
from prooflisten.store.recorded import WITH_EVIDENCE, StoredTake, script_in
from prooflisten.store.tables import Batch, DefectRow, PickupRow, Take

# What spoils more than the longer of these calls for a new recording, as does what spoils most of a chapter.
SHORT_FAULT_S, LONGEST_FAULT_S = 20, 300

_lasts_s = DefectRow.end_s - DefectRow.start_s
# True of a defect, in a query that joins its take.
CALLS_FOR_A_PICKUP = (
    IS_OPEN
    & DefectRow.context["sentence"].as_string().is_not(None)
    & DefectRow.step.is_not(None)  # a logged defect's context is its caller's own
    & DefectRow.kind.not_in([RETAKE.name, LONG_SILENCE.name])  # these want a cut
    & func.coalesce(DefectRow.context["group"].as_string(), "").not_in([MUSIC, *CAUSES.values()])  # of a whole file
    & ((_lasts_s <= SHORT_FAULT_S) | ((_lasts_s <= LONGEST_FAULT_S) & (2 * _lasts_s < Take.duration_s)))
)


@dataclass(frozen=True)
class Fault:
    defect: DefectRow
    passage: Passage  # the whole sentences that hold it


@dataclass(frozen=True, eq=False)
class HeardTake:
    database: Database
    take: Take
    batch: Batch
    defects: Sequence[DefectRow]
    edit_batch_id: int  # of the last edit before it; 0 for the recording itself

    @cached_property
    def evidence(self) -> ChapterEvidence:
        with self.database.read() as session:
            take = session.get_one(Take, self.take.id, options=WITH_EVIDENCE)
        return StoredTake(self.database, take, self.batch).evidence()

    @property
    def reading(self) -> AlignedText:
        return self.evidence.being_read

    @cached_property
    def text(self) -> str:
        """Its manuscript, or else what was heard."""
        key = self.take.manuscript_key
        script = script_in(self.database, key, self.batch) if key else self.reading.script
        return script.manuscript.text

    @cached_property
    def faults(self) -> list[Fault]:
        return [Fault(defect, passage) for defect in self.defects if (passage := self._passage_of(defect))]

    def faults_in(self, passage: Passage) -> list[Fault]:
        return [fault for fault in self.faults if fault.passage.overlaps(passage)]

    def find(self, sentence: str, row: PickupRow) -> Passage | None:
        return find_again(sentence, self.text, row.text_before, row.text_start)

    def words_in(self, passage: Passage) -> range:
        """Those that belong to this file, which may be none where it reads a part of a whole book."""
        words, own = self.reading.script.words_within(passage), self.reading.words
        start = min(max(words.start, own.start), own.stop)
        return range(start, max(start, min(words.stop, own.stop)))

    def times_of(self, passage: Passage) -> tuple[float, float]:
        """When it was read; if it was skipped, the pause where it belongs."""
        reading, words = self.reading, self.words_in(passage)
        if words:
            return reading.times_of_only(words)
        edge_s = reading.times_of(reading.words)[words.start == reading.words.stop]
        return edge_s, edge_s

    def marked(self, defect: DefectRow) -> Passage:
        """The very words that are at fault; of added ones, the place where they came."""
        if "text_start" in defect.context:
            return Passage(defect.context["text_start"], defect.context["text_end"])
        during = self.reading.words_during(defect.start_s or 0.0, defect.end_s or 0.0)
        words = self.reading.script.wording.words
        return Passage(words[during[0]].start, words[during[-1]].end)

    def _passage_of(self, defect: DefectRow) -> Passage | None:
        if "text_start" not in defect.context:
            copies = copies_of(defect.context["sentence"], self.text)
            if len(copies) < 2:  # only a refrain needs the words lined up, which is slow
                return next(iter(copies), None)
        return trimmed(self.text, *sentence_span(self.text, *self.marked(defect)))


def heard_versions(database: Database, takes: Collection[Take]) -> Iterator[list[HeardTake]]:
    """For each take: the recording that it comes from and all that was made from that, oldest first.

    Each audio is there once, by its fullest check, and not at all until a model has listened to it.
    """
    for some in in_chunks(takes):
        with database.read() as session:
            in_chapters = Take.chapter_id.in_([take.chapter_id for take in some])
            lineage = Lineage(session, [take.chapter_id for take in some])
            histories, defects = defaultdict(list), defaultdict(list)
            for take, batch in session.execute(select(Take, Batch).join(Batch).where(in_chapters).order_by(Take.id)):
                histories[take.chapter_id].append((take, batch))
            wanting = select(DefectRow).join(Take).where(in_chapters, CALLS_FOR_A_PICKUP)
            for defect in session.scalars(wanting.order_by(DefectRow.start_s, DefectRow.id)):
                defects[defect.take_id].append(defect)
        for wanted in some:
            recording, edit_batch_id = lineage.origin(wanted, None)[0], 0
            versions: dict[object, HeardTake] = {}
            for take, batch in histories[wanted.chapter_id]:
                if lineage.origin(take, None)[0] != recording:
                    continue
                edit_batch_id = batch.id if batch.makes == "edit" else edit_batch_id
                earlier = versions.get(audio_of(take))
                is_lesser = earlier and earlier.take.manuscript_key and not take.manuscript_key
                if batch.mode.uses_models and take.passed is not None and not (take.failure or is_lesser):
                    edited_by = edit_batch_id if lineage.parent(take) else 0
                    versions[audio_of(take)] = HeardTake(database, take, batch, defects[take.id], edited_by)
            yield sorted(versions.values(), key=lambda version: version.take.id)

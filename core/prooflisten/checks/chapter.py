"""Works out each piece of a chapter's evidence from what was recorded, when a check first asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from prooflisten.audio.prepare import Prepared
from prooflisten.checks.aspects import Aspect
from prooflisten.checks.evidence import BlockScores, Frames, Placement, Recorded, Words
from prooflisten.checks.performance.narration import Narration
from prooflisten.checks.profiles import Profile
from prooflisten.checks.raw import find_retakes, kept_voice
from prooflisten.checks.roles import Roles
from prooflisten.checks.signal_defects import signal_defects
from prooflisten.findings import Defect, Status
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.credits.ends import OwnWordings
from prooflisten.proofing.credits.whole_file import is_only_credits
from prooflisten.proofing.matching.locate import find_part
from prooflisten.proofing.matching.part import Part
from prooflisten.proofing.mishearing import Mishearing, Tolerance
from prooflisten.proofing.names.register import SaidNames
from prooflisten.proofing.places import sentence_and_page
from prooflisten.proofing.retakes.choosing import as_chosen
from prooflisten.proofing.retakes.recording import RawRecording
from prooflisten.recognition.hearing import Hearing
from prooflisten.scoring.voice_print import SHORTEST_SPEECH_S, VoicePrint
from prooflisten.scoring.voice_track import VoiceTrack
from prooflisten.settings import Options

# For each type that a check may ask for: the property that gives it, and the aspect that it belongs to.
CHAPTER_NEEDS: dict[type, tuple[str, Aspect]] = {
    Prepared: ("prepared", Aspect.METERS),
    Profile: ("profile", Aspect.DELIVERY),
    Frames: ("frames", Aspect.SOUND),
    BlockScores: ("scores", Aspect.SOUND),
    VoiceTrack: ("voice_track", Aspect.SOUND),
    VoicePrint: ("voice_print", Aspect.SOUND),
    Words: ("words", Aspect.SOUND),
    Narration: ("narration", Aspect.SOUND),
    Roles: ("roles", Aspect.SOUND),
    RawRecording: ("raw", Aspect.SOUND),
    Placement: ("placement", Aspect.TEXT),
    AlignedText: ("aligned", Aspect.TEXT),
    SaidNames: ("said_names", Aspect.TEXT),
}
_OF_MANNER = ("voice_change", "pace", "pause")
_NEVER_CUT = ("retake", "omission", "substitution")  # the last two are the kept reading's, even if they span a cut


@dataclass(frozen=True)
class Lacking:
    """Evidence that there cannot be, and what that makes of the metrics that need it."""

    why: str
    status: Status = Status.NOT_APPLICABLE


@dataclass(frozen=True)
class ChapterEvidence:
    """A piece is None where the step that measures it has failed, or the mode has no such step."""

    recorded: Recorded
    options: Options
    profile: Profile
    recurring: tuple[str, ...] = ()  # speech at its edges that the book's other files have too
    mishearing: Mishearing | None = None  # in the whole book
    chosen_s: tuple[float, ...] = ()  # of a raw recording: a moment in each reading that a reviewer chose to keep

    def get(self, need: type) -> object:
        return getattr(self, CHAPTER_NEEDS[need][0])

    @property
    def prepared(self) -> Prepared | None:
        return self.recorded.prepared

    @cached_property
    def raw(self) -> RawRecording | None:
        """With the setting `raw`. All the other pieces are then as though its retakes were cut."""
        if not self.options.raw or self.recorded.hearings is None:
            return None
        uncut = replace(self, options=self.options.model_copy(update={"raw": False}))
        if uncut.prepared is None or uncut.frames is None:
            return None
        sounds, has_text = signal_defects(uncut.prepared, self.options.signal), uncut.being_read is uncut.aligned
        return as_chosen(find_retakes(uncut.frames, uncut.being_read, sounds, has_text=has_text), self.chosen_s)

    @property
    def hearings(self) -> Sequence[Hearing] | None:
        return self.raw.kept if self.raw else self.recorded.hearings

    @cached_property
    def frames(self) -> Frames | None:
        if self.prepared is None or self.prepared.events is None:
            return None
        frames = Frames(self.prepared.duration_s, self.prepared.events, self.recorded)
        return frames.without(self.raw.is_cut) if self.raw else frames

    @property
    def scores(self) -> BlockScores | None:
        return None if self.recorded.scores is None else BlockScores(self.recorded.scores)

    @cached_property
    def voice_track(self) -> VoiceTrack | None:
        tracks = [track for score in self.scores or () if (track := score["voice"])]
        if not tracks:
            return None
        joined = VoiceTrack.joined(tracks)
        return kept_voice(joined, self.raw) if self.raw else joined

    @cached_property
    def voice_print(self) -> VoicePrint | Lacking | None:
        if self.recorded.voice or self.scores is None:
            return self.recorded.voice
        if self.voice_track is None:
            return Lacking(f"under {SHORTEST_SPEECH_S:g} s of speech")
        voiced = [(track["model"], score["speech_s"]) for score in self.scores or () if (track := score["voice"])]
        return VoicePrint.of(self.voice_track.fair, voiced[0][0], sum(speech_s for _, speech_s in voiced))

    @cached_property
    def words(self) -> Words | None:
        hearings = self.hearings
        return None if hearings is None else Words(word for hearing in hearings for word in hearing.words)

    @property
    def said_names(self) -> SaidNames | None:
        hearings = self.hearings
        return None if hearings is None else SaidNames.of(name for hearing in hearings for name in hearing.names)

    @property
    def roles(self) -> Roles:
        events = self.frames.events if self.frames else ()
        reported = [event for event in events if (event.level_db or 0) > self.options.signal.noise_db]
        return Roles(lambda: self.being_read, self.recorded.script, reported)

    @cached_property
    def narration(self) -> Narration | None:
        if self.frames is None or self.words is None:
            return None
        unworded = [stretch for hearing in self.hearings or () for stretch in hearing.unworded]
        has_manuscript = self.recorded.script is not None
        return Narration(self.frames, self.words, unworded, lambda: self.being_read, has_manuscript=has_manuscript)

    @cached_property
    def placement(self) -> Placement | None:
        hearings, script = self.hearings, self.recorded.script
        if hearings is None or script is None or not self.recorded.whole_book:
            return None
        lines = [line for hearing in hearings for line in hearing.lines]
        part = find_part(lines, script.manuscript.without_asides)
        if part is None and is_only_credits(self.words or (), script, self.options.announcements):
            part = Part(start=0, end=0)
        return Placement(part, " ".join(line.text for line in lines))

    @cached_property
    def aligned(self) -> AlignedText | Lacking | None:
        hearings, script = self.hearings, self.recorded.script
        if hearings is None:
            return None
        if script is None:
            return Lacking("it has no manuscript")
        own = OwnWordings(stated=self.options.announcements, recurring=self.recurring)
        tolerance = Tolerance(self.options.always_list_words, self.mishearing)
        if self.placement is None:
            return AlignedText(hearings, script, None, own, tolerance)
        if (part := self.placement.part) is None:
            return Lacking("the audio matches no part of the manuscript", Status.FAILED)
        if part.is_credits:
            return Lacking("it holds credits, not text of the book")
        return AlignedText(hearings, script, (part.start, part.end), own, tolerance)

    def is_announcers_manner(self, defect: Defect) -> bool:
        """Credits are often spoken by someone else, and at a pace of their own."""
        if defect.kind not in _OF_MANNER or defect.start_s is None or not isinstance(self.aligned, AlignedText):
            return False
        return self.aligned.ends.is_announcing(defect.start_s, defect.end_s or defect.start_s)

    def is_in_a_retake(self, defect: Defect) -> bool:
        if defect.kind in _NEVER_CUT or defect.start_s is None or self.raw is None:
            return False
        return self.raw.is_cut(defect.start_s, defect.end_s or defect.start_s)

    def with_sentence(self, defect: Defect) -> Defect:
        """A timed defect gets the sentence and page that were being read; with no manuscript, the sentence heard."""
        if defect.start_s is None or "sentence" in defect.context or not self.being_read.heard:
            return defect
        words = self.being_read.words_during(defect.start_s, defect.end_s or defect.start_s)
        return replace(defect, context=defect.context | sentence_and_page(self.being_read.script, words))

    @cached_property
    def being_read(self) -> AlignedText:
        if isinstance(self.aligned, AlignedText) and self.aligned.words and not self.aligned.is_unrelated:
            return self.aligned
        transcript = Manuscript("".join(word.text for word in self.words or ()))
        return AlignedText(self.hearings or (), Script(transcript, self.options.language), None)

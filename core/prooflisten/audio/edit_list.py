"""An edited take as data. Its file, its REAPER project and its time map are three renderings of one `EditList`."""

from enum import StrEnum

from prooflisten.audio.reader import Span
from prooflisten.audio.time_map import Kept, TimeMap
from prooflisten.audio.wav_writer import Cue
from prooflisten.settings.section import Section

LONGEST_QUOTE = 80  # characters, in a marker's name


class Pickup(Section):
    """A new reading of a sentence, and where its speech lies in the file that it came in."""

    number: int
    audio_key: str
    file: str
    start_s: float
    end_s: float


class Edit(Section):
    """A passage to take out of the unedited take, and what goes in its place."""

    start_s: float
    end_s: float
    slack_s: tuple[float, float] = (0.0, 0.0)  # how far each of those may be from the pause that it means
    text: str  # what was said in the retake, or the pickup's sentence
    pickup: Pickup | None = None

    def is_like(self, other: "Edit") -> bool:
        """A later check draws the same retake a little differently."""
        if self.pickup or other.pickup:
            return self.pickup == other.pickup
        shared_s = min(self.end_s, other.end_s) - max(self.start_s, other.start_s)
        return 2 * shared_s >= max(self.end_s - self.start_s, other.end_s - other.start_s)

    @property
    def name(self) -> str:
        return f"Pickup {self.pickup.number}" if self.pickup else "Retake"


class Join(Section):
    """How an edit was made."""

    edit: Edit
    old_s: Span  # what was taken out of the unedited take, with any edits that touch this one
    new_s: Span  # where the edited take has the pickup; of a cut, the point
    room_tone_s: float  # that was added beside it
    gain_db: float | None = None  # of the pickup
    warnings: tuple[str, ...] = ()

    @property
    def cue(self) -> Cue:
        text = " ".join(self.edit.text.split())
        quote = text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 1] + "…"
        return Cue(*self.new_s, f"{self.edit.name}: {quote}".removesuffix(": "), "; ".join(self.warnings))


class Role(StrEnum):
    PASSAGE = "passage"  # of the unedited take
    ROOM_TONE = "room tone"  # from one of its pauses
    PICKUP = "pickup"


class Item(Section):
    """A span of a file on the timeline, as an editor has it. All counts are frames at the list's rate."""

    role: Role
    pickup: Pickup | None = None  # whose file it is from, if not from the unedited take
    offset: int  # in that file
    length: int
    position: int = 0
    fade_in: int = 0  # both are linear
    fade_out: int = 0
    gain: float = 1.0
    mono_of: tuple[int, ...] = ()  # the file's channels that are averaged into one, unless they play as they are
    pan: int = 0  # -1 is the left channel alone, and 1 the right

    @property
    def end(self) -> int:
        return self.position + self.length


class EditList(Section):
    rate: int
    channels: int
    items: tuple[Item, ...]  # in order; neighbours overlap where they are crossfaded
    joins: tuple[Join, ...]

    @property
    def frames(self) -> int:
        return max((item.end for item in self.items), default=0)

    @property
    def untouched(self) -> list[tuple[int, int, int]]:
        """The offset, position and length of each stretch that is sample for sample as it was."""
        stretches = []
        ends, starts = [0, *(item.end for item in self.items)], [*(item.position for item in self.items), self.frames]
        for item, overlapped_to, overlapped_from in zip(self.items, ends, starts[1:], strict=False):
            start = max(item.position + item.fade_in, overlapped_to)
            end = min(item.end - item.fade_out, overlapped_from)
            if item.role is Role.PASSAGE and start < end:
                stretches.append((item.offset + start - item.position, start, end - start))
        return stretches

    @property
    def time_map(self) -> TimeMap:
        return TimeMap(Kept._make(round(frames / self.rate, 6) for frames in kept) for kept in self.untouched)

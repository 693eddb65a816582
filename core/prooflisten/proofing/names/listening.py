"""What is kept of each place where a name was read, so that the places can be compared later with no model."""

from collections.abc import Callable, Sequence
from functools import partial

from prooflisten.audio.block import RATE, Block, to_samples
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.alignment import Difference
from prooflisten.proofing.names.finding import name_key, names_in
from prooflisten.proofing.names.locating import locate
from prooflisten.proofing.names.sound import pack_sound
from prooflisten.proofing.names.vocabulary import frequency
from prooflisten.recognition.hearing import SaidName
from prooflisten.recognition.second_opinion import SecondOpinion
from prooflisten.recognition.transcript import Transcript

MOST_SOUNDS = 12  # of a block; with the next two limits, this bounds the model's work
_SHORTEST_S, _LONGEST_S = 0.12, 1.5  # outside these, the recogniser's times are not the word's
_CONTEXT_S = 0.4  # either side
_EARLY_S = 0.1  # the recogniser starts a word about this much before it is heard


def said_names(expected: Wording, heard: Transcript, parts: Sequence[Difference]) -> tuple[SaidName, ...]:
    notable = names_in(expected).notable
    return tuple(
        SaidName(expected.words[at].start, expected.written(range(at, at + 1)), said, round(start, 2), round(end, 2))
        for part in parts
        for at, said, start, end in locate(expected, heard, part, filter(notable.__contains__, part.expected))
    )


def sounding_jobs(
    names: Sequence[SaidName], block: Block, language: str, model: SecondOpinion
) -> list[Callable[[], SaidName]]:
    """For each name, the job that gives it its sound. Of a block that is full of names, only the rarest get one."""

    def sounded(name: SaidName) -> SaidName:
        if name not in chosen:
            return name
        first = max(0, to_samples(name.start_s - _CONTEXT_S) - block.start)
        frames = model.sounds(block.samples[first : to_samples(name.end_s + _CONTEXT_S) - block.start])
        from_s = (block.start + first) / RATE
        return name._replace(sound=pack_sound(frames, name.start_s + _EARLY_S - from_s, name.end_s - from_s))

    timed = [name for name in names if _SHORTEST_S <= name.end_s - name.start_s <= _LONGEST_S]
    chosen = sorted(timed, key=lambda name: frequency(name_key(name.written.casefold()), language))[:MOST_SOUNDS]
    return [partial(sounded, name) for name in names]

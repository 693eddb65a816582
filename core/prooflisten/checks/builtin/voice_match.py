"""Whether each character keeps one voice from chapter to chapter."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from prooflisten.checks.book import Book, BookChapter, ReferenceVoices
from prooflisten.checks.declaring import check
from prooflisten.checks.metrics import Metric
from prooflisten.checks.voice_pools import (
    AMPLE_SPEECH_S,
    FIRM_SPEECH_S,
    Pool,
    by_voice,
    firm_vector,
    pooled,
    reference_pool,
)
from prooflisten.findings import Context, Defect, Measurement, Severity
from prooflisten.kinds import DefectKind
from prooflisten.scoring.voice import similarity_limits, stranger_similarity
from prooflisten.scoring.voice_print import SHORTEST_SPEECH_S, VoicePrint, cosine
from prooflisten.settings import Mode, Options

CONSISTENCY = DefectKind(
    name="consistency", label="Consistency", remedy="record it again in the book's voice", is_rule=True
)
SIMILARITY = Metric(name="speaker_similarity", label="Voice similarity")
SEVERAL_VOICES = 3  # if none of so many has most of the files, the book has no one narrator to differ from
LONG_TURN = 4  # files in one other voice, for that reader to be their one cause
CHAPTER_SPEECH_S = 120  # beside chapters this long, a brief first or last file holds the credits
NAME_THE_READERS = "if that is meant, say who reads what on the review page, or in a manifest"
Found = tuple[BookChapter, Defect | Measurement]


class Cause(NamedTuple):
    group: str
    words: str
    may_be_meant: bool = False


@check(kinds=[CONSISTENCY], metrics=[SIMILARITY], version=2)
def voice_match(book: Book[VoicePrint], voices: ReferenceVoices, options: Options) -> Iterator[Found]:
    prints = dict(book)
    if any(voice.model != voices.model for voice in prints.values()):
        why = "the rest of the book was measured with another voice encoder: check the whole book"
        yield from ((chapter, Measurement.failed(SIMILARITY.name, why)) for chapter in prints)
        return
    cast: dict[str | None, dict[BookChapter, VoicePrint]] = defaultdict(dict)
    for chapter, voice in prints.items():
        cast[_key(chapter.character)][chapter] = voice
    clips = {_key(character): voice for character, voice in voices.clips.items()}
    for character, its_prints in cast.items():
        clip = clips.get(character, clips.get(None) if len(cast) == 1 else None)
        yield from _judge_character(its_prints, clip, options, voices.model)


def similarity_limit(options: Options, voice_model: str) -> float:
    """The limit in force: the user's for this mode, or else the encoder's own."""
    audit, test = similarity_limits(voice_model)
    if options.mode is Mode.TEST:
        return test if options.min_test_speaker_similarity is None else options.min_test_speaker_similarity
    return audit if options.min_speaker_similarity is None else options.min_speaker_similarity


def _key(character: str | None) -> str | None:
    return " ".join((character or "").casefold().split()) or None


def _judge_character(
    prints: Mapping[BookChapter, VoicePrint], clip: VoicePrint | None, options: Options, model: str
) -> Iterator[Found]:
    chapters, pools = list(prints), pooled(dict(enumerate(prints.values())))
    compared = {member for pool in pools for member in pool.members}
    too_short = SIMILARITY.not_applicable(f"under {SHORTEST_SPEECH_S:g} s of speech")
    yield from ((chapter, too_short) for at, chapter in enumerate(chapters) if at not in compared)
    if clip and clip.speech_s < SHORTEST_SPEECH_S:
        why = f"the reference clip has {clip.speech_s:.1f} s of speech, and needs {SHORTEST_SPEECH_S:g} s"
        yield from ((chapters[at], Measurement.failed(SIMILARITY.name, why)) for at in compared)
        return
    if not pools:
        return
    limit, same_voice = similarity_limit(options, model), similarity_limits(model)[0]
    if clip:
        reference, against = np.array(clip.vector, np.float32), "the reference clip"
    else:
        chosen = reference_pool(pools, limit, {at for at, chapter in enumerate(chapters) if chapter.is_settled})
        reference, against = firm_vector(chosen, pools, limit), chapters[chosen.members[0]].name

    values = {pool: cosine(pool.vector, reference) for pool in pools}
    causes = _causes(pools, [pool for pool in pools if values[pool] < same_voice], chapters, same_voice, bool(clip))
    for pool, value in values.items():
        details = Context(reference=against, pooled=len(pool.members), limit=limit)
        found: list[Defect | Measurement] = [SIMILARITY.measured(value, model=model, settings=details)]
        if value < limit:
            others, cause = len(pool.members) - 1, causes.get(pool)
            whose = f"The voice of this and {others} other short clips" if others else "The voice"
            message = f"{whose} differs from {against}: similarity {value:.3f}, under the limit of {limit:g}"
            context = Context(metric=SIMILARITY.name, value=value) | details
            if cause:
                message, context = (
                    f"{message}; {cause.words}",
                    context | Context(group=cause.group, fix=NAME_THE_READERS),
                )
            # One line, shouted or whispered, can be as far off as a similar narrator's chapter.
            is_another = value < (same_voice if pool.speech_s >= FIRM_SPEECH_S else stranger_similarity(model))
            severity = Severity.ERROR if is_another and not (cause and cause.may_be_meant) else Severity.WARNING
            found.append(CONSISTENCY.defect(message, severity=severity, context=context))
        yield from ((chapters[at], finding) for at in pool.members for finding in found)


def _causes(
    pools: Sequence[Pool], odd: Sequence[Pool], chapters: Sequence[BookChapter], same_voice: float, has_clip: bool
) -> dict[Pool, Cause]:
    """What the files that differ have in common."""
    causes: dict[Pool, Cause] = {}
    if np.median([pool.speech_s for pool in pools[1:-1]] or [0]) >= CHAPTER_SPEECH_S:
        ends = (pool for pool in (pools[0], pools[-1]) if pool.speech_s < AMPLE_SPEECH_S and pool in odd)
        causes |= dict.fromkeys(ends, Cause("announcer", "it may be an announcer's", may_be_meant=True))
    odd = [pool for pool in odd if pool not in causes]
    voices = by_voice(odd, same_voice)
    # A reference clip or a character's name says that there should be one voice.
    is_open = not has_clip and _key(chapters[0].character) is None
    if is_open and len(voices) + 1 >= SEVERAL_VOICES and 2 * len(odd) >= len(pools) - len(causes):
        return causes | dict.fromkeys(odd, Cause("several readers", "the book has several readers", may_be_meant=True))
    for voice in (voice for voice in voices if len(voice) >= LONG_TURN):
        first = chapters[voice[0].members[0]].name
        causes |= dict.fromkeys(voice, Cause(f"the voice of {first}", f"{len(voice)} files share this voice"))
    return causes

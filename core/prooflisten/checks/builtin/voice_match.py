"""Whether each character keeps one voice from chapter to chapter."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from prooflisten.checks.book import Book, BookChapter, ReferenceVoices
from prooflisten.checks.declaring import check
from prooflisten.checks.metrics import Metric
from prooflisten.checks.voice_pools import pooled, reference_pool
from prooflisten.findings import Context, Defect, Measurement, Severity
from prooflisten.kinds import DefectKind
from prooflisten.scoring.voice import similarity_limits
from prooflisten.scoring.voice_print import SHORTEST_SPEECH_S, VoicePrint, cosine
from prooflisten.settings import Mode, Options

CONSISTENCY = DefectKind(
    name="consistency", label="Consistency", remedy="record it again in the book's voice", is_rule=True
)
SIMILARITY = Metric(name="speaker_similarity", label="Voice similarity")
Found = tuple[BookChapter, Defect | Measurement]


@check(kinds=[CONSISTENCY], metrics=[SIMILARITY], version=1)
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
        reference, against = chosen.vector, chapters[chosen.members[0]].name

    for pool in pools:
        value, others = cosine(pool.vector, reference), len(pool.members) - 1
        details = Context(reference=against, pooled=len(pool.members), limit=limit)
        found: list[Defect | Measurement] = [SIMILARITY.measured(value, model=model, settings=details)]
        if value < limit:
            whose = f"The voice of this and {others} other short clips" if others else "The voice"
            defect = CONSISTENCY.defect(
                f"{whose} differs from {against}: similarity {value:.3f}, under the limit of {limit:g}",
                severity=Severity.ERROR if value < same_voice else Severity.WARNING,
                context=Context(metric=SIMILARITY.name, value=value) | details,
            )
            found.append(defect)
        yield from ((chapters[at], finding) for at in pool.members for finding in found)

"""What only the whole batch can show: whether each character keeps one voice, and all files one layout."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import Block
from prooflisten.audio.channels import Downmix
from prooflisten.audio.cutter import BlockCutter
from prooflisten.audio.prepare import Prepared
from prooflisten.audio.reader import Span, open_audio
from prooflisten.checks.delivery import missed_rule
from prooflisten.checks.profiles import Profile
from prooflisten.checks.voice_match import SHORTEST_SPEECH_S, Pool, cosine, pooled, reference_pool
from prooflisten.errors import AudioError
from prooflisten.findings import Defect, Findings, Json, Kind, Measurement, Severity
from prooflisten.scoring.voice import load_voice_encoder, similarity_limits
from prooflisten.scoring.voice_track import print_of, track_voice
from prooflisten.settings import Mode, Settings

METRIC = "speaker_similarity"
PRINT_BLOCK_S, ENOUGH_SPEECH_S = 30, 300


@dataclass(frozen=True)
class ChapterFacts:
    name: str
    character: str | None
    voice: Json | None  # from judge_sound
    prepared: Prepared | None  # None if the file could not be read
    is_settled: bool = False  # an earlier batch found it to be like the rest of the book


def judge_consistency(
    chapters: Sequence[ChapterFacts],
    references: Mapping[str | None, Json],
    settings: Settings,
    profile: Profile,
    voice_model: str | None,
) -> list[Findings]:
    """Findings for each chapter, in order. With no voice model there is no similarity among them.

    `references` holds voice prints by character; the one under None is for chapters that name no character,
    or for all of them if there is only one character.
    """
    findings = _judge_channels(chapters, profile)
    if voice_model is None:
        return findings
    cast: dict[str | None, dict[int, Json]] = defaultdict(dict)
    for index, chapter in enumerate(chapters):
        if chapter.voice and chapter.voice["model"] == voice_model:
            cast[_key(chapter.character)][index] = chapter.voice
    clips = {_key(character): voice for character, voice in references.items()}
    compared: dict[int, Findings] = {}
    for character, prints in cast.items():
        clip = clips.get(character, clips.get(None) if len(cast) == 1 else None)
        compared |= _judge_character(chapters, pooled(prints), clip, settings, voice_model)
    if any(chapter.voice and chapter.voice["model"] != voice_model for chapter in chapters):
        why = "the rest of the book was measured with another voice encoder: check the whole book"
        compared = dict.fromkeys(compared, Findings((Measurement.failed(METRIC, why),)))
    too_short = Findings((Measurement.not_applicable(METRIC, f"under {SHORTEST_SPEECH_S:g} s of speech"),))
    return [found + compared.get(index, too_short) for index, found in enumerate(findings)]


def similarity_limit(settings: Settings, voice_model: str) -> float:
    """The limit in force: the user's for this mode, or else the encoder's own."""
    audit, test = similarity_limits(voice_model)
    if settings.mode is Mode.TEST:
        return test if settings.min_test_speaker_similarity is None else settings.min_test_speaker_similarity
    return audit if settings.min_speaker_similarity is None else settings.min_speaker_similarity


def voice_print(
    source: Path | ArrayAudio,
    settings: Settings,
    voice_model: str,
    *,
    span_s: Span | None = None,
    name: str | None = None,
) -> Json:
    """The print of a clip's first five minutes of speech: `model`, `speech_s` and a unit `vector`."""
    with open_audio(source, span_s=span_s, name=name, max_hours=settings.max_file_hours) as reader:
        cutter, downmix = BlockCutter(reader.rate, PRINT_BLOCK_S), Downmix(reader.channels)
        blocks: list[Block] = []
        for chunk in reader.chunks():
            blocks += [block for block in cutter.feed(downmix(chunk)) if block.turns]
            if sum(block.speech_s for block in blocks) >= ENOUGH_SPEECH_S:
                break
        blocks += cutter.finish()
    tracks = [track_voice(block, load_voice_encoder(voice_model, settings)) for block in blocks if block.turns]
    vectors = [track.fair for track in tracks if track]
    if not vectors:
        raise AudioError(
            f"{reader.name}: no speech was found, so it has no voice; use a clip with 5 s of speech or more"
        )
    return print_of(np.concatenate(vectors), voice_model, sum(block.speech_s for block in blocks))


def _key(character: str | None) -> str | None:
    return " ".join((character or "").casefold().split()) or None


def _judge_character(
    chapters: Sequence[ChapterFacts], pools: list[Pool], clip: Json | None, settings: Settings, model: str
) -> dict[int, Findings]:
    if not pools:
        return {}
    if clip and clip["speech_s"] < SHORTEST_SPEECH_S:
        why = f"the reference clip has {clip['speech_s']:.1f} s of speech, and needs {SHORTEST_SPEECH_S:g} s"
        return {index: Findings((Measurement.failed(METRIC, why),)) for pool in pools for index in pool.members}
    limit, same_voice = similarity_limit(settings, model), similarity_limits(model)[0]
    if clip:
        reference, against = np.array(clip["vector"], np.float32), "the reference clip"
    else:
        chosen = reference_pool(pools, limit, {at for at, chapter in enumerate(chapters) if chapter.is_settled})
        reference, against = chosen.vector, chapters[chosen.members[0]].name

    findings: dict[int, Findings] = {}
    for pool in pools:
        value = cosine(pool.vector, reference)
        details: Json = {"reference": against, "pooled": len(pool.members), "limit": limit}
        defects: tuple[Defect, ...] = ()
        if value < limit:
            whose = (
                "The voice"
                if len(pool.members) == 1
                else f"The voice of this and {len(pool.members) - 1} other short clips"
            )
            defect = Defect(
                kind=Kind.CONSISTENCY,
                severity=Severity.ERROR if value < same_voice else Severity.WARNING,
                message=f"{whose} differs from {against}: similarity {value:.3f}, under the limit of {limit:g}",
                context={"metric": METRIC, "value": value, **details},
            )
            defects = (defect,)
        measurement = Measurement(metric=METRIC, value=value, model=model, settings=details)
        findings |= dict.fromkeys(pool.members, Findings((measurement,), defects))
    return findings


def _judge_channels(chapters: Sequence[ChapterFacts], profile: Profile) -> list[Findings]:
    def layout(channels: int) -> str:
        return {1: "mono", 2: "stereo"}.get(channels, f"{channels}-channel")

    counts = [chapter.prepared.channels if chapter.prepared else None for chapter in chapters]
    settled = [count for count, chapter in zip(counts, chapters, strict=True) if chapter.is_settled]
    tally = Counter(count for count in settled or counts if count and count <= 2)
    usual = tally.most_common(1)[0][0] if tally else 1
    findings = []
    for count in counts:
        if not profile.same_channels or count is None or count == usual:
            findings.append(Findings())
            continue
        problem = f"the file is {layout(count)}, and {profile.name} wants all files mono or all stereo"
        fix = f"export it as {layout(usual)}" + (", like the others" if tally else "")
        findings.append(Findings(defects=(missed_rule("same_channels", problem, fix, profile),)))
    return findings

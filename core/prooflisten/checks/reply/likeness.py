"""Whether an attempt sounds like the place that it is to go into. Its level and its rate do not count."""

from collections.abc import Iterator, Sequence

import numpy as np

from prooflisten.audio.frames import Flags, Floats
from prooflisten.checks.builtin.tone import QUALITIES
from prooflisten.checks.chapter import ChapterEvidence
from prooflisten.checks.performance.narration import Narration
from prooflisten.checks.performance.pieces import Pieces
from prooflisten.checks.performance.spread import LEAST_USUAL_S, by_sentence, spread_of
from prooflisten.checks.reply.edges import Times
from prooflisten.checks.signal_defects import signal_defects
from prooflisten.findings import Defect
from prooflisten.scoring.voice import similarity_limits, stranger_similarity
from prooflisten.scoring.voice_print import SHORTEST_SPEECH_S, VoicePrint, cosine
from prooflisten.scoring.voice_track import VoiceTrack

SURROUNDINGS_S = 45.0  # on either side
LEAST_VOICE_S = 1.5  # of less, an encoder says nothing that can be relied on


def unlike_in_voice(voice: VoicePrint, chapter: VoiceTrack, place: Times, *, was_in_voice: bool) -> Iterator[str]:
    """A part may be acted, so the faulty reading is a model too, unless its voice is the fault."""
    within = (chapter.spans[:, 1] > place[0]) & (chapter.spans[:, 0] < place[1])
    models = [chapter.vectors[_around(chapter.spans[:, 0], chapter.spans[:, 1], place)], chapter.fair]
    models += [chapter.vectors[within]] * was_in_voice
    similarity = max(cosine(np.array(voice.vector, np.float32), each.mean(axis=0)) for each in models if len(each))
    limits = stranger_similarity(voice.model), similarity_limits(voice.model)[0]
    if voice.speech_s >= LEAST_VOICE_S and similarity < np.interp(
        voice.speech_s, [LEAST_VOICE_S, SHORTEST_SPEECH_S], limits
    ):
        yield f"Another voice than the chapter's (similarity {similarity:.2f})"


def unlike_in_tone(reply: Pieces, speech_s: Times, chapter: Narration, place: Times) -> Iterator[str]:
    """By the yardsticks of the `tone` check, so that what passes here passes there once it is spliced in."""
    pieces = chapter.pieces
    own = (reply.end_s > speech_s[0]) & (reply.start_s < speech_s[1])
    around = _around(pieces.start_s, pieces.end_s, place)
    replaced = (pieces.end_s > place[0]) & (pieces.start_s < place[1])
    found = []
    for quality in QUALITIES if own.any() and pieces.sound_s[around].sum() >= LEAST_USUAL_S else ():
        values, seconds = _known(quality.measure(reply), reply.sound_s, own)
        usual, usual_s = _known(quality.measure(pieces), pieces.sound_s, around)
        if seconds.sum() >= quality.yardstick.shortest_s and usual_s.sum() >= LEAST_USUAL_S:
            sentences = by_sentence(usual, usual_s)
            change = np.average(values, weights=seconds) - np.median(sentences)
            limit = quality.yardstick.limit(spread_of(sentences, usual_s.sum(), quality.yardstick), seconds.sum())
            if (excess := abs(change) / limit) >= 1 and excess >= chapter.leeway[replaced].max(initial=1):
                found.append((excess, quality.less if change < 0 else quality.more))
    if found:
        yield f"{max(found)[1]} than its surroundings"


def unlike_in_background(background: Sequence[Defect], chapter: ChapterEvidence) -> Iterator[str]:
    usual = signal_defects(chapter.prepared, chapter.options.signal) if background and chapter.prepared else []
    causes = {each.context.get("group") for each in usual}
    yield from (each.message for each in background if each.context["group"] not in causes)


def _around(starts_s: Floats, ends_s: Floats, place: Times) -> Flags:
    before = (ends_s <= place[0]) & (ends_s > place[0] - SURROUNDINGS_S)
    return before | ((starts_s >= place[1]) & (starts_s < place[1] + SURROUNDINGS_S))


def _known(values: Floats, seconds: Floats, wanted: Flags) -> tuple[Floats, Floats]:
    known = wanted & np.isfinite(values)
    return values[known], seconds[known]

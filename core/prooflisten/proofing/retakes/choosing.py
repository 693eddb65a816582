"""Which reading to keep: the last complete one, unless it has a fault that an earlier one lacks."""

from collections.abc import Sequence

from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.defects import word_errors
from prooflisten.proofing.retakes.passages import Passage
from prooflisten.proofing.retakes.recording import RawRecording, Span

_DOUBTFUL = 0.2  # with a second reading to hand, a fault counts that is too unsure to be listed
_MOST_RIVALS = 3

_Faults = list[tuple[Span, int]]  # each with the number of words that are wrong


def with_best_readings(raw: RawRecording, text: AlignedText | None, spoilt: Sequence[Span]) -> RawRecording:
    """`spoilt` is where the sound itself is faulty."""
    rivals = [[at for at in reversed(range(p.kept)) if p.readings[at].is_complete] for p in raw.passages]
    if not any(rivals):
        return raw

    def errors(version: RawRecording) -> list[int]:
        faults: _Faults = [(span, 1) for span in spoilt]
        if text:
            kept = text.heard_as(version.kept)
            found = kept.faults(_DOUBTFUL)
            faults += [((one.start_s, one.end_s), word_errors(one, kept.script, kept.heard)) for one in found]
        return [_errors_in(version, passage, faults) for passage in version.passages]

    best, fewest = [passage.kept for passage in raw.passages], errors(raw)
    for rank in range(_MOST_RIVALS):
        tried = [
            own[rank] if count and rank < len(own) else kept
            for own, count, kept in zip(rivals, fewest, best, strict=True)
        ]
        if tried == best:
            break
        for at, count in enumerate(errors(raw.keeping(tried))):
            if tried[at] != best[at] and count < fewest[at]:
                best[at], fewest[at] = tried[at], count
    return raw.keeping(best)


def as_chosen(raw: RawRecording, chosen_s: Sequence[float]) -> RawRecording:
    """With the readings that a reviewer chose, each named by a moment in it. A later choice overrules an earlier."""

    def kept(passage: Passage) -> int:
        complete = {at: raw.times(reading) for at, reading in enumerate(passage.readings) if reading.is_complete}
        chosen = (
            at for at_s in chosen_s[::-1] for at, (start_s, end_s) in complete.items() if start_s <= at_s <= end_s
        )
        return next(chosen, passage.kept)

    return raw.keeping(list(map(kept, raw.passages)))


def _errors_in(raw: RawRecording, passage: Passage, faults: _Faults) -> int:
    """A word that is skipped at either end of a reading lies in the pause there."""
    start_s, end_s = raw.times(passage.readings[passage.kept])
    return sum(errors for (first_s, last_s), errors in faults if first_s <= end_s and last_s >= start_s)

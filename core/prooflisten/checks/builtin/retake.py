"""In a raw recording, each attempt that the narrator abandoned. `prooflisten.proofing.retakes` finds them."""

from collections.abc import Iterator

from prooflisten.checks.declaring import check
from prooflisten.checks.performance.narration import Narration
from prooflisten.findings import Context, Defect
from prooflisten.proofing.defects import quote, shortened
from prooflisten.proofing.kinds import RETAKE
from prooflisten.proofing.places import sentence_and_page
from prooflisten.proofing.retakes.recording import RawRecording

_OPENING_S = 0.3


@check(kinds=[RETAKE], version=1)
def retake(raw: RawRecording, narration: Narration) -> Iterator[Defect]:
    for passage, cut in raw.retakes():
        times = [raw.times(reading) for reading in passage.readings]
        readings = [
            {"start_s": start_s, "end_s": end_s, "heard": shortened(raw.heard(start_s, end_s)), "is_complete": complete}
            for (start_s, end_s), (_, complete) in zip(times, passage.readings, strict=True)
        ]
        pauses = [[pause.start_s, pause.end_s] for pause in (cut.before, cut.after)]
        context = Context(details={"readings": readings, "kept": passage.kept, "own": cut.reading, "pauses": pauses})
        if narration.reading.heard:
            start_s = times[passage.kept][0]
            words = narration.reading.words_during(start_s, start_s + _OPENING_S)
            context |= sentence_and_page(narration.reading.script, words)
        heard = raw.heard(cut.start_s, cut.end_s)
        message = "Another reading" if passage.readings[cut.reading].is_complete else "A false start"
        yield RETAKE.defect(
            f"{message}, {quote(heard)}" if heard else message,
            start_s=cut.start_s,
            end_s=cut.end_s,
            heard=shortened(heard),
            context=context,
        )

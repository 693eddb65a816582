"""Which differences are worth the second opinion's time."""

from collections.abc import Sequence

from prooflisten.checks.proofing.confidence import is_cleared
from prooflisten.checks.proofing.evidence import Witness
from prooflisten.checks.proofing.suspicions import Suspicion
from prooflisten.text.alignment import Difference
from prooflisten.text.hearing import Hearing
from prooflisten.text.script import Script
from prooflisten.text.transcript import Transcript


def still_in_doubt(
    script: Script, heard: Transcript, hearing: Hearing, differences: Sequence[Difference]
) -> list[Difference]:
    """`hearing` is one block's, with Whisper's comparisons and no letters yet."""
    if hearing.unworded or not (heard and differences):
        return list(differences)
    spans = [heard.times(difference.heard) for difference in differences]
    found = [Suspicion(difference=one, start_s=a, end_s=b) for one, (a, b) in zip(differences, spans, strict=True)]
    evidence = Witness(script, heard, [hearing], found).testify()
    return [difference for difference, one in zip(differences, evidence, strict=True) if not is_cleared(one)]

"""Which differences are worth the second opinion's time."""

from collections.abc import Sequence

from prooflisten.manuscript.script import Script
from prooflisten.proofing.alignment import Difference
from prooflisten.proofing.confidence import is_cleared
from prooflisten.proofing.evidence import Witness
from prooflisten.proofing.suspicions import Suspicion
from prooflisten.recognition.hearing import Hearing
from prooflisten.recognition.transcript import Transcript


def still_in_doubt(
    script: Script, heard: Transcript, hearing: Hearing, differences: Sequence[Difference]
) -> list[Difference]:
    """`hearing` is one block's, with the recogniser's comparisons and no letters yet."""
    if hearing.unworded or not (heard and differences):
        return list(differences)
    spans = [heard.times(difference.heard) for difference in differences]
    found = [Suspicion(difference=one, start_s=a, end_s=b) for one, (a, b) in zip(differences, spans, strict=True)]
    evidence = Witness(script, heard, [hearing], found).testify()
    return [difference for difference, one in zip(differences, evidence, strict=True) if not is_cleared(one)]

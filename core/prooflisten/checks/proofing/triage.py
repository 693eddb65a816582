"""Which differences are worth the second opinion's time."""

from collections.abc import Sequence

from prooflisten.checks.proofing.confidence import confidence, is_passage
from prooflisten.checks.proofing.evidence import Evidence, Witness
from prooflisten.checks.proofing.suspicions import Suspicion
from prooflisten.text.alignment import Difference
from prooflisten.text.hearing import Hearing
from prooflisten.text.script import Script
from prooflisten.text.transcript import Transcript

_CLEARED = 0.05  # from a confidence this low on Whisper's word alone, the second opinion does not reach a defect


def still_in_doubt(
    script: Script, heard: Transcript, hearing: Hearing, differences: Sequence[Difference]
) -> list[Difference]:
    """`hearing` is one block's, with Whisper's comparisons and no letters yet."""
    if hearing.unworded or not (heard and differences):
        return list(differences)
    spans = [heard.times(difference.heard) for difference in differences]
    found = [Suspicion(difference=one, start_s=a, end_s=b) for one, (a, b) in zip(differences, spans, strict=True)]
    evidence = Witness(script, heard, [hearing], found).testify()
    return [difference for difference, one in zip(differences, evidence, strict=True) if not _is_cleared(one)]


def _is_cleared(evidence: Evidence) -> bool:
    may_be_babble = evidence.heard_words - evidence.expected_words >= 2
    if evidence.log_ratio is None or may_be_babble or is_passage(evidence):
        return False
    return confidence(evidence) < _CLEARED

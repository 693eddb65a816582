"""A chapter's text findings, whether it has its own manuscript, a whole book's, or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from prooflisten.findings import Defect, Findings, Measurement
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.aligned import AlignedText
from prooflisten.proofing.listener import Hearing, Script
from prooflisten.proofing.matching.book import Part, describe_part, find_part, wrong_manuscript
from prooflisten.proofing.places import sentence_and_page
from prooflisten.proofing.word_errors import proof_aligned
from prooflisten.settings import Settings


@dataclass(frozen=True)
class TextVerdict:
    findings: Findings
    part: Part | None = None  # its place in a whole book
    matched: str | None = None  # that place, in words
    chapter: AlignedText | None = None  # what was heard, lined up with the manuscript


def judge_text(
    hearings: Sequence[Hearing], script: Script | None, settings: Settings, *, duration_s: float, whole_book: bool
) -> TextVerdict:
    if script is None:
        return TextVerdict(Findings((Measurement.not_applicable("wer_score", "it has no manuscript"),)))
    if not whole_book:
        chapter = AlignedText(hearings, script, None)
        return TextVerdict(proof_aligned(chapter, settings, duration_s), chapter=chapter)
    lines = [line for hearing in hearings for line in hearing.lines]
    part = find_part(lines, script.manuscript)
    if part is None:
        nothing_matches = Measurement.failed("wer_score", "the audio matches no part of the manuscript")
        defect = wrong_manuscript(" ".join(line.text for line in lines))
        return TextVerdict(Findings((nothing_matches,), (defect,)), matched=describe_part(None, script.manuscript))
    matched = describe_part(part, script.manuscript)
    if part.is_credits:
        findings = Findings((Measurement.not_applicable("wer_score", "it holds credits, not text of the book"),))
        return TextVerdict(findings, part, matched)
    chapter = AlignedText(hearings, script, (part.start, part.end))
    return TextVerdict(proof_aligned(chapter, settings, duration_s), part, matched, chapter)


def with_sentences(sound: Findings, text: TextVerdict, hearings: Sequence[Hearing], language: str) -> Findings:
    """Give each timed defect the sentence and page that were being read; with no manuscript, the sentence heard."""
    if all(defect.start_s is None for defect in sound.defects):
        return sound
    chapter = text.chapter
    if chapter is None or not chapter.words or chapter.is_unrelated:
        transcript = Manuscript("".join(word.text for hearing in hearings for word in hearing.words))
        chapter = AlignedText(hearings, Script(transcript, language), None)
    return replace(sound, defects=tuple(_with_sentence(defect, chapter) for defect in sound.defects))


def _with_sentence(defect: Defect, chapter: AlignedText) -> Defect:
    if defect.start_s is None or not chapter.heard:
        return defect
    words = chapter.words_during(defect.start_s, defect.end_s or defect.start_s)
    return replace(defect, context={**defect.context, **sentence_and_page(chapter.script, words)})

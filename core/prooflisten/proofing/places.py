"""Where in the manuscript a defect lies: its characters, its sentence and its page."""

import re

from rapidfuzz import fuzz

from prooflisten.findings import Context
from prooflisten.manuscript.script import Script
from prooflisten.manuscript.words import Wording
from prooflisten.proofing.suspicions import Suspicion
from prooflisten.recognition.transcript import Transcript

LONGEST_TEXT = 2000  # characters kept of a wording
SENTENCE_REACH = 400
SAME_PASSAGE = 80  # likeness, out of 100
_SENTENCE_END = re.compile(
    r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])[.!?…]+[\"'”’»)]*\s+(?![a-z])|[。！？]|\n\n"
)


def place_of(fault: Suspicion, script: Script, heard: Transcript, within: range) -> Context:
    """Words that were added between two sentences go with the one that they were said in."""
    written = fault.difference.expected
    if written or not _trails(fault, script, heard, within):
        return place_in_text(script, written)
    place = place_in_text(script, range(written.start - 1, written.start))
    return place | {"text_start": place["text_end"]}


def place_in_text(script: Script, span: range) -> Context:
    start, end = _characters(script, span)
    return Context(text_start=start, text_end=end) | sentence_and_page(script, span)


def sentence_and_page(script: Script, span: range) -> Context:
    text, (start, end) = script.manuscript.text, _characters(script, span)
    sentence = " ".join(text[slice(*sentence_span(text, start, min(end, start + LONGEST_TEXT)))].split())
    page = script.manuscript.page_at(start)
    return Context(sentence=sentence, page=page) if page else Context(sentence=sentence)


def sentence_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole sentences that hold these characters."""
    first = max(0, start - SENTENCE_REACH)
    first = max(
        [first, *(match.end() for match in _SENTENCE_END.finditer(text, first, start + 1) if match.end() <= start)]
    )
    stop = _SENTENCE_END.search(text, end, end + SENTENCE_REACH)
    return first, stop.end() if stop else end + SENTENCE_REACH


def _characters(script: Script, span: range) -> tuple[int, int]:
    words = script.wording.words
    start = words[span.start].start if span.start < len(words) else words[-1].end
    return start, words[span[-1]].end if span else start


def _trails(fault: Suspicion, script: Script, heard: Transcript, within: range) -> bool:
    """Whether added words close the sentence before them: by what they repeat, by punctuation, or by the pauses."""
    at, said = fault.difference.expected.start, fault.difference.heard
    if at in (within.start, within.stop):
        return at == within.stop
    if not opens_a_sentence(script.wording, at):
        return False
    if said:
        keys, extra = script.wording.keys, " ".join(heard.keys[said.start : said.stop])[:LONGEST_TEXT]
        sides = keys[max(0, at - len(said)) : at], keys[at : at + len(said)]
        like_last, like_next = (fuzz.ratio(extra, " ".join(side)[:LONGEST_TEXT]) for side in sides)
        if max(like_last, like_next) >= SAME_PASSAGE:
            return like_last > like_next
        opens, closes = (opens_a_sentence(heard, index) for index in (said.start, said.stop))
        if opens != closes:
            return closes
    if said.start == 0 or said.stop == len(heard):
        return said.start > 0
    return fault.start_s - heard.timed[said.start - 1].end_s <= heard.timed[said.stop].start_s - fault.end_s


def opens_a_sentence(wording: Wording, index: int) -> bool:
    if not 0 < index < len(wording):
        return True
    return bool(_SENTENCE_END.search(wording.text, wording.words[index - 1].end, wording.words[index].start + 1))

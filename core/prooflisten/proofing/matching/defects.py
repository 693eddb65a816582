"""The wording and timing of the defects that only the whole book shows."""

import re
import textwrap
from collections.abc import Sequence

from prooflisten.findings import Context, Defect
from prooflisten.kinds import MISSING
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.kinds import NOTICEABLE_WORDS, OMISSION, REPEAT
from prooflisten.proofing.matching.index import index_of
from prooflisten.proofing.matching.loss import Fate, Loss
from prooflisten.proofing.matching.matter import Span
from prooflisten.proofing.matching.part import Part, PlacedFile

_MARK_S = 1.0  # text that was not read takes no time, so its defect marks the moment around it
_UNTIMED_MARK_S = 5.0  # with no times for the words, the mark must reach across the room tone
_LONGEST_QUOTE = 2000  # characters; the context has the whole range
_SENTENCE_WORDS = 80


def wrong_manuscript(heard: str) -> Defect:
    opening = textwrap.shorten(heard[:500], 60, placeholder="…")
    return MISSING.defect(
        f'The manuscript does not belong to this audio, which begins "{opening}"; check both files and the language'
        if opening
        else "No words are heard, so this file matches no part of the manuscript; check the recording",
        heard=opening,
    )


def omission(loss: Loss, chapter: PlacedFile, part: Part, manuscript: Manuscript) -> Defect:
    at_end = loss.fate is Fate.CUT_FROM_END
    moment = part.end_s if at_end else part.start_s
    margin = _UNTIMED_MARK_S if moment is None else _MARK_S
    if moment is None:
        moment = chapter.duration_s if at_end else 0.0
    words = index_of(manuscript.text).count(*loss.span)
    return OMISSION.defect(
        f"{_counted(words)} not read at the {'end' if at_end else 'start'}: {quote(loss.span, manuscript)}",
        size=words,
        start_s=round(max(0.0, min(moment, chapter.duration_s) - margin), 2),
        end_s=round(min(chapter.duration_s, moment + margin), 2),
        expected=_wording(loss.span, manuscript),
        heard="",
        confidence=0.95 if words >= NOTICEABLE_WORDS else 0.7,
        context=_context(loss.span, manuscript) | {"edge": "end" if at_end else "start"},
    )


def missing(losses: Sequence[Loss], before: str | None, after: str | None, manuscript: Manuscript) -> Defect:
    span = Span(losses[0].span.start, losses[-1].span.end)
    titles = [loss.title or quote(loss.span, manuscript) for loss in losses]
    first, last = (f'"{titles[at]}"' if losses[at].title else titles[at] for at in (0, -1))
    what = first if len(losses) == 1 else f"{len(losses)} chapters, {first} to {last}"
    where = f"between {before} and {after}" if before and after else f"after {before}" if before else f"before {after}"
    context = _context(span, manuscript)
    return MISSING.defect(
        f"No audio for {what} ({_counted(context['words'])}, {where}); add the recording",
        expected=_wording(span, manuscript),
        context=context
        | Context(section=losses[0].title or None, after_file=before, before_file=after, details={"titles": titles}),
    )


def doubled(span: Span, chapter: PlacedFile, part: Part, other: str, manuscript: Manuscript) -> Defect:
    """`span` lies within the chapter's part, and is timed as if the pace were even."""
    start_s, end_s = part.start_s or 0.0, chapter.duration_s if part.end_s is None else part.end_s
    a_character = (end_s - start_s) / (part.end - part.start)
    context = _context(span, manuscript)
    mostly = span.end - span.start > 0.8 * (part.end - part.start)
    return REPEAT.defect(
        f"Doubled chapter: {other} reads the same text; remove one of the two"
        if mostly
        else f"{_counted(context['words'])} also read in {other}: {quote(span, manuscript)}",
        size=context["words"],
        start_s=round(start_s + (span.start - part.start) * a_character, 2),
        end_s=round(start_s + (span.end - part.start) * a_character, 2),
        expected="",
        heard=_wording(span, manuscript),
        confidence=0.95,
        context=context | {"also_in": other},
    )


def quote(span: Span, manuscript: Manuscript) -> str:
    opening = " ".join(manuscript.text[span.start : min(span.end, span.start + 200)].split())
    return f'"{opening}"' if len(opening) <= 60 else f'"{textwrap.wrap(opening, 60)[0]}…"'


def _counted(words: int) -> str:
    return "1 word" if words == 1 else f"{words:,} words"


def _wording(span: Span, manuscript: Manuscript) -> str:
    wording = re.sub(r"\s+", " ", manuscript.text[span.start : span.end])
    return wording if len(wording) <= _LONGEST_QUOTE else wording[:_LONGEST_QUOTE] + "…"


def _context(span: Span, manuscript: Manuscript) -> Context:
    index = index_of(manuscript.text)
    word = index.word_at(span.start)
    earliest, latest = max(0, word - _SENTENCE_WORDS), min(len(index), word + _SENTENCE_WORDS)
    first = next(filter(index.opens_sentence, range(word, earliest, -1)), earliest)
    stop = next(filter(index.opens_sentence, range(word + 1, latest)), latest)
    sentence = _wording(Span(index.starts[first], index.ends[stop - 1]), manuscript)
    opening = re.sub(r".*\s", "", index.between(first), flags=re.DOTALL)
    closing = re.sub(r"\s.*", "", manuscript.text[index.ends[stop - 1] :][:4], flags=re.DOTALL)
    context = Context(text_start=span.start, text_end=span.end, words=index.count(*span))
    context["sentence"] = opening + sentence + closing
    if page := manuscript.page_at(span.start):
        context["page"] = page
    return context

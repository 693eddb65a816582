"""Puts a confirmed fault into words."""

from dataclasses import dataclass

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from prooflisten.findings import Defect, Severity
from prooflisten.manuscript.languages import sound_keys
from prooflisten.manuscript.script import Script
from prooflisten.manuscript.sounds import rough
from prooflisten.proofing.differences import PASSAGE_WORDS, in_words
from prooflisten.proofing.kinds import INSERTION, NOTICEABLE_WORDS, OMISSION, REPEAT, SUBSTITUTION
from prooflisten.proofing.names.errors import is_mostly_names, is_only_names, misheard_names
from prooflisten.proofing.names.spelt import spelt_key
from prooflisten.proofing.names.vocabulary import is_everyday
from prooflisten.proofing.places import LONGEST_TEXT, SAME_PASSAGE, SENTENCE_REACH, place_in_text, place_of
from prooflisten.proofing.suspicions import Suspicion
from prooflisten.recognition.transcript import Transcript

_VOICE_PER_WORD_S = 0.2
_BABBLE_S = 0.7  # of unworded voice; less is a stumble
_LONGEST_PAUSE_S = 3.0  # of an omission's mark
_QUOTED_WORDS, _QUOTED_LETTERS = 10, 100
_PLAINLY_OTHER_WORDS = 0.75  # confidence; under it, the recogniser garbled most of them, whether or not one was misread


@dataclass(frozen=True, kw_only=True)
class Fault(Suspicion):
    confidence: float

    def through(self, later: "Fault") -> "Fault":
        return Fault(
            difference=self.difference.through(later.difference),
            start_s=min(self.start_s, later.start_s),
            end_s=max(self.end_s, later.end_s),
            unworded_s=self.unworded_s + later.unworded_s,
            confidence=max(self.confidence, later.confidence),
        )


def word_errors(fault: Fault, script: Script, heard: Transcript) -> int:
    """In a script without spaces they are counted in characters. How a name was heard is not counted."""
    written, said = fault.difference
    first, second = sound_keys(script.wording)[written.start : written.stop], sound_keys(heard)[said.start : said.stop]
    unworded = round(fault.unworded_s / _VOICE_PER_WORD_S)
    errors = max(1, Levenshtein.distance(first, second, score_hint=abs(len(first) - len(second))), unworded)
    names = misheard_names(fault, script.wording, heard)
    if not names:
        return errors
    return 0 if is_only_names(fault, script.wording, heard) else min(errors, len(written) - len(names))


def describe(fault: Fault, script: Script, heard: Transcript, within: range) -> Defect:
    """`within` is the words of the manuscript that this audio should hold."""
    written, said = fault.difference
    expected, spoken = script.wording.written(written), heard.written(said)
    sized = in_words(fault.difference, script.wording, heard)
    surplus, end_s = sized.surplus, fault.end_s
    size = round(word_errors(fault, script, heard) * (sized.size / fault.difference.size if written or said else 1))
    context = place_of(fault, script, heard, within)
    if of_names := is_mostly_names(fault, script.wording, heard):
        kind, message = SUBSTITUTION, f"Read {quote(spoken) if said else 'something unclear'} for {quote(expected)}"
    elif fault.unworded_s and len(written) <= len(said) and (fault.unworded_s >= _BABBLE_S or not said):
        kind, message = INSERTION, f"{end_s - fault.start_s:.1f} s of speech that is not in the manuscript"
    elif (not written or surplus >= PASSAGE_WORDS) and _is_repeat(fault, script, heard):
        kind, message = REPEAT, f"Repeated {quote(spoken)}"
    elif not written or (surplus >= PASSAGE_WORDS and len(said) >= 2 * len(written)):
        kind, message = INSERTION, f"Added {quote(spoken)}"
    elif not said or (-surplus >= PASSAGE_WORDS and len(written) >= 2 * len(said)):
        cut_off = said.stop == len(heard) and written.stop == within.stop
        kind, message = OMISSION, f"{'Ends before' if cut_off else 'Skipped'} {quote(expected)}"
        end_s = end_s if said else min(end_s, fault.start_s + _LONGEST_PAUSE_S)
    else:
        kind, message = SUBSTITUTION, f"Read {quote(spoken)} for {quote(expected)}"
    if kind is SUBSTITUTION and (of_names or fault.confidence < _PLAINLY_OTHER_WORDS):
        size = min(size, NOTICEABLE_WORDS - 1)
    if kind is SUBSTITUTION and (group := _mishearing(fault, script, heard)):
        context["group"] = group
    return kind.defect(
        message,
        size=size,
        start_s=round(fault.start_s, 2),
        end_s=round(max(end_s, fault.start_s + 0.1), 2),
        expected=shortened(expected),
        heard=shortened(spoken),
        confidence=fault.confidence,
        context=context,
    )


def unrelated(script: Script, heard: Transcript, within: range, duration_s: float) -> Defect:
    """The one defect for audio that does not read this manuscript at all."""
    expected, spoken = script.wording.written(within[:30]), heard.written(range(len(heard))[:30])
    if heard:
        message = (
            f"The manuscript does not belong to this audio: it starts {quote(expected, count=False)}, but the audio"
            f" starts {quote(spoken, count=False)}. Check the pairing of the files, and the language"
        )
    else:
        message = f"No speech was heard, so all {len(within)} words of the manuscript are missing"
    return (SUBSTITUTION if heard else OMISSION).defect(
        message,
        severity=Severity.ERROR,
        start_s=0.0,
        end_s=round(duration_s, 2),
        expected=expected,
        heard=spoken or None,
        confidence=1.0,
        context=place_in_text(script, within),
    )


def _mishearing(fault: Fault, script: Script, heard: Transcript) -> str | None:
    """The same wherever these words are heard as that sound. Two slips on "the" have nothing to do with each other."""
    written, said = fault.difference
    if not said or fault.difference.size >= PASSAGE_WORDS:
        return None
    keys, language = script.wording.keys[written.start : written.stop], script.wording.language
    if all(is_everyday(key, language) for key in keys):
        return None
    return f"{' '.join(keys)} > {rough(spelt_key(heard.written(said), language))}"


def _is_repeat(fault: Fault, script: Script, heard: Transcript) -> bool:
    """Whether the extra words say again, or say early, what the manuscript has right beside them."""
    written, said = fault.difference
    extra = " ".join(heard.keys[said.start : said.stop])
    if heard.size(said) < PASSAGE_WORDS:
        before = " ".join(heard.keys[max(0, said.start - len(said)) : said.start])
        after = " ".join(heard.keys[said.stop : said.stop + len(said)])
        return extra in (before, after) or (len(extra) > 2 and after.startswith(extra))
    reach = len(said) + 30
    nearby = script.wording.keys[max(0, written.start - reach) : written.stop + reach]
    return fuzz.partial_ratio(extra[:SENTENCE_REACH], " ".join(nearby)) >= SAME_PASSAGE


def quote(text: str, *, count: bool = True) -> str:
    words = [word if len(word) <= _QUOTED_LETTERS else word[:_QUOTED_LETTERS] + "…" for word in text.split()]
    if len(words) <= _QUOTED_WORDS:
        return f'"{" ".join(words)}"'
    if not count:
        return f'"{" ".join(words[:_QUOTED_WORDS])} …"'
    return f'{len(words)} words: "{" ".join(words[:5])} … {" ".join(words[-3:])}"'


def shortened(text: str) -> str | None:
    return text[:LONGEST_TEXT] + " …" if len(text) > LONGEST_TEXT else text or None

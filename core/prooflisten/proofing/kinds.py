"""The kinds of text defect. The size of each is the number of words that are wrong."""

from functools import partial

from prooflisten.kinds import DefectKind

NOTICEABLE_WORDS = 4

_text_kind = partial(DefectKind, error_from=NOTICEABLE_WORDS)
SUBSTITUTION = _text_kind(name="substitution", label="Substitution", remedy="read the sentence again")
OMISSION = _text_kind(name="omission", label="Omission", remedy="read the sentence again, with the missing words")
INSERTION = _text_kind(name="insertion", label="Insertion", remedy="cut the extra words, or read the sentence again")
REPEAT = _text_kind(name="repeat", label="Repeat", remedy="cut one of the two readings")
RETAKE = DefectKind(name="retake", label="Retake", remedy="make the edit, which cuts it", is_rule=True)
PRONUNCIATION = DefectKind(
    name="pronunciation", label="Pronunciation", remedy="read the sentence again, with the word as it is said elsewhere"
)

"""What narrators say when they start again. It counts only where the manuscript does not have it."""

from rapidfuzz import fuzz

from prooflisten.manuscript.words import without_accents

_CUES = {
    "en": "again, correction, sorry, retake, pickup, take two, take three, one more time, from the top, oops, redo",
    "de": "nochmal, noch einmal, korrektur, entschuldigung, von vorn",
    "es": "otra vez, de nuevo, corrección, perdón, repito",
    "fr": "je reprends, on reprend, je recommence, correction, pardon",
    "it": "di nuovo, correzione, scusa, da capo, ripeto",
}
_ALIKE = 80  # out of 100
_LONGEST_CHATTER = 40  # letters


def is_cue(letters: str, language: str) -> bool:
    """Whether this is a cue and no more, as "again" is. A clap or a cough has no letters."""
    return not letters or any(fuzz.ratio(letters, cue) >= _ALIKE for cue in _cues(language))


def holds_cue(letters: str, language: str) -> bool:
    """Also among a few other words, as in "let me try that again"."""
    return is_cue(letters, language) or (
        len(letters) <= _LONGEST_CHATTER and any(c in letters for c in _cues(language))
    )


def _cues(language: str) -> list[str]:
    return without_accents(_CUES.get(language, "")).replace(" ", "").split(",") if language in _CUES else []

"""Subtitles beside the audio are its text only as a last resort, since export writes such files of what was heard."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from prooflisten.inputs.entry import Entry
from prooflisten.inputs.files import Finder, notice_about, shown
from prooflisten.inputs.folder import holds_a_book
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES

_USED = (
    "proofed against the subtitles of that name; if they were made from this audio, as by export, "
    "no slip can show, so give the real text with --manuscript"
)
_NOT_USED = "passed over, as a manuscript lies beside it; give the one that you mean with --manuscript"


def with_subtitles(entries: Sequence[Entry], finder: Finder, notices: list[str]) -> list[Entry]:
    """The entries, with subtitles for those that have no text."""
    near_a_book = cache(lambda folder: holds_a_book(folder, finder))
    result, used, not_used = [], [], []
    for entry in entries:
        folder, is_bare = entry.audio.parent, not (entry.manuscript or entry.text)
        subtitles = finder.with_any_suffix(folder, entry.audio.stem, SUBTITLE_SUFFIXES) if is_bare else None
        if subtitles and near_a_book(folder):
            not_used.append(shown(subtitles.name))
        elif subtitles:
            used.append(entry.name)
            entry = replace(entry, manuscript=subtitles)
        result.append(entry)
    notices += notice_about(used, _USED) + notice_about(not_used, _NOT_USED)
    return result

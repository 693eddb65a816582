"""SubRip and WebVTT: the words of the cues, without their numbers, times, styling and sound effects."""

import html
import re
from itertools import pairwise

from prooflisten.errors import ManuscriptError
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.readers.builder import Builder

SUBTITLE_SUFFIXES = (".srt", ".vtt")
_TIMES = re.compile(r"(?:\d+:){1,2}\d+(?:[.,:]\d+)?\s*-->")
_UNSPOKEN = re.compile(r"<rt>[^<]*</rt>|</?\w[^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|[♪♫]")


def read_subtitles(text: str) -> Manuscript:
    """One paragraph, since a cue may end anywhere in a sentence."""
    lines = [line.strip() for line in text.splitlines()]
    if not any(map(_TIMES.match, lines)):
        raise ManuscriptError("holds no timed cues; save it again as SRT or VTT, or name it .txt")
    spoken, in_cue = [], False
    for line, following in pairwise([*lines, ""]):
        if _TIMES.match(line) or not line:
            in_cue = bool(line)
        elif in_cue and not (line.isdecimal() and _TIMES.match(following)):  # a blank line is often left out
            spoken.append(line)
    builder = Builder()
    builder.write(html.unescape(_UNSPOKEN.sub("", " ".join(spoken))))
    return builder.finish()

"""One chapter's transcript."""

import html
import json
from collections.abc import Sequence

from prooflisten.recognition.hearing import Line
from prooflisten.reports.exports.markers import on_one_line
from prooflisten.reports.exports.timecodes import subtitle_time

SHORTEST_CUE_S = 0.001  # a cue must end after it starts


def srt(lines: Sequence[Line]) -> str:
    # SubRip has no escapes, so what would read as a tag or as a cue's times is replaced by a look-alike.
    texts = (on_one_line(line.text).replace("-->", "→").replace("<", "‹") for line in lines)
    cues = enumerate(zip(lines, texts, strict=True), 1)
    return "".join(f"{number}\n{_times(line, ',')}\n{text}\n\n" for number, (line, text) in cues)


def vtt(lines: Sequence[Line]) -> str:
    cues = (f"{_times(line, '.')}\n{html.escape(on_one_line(line.text), quote=False)}\n\n" for line in lines)
    return "WEBVTT\n\n" + "".join(cues)


def txt(lines: Sequence[Line]) -> str:
    return "".join(f"{on_one_line(line.text)}\n" for line in lines)


def jsonl(lines: Sequence[Line]) -> str:
    records = ({"start_s": round(line.start_s, 3), "end_s": round(line.end_s, 3), "text": line.text} for line in lines)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def _times(line: Line, decimal_mark: str) -> str:
    end_s = max(line.end_s, round(line.start_s, 3) + SHORTEST_CUE_S)
    return f"{subtitle_time(line.start_s, decimal_mark)} --> {subtitle_time(end_s, decimal_mark)}"

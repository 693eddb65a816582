"""From a manifest's rows to chapters: which file each means, and which part of it."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.inputs.entry import Entry
from prooflisten.inputs.files import AUDIO_SUFFIXES, Finder, folded, is_audio, notice_about, shown
from prooflisten.inputs.listing import Layout, Listed
from prooflisten.inputs.table import Row
from prooflisten.manuscript.readers import MANUSCRIPT_SUFFIXES
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES
from prooflisten.settings.options import Options

_TEXT_FILES = MANUSCRIPT_SUFFIXES + SUBTITLE_SUFFIXES
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_LONGEST_NAME = 255  # bytes
_FULL_PATH = re.compile(r"[A-Za-z]:/|/")
_MOST_LINES_NAMED = 5


def entries_of(
    rows: Sequence[Row], layout: Layout, path: Path, settings: Options, finder: Finder
) -> tuple[tuple[Entry, ...], list[str]]:
    folder = Path(layout.folder)
    characters: dict[str, str] = {}  # "Anna" and "anna" are one voice
    files = [_audio_of(row, folder, finder, _where(row, path)) for row in rows]
    in_parts = {audio for row, audio in zip(rows, files, strict=True) if row.offset}
    listed: dict[Entry, Row] = {}
    notices = []
    for row, audio in zip(rows, files, strict=True):
        where = _where(row, path)
        _refuse_doubtful_text(row, where)
        span_s = _span(row, where, settings) if audio in in_parts else None
        # By its start, so that it keeps its name in a list of only some of the lines.
        fragment = f"#{round(span_s[0] * 1000)}" if span_s and span_s[0] else ""
        entry = Entry(
            name=_name(audio, folder) + fragment,
            audio=audio,
            manuscript=_locate(row.manuscript, folder, finder, where) if row.manuscript else None,
            text=row.text or None,
            character=characters.setdefault(folded(row.character), row.character) or None,
            span_s=span_s,
            fragment=fragment,
            listed=Listed(layout, row.source),
        )
        if (first := listed.setdefault(entry, row)) is not row:
            notices.append(f"{_where(row, path.name)}: repeats {first.unit} {first.line}; {entry.name} is checked once")
    entries = _with_clashes_named(listed)
    clashing = [entry.name for entry in listed if entry.name in entries and entries[entry.name].clash]
    notices += notice_about(list(dict.fromkeys(clashing)), "on several lines that differ; it is proofed against each")
    return tuple(entries.values()), notices


def finds_any(rows: Sequence[Row], path: Path, finder: Finder) -> bool:
    """Whether a file that it names by a relative path lies beside the manifest."""
    files = (_audio_of(row, path.parent, finder, _where(row, path)) for row in rows)
    return any(audio.is_relative_to(path.parent) and finder.exists(audio) for audio in files)


def _where(row: Row, path: Path | str) -> str:
    return f"{path}, {row.unit} {row.line}"


def _refuse_doubtful_text(row: Row, where: str) -> None:
    if row.manuscript and row.text:
        raise UsageError(f"{where}: has both a manuscript and a text; keep one")
    if row.text.lower().endswith(_TEXT_FILES) and "\n" not in row.text and len(row.text.split()) < 4:
        raise UsageError(f"{where}: its text is a file's name; head that column manuscript")


def _audio_of(row: Row, folder: Path, finder: Finder, where: str) -> Path:
    if not row.audio:
        raise UsageError(f"{where}: names no audio file; give its path under audio, or remove the row")
    # Data sets keep their clips in wavs/, and list them by their bare names.
    wavs = None if "/" in row.audio else finder.find(folder / "wavs")
    places = [folder] if not wavs else [wavs, folder] if row.is_id else [folder, wavs]
    missing = []
    for place in places:
        audio = _locate(row.audio, place, finder, where)
        if finder.exists(audio):
            return audio
        if not is_audio(audio) and (guess := finder.with_any_suffix(audio.parent, audio.name, AUDIO_SUFFIXES)):
            return guess
        missing.append(audio.with_name(f"{audio.name}.wav") if row.is_id and not is_audio(audio) else audio)
    return missing[0]


def _span(row: Row, where: str, settings: Options) -> tuple[float, float]:
    """With no duration, it runs to the end of the file."""
    start_s = _seconds(row.offset or "0", "offset", where)
    return start_s, start_s + (_seconds(row.duration or "0", "duration", where) or settings.max_file_hours * 3600)


def _seconds(cell: str, name: str, where: str) -> float:
    try:
        seconds = float(cell.replace(",", "."))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < 1e9:
        raise UsageError(f"{where}: its {name} is {cell[:30]!r}; give a number of seconds, such as 12.5")
    return seconds


def _with_clashes_named(listed: dict[Entry, Row]) -> dict[str, Entry]:
    """A generator that wrote two lines to one file kept only one of them. The later lines are "a.wav#2" and so on."""
    sharing = defaultdict(list)
    for entry, row in listed.items():
        sharing[entry.name].append(row)
    entries: dict[str, Entry] = {}
    copies: dict[str, int] = defaultdict(lambda: 1)
    for entry in listed:
        if len(rows := sharing[name := entry.name]) > 1:
            lines = ", ".join(str(row.line) for row in rows[:_MOST_LINES_NAMED])
            more = " and more" if len(rows) > _MOST_LINES_NAMED else ""
            entry = replace(entry, clash=f"{name} is the file of several lines ({rows[0].unit}s {lines}{more})")
        original = entry
        while entry.name in entries or (entry is not original and entry.name in sharing):
            copies[name] += 1
            entry = replace(original, name=f"{name}#{copies[name]}", fragment=f"{original.fragment}#{copies[name]}")
        entries[entry.name] = entry
    return entries


def _locate(cell: str, folder: Path, finder: Finder, where: str) -> Path:
    """The file that a cell names, or where it should have been."""
    if _URL.match(cell):
        raise UsageError(f"{where}: {cell} is a URL, and only local files are read; download it first")
    written = re.sub(r'^"(.*)"$', r"\1", cell).replace("\\", "/")  # Windows's "Copy as path" adds the quotes
    if len(written) > 4 * _LONGEST_NAME or any(len(name.encode()) > _LONGEST_NAME for name in written.split("/")):
        raise UsageError(f"{where}: {cell[:30]!r}… is too long for a file's name; words go in a column headed text")
    path = Path(os.path.normpath(folder / written))
    if found := finder.find(path):
        return found
    if _FULL_PATH.match(written):  # written on another machine: its end may still hold here
        parts = written.split("/")
        tails = (finder.find(folder.joinpath(*parts[start:])) for start in range(1, len(parts)))
        return next(filter(None, tails), path)
    return path


def _name(audio: Path, folder: Path) -> str:
    inside = audio.parts[: len(folder.parts)] == folder.parts
    return shown("/".join(audio.parts[len(folder.parts) :]) if inside else audio.as_posix())

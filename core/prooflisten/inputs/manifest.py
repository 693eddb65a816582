"""CSV manifests and LJ Speech lists."""

import os
import re
from itertools import islice
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import AUDIO_SUFFIXES, Finder, folded, is_audio, refuse_too_many, shown
from prooflisten.inputs.ljspeech import lj_separator, read_lj_rows
from prooflisten.inputs.table import Row, find_header, read_rows
from prooflisten.manuscript.readers import MANUSCRIPT_SUFFIXES
from prooflisten.manuscript.readers.limit import MB
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES
from prooflisten.manuscript.user_file import read_user_file
from prooflisten.settings.options import Options

MANIFEST_SUFFIXES = (".csv", ".tsv")
_TEXT_FILES = MANUSCRIPT_SUFFIXES + SUBTITLE_SUFFIXES
_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_LONGEST_NAME = 255  # bytes
_FULL_PATH = re.compile(r"[A-Za-z]:/|/")


def read_manifest(path: Path, settings: Options, *, wants_text: bool) -> Submission:
    if path.stat().st_size > settings.max_manuscript_mb * MB:
        raise UsageError(
            f"{path}: is past the limit of {settings.max_manuscript_mb:g} MB; split it, or raise max_manuscript_mb"
        )
    text = read_user_file(path)
    header = find_header(text, path)
    separator = None if header else lj_separator(text, path)
    if header:
        listed = read_rows(text, header, path)
    elif separator:
        listed = read_lj_rows(text, separator, path)
    else:
        raise UsageError(
            f"{path}: has no header row with an audio column; begin it with audio,manuscript,character or audio,text"
        )
    rows = list(islice(listed, settings.max_batch_files + 1))
    refuse_too_many(len(rows), settings.max_batch_files, path)
    if not rows:
        raise UsageError(f"{path}: lists no files; add a row for each below the header")
    entries, notices = _entries(rows, path, is_lj=header is None)
    if wants_text and (bare := [entry.name for entry in entries if not (entry.manuscript or entry.text)]):
        notices.append(f"{path.name}: no text is given for {len(bare)} of its files, the first being {bare[0]}")
    utterances = any(row.text for row in rows) and not any(row.manuscript for row in rows)
    return Submission(name=shown(path.parent.name), entries=entries, utterances=utterances, notices=tuple(notices))


def _entries(rows: list[Row], path: Path, *, is_lj: bool) -> tuple[tuple[Entry, ...], list[str]]:
    finder = Finder()
    folder = path.parent
    audio_folder = (finder.find(folder / "wavs") if is_lj else None) or folder
    listed: dict[str, tuple[int, Entry]] = {}
    characters: dict[str, str] = {}  # "Anna" and "anna" are one voice
    notices = []
    for row in rows:
        where = f"{path}, line {row.line}"
        if not row.audio:
            raise UsageError(f"{where}: names no audio file; fill in its audio cell, or remove the row")
        if row.manuscript and row.text:
            raise UsageError(f"{where}: has both a manuscript and a text; keep one")
        if row.text.lower().endswith(_TEXT_FILES) and "\n" not in row.text and len(row.text.split()) < 4:
            raise UsageError(f"{where}: its text is a file's name; head that column manuscript")
        audio = _locate(row.audio, folder if "/" in row.audio else audio_folder, finder, where)
        if not is_audio(audio) and not os.path.lexists(audio):
            guess = finder.with_any_suffix(audio.parent, audio.name, AUDIO_SUFFIXES)
            audio = guess or (audio.with_name(f"{audio.name}.wav") if is_lj else audio)
        entry = Entry(
            name=_name(audio, folder),
            audio=audio,
            manuscript=_locate(row.manuscript, folder, finder, where) if row.manuscript else None,
            text=row.text or None,
            character=characters.setdefault(folded(row.character), row.character) or None,
        )
        first_line, first = listed.setdefault(entry.name, (row.line, entry))
        if first != entry:
            raise UsageError(f"{where}: {entry.name} is on line {first_line} too, with other details; keep one row")
        if first_line != row.line:
            notices.append(f"{path.name}, line {row.line}: repeats line {first_line}; {entry.name} is checked once")
    entries = tuple(entry for _, entry in listed.values())
    return entries, notices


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

"""A folder of audio, with each manuscript beside its chapter."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from natsort import natsorted, ns

from prooflisten.errors import UsageError
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import (
    AUDIO_SUFFIXES,
    Finder,
    folded,
    is_audio,
    is_junk,
    notice_about,
    refuse_too_many,
    shown,
)
from prooflisten.inputs.versions import passed_over, passed_over_remark
from prooflisten.manuscript.readers import MANUSCRIPT_SUFFIXES, UNSUPPORTED_SUFFIXES
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES

# A text in a format that cannot be read is still paired, so that its chapter says why it went unproofed.
TEXT_SUFFIXES = MANUSCRIPT_SUFFIXES + UNSUPPORTED_SUFFIXES
# The names of papers that lie beside a book, such as "narrator notes (2)".
_NOT_A_BOOK = re.compile(
    r"(?:(?:read ?me|licen[cs]e|report|notes?|lexicon|words?|list|names|pronunciations?|guide|info|changelog|todo"
    r"|invoice|contract|cover|pickups|credits|narrator|production|opening|closing)[\W\d_]*)+"
)


def read_folder(folder: Path, max_files: int, *, wants_text: bool) -> Submission:
    files = _walk(folder, max_files)
    if not any(map(is_audio, files)):
        raise UsageError(f"{folder}: holds no audio files; give a folder of WAV, FLAC, MP3, M4B or the like")
    book = book_in(folder, files, wants_text=wants_text)
    unread = "was not read; if it is a manifest, give it in place of the folder"
    notices = [f"{_name(folder, path)} {unread}" for path in likely_manifests(files) if path.parent == folder]
    return replace(book, notices=(*book.notices, *notices))


def likely_manifests(files: Sequence[Path]) -> list[Path]:
    """By their names."""
    recorded = {_key(path) for path in files if is_audio(path)}
    return [
        path
        for path in files
        if path.suffix.lower() in (".csv", ".jsonl") and may_be_a_book(path)
        if path.suffix.lower() == ".csv" or _key(path) not in recorded  # a transcript is named after its audio
    ]


def book_in(folder: Path, files: Sequence[Path], *, wants_text: bool) -> Submission:
    """By their names alone: no file is opened."""
    versions = passed_over(files)
    audio = [path for path in files if is_audio(path) and path not in versions]
    entries, spare = _pair(folder, audio, _with_suffix(files, TEXT_SUFFIXES) if wants_text else [])
    notices = notice_about([_name(folder, path) for path in versions], passed_over_remark(versions))
    books = list(filter(may_be_a_book, spare))
    if any(entry.manuscript for entry in entries):
        unrecorded = _unrecorded(folder, entries, spare)
        subtitled = {(path.parent, _key(path)) for path in _with_suffix(files, SUBTITLE_SUFFIXES)}  # told of later
        bare = [e.name for e in entries if not e.manuscript and (e.audio.parent, _key(e.audio)) not in subtitled]
        notices += notice_about(bare, "no manuscript beside it, so its text is not proofed")
        used = {entry.manuscript for entry in unrecorded}
        entries += unrecorded
        books = [path for path in books if path not in used]
    elif len({_key(path) for path in books}) == 1:
        book = min(books, key=_preference)
        entries = [replace(entry, manuscript=book, whole_book=True) for entry in entries]
        notices.append(f"{_name(folder, book)} is taken as the manuscript of the whole book")
        books = []
    unused = [_name(folder, path) for path in books]
    notices += notice_about(unused, "passed over, as no audio has its name; give a whole book with --manuscript")
    in_order = natsorted(entries, key=lambda entry: entry.name, alg=ns.PATH | ns.IGNORECASE)
    return Submission(name=shown(folder.name), entries=tuple(in_order), notices=tuple(notices))


def holds_a_book(folder: Path, finder: Finder) -> bool:
    """Whether a manuscript that no audio is named after lies right in this folder."""
    files = [path for path in finder.children(folder) if not is_junk(path.name)]
    recorded = {_key(path) for path in files if is_audio(path)}
    return any(_key(text) not in recorded and may_be_a_book(text) for text in _with_suffix(files, TEXT_SUFFIXES))


def may_be_a_book(path: Path) -> bool:
    return not _NOT_A_BOOK.fullmatch(folded(path.stem))


def _with_suffix(files: Sequence[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return sorted((f for f in files if f.suffix.lower() in suffixes), key=lambda f: suffixes.index(f.suffix.lower()))


def _walk(folder: Path, max_files: int) -> list[Path]:
    files: list[str] = []
    waiting, visited, audio_count = [str(folder)], set(), 0
    while waiting:
        current = waiting.pop(0)
        if (real := os.path.realpath(current)) in visited:  # a link back up the tree
            continue
        visited.add(real)
        try:
            with os.scandir(current) as children:
                for child in children:
                    if not is_junk(child.name):
                        is_folder = os.path.isdir(child)  # noqa: PTH112 (is_dir raises on a loop of links)
                        (waiting if is_folder else files).append(child.path)
                        audio_count += not is_folder and child.name.lower().endswith(AUDIO_SUFFIXES)
                        refuse_too_many(audio_count, max_files, folder)
        except OSError as error:
            raise UsageError(f"{current}: cannot be listed ({error.strerror}); check its permissions") from error
    return [Path(name) for name in sorted(files)]


def _pair(folder: Path, audio: Sequence[Path], texts: Sequence[Path]) -> tuple[list[Entry], list[Path]]:
    """By name: in the same folder, or else anywhere (audio/07.mp3, text/07.txt) if that leaves no doubt."""
    by_stem: dict[str, dict[Path, Path]] = defaultdict(dict)
    for text in texts:
        by_stem[_key(text)].setdefault(text.parent, text)
    audio_folders = {path.parent for path in audio}
    homes = Counter(stem for stem, _ in {(_key(path), path.parent) for path in audio})
    entries = []
    for path in audio:
        namesakes = by_stem.get(_key(path), {})
        elsewhere = [text for home, text in namesakes.items() if home not in audio_folders]
        alone = len(elsewhere) == 1 and homes[_key(path)] == 1
        manuscript = namesakes.get(path.parent) or (elsewhere[0] if alone else None)
        entries.append(Entry(name=_name(folder, path), audio=path, manuscript=manuscript))
    paired = {entry.manuscript for entry in entries}
    return entries, [text for homes_of in by_stem.values() for text in homes_of.values() if text not in paired]


def _unrecorded(folder: Path, entries: Sequence[Entry], spare: Sequence[Path]) -> list[Entry]:
    """08.txt among 07.txt and 09.txt, with no audio: a chapter whose file is missing."""
    models = {_shape(entry.manuscript): entry.audio for entry in entries if entry.manuscript}
    names = {entry.name for entry in entries}
    absent = {text: model.with_name(text.stem + model.suffix) for text in spare if (model := models.get(_shape(text)))}
    return [
        Entry(name=_name(folder, audio), audio=audio, manuscript=text)
        for text, audio in absent.items()
        if _name(folder, audio) not in names
    ]


def _shape(text: Path) -> tuple[Path, str, str]:
    """What the texts of one series share: their folder, their format and their name up to its number."""
    series = re.match(r"\D*\d", folded(text.stem))
    return text.parent, text.suffix.lower(), series[0][:-1] + "0" if series else text.name


def _key(path: Path) -> str:
    return folded(path.stem).strip()


def _preference(text: Path) -> int:
    return TEXT_SUFFIXES.index(text.suffix.lower())


def _name(folder: Path, path: Path) -> str:
    return shown("/".join(path.parts[len(folder.parts) :]))

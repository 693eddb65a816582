"""From the paths on a command line to the chapters of a batch."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from prooflisten.errors import AudioError, UsageError
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import (
    Finder,
    common_folder,
    is_audio,
    is_broken_link,
    is_junk,
    notice_about,
    refuse_too_many,
    shown,
)
from prooflisten.inputs.folder import TEXT_SUFFIXES, read_folder
from prooflisten.inputs.manifest import is_json, is_manifest, lists_lines, read_manifest
from prooflisten.inputs.subtitles import with_subtitles
from prooflisten.inputs.versions import passed_over, passed_over_remark
from prooflisten.manuscript.readers.subtitles import SUBTITLE_SUFFIXES
from prooflisten.settings.options import Options

_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


def discover(
    paths: Sequence[Path],
    settings: Options,
    manuscript: Path | None = None,
    origin_of: Callable[[Path], Path | None] = lambda _: None,
) -> Submission:
    """`manuscript` is the whole book's, and replaces any text that lies beside the audio or in a manifest.

    `origin_of` knows the lists of failed lines that were exported, and gives the folder of each one's manifest.
    """
    if not paths:
        raise UsageError("nothing to check; give an audio file, a folder or a manifest")
    for path in (*paths, *filter(None, [manuscript])):
        if not os.path.lexists(path):  # a broken link is a chapter whose file is missing
            raise UsageError(f"{path}: no such file or folder; check the path")
    if manuscript and not manuscript.is_file():
        raise UsageError(f"{manuscript}: is not a file; give --manuscript the whole book as one file")
    wanted, notices = _without_strays(list(dict.fromkeys(map(_full, paths))), settings)
    finder = Finder()
    parts, count = [], 0
    versions = passed_over([path for path in wanted if not path.is_dir()])
    for path in (path for path in wanted if path not in versions):
        origin = origin_of(path) if is_manifest(path) and path.is_file() else None
        parts.append(_read(path, settings, finder, origin, wants_text=manuscript is None))
        count += len(parts[-1].entries)
        refuse_too_many(count, settings.max_batch_files, path)
    entries = chapters_in(parts, manuscript and _full(manuscript), finder, notices)
    refuse_too_many(len(entries), settings.max_batch_files, wanted[0])
    broken = [entry.name for entry in entries if is_broken_link(entry.audio)]
    notices += notice_about(broken, "is a link that leads nowhere, or a loop of links; point it at the audio")
    checked = {entry.audio for entry in entries}  # a manifest among the paths may list both versions
    notices += notice_about(
        [shown(path.name) for path in versions if path not in checked], passed_over_remark(versions)
    )
    homes = [path if path.is_dir() else path.parent for path in wanted]
    return Submission(
        name=(parts[0].name if len(parts) == 1 else shown(common_folder(homes).name)) or "default",
        entries=entries,
        utterances=all(part.utterances for part in parts),
        notices=(*notices, *(notice for part in parts for notice in part.notices)),
        part_of=parts[0].part_of if len(parts) == 1 else None,
    )


def chapters_in(
    parts: Sequence[Submission], manuscript: Path | None, finder: Finder, notices: list[str]
) -> tuple[Entry, ...]:
    files = _merge(parts, notices)
    if manuscript is None:
        files = with_subtitles(files, finder, notices)
    entries = [chapter for entry in files for chapter in _split_at_marks(entry, finder)]
    if manuscript:
        entries = [replace(entry, manuscript=manuscript, text=None, whole_book=True) for entry in entries]
    return _mark_whole_books(entries)


def _full(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))  # links stay, as their names are the chapters'


def _without_strays(paths: list[Path], settings: Options) -> tuple[list[Path], list[str]]:
    """`check book/*` names the cover and the manuscripts too."""
    files = [path for path in paths if path.is_dir() or (is_audio(path) and not is_junk(path.name))]
    manifests = [p for p in paths if is_manifest(p) and (len(paths) == 1 or not is_json(p) or lists_lines(p, settings))]
    if not files and not manifests:
        return paths, []
    wanted = {*files, *manifests}
    stems = {path.with_suffix("") for path in files if path.name}
    strays = [path.name for path in paths if path not in wanted and path.with_suffix("") not in stems]
    notices = [f"passed over, as not audio: {shown(', '.join(strays[:10]))}"] if strays else []
    return [path for path in paths if path in wanted], notices


def _read(path: Path, settings: Options, finder: Finder, origin: Path | None, *, wants_text: bool) -> Submission:
    suffix = path.suffix.lower()
    if path.is_dir():
        metadata = finder.find(path / "metadata.csv")
        if metadata and finder.find(path / "wavs"):
            return read_manifest(metadata, settings, finder, wants_text=wants_text)
        if (metadata := finder.find(path / "metadata.jsonl")) and lists_lines(metadata, settings):
            return read_manifest(metadata, settings, finder, wants_text=wants_text)
        return read_folder(path, settings.max_batch_files, wants_text=wants_text)
    if is_manifest(path):
        return read_manifest(path, settings, finder, wants_text=wants_text, origin=origin)
    if suffix in _SPREADSHEETS:
        raise UsageError(f"{path}: a manifest must be CSV; save the sheet as CSV")
    if suffix in TEXT_SUFFIXES + SUBTITLE_SUFFIXES:
        raise UsageError(f"{path}: is text, not audio; give a manuscript with --manuscript, and name a manifest .csv")
    beside = finder.with_any_suffix(path.parent, path.stem, TEXT_SUFFIXES)
    return Submission(
        name=shown(path.parent.name), entries=(Entry(name=shown(path.name), audio=path, manuscript=beside),)
    )


def _merge(parts: Sequence[Submission], notices: list[str]) -> list[Entry]:
    """Each file once. Files of the same name get as many of their folders in front as it takes to tell them apart."""
    by_file: dict[tuple[Path, str], Entry] = {}
    for entry in (entry for part in parts for entry in part.entries):
        # Of two mentions, keep the one that says more, as a manifest's row does.
        key = entry.audio, entry.fragment
        by_file[key] = max(by_file.get(key, entry), entry, key=_detail)
    if repeats := sum(len(part.entries) for part in parts) - len(by_file):
        notices.append(f"{repeats} of the files were given more than once; each is checked once")
    entries = list(by_file.values())
    for depth in range(2, max(len(entry.audio.parts) for entry in entries) + 1):
        uses = Counter(entry.name for entry in entries)
        if len(uses) == len(entries):
            return entries
        entries = [
            replace(entry, name=shown(Path(*entry.audio.parts[-depth:]).as_posix()) + entry.fragment)
            if uses[entry.name] > 1 and entry.name.count("/") < depth - 1
            else entry
            for entry in entries
        ]
    name, count = Counter(entry.name for entry in entries).most_common(1)[0]
    if count > 1:
        raise UsageError(f"{name}: two files have this name, with their accents stored differently; rename one")
    return entries


def _detail(entry: Entry) -> int:
    return bool(entry.manuscript or entry.text) + bool(entry.character)


def _split_at_marks(entry: Entry, finder: Finder) -> list[Entry]:
    if entry.audio.suffix.lower() != ".m4b" or entry.text or entry.span_s or not finder.exists(entry.audio):
        return [entry]
    from prooflisten.audio.chapters import chapter_marks

    try:
        marks = chapter_marks(finder.content(entry.audio))
    except AudioError:  # checking it will give the defect that says why
        return [entry]
    if len(marks) < 2:
        return [replace(entry, whole_book=entry.manuscript is not None)]
    # Audio before the first mark or between two belongs to the book too.
    cuts = [0.0, *sorted({mark.start_s for mark in marks})[1:], max(mark.end_s for mark in marks)]
    return [
        replace(entry, name=f"{entry.name}#{number:02}", span_s=(cuts[number - 1], cuts[number]))
        for number in range(1, len(cuts))
    ]


def _mark_whole_books(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """An EPUB is a whole book, and so is a text that several chapters share, unless they are 07.wav and 07.mp3."""
    chapters = {(entry.manuscript, entry.audio.stem, entry.span_s) for entry in entries if entry.manuscript}
    uses = Counter(manuscript for manuscript, _, _ in chapters)
    return tuple(
        replace(entry, whole_book=True)
        if entry.manuscript and (uses[entry.manuscript] > 1 or entry.manuscript.suffix.lower() == ".epub")
        else entry
        for entry in entries
    )

"""Reads and hashes what was submitted, before any transaction is opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from prooflisten.audio.prepare import probe
from prooflisten.checks.profiles import load_profile
from prooflisten.checks.registry import CheckStamp, registry
from prooflisten.errors import AudioError, ManuscriptError, UsageError
from prooflisten.findings import Defect, Json
from prooflisten.hashing import key_of, key_of_file
from prooflisten.inputs.discover import discover
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import common_folder
from prooflisten.kinds import MISSING, UNREADABLE, audio_defect
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.lexicon_file import read_lexicon
from prooflisten.manuscript.readers import read_line, read_manuscript
from prooflisten.scoring.voice_print import SHORTEST_SPEECH_S
from prooflisten.settings import Mode, Settings
from prooflisten.store.batch_options import BatchOptions
from prooflisten.store.media import MediaStore, stamp
from prooflisten.store.tables.books import WORDLESS

UNREADABLE_TEXT = "unreadable"


@dataclass(frozen=True, kw_only=True)
class Request:
    paths: Sequence[Path]
    manuscript: Path | None = None
    project: str | None = None
    references: Mapping[str | None, Path] = field(default_factory=dict)  # by character; None stands for all
    lexicon: Path | None = None
    priority: int = 0
    afresh: bool = False


@dataclass(frozen=True, kw_only=True)
class AudioFile:
    path: Path
    key: str | None = None
    stamp: str | None = None
    size: int = 0
    problem: Defect | None = None


@dataclass(frozen=True, kw_only=True)
class Text:
    key: str | None = None  # a text that cannot be read has one too: it is not the text that was proofed before
    manuscript: Manuscript | None = None
    problem: Defect | None = None


@dataclass(frozen=True, kw_only=True)
class Item:
    entry: Entry
    audio: AudioFile
    text: Text


@dataclass(frozen=True, kw_only=True)
class Gathered:
    project: str
    project_was_named: bool
    source: str
    folder: str | None  # the one that holds all of the source; of a live capture, its file; None for an upload
    afresh: bool = False
    is_capture: bool = False
    priority: int
    items: tuple[Item, ...]
    is_whole_source: bool  # nothing that the source lists was left out
    options: BatchOptions
    checks: dict[str, CheckStamp]
    reference_clips: list[Any]
    lexicon: list[str]
    notices: tuple[str, ...]
    audio_in_store: bool

    @property
    def fingerprint(self) -> str:
        chapters = [
            (i.entry.name, i.entry.character, i.entry.span_s, str(i.audio.path), i.audio.key, i.text.key)
            for i in self.items
        ]
        return key_of(
            self.project,
            self.source,
            self.options.model_dump(mode="json"),
            self.checks,
            self.reference_clips,
            self.lexicon,
            chapters,
            *(item.entry.listed.line for item in self.items if item.entry.listed),
            self.afresh,
        )


def gather(request: Request, settings: Settings, media: MediaStore, *, copy_audio: bool) -> Gathered:
    """With `copy_audio`, the audio goes into the media store, so that workers need nothing from this disk."""
    submission = discover(request.paths, settings, request.manuscript, media.origin_of)
    entries, notices = wanted_of(submission, settings)
    options = options_for(submission, settings)
    checks = registry().stamps(settings)
    lexicon = read_lexicon(request.lexicon) if request.lexicon else []
    clips = [reference_clip(who, clip, entries, settings, media) for who, clip in request.references.items()]

    # A mode that proofs nothing reads the texts too, to notice that one has changed.
    texts = {source: read_text(*source, settings) for source in {(e.manuscript, e.text) for e in entries}}
    problem = texts[entries[0].manuscript, entries[0].text].problem
    if request.manuscript and problem and settings.mode.uses_models:
        raise ManuscriptError(problem.message)  # no chapter could be proofed, so say so before hours of work
    audio = {path: _read_audio(path, media if copy_audio else None) for path in dict.fromkeys(e.audio for e in entries)}
    paths = [path.resolve() for path in request.paths]
    homes = [submission.part_of.resolve()] if submission.part_of else paths
    return Gathered(
        project=submission.name if request.project is None else request.project,
        project_was_named=request.project is not None,
        source="\n".join(map(str, paths)),
        folder=str(common_folder([path if path.is_dir() else path.parent for path in homes])),
        afresh=request.afresh,
        priority=request.priority,
        items=tuple(Item(entry=e, audio=audio[e.audio], text=texts[e.manuscript, e.text]) for e in entries),
        is_whole_source=entries == submission.entries and not submission.part_of,
        options=options,
        checks=checks,
        reference_clips=clips,
        lexicon=lexicon,
        notices=notices,
        audio_in_store=copy_audio,
    )


def wanted_of(submission: Submission, settings: Settings) -> tuple[tuple[Entry, ...], tuple[str, ...]]:
    """The entries that the mode checks, and the notices."""
    entries, notices = submission.entries, submission.notices
    if settings.mode is Mode.TEST and len(entries) > 1:
        return entries[:1], (*notices, f"test mode checks one chapter: {entries[0].name}")
    return entries, notices


def options_for(submission: Submission, settings: Settings) -> BatchOptions:
    profile = load_profile(settings.profile or ("none" if submission.utterances else "acx"), settings.profiles)
    return BatchOptions.of(settings, profile, utterances=submission.utterances)


def _read_audio(path: Path, copy_into: MediaStore | None) -> AudioFile:
    if not path.is_file():
        problem = MISSING.defect(f"{path}: no such audio file; check its name and folder")
        return AudioFile(path=path.absolute(), problem=problem)
    try:
        stamped, key = stamp(path), key_of_file(path)
        if copy_into:
            copy_into.put_audio(key, path)
        return AudioFile(path=path.resolve(), stamp=stamped, key=key, size=path.stat().st_size)
    except AudioError as error:
        return AudioFile(path=path.absolute(), problem=audio_defect(error))
    except OSError as error:
        problem = UNREADABLE.defect(f"{path}: cannot be read ({error.strerror}); check the file")
        return AudioFile(path=path.absolute(), problem=problem)


def read_text(path: Path | None, inline: str | None, settings: Settings, name: str | None = None) -> Text:
    """`name` is the file's own, where the path is a copy."""
    if path is not None:
        try:
            manuscript = read_manuscript(path, settings.max_manuscript_mb, name=name)
        except ManuscriptError as error:
            is_absent = not path.is_file() or path.stat().st_size == 0
            problem = (MISSING if is_absent else UNREADABLE).defect(str(error))
            return Text(key=UNREADABLE_TEXT, problem=problem)
    elif inline is not None:
        manuscript = read_line(inline)
    else:
        return Text()
    key = key_of(manuscript.text, manuscript.pages, manuscript.sections)
    return Text(key=WORDLESS + key if manuscript.is_wordless else key, manuscript=manuscript)


def reference_clip(
    character: str | None,
    clip: Path,
    entries: Sequence[Entry],
    settings: Settings,
    media: MediaStore,
    name: str | None = None,
) -> Json:
    """`name` is that of an uploaded clip."""
    field = "reference" if name else "--reference"
    if character is not None:
        known = {entry.character.casefold(): entry.character for entry in entries if entry.character}
        if character.casefold() not in known:
            names = ", ".join(sorted(known.values())) or "none"
            raise UsageError(f"{field}: no chapter has the character {character!r}; the characters are: {names}")
        character = known[character.casefold()]
    try:
        duration_s = probe(clip, settings, name=name)
    except AudioError as error:
        raise UsageError(f"{field}: {error}") from error
    if duration_s < SHORTEST_SPEECH_S:
        raise UsageError(
            f"{field}: {name or clip} lasts {duration_s:.1f} s; a voice needs {SHORTEST_SPEECH_S:g} s of speech"
        )
    stored = _read_audio(clip, media)
    if stored.problem:
        raise UsageError(f"{field}: {stored.problem.message}")
    return {"character": character, "name": name or clip.name, "key": stored.key}

"""Reads what was sent to the server, as `gather` reads what lies on disk."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from prooflisten.checks.registry import registry
from prooflisten.errors import AudioError, UsageError
from prooflisten.inputs.entry import Entry
from prooflisten.inputs.uploaded import UploadedFiles, plain_name
from prooflisten.kinds import MISSING
from prooflisten.settings import Settings
from prooflisten.store.media import MediaStore
from prooflisten.store.tables import Take
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.choices import Choices
from prooflisten_workers.submission.gather import (
    UNREADABLE_TEXT,
    AudioFile,
    Gathered,
    Item,
    Text,
    options_for,
    read_text,
    reference_clip,
    wanted_of,
)
from prooflisten_workers.submission.known_book import KnownBook, stored_texts
from prooflisten_workers.submission.sent_chapters import chapters_sent


class NamedFile(NamedTuple):
    name: str  # as its sender gave it
    path: Path  # where it lies on the server


@dataclass(frozen=True, kw_only=True)
class Upload:
    project: str
    files: Sequence[tuple[str, Path]]  # as NamedFile: audio, texts and manifests
    manuscript: NamedFile | None = None  # the whole book's, in place of any text among the files
    reference: NamedFile | None = None  # the voice to compare with
    choices: Choices = field(default_factory=Choices)  # the rest are the book's own, or else the server's
    lexicon: Sequence[str] = ()
    priority: int = 0
    afresh: bool = False
    may_adopt: bool = False  # its files will only be removed, and never written to, so they need not be copied

    def contents(self) -> dict[str, Path]:
        """By plain name."""
        named = [(plain_name(name), path) for name, path in (*self.files, *filter(None, [self.manuscript]))]
        if len(contents := dict(named)) < len(named):
            twice = Counter(name for name, _ in named).most_common(1)[0][0]
            raise UsageError(f"{twice}: two files have this name; rename one, or send them with their folders")
        return contents


def gather_upload(worker: Worker, upload: Upload, keys: Mapping[Path, str]) -> Gathered:
    """Its audio goes into the media store. `keys` has the SHA-256 of all that was sent."""
    with worker.database.read() as session:
        book = KnownBook(session, upload.project)
    settings = upload.choices.applied_to(book.lend_options(worker.settings))
    files = UploadedFiles(upload.contents())
    submission = chapters_sent(files, upload.manuscript and Path(plain_name(upload.manuscript.name)), book, settings)
    entries, notices = wanted_of(submission, settings)
    options, checks = options_for(submission, settings), registry().stamps(settings)
    texted = _with_texts(worker, entries, files, book, settings)
    if upload.manuscript and (problem := texted[0][1].problem) and settings.mode.uses_models:
        raise UsageError(problem.message)  # no chapter could be proofed
    clips = book.reference_clips
    if clip := upload.reference:
        clips = [reference_clip(None, clip.path, entries, settings, worker.media, plain_name(clip.name))]
    put = worker.media.adopt_audio if upload.may_adopt else worker.media.put_audio
    sent = cache(lambda path: _kept(files, path, keys, put))
    items = [
        Item(entry=entry, text=text, audio=_lent(book.latest[entry.name], worker.media))
        if not files.has(entry.audio) and entry.name in book.latest
        else Item(entry=entry, text=text, audio=sent(entry.audio))
        for entry, text in texted
    ]
    worker.media.settle_audio()
    return Gathered(
        project=upload.project,
        project_was_named=True,
        source=f"upload {uuid4().hex}",  # of its own, so that the chapters that it lacks keep their places
        folder=None,
        afresh=upload.afresh,
        priority=upload.priority,
        items=tuple(items),
        is_whole_source=entries == submission.entries,
        options=options,
        checks=checks,
        reference_clips=clips,
        lexicon=list(upload.lexicon),
        notices=notices,
        audio_in_store=True,
    )


def _with_texts(
    worker: Worker, entries: Sequence[Entry], files: UploadedFiles, book: KnownBook, settings: Settings
) -> list[tuple[Entry, Text]]:
    @cache
    def read(path: Path | None, inline: str | None) -> Text:
        if path is None:
            return read_text(None, inline, settings)
        if not files.has(path):
            return Text(key=UNREADABLE_TEXT, problem=MISSING.defect(f"{path.as_posix()}: was not sent; send it too"))
        return read_text(files.content(path), inline, settings, path.as_posix())

    lenders = {entry: book.text_source(entry.name) for entry in entries if not (entry.manuscript or entry.text)}
    with worker.database.read() as session:
        lent = stored_texts(
            session, {take.text_key for take in lenders.values() if take and take.text_key}, settings.mode
        )
    return [
        (replace(entry, whole_book=take.whole_book), lent[take.text_key])
        if (take := lenders.get(entry)) and take.text_key
        else (entry, read(entry.manuscript, entry.text))
        for entry in entries
    ]


def _kept(files: UploadedFiles, path: Path, keys: Mapping[Path, str], put: Callable[[str, Path], None]) -> AudioFile:
    label = Path(f"upload:{path.as_posix()}")  # where a take says that its submitter had it
    if not files.has(path):
        return AudioFile(path=label, problem=MISSING.defect(f"{path.as_posix()}: was not sent; send it too"))
    content = files.content(path)
    put(keys[content], content)
    size = content.stat().st_size
    return AudioFile(path=label, key=keys[content], stamp=f"{size}:0", size=size)


def _lent(take: Take, media: MediaStore) -> AudioFile:
    """The audio that a chapter has. If `check` read it from this machine's disk, it is copied now."""
    if not take.audio_key:
        return AudioFile(path=Path(take.audio_path), problem=MISSING.defect(f"{take.file}: has no audio; send it"))
    try:
        if not take.audio_in_store:
            with media.audio_of(take) as path:
                media.put_audio(take.audio_key, path)
    except AudioError as error:
        raise UsageError(f"{take.file}: its audio has been moved or changed; send it with its text") from error
    size = media.size_of_audio(take.audio_key) or 0
    return AudioFile(path=Path(take.audio_path), key=take.audio_key, stamp=take.audio_stamp, size=size)

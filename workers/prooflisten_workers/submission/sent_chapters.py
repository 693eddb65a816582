"""Which chapters an upload concerns, and where they stand in their book."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from natsort import natsort_keygen, ns
from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.inputs.entry import Entry, Submission
from prooflisten.inputs.files import folded, is_audio, notice_about
from prooflisten.inputs.folder import TEXT_SUFFIXES, may_be_a_book
from prooflisten.inputs.uploaded import UploadedFiles, discover_uploaded
from prooflisten.settings import Settings
from prooflisten.store.tables import Batch, Chapter, Project, Runner, Take
from prooflisten_workers.submission.batch import create_batch
from prooflisten_workers.submission.gather import Gathered
from prooflisten_workers.submission.known_book import KnownBook

NO_AUDIO = "none of the files is audio, by its name: send WAV, FLAC, MP3, M4B or the like, such as 01.mp3"
_OF_AN_M4B = re.compile(r"(.*\.m4b)(#\d+)?", re.IGNORECASE)
_in_natural_order = natsort_keygen(alg=ns.PATH | ns.IGNORECASE)


def chapters_sent(files: UploadedFiles, manuscript: Path | None, book: KnownBook, settings: Settings) -> Submission:
    """Those whose audio was sent, and those of the book that get only a new text."""
    recorded = {folded(path.stem) for path in files.paths if is_audio(path)}
    spare = [p for p in files.paths if p.suffix.lower() in TEXT_SUFFIXES and folded(p.stem) not in recorded]
    new_texts = {} if manuscript else {take: path for path in spare if (take := _chapter_of_text(path, book))}
    found = discover_uploaded(files, settings, manuscript, apart_from=set(new_texts.values()))
    if any(entry.listed for entry in found.entries):
        found = _without_unsent(found, files, book)
    elif found.entries or new_texts:
        retexted = [_with_text(take, new_texts[take]) for take in book.latest.values() if take in new_texts]
        unused = [] if found.entries else [path.as_posix() for path in spare if not _chapter_of_text(path, book)]
        notices = notice_about(unused, "passed over, as no chapter has its name")
        found = replace(found, entries=(*found.entries, *retexted), notices=(*found.notices, *notices))
    else:
        books = [manuscript] if manuscript else list(filter(may_be_a_book, spare))
        if len(books) != 1 or not book.latest:
            raise UsageError(NO_AUDIO)
        of_all = (replace(_with_text(take, books[0]), whole_book=True) for take in book.latest.values())
        found = replace(found, entries=tuple(of_all))
    return replace(found, entries=tuple(book.placed(found.entries)), utterances=found.utterances or book.utterances)


def _chapter_of_text(text: Path, book: KnownBook) -> Take | None:
    as_audio = text.with_suffix(".wav")
    return book.chapter(as_audio.as_posix()) or book.chapter(as_audio.name)


def _with_text(take: Take, text: Path) -> Entry:
    return Entry(name=take.chapter.file, audio=Path(), manuscript=text, span_s=take.span_s)


def _without_unsent(listed: Submission, files: UploadedFiles, book: KnownBook) -> Submission:
    """A book's manifest may come again with only its new takes. The other chapters are not missing."""
    if not any(files.has(entry.audio) for entry in listed.entries):
        raise UsageError("no audio that the manifest names came with it; send those files too")
    absent = [entry.name for entry in listed.entries if not files.has(entry.audio)]
    unsent = dict.fromkeys(name for name in absent if book.chapter(name) or name.rpartition("/")[2] in book.latest)
    notices = notice_about(list(unsent), "did not come with the manifest, so it stays as it is")
    entries = tuple(entry for entry in listed.entries if entry.name not in unsent)
    return replace(listed, entries=entries, notices=(*listed.notices, *notices))


def add_to_book(session: Session, gathered: Gathered, runner: Runner) -> Batch:
    """Chapter 2 may come after chapter 3. A book with an order of its own gets new chapters at its end."""
    in_book = select(Chapter).join(Project).where(Project.name == gathered.project).order_by(Chapter.position)
    had = session.scalars(in_book.where(Chapter.shown_take_id.is_not(None))).all()
    files, is_listed = [chapter.file for chapter in had], any(item.entry.listed for item in gathered.items)
    for chapter in () if is_listed else _of_replaced_m4bs(had, gathered):
        chapter.source = gathered.source  # so that it leaves the book, unless the new file has it too
    batch = create_batch(session, gathered, runner)
    batch.notices = [*gathered.notices, *batch.notices]
    if not is_listed and files == sorted(files, key=_in_natural_order):
        for position, chapter in enumerate(sorted(session.scalars(in_book), key=lambda c: _in_natural_order(c.file))):
            chapter.position = position
    return batch


def _of_replaced_m4bs(chapters: Sequence[Chapter], gathered: Gathered) -> list[Chapter]:
    m4bs = (_OF_AN_M4B.fullmatch(item.entry.name) for item in gathered.items if is_audio(item.entry.audio))
    sent = {match[1] for match in m4bs if match}
    return [chapter for chapter in chapters if (match := _OF_AN_M4B.fullmatch(chapter.file)) and match[1] in sent]

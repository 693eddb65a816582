"""What a project already has, and lends to an upload: its options, its chapters' texts, and their audio."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.inputs.entry import Entry
from prooflisten.manuscript.document import Manuscript
from prooflisten.settings import Mode, Settings
from prooflisten.store.database import in_chunks
from prooflisten.store.tables import Batch, Chapter, ManuscriptRow, Project, Take
from prooflisten_workers.submission.chapters import stem_of
from prooflisten_workers.submission.gather import Text
from prooflisten_workers.submission.sources import INHERITED


class KnownBook:
    """Empty for a project that does not exist yet."""

    def __init__(self, session: Session, project: str) -> None:
        its_own = select(Batch).join(Project).where(Project.name == project).order_by(Batch.id.desc())
        self._batches = [batch for batch in session.scalars(its_own) if not (batch.makes or batch.is_reply)]
        in_book = select(Take).join(Chapter).join(Project).where(Project.name == project)
        takes = session.scalars(
            in_book.where(Chapter.shown_take_id.is_not(None)).order_by(Chapter.position, Chapter.id, Take.id)
        ).all()
        self.latest = {take.chapter.file: take for take in takes}  # in the book's order
        self._texted = {take.chapter_id: take for take in takes if take.text_key}
        whole = [take for take in self._texted.values() if take.whole_book]
        self._whole_book = max(whole, key=lambda take: take.id, default=None)
        self._by_stem = {stem_of(file): take for file, take in self.latest.items()}
        self._by_last_part: dict[str, list[Take]] = defaultdict(list)
        for stem, take in self._by_stem.items():
            self._by_last_part[PurePosixPath(stem).name].append(take)

    def chapter(self, name: str) -> Take | None:
        """The latest take of the chapter that a file stands for. A name without folders may leave no doubt."""
        namesakes = self._by_last_part.get(stem := stem_of(name), [])
        return self.latest.get(name) or self._by_stem.get(stem) or (namesakes[0] if len(namesakes) == 1 else None)

    @property
    def utterances(self) -> bool:
        return bool(self._batches) and self._batches[0].options.utterances

    @property
    def reference_clips(self) -> list[object]:
        return next((batch.reference_clips for batch in self._batches if batch.reference_clips), [])

    def lend_options(self, settings: Settings) -> Settings:
        """Its last profile, and the fullest check that it has had, with that check's flags."""
        if not self._batches:
            return settings
        last = self._batches[0].options
        heard = next((batch.options for batch in self._batches if batch.mode.uses_models), last)
        lent = {name: getattr(heard, name) for name in (*INHERITED, "raw")} | {
            "mode": Mode.AUDIT if heard.mode.uses_models else heard.mode,
            "profile": last.profile,
            "profiles": last.profiles | settings.profiles,
        }
        return settings.model_copy(update=lent)

    def placed(self, entries: Sequence[Entry]) -> list[Entry]:
        """Each under its chapter's folders, and in its chapter's voice."""
        names, result = {entry.name for entry in entries}, []
        for entry in entries:
            if take := self.chapter(entry.name):
                folder, slash, _ = take.chapter.file.rpartition("/")
                name = entry.name if "/" in entry.name else folder + slash + entry.name
                entry = replace(entry, name=entry.name if name in names else name)
                entry = replace(entry, character=entry.character or take.character)
                names.add(name)
            result.append(entry)
        return result

    def text_source(self, name: str) -> Take | None:
        """The take whose text a file is to be proofed against, if it comes with none."""
        take = self.chapter(name)
        return (take and self._texted.get(take.chapter_id)) or self._whole_book


def stored_texts(session: Session, keys: set[str], mode: Mode) -> dict[str, Text]:
    """A text that no audit has stored cannot be proofed, so it is not lent to one, and `gate` says so."""
    if not mode.uses_models:
        return {key: Text(key=key) for key in keys}
    manuscripts: dict[str, Manuscript] = {
        row.key: row.to_manuscript()
        for some in in_chunks(keys)
        for row in session.scalars(select(ManuscriptRow).where(ManuscriptRow.key.in_(some)))
    }
    return {key: Text(key=key, manuscript=manuscripts[key]) if key in manuscripts else Text() for key in keys}

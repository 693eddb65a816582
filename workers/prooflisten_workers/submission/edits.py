"""From a book's retakes and received pickups to a recipe for each chapter."""

from dataclasses import dataclass
from pathlib import Path

from prooflisten.checks.profiles import load_profile
from prooflisten.checks.registry import registry
from prooflisten.production.editing import Recipe, is_copied
from prooflisten.settings import Mode
from prooflisten.store.edits import edits_of
from prooflisten.store.queries import find_project
from prooflisten.store.tables import Making
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission.chapters import without_extension
from prooflisten_workers.submission.derived import Derived, Wanted, vetted
from prooflisten_workers.submission.sources import Book


@dataclass(frozen=True, kw_only=True)
class EditRequest:
    out: Path | None = None
    project: str | int | None = None
    mode: Mode | None = None  # of the edited files' check


def edited_name(file: str) -> str:
    return f"{without_extension(file)}.wav"


def plan_edits(worker: Worker, request: EditRequest) -> Derived:
    with worker.database.read() as session:
        book = Book(session, find_project(session, request.project), Making.EDIT)
        # The book stays held to its profile, so that `gate` says what mastering has yet to do.
        options = book.options(worker.settings, book.last_profile or load_profile("none", {}), request.mode)
        texts = book.stored_texts
    edits, takes = edits_of(worker.database, book.project.id), []
    for source in book.sources:
        take, prepared = source.take, source.prepared
        recipe = Recipe(
            edits=tuple(edits.get(take.chapter_id, ())),
            dead_channels=prepared.dead_channels,
            inverted_channels=prepared.inverted_channels,
        )
        wanted = Wanted(
            source=take,
            latest_id=source.latest_id,
            file=take.file if is_copied(recipe, take.span_s) else edited_name(take.file),
            recipe=recipe.model_dump(mode="json"),
            text=source.text(options.mode, texts),
        )
        takes.append(wanted)
    derived = Derived(
        project=book.project,
        making=Making.EDIT,
        out=request.out and request.out.expanduser().resolve(),
        folder=book.batches[0].folder,
        takes=takes,
        options=options,
        checks=registry().stamps(worker.settings.with_options(options)),
        reference_clips=book.reference_clips,
    )
    return vetted(worker.media, derived)

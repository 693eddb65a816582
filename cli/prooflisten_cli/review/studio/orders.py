"""What a proofer sets going: a check, the receiving of pickups, or masters."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.hashing import key_of_file
from prooflisten.inputs.files import refuse_too_many
from prooflisten.inputs.uploaded import plain_name
from prooflisten.store.tables import Batch, IdempotencyKey, Making, Project, Runner
from prooflisten_cli.review.context import Context, Id, Store, fetch
from prooflisten_cli.review.limits import refuse_past_limit
from prooflisten_cli.review.studio.inbox import Incoming
from prooflisten_cli.review.studio.uploads import inbox_of
from prooflisten_cli.review.studio.workflow import last_made, order_of
from prooflisten_workers.submission.choices import Choices
from prooflisten_workers.submission.masters import MasterRequest, plan_masters
from prooflisten_workers.submission.reply import ReceivedFile, plan_reply, store_reply
from prooflisten_workers.submission.upload import NamedFile, Upload

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]

router = APIRouter(prefix="/page/books")


class Order(BaseModel):
    key: Annotated[str, Field(min_length=1, max_length=100)]  # the page's own, so that a repeat makes no second batch
    files: list[Incoming]
    folder: str = ""  # that was dropped, and is no part of their names


class Takes(Order):
    choices: Choices = Choices()


class NewBook(Takes):
    name: Line


class Masters(Order):
    """Its file, if it has one, is the cover."""

    profile: str
    m4b: bool = False
    title: Line = ""
    author: Line = ""
    narrator: Line = ""
    keeps_cover: bool = False  # of the last masters


@router.post("")
def start_book(store: Store, order: NewBook) -> Json:
    def check(files: list[NamedFile]) -> Batch:
        with store.database.read() as session:
            if session.scalar(select(Batch.id).join(Project).where(Project.name == order.name).limit(1)):
                raise UsageError(f"there is a book named {order.name}: choose another name, or add takes on its page")
        return _check(store, order.name, order, files)

    return _once(store, order.name, order, check)


@router.post("/{project_id}/takes")
def add_takes(store: Store, project_id: Id, order: Takes) -> Json:
    book = _name_of(store, project_id)
    return _once(store, book, order, partial(_check, store, book, order))


@router.post("/{project_id}/reply")
def receive(store: Store, project_id: Id, order: Order) -> Json:
    def kept(file: NamedFile) -> ReceivedFile:
        store.media.adopt_audio(key := key_of_file(file.path), file.path)
        return ReceivedFile(name=plain_name(file.name), audio_key=key)

    def listen(files: list[NamedFile]) -> Batch:
        if not files:
            raise UsageError("there is nothing to receive: add the narrator's recordings")
        refuse_too_many(len(files), store.settings.max_batch_files, "the upload")
        reply = replace(plan_reply(store.worker, project_id), files=list(map(kept, files)))
        store.media.settle_audio()

        def stored(session: Session, runner: Runner) -> Batch:
            batch = store_reply(session, store.media, reply, runner)
            session.merge(IdempotencyKey(batch_id=batch.id, key=order.key, digest=reply.fingerprint))
            return batch

        return store.dispatcher.queue(stored)

    return _once(store, _name_of(store, project_id), order, listen)


@router.post("/{project_id}/masters")
def master(store: Store, project_id: Id, order: Masters) -> Json:
    def make(files: list[NamedFile]) -> Batch:
        Choices(profile=order.profile).applied_to(store.settings)  # which refuses one that names a file
        tags = {"album": order.title, "artist": order.author, "album_artist": order.author, "composer": order.narrator}
        request = MasterRequest(project=book, profile=order.profile, m4b=order.m4b, tags={**tags})
        with _cover(store, project_id, files, order.keeps_cover) as cover:
            return store.dispatcher.queue_derived(plan_masters(store.worker, replace(request, cover=cover)))

    return _once(store, book := _name_of(store, project_id), order, make)


def _once(store: Context, book: str, order: Order, queue: Callable[[list[NamedFile]], Batch]) -> Json:
    """The files leave the inbox only once their batch is stored, so a refusal costs no upload."""
    refuse_past_limit(sum(file.size for file in order.files), store.settings)
    inbox = inbox_of(store.settings)
    with inbox.turn_of(book):
        batch = store.intake.batch_of(order.key) or queue(
            [NamedFile(file.name.removeprefix(order.folder), inbox.whole(file)) for file in order.files]
        )
        inbox.remove(order.files)
    return {"project_id": batch.project_id, "batch_id": batch.id}


def _check(store: Context, book: str, order: Takes, files: list[NamedFile]) -> Batch:
    return store.intake.take_in(Upload(project=book, files=files, choices=order.choices, may_adopt=True), order.key)


@contextmanager
def _cover(store: Context, project_id: int, files: list[NamedFile], keeps_last: bool) -> Iterator[Path | None]:
    with store.database.read() as session:
        last = last_made(session, project_id, Making.MASTER) if keeps_last and not files else None
        key = last and order_of(session, last)["cover"]
    if key:
        with store.media.audio(key) as path:
            yield path
        return
    try:
        yield files[0].path if files else None
    except UsageError as error:
        raise UsageError(str(error).replace(str(files[0].path), files[0].name) if files else str(error)) from error


def _name_of(store: Context, project_id: int) -> str:
    with store.database.read() as session:
        return fetch(session, Project, project_id).name

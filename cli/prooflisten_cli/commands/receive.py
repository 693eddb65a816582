from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from prooflisten_cli.terminal import counted, say

if TYPE_CHECKING:
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission.reply import Reply


def receive(
    paths: Annotated[list[Path], Argument(metavar="FILE...", help="The narrator's recordings, or a folder of them.")],
    project: Annotated[str | None, Option(metavar="NAME", help="Needed if there are several.")] = None,
    workers: Annotated[bool, Option("--workers", help="Leave the work to the workers, and wait for them.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print the state of every pickup as JSON.")] = False,
) -> None:
    """Find each pickup in what the narrator sent, and say which are missing, wrong or unlike their surroundings.

    If it is interrupted, the same command resumes it. `edit` then splices in those that are right.
    """
    from prooflisten.settings import load_settings
    from prooflisten_cli.pickups_summary import conclude_reply
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission.reply import files_of, plan_reply

    worker = Worker.connect(load_settings())
    reply = plan_reply(worker, project)
    reply = replace(reply, files=files_of(paths, worker.media, worker.settings.max_batch_files))
    say(f"Receiving {counted(len(reply.files), 'file')} for {reply.project.name}")
    batch_id = _on_the_workers(worker, reply) if workers else _here(worker, reply)
    raise typer.Exit(conclude_reply(worker.database, batch_id, as_json=as_json))


def _here(worker: "Worker", reply: "Reply") -> int:
    from prooflisten.hashing import key_of
    from prooflisten.store.tables import Runner
    from prooflisten_cli.progress_bar import progress_bar
    from prooflisten_workers.embedded import run_batch, run_lock
    from prooflisten_workers.submission.reply import store_reply

    fingerprint = key_of(reply.fingerprint, worker.settings.host, str(worker.settings.home.resolve()))
    with run_lock(worker, fingerprint):
        with worker.database.write() as session:
            batch = store_reply(session, worker.media, reply, Runner.EMBEDDED, fingerprint)
        with progress_bar(worker.database, batch.id):
            run_batch(worker, batch.id)
    return batch.id


def _on_the_workers(worker: "Worker", reply: "Reply") -> int:
    from prooflisten_cli.waiting import wait_for
    from prooflisten_workers.submission.submit import submit_reply

    batch = submit_reply(worker, reply)
    for notice in batch.notices:
        say(f"note: {notice}")
    wait_for(batch, worker.database, to_resume="the same command")
    return batch.id

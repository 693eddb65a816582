import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from prooflisten.findings import Json
from prooflisten_cli.terminal import clock_time, counted, plain, print_table, say

RECENT_BATCHES = 20
WATCH_S = 2.0

BatchId = Annotated[int, Argument(metavar="BATCH", help="The batch's id, as `status` lists it.")]


def status(
    batch_id: Annotated[int | None, Argument(metavar="BATCH", help="Only this batch.")] = None,
    batch: Annotated[int | None, Option(hidden=True)] = None,
    project: Annotated[str | None, Option(metavar="NAME", help="Only this project.")] = None,
    everything: Annotated[bool, Option("--all", help="Older batches too.")] = False,
    watch: Annotated[bool, Option("--watch", help="Keep showing it until the batches are over.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show each batch's progress, time left and block lag, why it waits, and the hosts that are set aside."""
    from rich.console import Console
    from sqlalchemy import select

    from prooflisten.reports.files import to_json
    from prooflisten.store.queries import find_batch, find_project
    from prooflisten.store.tables import Batch
    from prooflisten.store.webhook import trouble_with_calls
    from prooflisten_cli.store_access import reading
    from prooflisten_workers.status import batch_status

    only = batch if batch_id is None else batch_id
    while True:
        with reading() as session:
            wanted: list[Any] = [] if project is None else [Batch.project_id == find_project(session, project).id]
            if only is not None:
                wanted.append(Batch.id == find_batch(session, only).id)
            elif not everything:
                recent = select(Batch.id).where(*wanted).order_by(Batch.id.desc()).limit(RECENT_BATCHES)
                wanted.append(Batch.finished_at.is_(None) | Batch.id.in_(recent.correlate(None)))
            batches = session.scalars(select(Batch).where(*wanted).order_by(Batch.id)).all()
            statuses = [batch_status(session, one) for one in batches]
            trouble = trouble_with_calls(session)
        if watch and sys.stdout.isatty():
            Console().clear()
        print(to_json({"batches": statuses})) if as_json else _print_statuses(statuses)
        if trouble:
            say(f"warning: of the webhook's calls, {trouble}")
        sys.stdout.flush()
        if not watch or all(one.is_over for one in batches):
            return
        time.sleep(WATCH_S)


def cancel(batch_id: BatchId) -> None:
    """Stop a batch. What is finished is kept, and `retry` goes on from there."""
    from prooflisten.settings import load_settings
    from prooflisten_workers.control import cancel_batch
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.webhook import send_due_calls

    was_running = cancel_batch(worker := Worker.connect(load_settings()), batch_id)
    print(f"Batch {batch_id} {'is cancelled' if was_running else 'was over already'}.")
    send_due_calls(worker.settings, worker.database)


def retry(
    batch_id: BatchId,
    out: Annotated[Path | None, Option(metavar="DIR", help="For a batch of `check`: where the reports go.")] = None,
) -> None:
    """Run a batch's failed or cancelled parts again: on the workers if it was submitted, otherwise here."""
    from prooflisten.settings import load_settings
    from prooflisten.store.queries import find_batch
    from prooflisten.store.tables import Runner
    from prooflisten_cli.pickups_summary import conclude_reply
    from prooflisten_cli.progress_bar import progress_bar
    from prooflisten_cli.summary import conclude
    from prooflisten_workers.control import retry_batch
    from prooflisten_workers.embedded import run_batch, run_lock
    from prooflisten_workers.steps.worker import Worker

    worker = Worker.connect(load_settings())
    chapters = retry_batch(worker, batch_id)
    if not chapters:
        print(f"Batch {batch_id} has no step to run again. After replacing a file, check or submit the book again.")
        return
    with worker.database.read() as session:
        batch = find_batch(session, batch_id)
    if batch.runner in (Runner.CLUSTER, Runner.SERVER):
        print(f"Batch {batch_id} is queued again, for {counted(chapters, 'chapter')}.")
        return
    say(f"Retrying {counted(chapters, 'chapter')} of batch {batch_id}")
    with run_lock(worker, batch.fingerprint), progress_bar(worker.database, batch_id):
        run_batch(worker, batch_id)
    if batch.is_reply:  # it has no reports, and must not replace the book's
        raise typer.Exit(conclude_reply(worker.database, batch_id))
    raise typer.Exit(conclude(worker, batch_id, out or worker.settings.home, None))


def _print_statuses(statuses: list[Json]) -> None:
    if not statuses:
        print("No batches yet.")
        return
    rows = [
        (
            one["id"],
            one["project"],
            one["state"],
            f"{one['blocks_done']}/{one['blocks_total']}",
            clock_time(one["time_left_s"]),
            *("" if one[lag] is None else f"{one[lag]:.1f} s" for lag in ("lag_p50_s", "lag_p95_s", "lag_max_s")),
            one["waiting_for"],
        )
        for one in statuses
    ]
    numbers = "Blocks", "Left", "Lag p50", "p95", "worst"
    print_table(("Batch", "Project", "State", *numbers, "Waiting for"), rows, right=("Batch", *numbers))
    causes = {(fault["host"], fault["queue"]): fault["cause"] for one in statuses for fault in one["hosts_set_aside"]}
    for (host, queue), cause in sorted(causes.items()):
        print(plain(f"Host {host} is set aside from {queue}: {cause}"))

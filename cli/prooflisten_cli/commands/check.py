import typer

from prooflisten_cli.batch_flags import BatchFlags, takes_batch_flags
from prooflisten_cli.terminal import say


@takes_batch_flags
def check(flags: BatchFlags) -> None:
    """Check a book on this machine, with no server.

    If it is interrupted, the same command resumes it. Unchanged chapters are not decoded again.
    """
    from prooflisten.store.tables import BatchState
    from prooflisten_cli.progress_bar import progress_bar
    from prooflisten_cli.summary import conclude
    from prooflisten_workers.embedded import run_batch, start_or_resume
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission import gather

    settings = flags.settings()
    worker = Worker.connect(settings)
    gathered = gather(flags.request(), settings, worker.media, copy_audio=False)
    folder = flags.report_folder(settings)
    for notice in gathered.notices:
        say(f"note: {notice}")
    with start_or_resume(worker, gathered) as batch:
        for notice in batch.notices:
            say(f"note: {notice}")
        verb = "Checking" if batch.state == BatchState.QUEUED else "Resuming"
        say(f"{verb} {batch.project.name} (batch {batch.id})")
        with progress_bar(worker.database, batch.id):
            run_batch(worker, batch.id)
    raise typer.Exit(conclude(worker, batch.id, folder, flags.fail_on))

import typer

from prooflisten_cli.making import ModeFlag, OutFlag, ProjectFlag, WorkersFlag, make, mode_of
from prooflisten_cli.terminal import counted


def edit(out: OutFlag, project: ProjectFlag = None, mode: ModeFlag = None, workers: WorkersFlag = False) -> None:
    """Cut the retakes, splice in the received pickups, and check the new files.

    Also writes a list of the edits, and REAPER projects. If it is interrupted, the same command resumes it.
    """
    from prooflisten.settings import load_settings
    from prooflisten_cli.edits_summary import print_edits
    from prooflisten_workers.steps.worker import Worker
    from prooflisten_workers.submission.edits import EditRequest, plan_edits

    request = EditRequest(out=out, project=project, mode=mode_of(mode))
    derived = plan_edits(worker := Worker.connect(load_settings()), request)
    doing = f"Editing {counted(len(derived.takes), 'chapter')} of {derived.project.name}"
    made, status = make(worker, derived, doing, on_workers=workers)
    print_edits(made, derived.options.rules, out)
    raise typer.Exit(status)

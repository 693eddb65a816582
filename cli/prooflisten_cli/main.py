"""The `prooflisten` command."""

import io
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from prooflisten.errors import ProoflistenError, UsageError, typed_line
from prooflisten_cli.commands import (
    batches,
    bench,
    check,
    compare,
    database,
    doctor,
    edit,
    export,
    gate,
    live,
    master,
    names,
    pickups,
    projects,
    queries,
    receive,
    serve,
    services,
    simulate,
    submit,
)
from prooflisten_cli.exits import Exit
from prooflisten_cli.terminal import say

# Read when the libraries load, and for the whole process: so the command sets them, and the Python API does not.
LIBRARY_DEFAULTS = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",  # they would tear ours
    "SB_LOG_LEVEL": "WARNING",  # SpeechBrain sets the level of each of its loggers from this
    "GOMP_SPINCOUNT": "5000",  # waiting threads would otherwise spin on a core that other steps need
    "OPENBLAS_NUM_THREADS": "1",  # NumPy's products are small, and its own threads spin between them
}


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """Typer would end these two with status 1, which is a failed gate's."""
        try:
            return super().invoke(ctx)
        except EOFError as error:
            _crash(error)
        except BrokenPipeError:  # as after `| head`, which needs no message
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes it again on leaving
            sys.exit(Exit.UNCHECKED)


app = typer.Typer(
    cls=_Commands,
    help="Proof-listens to spoken audio in bulk, and lists its defects with their times.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    check.check,
    submit.submit,
    batches.status,
    batches.cancel,
    batches.retry,
    queries.defects,
    queries.measurements,
    gate.gate,
    serve.serve,
    export.export,
    names.names,
    pickups.pickups,
    receive.receive,
    edit.edit,
    master.master,
    compare.compare,
    projects.projects,
    live.live,
    simulate.simulate,
    services.up,
    services.worker,
    services.scheduler,
    services.flower,
    doctor.doctor,
):
    app.command()(command)
app.add_typer(projects.app, name="project")
app.add_typer(bench.app, name="bench")
app.add_typer(database.app, name="db")


def _show_version(asked: bool) -> None:
    if asked:
        print(version("prooflisten"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log details, tracebacks included.")] = False,
    _version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    logging.basicConfig(level=logging.WARNING if verbose else logging.ERROR, format="%(message)s")
    for package in ("prooflisten", "prooflisten_workers", "prooflisten_cli"):
        logging.getLogger(package).setLevel(logging.DEBUG if verbose else logging.WARNING)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON and CSV are UTF-8 in any locale, and a terminal that lacks a letter must not end the run.
        sys.stdout.reconfigure(
            encoding=sys.stdout.encoding if sys.stdout.isatty() else "utf-8", errors="backslashreplace"
        )
    for variable, value in LIBRARY_DEFAULTS.items():
        os.environ.setdefault(variable, value)
    try:
        app(prog_name="prooflisten")
    except UsageError as error:
        _fail(str(error), Exit.USAGE)
    except ProoflistenError as error:
        _fail(str(error), Exit.UNCHECKED)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _fail(f"{where}{error.strerror or error}; put that right and run the command again", Exit.UNCHECKED)
    except MemoryError:
        _fail("out of memory; close other programs or use a larger machine, and run the command again", Exit.UNCHECKED)
    except Exception as error:
        _crash(error)


def _crash(error: Exception) -> NoReturn:
    cause = typed_line(error)
    _fail(f"stopped unexpectedly ({cause}); `prooflisten --verbose` with the same command shows where", Exit.UNCHECKED)


def _fail(message: str, status: Exit) -> NoReturn:
    logging.getLogger(__name__).debug("raised by", exc_info=True)
    say(f"error: {message}")
    sys.exit(status)

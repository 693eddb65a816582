from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from prooflisten_cli.commands.bench_latency import latency
from prooflisten_cli.exits import Exit
from prooflisten_cli.number_flags import positive
from prooflisten_cli.terminal import clock_time, say
from prooflisten_cli.timing_output import JsonOut, print_drains, print_go_no_go, print_lags, tables_and_json

if TYPE_CHECKING:
    from prooflisten.settings import Settings

app = typer.Typer(help="Measure whether this machine can keep up with live speech.", no_args_is_help=True)

Wav = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Speech, in any format; several are joined.  [default: the example book]"),
]
AudioSeconds = Annotated[float | None, Option(callback=positive, help="Use only this much of it.")]
BlockSeconds = Annotated[float | None, Option(help="Length of a block.  [default: 30]")]
Language = Annotated[str | None, Option(metavar="CODE", help="The spoken language.  [default: en]")]


@app.command()
def blocks(
    wav: Wav = None,
    audio_seconds: AudioSeconds = None,
    block_seconds: BlockSeconds = None,
    language: Language = None,
    out: JsonOut = None,
) -> None:
    """Time resampling and free decoding block by block, and simulate the lag with one track and two."""
    from prooflisten.settings import load_settings
    from prooflisten_workers.bench.blocks import time_blocks

    settings = load_settings(block_seconds=block_seconds, language=language)
    timings = time_blocks(
        _captured(wav, audio_seconds, settings),
        settings,
        on_block=lambda row: say(f"{clock_time(row.end_s)}: prep {row.prep_s:.2f} s, decode {row.decode_s:.2f} s"),
    )
    with tables_and_json(report := timings.to_json(), out):
        print_lags(report)


@app.command()
def drain(
    wav: Wav = None,
    seconds: Annotated[float, Option(callback=positive, help="How long the loop runs.")] = 20,
    block_seconds: BlockSeconds = None,
    language: Language = None,
    out: JsonOut = None,
) -> None:
    """Run a recorder's 200 ms loop beside a busy recogniser, and see how late it wakes."""
    from prooflisten.settings import load_settings
    from prooflisten_workers.bench import drain as bench

    settings = load_settings(block_seconds=block_seconds, language=language)
    captured = _captured(wav, None, settings)
    say("Loading the recogniser")
    with bench.busy_recogniser(captured, settings) as recogniser:
        say(f"Running the loop for {seconds:g} s")
        report = bench.drain(recogniser, seconds).to_json()
    with tables_and_json(report, out):
        print_drains([report])


@app.command()
def verdict(
    wav: Wav = None,
    audio_seconds: AudioSeconds = 600,
    drain_seconds: Annotated[float, Option(callback=positive, help="Length of each of the three drain runs.")] = 20,
    language: Language = None,
    fail_on_no_go: Annotated[bool, Option("--fail-on-no-go", help="Exit 1 on a no-go.")] = False,
    out: JsonOut = None,
) -> None:
    """Say go or no-go for live use with two tracks, and why."""
    from prooflisten.settings import load_settings
    from prooflisten_workers.bench.go_no_go import measure_go_no_go

    settings = load_settings(language=language)
    report = measure_go_no_go(_captured(wav, audio_seconds, settings), settings, drain_seconds, say)
    with tables_and_json(report, out):
        print_go_no_go(report)
    raise typer.Exit(Exit.FAILED if fail_on_no_go and report["verdict"] != "go" else Exit.RAN)


app.command()(latency)


def _captured(wav: list[Path] | None, audio_seconds: float | None, settings: "Settings") -> Path:
    from prooflisten.recognition.slot import RecogniserSlot
    from prooflisten_workers.bench.audio import as_captured, example_book

    sources = wav or example_book()
    if not wav:
        say("note: using the example book, which is short and synthetic; give your own speech with --wav")
    if RecogniserSlot(settings).is_held():
        say("note: this host's recogniser is in use; the benchmark waits its turn, and other work will skew it")
    return as_captured(sources, settings, audio_seconds)

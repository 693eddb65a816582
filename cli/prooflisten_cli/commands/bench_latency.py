from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from prooflisten.errors import ProoflistenError, UsageError, one_line, typed_line
from prooflisten.findings import Json
from prooflisten_cli.number_flags import not_negative, positive
from prooflisten_cli.terminal import clock_time, plain
from prooflisten_cli.timing_output import JsonOut, print_figures, tables_and_json

if TYPE_CHECKING:
    from prooflisten.timing.latency import Comparison

SPEECH_S = [1.0, 2.0, 5.0, 10.0]
COST_MODEL = "cost model"
COST_MODEL_NOTE = (
    "A cost model on a fake clock, not a measurement: recognition takes 300 ms per second of speech, with a\n"
    "120 ms tail when streaming; the answer is three chunks of 250 ms; synthesis takes 80, 72 and 72 ms."
)


def latency(
    speech: Annotated[
        list[float] | None,
        Option(metavar="SECONDS", callback=positive, help="A length of speech. Repeatable.  [default: 1, 2, 5, 10]"),
    ] = None,
    consumer_ms: Annotated[float, Option(callback=not_negative, help="The consumer's time after each chunk.")] = 0,
    stages: Annotated[
        str | None,
        Option(metavar="MODULE:FACTORY", help="Your own stages, timed on the real clock.  [default: a cost model]"),
    ] = None,
    batch: Annotated[
        int | None, Option(metavar="ID", help="Account for a batch's recorded blocks: after the fact against live.")
    ] = None,
    out: JsonOut = None,
) -> None:
    """Compare batch with streaming over a sweep of input lengths, split into overlap and delivery."""
    if batch is not None and (speech or stages or consumer_ms):
        raise UsageError("--batch uses recorded blocks: leave out --speech, --stages and --consumer-ms")
    if batch is not None:
        rows = [comparison.to_json() for comparison in _recorded(batch)]
        with tables_and_json({"stages": f"batch {batch}", "rows": rows}, out):
            _print_recorded(rows, batch)
        return
    rows = [comparison.to_json() for comparison in _sweep(speech or SPEECH_S, stages, consumer_ms / 1000)]
    with tables_and_json({"stages": stages or COST_MODEL, "rows": rows}, out):
        print(plain(f"Measured on {stages}.") if stages else COST_MODEL_NOTE)
        _print_sweep(rows)


def _sweep(lengths_s: list[float], plugin: str | None, consumer_s: float) -> list["Comparison"]:
    from pkgutil import resolve_name

    from prooflisten.timing.clock import SYSTEM_CLOCK, FakeClock
    from prooflisten.timing.cost_model import CostModel
    from prooflisten.timing.latency import compare, run_batch

    if plugin is None:
        clock = FakeClock()
        return [compare(CostModel(clock=clock), seconds, clock, consumer_s) for seconds in lengths_s]
    try:
        factory = resolve_name(plugin)
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"--stages {plugin}: {one_line(error)}; give MODULE:FACTORY, on PYTHONPATH") from error
    try:
        stages = factory()
        # Untimed, or the first batch run would pay for loading the models.
        run_batch(stages, stages.speech(min(lengths_s)), SYSTEM_CLOCK, lambda _: None)
        return [compare(stages, seconds, SYSTEM_CLOCK, consumer_s) for seconds in lengths_s]
    except Exception as error:
        cause = typed_line(error)
        raise ProoflistenError(f"--stages {plugin}: {cause}; `prooflisten -v` shows where") from error


def _recorded(batch_id: int) -> list["Comparison"]:
    from prooflisten.store.timings import block_timings
    from prooflisten.timing.latency import compare_recorded
    from prooflisten_cli.store_access import reading

    with reading() as session:
        rows = block_timings(session, batch_id)
    counts = {2**power for power in range(len(rows).bit_length())} | {len(rows)}
    return [compare_recorded(rows[:count]) for count in sorted(counts)]


def _print_sweep(rows: list[Json]) -> None:
    def table(header: tuple[str, ...], figures: list[list[Any]]) -> None:
        cells = [["-" if ms is None else f"{ms:.0f}" for ms in row] for row in figures]
        print_figures(("Speech", *header), [(f"{r['speech_s']:g} s", *c) for r, c in zip(rows, cells, strict=True)])

    print("\nFrom the end of the speech, in ms:\n")
    keys = "batch_ms", "streaming_ms", "overlap_ms", "delivery_ms"
    table(("Batch, first audio", "Streaming", "Overlap", "Delivery"), [[row[key] for key in keys] for row in rows])
    for path in ("batch", "streaming"):
        print(f"\nWhere the {path} total went:\n")
        accounts = [row[path] for row in rows]
        steps = "recognise", "answer", "synthesise"
        table(
            (*map(str.capitalize, steps), "Handover", "Unattributed", "Total"),
            [
                [*(a["steps_ms"].get(step, 0) for step in steps), a["handover_ms"], a["unattributed_ms"], a["total_ms"]]
                for a in accounts
            ],
        )


def _print_recorded(rows: list[Json], batch_id: int) -> None:
    def seconds(ms: float | None) -> str:
        return "-" if ms is None else f"{ms / 1000:.2f}"

    print(f"The recorded blocks of batch {batch_id}, after the fact against live.")
    print("In seconds from the end of the speech; a negative time is before it.\n")
    figures: list[tuple[object, ...]] = [
        (
            clock_time(row["speech_s"]),
            *(seconds(row[key]) for key in ("batch_ms", "streaming_ms", "overlap_ms", "delivery_ms")),
            *(seconds(row[path]["total_ms"]) for path in ("batch", "streaming")),
        )
        for row in rows
    ]
    print_figures(("Speech", "First line", "live", "Overlap", "Delivery", "Transcript", "live"), figures)

"""What `simulate` and `bench` print and write."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Option

from prooflisten.atomic import write_atomically
from prooflisten.findings import Json
from prooflisten_cli.terminal import clock_time, counted, print_table

JsonOut = Annotated[
    Path | None, Option("--json", metavar="OUT", dir_okay=False, help="Write the figures as JSON too; - for stdout.")
]


@contextmanager
def tables_and_json(document: Json, out: Path | None) -> Iterator[None]:
    """Print the tables inside this. The JSON comes after them, so that a file that can't be written loses nothing."""
    import json

    to_stdout = out == Path("-")
    with redirect_stdout(sys.stderr if to_stdout else sys.stdout):
        yield
    text = json.dumps(document, indent=1, allow_nan=False)
    if to_stdout:
        print(text)
    elif out:
        with write_atomically(out) as file:
            file.write(f"{text}\n".encode())


def print_figures(header: tuple[str, ...], rows: list[tuple[object, ...]], words: int = 0) -> None:
    """A table of numbers, after its first `words` columns."""
    print_table(header, rows, right=header[words:])


def print_lags(report: Json) -> None:
    total = report["total"]
    facts = [f"{counted(total['blocks'], 'block')}, {clock_time(total['audio_s'])} of audio"]
    if total["rtf"] is not None:
        facts.append(f"real-time factor {total['rtf']:.3f}, slowest block {total['max_block_work_s']:.2f} s")
    if total["model_load_s"] is not None:
        facts.append(f"model load {total['model_load_s']:.1f} s")
    if total["peak_rss_mb"] is not None:
        facts.append(f"peak memory {total['peak_rss_mb']:.0f} MB")
    print("; ".join(facts) + "\n")
    rows: list[tuple[object, ...]] = [
        (
            tracks,
            f"{lag['max_lag_s']:.2f} s",
            f"{lag['final_lag_s']:.2f} s",
            f"{report['lag_x2'][tracks]['max_lag_s']:.2f} s",
            "bounded" if report["bounded"][tracks] else "grows",
        )
        for tracks, lag in report["lag"].items()
    ]
    print_figures(("Tracks on a host", "Max lag", "Final lag", "Max lag, doubled", "Backlog"), rows)
    if report["most_tracks"] is not None:
        print(f"\nOne host sustains at most {counted(report['most_tracks'], 'track')}.")


def print_drains(drains: list[Json]) -> None:
    rows: list[tuple[object, ...]] = [
        (
            run["periods"],
            run["decodes"],
            f"{run['mean_overshoot_s'] * 1000:.1f} ms",
            f"{run['worst_overshoot_s'] * 1000:.1f} ms",
            *(f"{margin_s:.2f} s" for margin_s in run["margin_s"].values()),
        )
        for run in drains
    ]
    margins = (f"Left of {ring_s} s" for ring_s in drains[0]["margin_s"])
    print_figures(("Periods", "Decodes", "Mean overshoot", "Worst", *margins), rows)


def print_go_no_go(answer: Json) -> None:
    sizes: list[tuple[object, ...]] = [
        (
            f"{seconds} s",
            f"{report['total']['rtf']:.3f}",
            f"{report['total']['max_block_work_s']:.2f} s",
            *(
                f"{report[lag][tracks]['max_lag_s']:.2f} s"
                for lag, tracks in (("lag", "1"), ("lag", "2"), ("lag_x2", "2"))
            ),
            report["most_tracks"],
        )
        for seconds, report in answer["block_seconds"].items()
    ]
    print_figures(("Block", "RTF", "Slowest", "Lag, 1 track", "2 tracks", "2, doubled", "Most tracks"), sizes)
    print()
    print_drains(answer["drain"])
    print()
    rules: list[tuple[object, ...]] = [
        (rule["name"], rule["description"], f"{rule['value']:.3f}", "pass" if rule["passed"] else "FAIL")
        for rule in answer["rules"]
    ]
    print_figures(("Rule", "At 30 s blocks, two tracks", "Measured", "Result"), rules, words=2)
    print(f"\nVerdict: {answer['verdict']}")
    for rule in answer["rules"]:
        if not rule["passed"]:
            print(f"The {rule['name']} rule failed. It would pass with {rule['flip']}.")
    print(answer["scope"])

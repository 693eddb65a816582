"""Taking all the measurements that the go or no-go for live use rests on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from prooflisten.errors import UsageError
from prooflisten.findings import Json
from prooflisten.settings import Settings
from prooflisten.timing.go_no_go import BLOCK_SECONDS, DRAIN_RUNS, TRACKS, judge
from prooflisten.timing.timings_file import Timings
from prooflisten_workers.bench.audio import blocks_of
from prooflisten_workers.bench.blocks import time_blocks
from prooflisten_workers.bench.drain import Drain, busy_recogniser, drain

SHOWN_ALONGSIDE_S = (20.0, 10.0)
SCOPE = "This covers one recogniser only: it says nothing of a second model or other heavy work on the same machine."


def measure_go_no_go(captured: Path, settings: Settings, drain_s: float, say: Callable[[str], None]) -> Json:
    def at(block_seconds: float) -> Settings:
        return settings.model_copy(update={"block_seconds": block_seconds})

    if not any(block.audio_s == BLOCK_SECONDS and block.turns for block in blocks_of(captured, BLOCK_SECONDS)):
        raise UsageError(f"a go or no-go needs a whole {BLOCK_SECONDS:g} s block with speech: give a longer recording")
    # First, while this process holds no model: the host is to have one in memory at a time.
    say(f"Running {DRAIN_RUNS} drain loops of {drain_s:g} s")
    with busy_recogniser(captured, at(BLOCK_SECONDS)) as recogniser:
        drains = [drain(recogniser, drain_s) for _ in range(DRAIN_RUNS)]
    timings = {}
    for block_seconds in (BLOCK_SECONDS, *SHOWN_ALONGSIDE_S):
        say(f"Timing {block_seconds:g} s blocks")
        timings[block_seconds] = time_blocks(captured, at(block_seconds))
    return go_no_go_report(timings, drains, settings.recogniser.model)


def go_no_go_report(timings: Mapping[float, Timings], drains: Sequence[Drain], model: str) -> Json:
    """`timings` are by block length."""
    rules = judge(timings[BLOCK_SECONDS].blocks, [run.worst_overshoot_s for run in drains])
    return {
        "verdict": "go" if all(rule.passed for rule in rules) else "no-go",
        "model": model,
        "tracks": TRACKS,
        "rules": [asdict(rule) for rule in rules],
        "block_seconds": {f"{seconds:g}": measured.to_json() for seconds, measured in timings.items()},
        "drain": [run.to_json() for run in drains],
        "scope": SCOPE,
    }

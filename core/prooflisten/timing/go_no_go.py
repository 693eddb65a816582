"""Whether one recogniser on this machine can follow a two-track capture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from prooflisten.timing.lag import BOUNDED_WITHIN_S, BlockTiming, backlog_growth_s, is_bounded, rtf, simulate

BLOCK_SECONDS = 30.0
TRACKS = 2
DRAIN_RUNS = 3
MAX_LAG_S = 30.0
MAX_LOAD = 0.5
MAX_OVERSHOOT_S = 1.0


@dataclass(frozen=True, kw_only=True)
class Rule:
    name: str
    description: str
    value: float
    limit: float
    passed: bool
    flip: str | None  # for a failed rule, the figure that would pass it


def judge(rows: Sequence[BlockTiming], worst_overshoots_s: Sequence[float]) -> list[Rule]:
    """The four rules, from the timings of 30 s blocks and each drain run's worst overshoot. Go needs them all."""
    load, overshoot_s = rtf(rows), max(worst_overshoots_s)
    if load is None:
        raise ValueError("a go or no-go needs blocks that hold audio")

    def on_speed(
        name: str, description: str, value: float, limit: float, holds: Callable[[Sequence[BlockTiming]], bool]
    ) -> Rule:
        flip = None
        if not holds(rows):
            share = _largest_share(rows, holds)
            flip = f"a real-time factor under {load * share:.3f}, where it is {load:.3f}"
        return Rule(name=name, description=description, value=value, limit=limit, passed=flip is None, flip=flip)

    return [
        on_speed(
            "lag",
            f"worst lag under {MAX_LAG_S:g} s",
            simulate(rows, TRACKS).max_lag_s,
            MAX_LAG_S,
            lambda rows: simulate(rows, TRACKS).max_lag_s < MAX_LAG_S,
        ),
        on_speed(
            "backlog",
            f"doubling the workload adds at most {BOUNDED_WITHIN_S:g} s of lag",
            backlog_growth_s(rows, TRACKS),
            BOUNDED_WITHIN_S,
            lambda rows: is_bounded(rows, TRACKS),
        ),
        on_speed(
            "load",
            f"{TRACKS} × work / audio under {MAX_LOAD:g}",
            TRACKS * load,
            MAX_LOAD,
            lambda rows: TRACKS * (rtf(rows) or 0.0) < MAX_LOAD,
        ),
        Rule(
            name="drain",
            description=f"worst drain overshoot under {MAX_OVERSHOOT_S:g} s",
            value=overshoot_s,
            limit=MAX_OVERSHOOT_S,
            passed=overshoot_s < MAX_OVERSHOOT_S,
            flip=None
            if overshoot_s < MAX_OVERSHOOT_S
            else f"a worst overshoot under {MAX_OVERSHOOT_S:g} s, where it is {overshoot_s:.3f} s",
        ),
    ]


def _largest_share(rows: Sequence[BlockTiming], holds: Callable[[Sequence[BlockTiming]], bool]) -> float:
    """The most of every block's work with which the rule would still hold."""
    low, high = 0.0, 1.0
    for _ in range(30):
        share = (low + high) / 2
        faster = [replace(row, prep_s=row.prep_s * share, decode_s=row.decode_s * share) for row in rows]
        low, high = (share, high) if holds(faster) else (low, share)
    return low

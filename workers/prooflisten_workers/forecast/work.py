"""From the times at which steps ran to the work that they were."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from prooflisten_workers.forecast.model import POOL_SIZE

LONGEST_HANDOVER_S = 1.0  # a host that stood idle for longer was waiting for something other than the scheduler
COLD_FACTOR, COLD_S = 2.0, 1.0  # a first step loaded something if it took this many times as long, and this much more


class Interval(NamedTuple):
    step_id: int
    host: str
    ready: float
    start: float
    end: float
    fills_gaps: bool = False  # it gets a core only when the recogniser leaves one free


class Sample(NamedTuple):
    host: str
    units: float  # seconds of audio, or 1 for a step of the whole batch
    work_s: float


class Rate(NamedTuple):
    per_unit_s: float
    load_s: float  # paid once by each host


def shares_of_hosts(intervals: Iterable[Interval]) -> dict[int, float]:
    """Each step's work: its time, split equally with whatever ran beside it, plus the handover that it waited for.

    One that fills the gaps in another's work hardly slows it, so it is charged none of their time together.
    """
    events: defaultdict[str, list[tuple[float, bool, Interval]]] = defaultdict(list)
    for interval in intervals:
        end = max(interval.start, interval.end)
        events[interval.host] += [(interval.start, False, interval), (end, True, interval)]
    work: dict[int, float] = {}
    for on_host in events.values():
        running: set[Interval] = set()
        last = float("-inf")
        for moment, is_end, interval in sorted(on_host):
            charged = [one for one in running if not one.fills_gaps] or running
            for one in charged:
                work[one.step_id] += (moment - last) / len(charged)
            if is_end:
                running.remove(interval)
            else:
                idle_s = 0.0 if running else max(0.0, moment - max(last, interval.ready))
                work[interval.step_id] = min(idle_s, LONGEST_HANDOVER_S)
                running.add(interval)
            last = moment
    return work


def rate_of(samples: Sequence[Sample]) -> Rate:
    """Of one kind of step, oldest first. Loading a model does not grow with the audio, so it is set apart."""
    by_host = [list(group) for _, group in groupby(sorted(samples, key=lambda s: s.host), lambda s: s.host)]
    first: list[Sample] = []
    later: list[Sample] = []
    for on_host in by_host:
        count = max(1, min(POOL_SIZE, len(on_host) - 1))  # each of a pool's processes loads its own
        first += on_host[:count]
        later += on_host[count:]
    load_s = 0.0
    if later:
        warm = sum(sample.work_s for sample in later) / sum(sample.units for sample in later)
        cold = [sample for sample in first if sample.work_s > COLD_FACTOR * warm * sample.units + COLD_S]
        load_s = sum(sample.work_s - warm * sample.units for sample in cold)
    work_s, units = sum(sample.work_s for sample in samples), sum(sample.units for sample in samples)
    return Rate((work_s - load_s) / units, load_s / len(by_host))

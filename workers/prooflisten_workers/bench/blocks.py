"""Timing the recogniser block by block, as a capture would use it: free decoding, with nothing reused."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from prooflisten.proofing.listener import load_listener
from prooflisten.recognition.slot import RecogniserSlot, at_low_priority
from prooflisten.settings import Settings
from prooflisten.timing.clock import SYSTEM_CLOCK, Clock
from prooflisten.timing.lag import BlockTiming
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten.timing.timings_file import Timings
from prooflisten_workers.bench.audio import blocks_of
from prooflisten_workers.live.warm_up import warm_up


def time_blocks(
    captured: Path,
    settings: Settings,
    clock: Clock = SYSTEM_CLOCK,
    on_block: Callable[[BlockTiming], None] = lambda _: None,
) -> Timings:
    listener = load_listener(settings)
    model_load_s = in_the_slot(partial(warm_up, listener), settings, clock)
    rows = []
    for block in blocks_of(captured, settings.block_seconds, clock):
        rows.append(
            BlockTiming(
                index=block.index,
                audio_s=block.audio_s,
                end_s=block.end_s,
                prep_s=block.prep_s,
                decode_s=in_the_slot(partial(listener.hear, block, None, None), settings, clock),
                turns=len(block.turns),
            )
        )
        on_block(rows[-1])
    return Timings(blocks=rows, model_load_s=model_load_s, peak_rss_mb=_peak_rss_mb())


def in_the_slot(work: Callable[[], Any], settings: Settings, clock: Clock = SYSTEM_CLOCK) -> float:
    """Run the recogniser when the host's slot is free, and return how long it took, leaving out the wait."""
    with RecogniserSlot(settings).hold():
        watch = Stopwatch(clock)
        at_low_priority(settings, work)
        return watch.elapsed_s


def _peak_rss_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes / 1e6

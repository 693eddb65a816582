"""Do the timings of one run predict the worst lag of separate, real-time captures?

    python benchmarks/lag_prediction.py NARRATION

`bench blocks` times the speech. A recorder then writes it in real time, once as two tracks and once as more tracks
than the machine can follow. The lag is measured against the recorder's clock. Run it on an otherwise idle machine.

The last column feeds the model the capture's own timings. If that is right and the prediction is not, the machine
changed speed between the runs. It counts for nothing in the result.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from threading import Thread

import soundfile
from sqlalchemy import select

from prooflisten.settings import Settings, load_settings
from prooflisten.store.columns import utc_now
from prooflisten.store.tables import BlockRow, Take
from prooflisten.timing.clock import SYSTEM_CLOCK
from prooflisten.timing.lag import BlockTiming, is_bounded, rtf, simulate
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten.timing.timings_file import read_timings
from prooflisten_cli.main import LIBRARY_DEFAULTS
from prooflisten_workers.bench.audio import as_captured
from prooflisten_workers.live.capture import Capture, CaptureRequest
from prooflisten_workers.steps.worker import Worker

TOLERANCE, TOLERANCE_S = 0.15, 1.0
PIECE_S = 0.1  # what the recorder writes at a time


class Recorder(Thread):
    """Writes speech at its own pace. The header's lengths are only set on closing."""

    def __init__(self, source: Path, seconds: float, paths: list[Path]) -> None:
        super().__init__(daemon=True)
        self._samples, self._rate = soundfile.read(source, dtype="int16")
        self._seconds = seconds
        self._file = soundfile.SoundFile(paths[0], "w", self._rate, 1, "PCM_16")
        for path in paths[1:]:
            path.hardlink_to(paths[0])
        self.began_at: datetime

    def run(self) -> None:
        size, watch, self.began_at = round(PIECE_S * self._rate), Stopwatch(), utc_now()
        with self._file:
            for piece in range(round(self._seconds / PIECE_S) + 1):
                SYSTEM_CLOCK.sleep(max(0.0, (piece + 1) * PIECE_S - watch.elapsed_s))
                self._file.write(self._samples[piece * size : (piece + 1) * size])


def run_capture(settings: Settings, speech: Path, rows: list[BlockTiming], tracks: int) -> tuple[float, float]:
    """Its worst lag, and what the model makes of its own timings."""
    folder = Path(tempfile.mkdtemp(dir=settings.home))
    paths = [folder / f"{track}.wav" for track in range(tracks)]
    recorder, worker = Recorder(speech, rows[-1].end_s, paths), Worker.connect(settings)

    def start_when_listening(message: str) -> None:
        if message.startswith("Listening"):
            recorder.start()

    with Capture(worker, CaptureRequest(paths=paths, idle_s=2), lambda *_: None, start_when_listening) as capture:
        stored = capture.listen()
    with worker.database.read() as session:
        blocks = session.scalars(select(BlockRow).join(Take).where(Take.batch_id == stored.batch.id)).all()
    if len(blocks) != tracks * len(rows):
        sys.exit(f"The capture decoded {len(blocks)} blocks, not {tracks * len(rows)}.")
    own = [replace(rows[block.index], prep_s=block.prep_s, decode_s=block.decode_s) for block in blocks]
    lags_s = [(block.finished_at - recorder.began_at).total_seconds() - block.end_s for block in blocks]
    return max(lags_s), simulate(own).max_lag_s


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("narration", type=Path)
    parser.add_argument("--block-seconds", type=float, default=10)
    parser.add_argument("--blocks", type=int, default=6, help="in the two-track capture")
    parser.add_argument("--overloaded-blocks", type=int, default=4)
    parser.add_argument("--overload", type=float, default=2.5, help="work over time in the overloaded capture")
    options = parser.parse_args()
    # The captures must run as they do under `live`, and NumPy has read its variables already.
    if LIBRARY_DEFAULTS.keys() - os.environ.keys():
        return subprocess.call([sys.executable, *sys.argv], env=LIBRARY_DEFAULTS | dict(os.environ))
    audio_s = max(options.blocks, options.overloaded_blocks) * options.block_seconds + 1

    with tempfile.TemporaryDirectory() as home:
        settings = load_settings(home=home, block_seconds=options.block_seconds)
        speech = as_captured([options.narration], settings, audio_s)
        command = [sys.executable, "-m", "prooflisten_cli", "bench", "blocks", "--wav", speech, "--json", "t.json"]
        subprocess.run([*command, "--block-seconds", str(options.block_seconds)], cwd=home, check=True)
        rows = list(read_timings(Path(home, "t.json")).blocks)[:-1]  # the last is the final pass's
        short = rows[: options.overloaded_blocks]
        too_many = math.ceil(options.overload / rtf(short))
        if is_bounded(short, too_many):
            sys.exit("That is no overload: raise --overload.")

        print("\n| Capture | Predicted max lag | Measured | Error | Within 15% or 1 s | From its own timings |")
        print("|---|---|---|---|---|---|")
        met = []
        for tracks, blocks in ((2, rows[: options.blocks]), (too_many, short)):
            predicted_s = simulate(blocks, tracks).max_lag_s
            real_s, hindsight_s = run_capture(settings, speech, blocks, tracks)
            met.append(abs(predicted_s - real_s) <= max(TOLERANCE * real_s, TOLERANCE_S))
            print(
                f"| {tracks} tracks of {blocks[-1].end_s:g} s | {predicted_s:.2f} s | {real_s:.2f} s "
                f"| {predicted_s / real_s - 1:+.1%} | {'yes' if met[-1] else 'NO'} | {hindsight_s:.2f} s |",
                flush=True,
            )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

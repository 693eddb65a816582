"""Time and peak memory of `prooflisten check` on a large job and on a tenth of it.

    python benchmarks/scale.py file BOOK --minutes 600
    python benchmarks/scale.py clips METADATA.CSV --count 10000

The job is made by repeating the given material: a folder or manifest of chapters with their text, or a list of
clips. Each clip is stored with its own faint dither, so that no result is reused.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
import soxr

from prooflisten.audio.reader import read_mono
from prooflisten.inputs.discover import discover
from prooflisten.manuscript.readers import read_manuscript
from prooflisten.settings import load_settings
from prooflisten.timing.stopwatch import Stopwatch

RATE = 22_050
MOST_MEMORY_MB = 3000
MOST_MEMORY_GROWTH = 1.2
MOST_TIME_GROWTH = 1.2  # of the time per second of audio


@dataclass(frozen=True)
class Run:
    audio_s: float
    wall_s: float
    peak_mb: float


def material(source: Path) -> list[tuple[np.ndarray, str]]:
    settings, pieces = load_settings(), []
    for entry in discover([source], settings).entries:
        text = entry.text or read_manuscript(entry.manuscript, settings.max_manuscript_mb).text
        pieces.append((soxr.resample(*read_mono(entry.audio), RATE), text))
    return pieces


def write_long_file(pieces: list[tuple[np.ndarray, str]], minutes: float, folder: Path) -> Path:
    with soundfile.SoundFile(folder / "long.flac", "w", RATE, 1) as audio, (folder / "long.txt").open("w") as text:
        for samples, words in cycle(pieces):
            audio.write(np.clip(samples, -1, 1))
            text.write(words + "\n\n")
            if audio.frames >= minutes * 60 * RATE:
                break
    return folder


def write_clips(pieces: list[tuple[np.ndarray, str]], count: float, folder: Path) -> Path:
    random = np.random.default_rng(0)
    with (folder / "clips.csv").open("w", newline="", encoding="utf-8") as file:
        manifest = csv.writer(file)
        manifest.writerow(["audio", "text"])
        for number, (samples, words) in enumerate(islice(cycle(pieces), round(count))):
            dithered = samples + random.uniform(-1, 1, len(samples)) / 32768
            soundfile.write(folder / f"{number}.wav", np.clip(dithered, -1, 1), RATE)
            manifest.writerow([f"{number}.wav", words])
    return folder / "clips.csv"


def check(job: Path, home: Path) -> Run:
    command = [sys.executable, "-m", "prooflisten_cli", "check", str(job), "--profile", "none"]
    stopwatch = Stopwatch()
    with subprocess.Popen(command, env=os.environ | {"PROOFLISTEN_HOME": str(home)}, stdout=subprocess.DEVNULL) as run:
        # The process's own high-water mark: getrusage would include what this one held when it forked.
        peak_kb = 0
        while run.poll() is None:
            status = Path(f"/proc/{run.pid}/status").read_text()
            peak_kb = max([peak_kb, *(int(line.split()[1]) for line in status.splitlines() if "VmHWM" in line)])
            time.sleep(0.1)
    if run.returncode:
        sys.exit(f"check ended with status {run.returncode}")
    chapters = json.loads((home / "report.json").read_bytes())["chapters"]
    return Run(sum(chapter["duration_s"] for chapter in chapters), stopwatch.elapsed_s, peak_kb * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shape", choices=["file", "clips"])
    parser.add_argument("source", type=Path)
    parser.add_argument("--minutes", type=float, default=120)
    parser.add_argument("--count", type=int, default=10_000)
    arguments = parser.parse_args()
    write, size = (write_long_file, arguments.minutes) if arguments.shape == "file" else (write_clips, arguments.count)

    pieces, runs = material(arguments.source), []
    for amount in (size / 10, size):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
            runs.append(run := check(write(pieces, amount, Path(folder)), Path(home)))
        print(
            f"{run.audio_s / 60:.0f} min of audio in {run.wall_s:.0f} s "
            f"({run.audio_s / run.wall_s:.1f} times real time), peak {run.peak_mb:.0f} MB",
            flush=True,
        )
    small, large = runs
    limits = {
        "time per second of audio, large over small": (
            (large.wall_s / large.audio_s) / (small.wall_s / small.audio_s),
            MOST_TIME_GROWTH,
        ),
        "peak memory, large over small": (large.peak_mb / small.peak_mb, MOST_MEMORY_GROWTH),
        "peak memory in MB": (large.peak_mb, MOST_MEMORY_MB),
    }
    for name, (value, limit) in limits.items():
        print(f"{name}: {value:.2f} ({'within' if value <= limit else 'OVER'} {limit})")
    sys.exit(any(value > limit for value, limit in limits.values()))


if __name__ == "__main__":
    main()

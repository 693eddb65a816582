"""The whole audit against faster-whisper's transcript alone, on the same audio and model, as whole processes.

    python benchmarks/speed.py BOOK/book.csv

Use 30 minutes or more of real narration, and an otherwise idle machine. A shared machine's speed drifts, so the
programs take turns for several rounds, and each ratio is taken within a round. Exits 1 unless the audit with GE2E is at
least 1.5 times as fast as the batched transcript, in the median round.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

import stored

from prooflisten.models.threads import thread_count
from prooflisten.recognition.whisper.files import whisper_folder
from prooflisten.settings import load_settings

RIVALS = {
    "batched": "faster-whisper: batched, greedy, word times",
    "defaults": "faster-whisper: its defaults, word times",
    "encoder": "CTranslate2's Whisper encoder alone",
}
GE2E, ECAPA = "prooflisten check, GE2E", "prooflisten check, untrained ECAPA"
LEAST_RATIO = 1.5
ROOT = Path(__file__).parent.parent


def run_rival(name: str, model: str, files: list[Path]) -> None:
    from faster_whisper import BatchedInferencePipeline, WhisperModel, decode_audio
    from faster_whisper.audio import pad_or_trim

    whisper = WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=threads())
    for file in files:
        audio = decode_audio(str(file))
        if name == "batched":
            pipeline = BatchedInferencePipeline(whisper)
            list(pipeline.transcribe(audio, language="en", beam_size=1, word_timestamps=True)[0])
        elif name == "defaults":
            list(whisper.transcribe(audio, language="en", word_timestamps=True)[0])
        else:
            features = whisper.feature_extractor(audio)
            for start in range(0, features.shape[1], 3000):
                whisper.encode(pad_or_trim(features[:, start : start + 3000]))


def threads() -> int:
    return thread_count(load_settings().threads)


class Timer:
    """Wall time, and the processor time of the child processes."""

    def __enter__(self) -> "Timer":
        self._wall, self._cpu = time.perf_counter(), sum(os.times()[2:4])
        return self

    def __exit__(self, *_: object) -> None:
        self.wall_s, self.cpu_s = time.perf_counter() - self._wall, sum(os.times()[2:4]) - self._cpu


def audit(manifest: Path, home: Path, voice_model: str) -> Timer:
    os.environ["PROOFLISTEN_SPEAKER__MODEL"] = voice_model
    with Timer() as timer:
        defects = stored.check(manifest, home)
    if failures := [defect["message"] for defect in defects if defect["severity"] == "CRITICAL"]:
        sys.exit(f"the audit did not run in full: {failures[0]}")
    return timer


def time_by_step(home: Path, wall_s: float) -> dict[str, float]:
    """Each moment goes to the steps that were running, in equal shares, so the parts add up to the whole."""
    seconds = "(julianday({}) - 2460000) * 86400"
    steps = stored.query(
        home, f"select kind, {seconds.format('started_at')}, {seconds.format('finished_at')} from steps"
    )
    parts = dict.fromkeys((kind for kind, _, _ in steps), 0.0)
    moments = sorted({moment for _, *times in steps for moment in times})
    for start, end in pairwise(moments):
        running = [kind for kind, first, last in steps if first <= start and end <= last]
        for kind in running:
            parts[kind] += (end - start) / len(running)
    return parts | {"start-up, submission, reports": wall_s - sum(parts.values())}


def transcript(manifest: Path, rival: str) -> Timer:
    with Timer() as timer:
        subprocess.run([sys.executable, __file__, manifest, "--rival", rival], check=True)
    return timer


def untrained_ecapa(folder: Path) -> str:
    command = [sys.executable, "-m", "tests.support.ecapa", folder]
    subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    return str(folder)


def ratios(rounds: list[dict[str, Timer]], label: str) -> list[float]:
    return [timers[RIVALS["batched"]].wall_s / timers[label].wall_s for timers in rounds]


def print_rounds(rounds: list[dict[str, Timer]], audio_s: float) -> None:
    print(f"{'medians':<46}{'wall s':>8}{'CPU s':>8}{'x real time':>13}{'x batched':>11}   in each round")
    for label in rounds[0]:
        wall_s = median(timers[label].wall_s for timers in rounds)
        cpu_s = median(timers[label].cpu_s for timers in rounds)
        each = ratios(rounds, label)
        speeds = f"{audio_s / wall_s:>13.1f}{median(each):>11.2f}   " + " ".join(f"{ratio:.2f}" for ratio in each)
        print(f"{label:<46}{wall_s:>8.1f}{cpu_s:>8.1f}{speeds}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path, help="a CSV file with the columns audio and manuscript")
    parser.add_argument("--quick", action="store_true", help="leave out the audit with ECAPA")
    parser.add_argument("--rounds", type=int, default=3, help="how often to run each program (default 3)")
    parser.add_argument("--also", choices=RIVALS, action="append", default=[], help="time another rival too")
    parser.add_argument("--rival", choices=RIVALS, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    manifest, settings = arguments.manifest.resolve(), load_settings()
    files = [manifest.parent / row["audio"] for row in csv.DictReader(manifest.read_text("utf-8").splitlines())]
    model = str(whisper_folder(settings.recogniser.model, settings.model_cache))
    if arguments.rival:
        return run_rival(arguments.rival, model, files)

    os.environ["PROOFLISTEN_DEVICE"] = "cpu"
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        audit(ROOT / "examples/book", scratch / "warm-up", "ge2e")  # downloads and caches are no part of the figures
        ecapa = None if arguments.quick else untrained_ecapa(scratch / "model")
        rounds = []
        for number in range(arguments.rounds):
            home = scratch / f"ge2e-{number}"
            timers = {GE2E: audit(manifest, home, "ge2e")}
            timers |= {RIVALS[name]: transcript(manifest, name) for name in dict.fromkeys(["batched", *arguments.also])}
            if ecapa:
                timers[ECAPA] = audit(manifest, scratch / f"ecapa-{number}", ecapa)
            rounds.append(timers)
        audio_s = stored.query(home, "select sum(audio_s) from blocks")[0][0]
        parts = time_by_step(home, timers[GE2E].wall_s)
        again = audit(manifest, home, "ge2e")

    print(f"{audio_s / 60:.1f} min of audio, {settings.recogniser.model}, {threads()} threads")
    print_rounds(rounds, audio_s)
    print("\nthe last audit with GE2E, by step")
    for label, seconds in (*parts.items(), ("total", sum(parts.values()))):
        print(f"  {label:<44}{seconds:>8.1f}")
    print(f"\nthe unchanged book again: {again.wall_s:.1f} s, {again.wall_s / sum(parts.values()):.1%} of that")
    holds = median(ratios(rounds, GE2E)) >= LEAST_RATIO
    print(f"{'holds' if holds else 'FAILS'}: at least {LEAST_RATIO} times as fast")
    return sys.exit(not holds)


if __name__ == "__main__":
    main()

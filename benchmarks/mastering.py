"""What `master` does to real books, as the ffmpeg program measures it, and what it costs.

    python benchmarks/mastering.py books examples/book "narration/121-*.opus" published/book.csv
    python benchmarks/mastering.py length chapter.mp3 --minutes 10 60

A book is a folder, a manifest or a quoted pattern. Its masters are checked in delivery mode, which loads no model,
unless you give --audit. Run `length` on an idle machine: it times the whole command. Exits 1 if a file
misses a rule that `master` did not name, if its MOS falls by more than 0.1, or if memory grows with the length.
"""

import argparse
import glob
import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from prooflisten.audio.prepare import prepare
from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.scoring.blocks import score_block
from prooflisten.settings import load_settings

MOST_MOS_LOST, MOST_GROWTH = 0.1, 1.15
FIGURES = {
    "rms_db": r"RMS level dB: (\S+)",
    "peak_db": r"Peak level dB: (\S+)",
    "lufs": r"I: +(\S+) LUFS",
    "true_peak_db": r"Peak: +(\S+) dBFS",
}
SOURCES = """
SELECT made.audio_path, made.id, source.audio_path, source.duration_s, outcome FROM productions
JOIN takes made ON made.id = take_id JOIN takes source ON source.id = source_take_id ORDER BY made.id
"""
NAMED = "SELECT context FROM defects WHERE take_id = ? AND kind = 'delivery'"


class Cost(NamedTuple):
    status: int
    elapsed_s: float
    cpu_s: float
    memory_mb: float


def run(folder: Path, *arguments: object) -> Cost:
    command = [sys.executable, "-m", "prooflisten_cli", *map(str, arguments)]
    started = time.monotonic()
    with (folder / "log").open("w") as log:
        environment = os.environ | {"PROOFLISTEN_HOME": str(folder / "home")}
        _, waited, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log, env=environment).pid, 0)
    if (status := os.waitstatus_to_exitcode(waited)) not in (0, 1):
        sys.exit((folder / "log").read_text())
    return Cost(status, time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def by_ffmpeg(path: str) -> dict[str, float]:
    """The noise floor is the quietest 0.4 s of what ffmpeg decodes."""
    probe = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-select_streams", "a", path]
    stream = json.loads(subprocess.run(probe, capture_output=True, check=True).stdout)["streams"][0]
    meters = "astats,ebur128=peak=true:framelog=verbose"
    decode = ["ffmpeg", "-nostdin", "-i", path, "-vn", "-filter_complex", f"asplit[a][b];[b]{meters},anullsink"]
    done = subprocess.run([*decode, "-map", "[a]", "-f", "f32le", "-"], capture_output=True, check=True)
    figures = {name: float(re.findall(it, done.stderr.decode(errors="replace"))[-1]) for name, it in FIGURES.items()}
    samples, tenth = np.frombuffer(done.stdout, np.float32), int(stream["sample_rate"]) * stream["channels"] // 10
    powers = (samples[: len(samples) // tenth * tenth].reshape(-1, tenth) ** 2).mean(axis=1)
    floor_db = 10 * np.log10(np.convolve(powers, np.ones(4) / 4, "valid").min() + 1e-12)
    return figures | {"noise_floor_db": floor_db, "rate": int(stream["sample_rate"]), "bps": int(stream["bit_rate"])}


def rules_missed(figures: dict[str, float], profile: Profile) -> set[str]:
    missed = {rule for rule, limits in profile.ranges.items() if rule in figures and not limits.holds(figures[rule])}
    if profile.sample_rates and figures["rate"] not in profile.sample_rates:
        missed.add("sample_rates")
    return missed | ({"min_kbps"} if figures["bps"] < (profile.min_kbps or 0) * 1000 else set())


def mos_of(path: str) -> float:
    settings, scores = load_settings(), []
    prepare(Path(path), settings, on_block=lambda block: scores.append(score_block(block, settings, None)))
    scored = [score for score in scores if score["mos"] is not None]
    return float(np.average([score["mos"] for score in scored], weights=[score["speech_s"] for score in scored]))


def measure_book(book: str, folder: Path, flags: argparse.Namespace) -> bool:
    mode, profile = "audit" if flags.audit else "delivery", load_profile(flags.profile)
    run(folder, "check", *sorted(glob.glob(book)), "--mode", mode)  # noqa: PTH207 (the pattern may be absolute)
    cost = run(folder, "master", "--profile", flags.profile, "--out", folder / "final", "--no-sample")
    is_right, total_s, loudness = True, 0.0, []
    with closing(sqlite3.connect(folder / "home" / "prooflisten.db")) as database:
        for path, take_id, source, duration_s, outcome in database.execute(SOURCES).fetchall():
            contexts = [json.loads(context) for (context,) in database.execute(NAMED, [take_id])]
            named = {context["rule"] for context in contexts if not context.get("advisory")}
            figures, done = by_ffmpeg(path), json.loads(outcome)
            unnamed, before, after = rules_missed(figures, profile) - named, mos_of(source), mos_of(path)
            is_right &= not unnamed and after >= before - MOST_MOS_LOST and (cost.status == 1 or not named)
            total_s += duration_s
            loudness.append(figures["lufs"])
            levels = "  ".join(f"{rule} {figures[rule]:.1f}" for rule in (*FIGURES, "noise_floor_db"))
            print(
                f"  {Path(path).name:16} {levels}  MOS {before:.2f} {after - before:+.2f}"
                f"  limited {done['limiting_db']:.1f}  high-pass {done['high_pass']:d}  renders {done['renders']}"
                f"  named {sorted(named)}" + (f"  NOT NAMED {sorted(unnamed)}" if unnamed else "")
            )
    print(f"{book}: {total_s / 60:.1f} min, exit {cost.status}, within {np.ptp(loudness):.1f} LU", flush=True)
    return is_right


def measure_length(chapter: Path, minutes: float, folder: Path, flags: argparse.Namespace) -> float:
    (book := folder / "book").mkdir()
    for number in range(flags.chapters):  # each starts elsewhere, so that none lends its master to another
        span = ["-ss", str(number), "-t", str(minutes * 60 / flags.chapters)]
        form = ["-ar", "44100", "-ac", str(flags.channels), book / f"{number + 1}.wav"]
        subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "-1", "-i", chapter, "-vn", *span, *form], check=True)
    run(folder, "check", book, "--mode", "audit" if flags.audit else "delivery")
    extra = ["--m4b"] if flags.m4b else []
    cost = run(folder, "master", "--profile", flags.profile, "--out", folder / "final", "--no-sample", *extra)
    speeds = f"{minutes * 60 / cost.elapsed_s:.0f} times real time ({minutes * 60 / cost.cpu_s:.0f} by CPU time)"
    print(f"{minutes:g} min: {speeds}, {cost.memory_mb:.0f} MB", flush=True)
    return cost.memory_mb


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["books", "length"])
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--profile", default="acx")
    parser.add_argument("--audit", action="store_true", help="check the book and its masters with the models too")
    parser.add_argument("--minutes", nargs="+", type=float, default=[10, 60])
    parser.add_argument("--chapters", type=int, default=1)
    parser.add_argument("--channels", type=int, default=1)
    parser.add_argument("--m4b", action="store_true")
    flags, results = parser.parse_args(), []
    for each in flags.paths if flags.what == "books" else flags.minutes:
        with tempfile.TemporaryDirectory(prefix="prooflisten-") as folder:
            if flags.what == "books":
                results.append(measure_book(each, Path(folder), flags))
            else:
                results.append(measure_length(Path(flags.paths[0]), each, Path(folder), flags))
    return int(not all(results) if flags.what == "books" else max(results) > MOST_GROWTH * min(results))


if __name__ == "__main__":
    sys.exit(main())

"""`prooflisten.check` on one short line against faster-whisper's transcript of it, with all models loaded.

    python benchmarks/line_speed.py CLIPS.csv

CLIPS.csv is a manifest with the column `text`, or an LJ Speech list; its clips of 4 to 6 s are used. The two take
turns in one process, on an otherwise idle machine. faster-whisper is greedy and gives no word times. Exits 1 if the
check is the slower.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median

from faster_whisper import WhisperModel, decode_audio

import prooflisten
from prooflisten.audio.block import RATE
from prooflisten.inputs.discover import discover
from prooflisten.models.threads import thread_count
from prooflisten.recognition.whisper.files import whisper_folder
from prooflisten.settings import load_settings


def seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--most", type=int, default=20, help="lines")
    arguments, settings = parser.parse_args(), load_settings()
    clips = [(entry.audio, entry.text) for entry in discover([arguments.clips], settings).entries]
    lines = [(path, text) for path, text in clips if 4 <= len(decode_audio(str(path))) / RATE <= 6][: arguments.most]
    folder = whisper_folder(settings.recogniser.model, settings.model_cache)
    whisper = WhisperModel(str(folder), "cpu", compute_type="int8", cpu_threads=thread_count(settings.threads))

    def check(path: Path, text: str) -> None:
        if (result := prooflisten.check(path, text)).metrics["wer_score"] is None:
            sys.exit(f"{path} was not proofed: {result.reasons}")

    def transcribe(path: Path, _text: str) -> None:
        list(whisper.transcribe(str(path), language="en", beam_size=1)[0])

    for warm_up in (check, transcribe):
        warm_up(lines[0][0], f"Quite {lines[0][1]} Elephant")  # the wrong words load the second opinion
    ours, theirs = zip(*((seconds(check, *line), seconds(transcribe, *line)) for line in lines), strict=True)
    print(f"{len(lines)} lines\n{'':<20}{'median s':>10}{'mean s':>10}{'worst s':>10}")
    for label, times in (("prooflisten.check", ours), ("faster-whisper", theirs)):
        print(f"{label:<20}{median(times):>10.2f}{mean(times):>10.2f}{max(times):>10.2f}")
    print(f"the check takes {(ratio := mean(ours) / mean(theirs)):.2f} times as long")
    sys.exit(ratio > 1)


if __name__ == "__main__":
    main()

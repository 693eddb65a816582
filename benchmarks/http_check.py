"""How long does POST /api/check take on a line of 5 s, alone and with 8 callers?

Starts its own `serve` in an empty home. Each caller sends its next request as soon as it has an answer. The server
reuses no result, so the same line serves for all. Run it from the repository's root: python -m benchmarks.http_check
"""

import argparse
import io
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import soundfile

from prooflisten.timing.percentiles import percentile
from tests.support.browser import serving
from tests.support.cli import Cli
from tests.support.sounds import speech

RATE, START_S, LINE_S = 24_000, 11.3, 5.0
TEXT = "The captain knew her well, and he kept a dry seat for her beside the window."


def example_line() -> bytes:
    file = io.BytesIO()
    soundfile.write(file, speech(rate=RATE, seconds=START_S + LINE_S)[round(START_S * RATE) :], RATE, format="WAV")
    return file.getvalue()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=96, help="for each number of callers")
    parser.add_argument("--callers", type=int, nargs="+", default=[1, 8])
    parser.add_argument("--audio", type=Path, help="another line, with its --text")
    parser.add_argument("--text", default=TEXT)
    arguments = parser.parse_args()
    audio = arguments.audio.read_bytes() if arguments.audio else example_line()

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Cli(folder)) as address,
        httpx.Client(base_url=address, timeout=600, trust_env=False) as web,
    ):

        def timed(_number: int) -> tuple[float, dict]:
            started = time.perf_counter()
            answer = web.post("/api/check", files={"audio": audio}, data={"text": arguments.text})
            took_s, checked = time.perf_counter() - started, answer.raise_for_status().json()
            if checked["metrics"].get("wer_score") is None:
                raise SystemExit(f"the line was not proofed: {checked['reasons']}")
            return took_s, checked

        first_s, checked = timed(0)
        print(f"{os.cpu_count()} cores; a line of {checked['duration_s']:.1f} s; WER {checked['metrics']['wer_score']}")
        print(f"The first request, which loads the models: {first_s:.1f} s")
        print("Callers  Requests  p50 (s)  p95 (s)  Lines a second")
        for callers in arguments.callers:
            started = time.perf_counter()
            with ThreadPoolExecutor(callers) as pool:
                times = [took_s for took_s, _ in pool.map(timed, range(arguments.requests))]
            rate = len(times) / (time.perf_counter() - started)
            p50, p95 = (percentile(times, p) for p in (0.5, 0.95))
            print(f"{callers:7}  {len(times):8}  {p50:7.2f}  {p95:7.2f}  {rate:14.2f}")


if __name__ == "__main__":
    main()

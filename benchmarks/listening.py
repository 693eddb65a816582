"""How soon Listen through has sound at any place of a long file, and how soon it has a long text.

    python -m benchmarks.listening examples/book/01.mp3 --hours 10 --words 100000

Each file is the given audio repeated. The text is made of random words, of which one in fifty is misheard. Run it on
an idle machine, with room for a WAV of that length. Exits 1 if any place takes longer than --most-s to sound.
"""

import argparse
import random
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from prooflisten.audio.prepare import prepare
from prooflisten.audio.tape import Tape
from prooflisten.reports.listen.timed_text import timed_text
from prooflisten.settings import Settings
from tests.support.cli import Cli
from tests.support.listening import HeardShelf
from tests.support.sounds import ffmpeg

FORMATS = {
    "rf64.wav": ("-rf64", "always"),
    "a.aiff": (),
    "a.flac": (),
    "constant.mp3": ("-b:a", "192k"),
    "variable.mp3": ("-q:a", "4"),
    "a.m4b": ("-b:a", "64k"),
    "a.opus": (),
    "a.webm": (),
}
PLACES = (0.0, 0.97, 0.31, 0.64, 0.08)  # in this order


@contextmanager
def timed(costs):
    """CPU time is there for a machine that is not idle."""
    began = time.perf_counter(), time.process_time()
    yield
    costs.append((time.perf_counter() - began[0], time.process_time() - began[1]))


def worded(cost):
    return f"{cost[0]:6.2f} s ({cost[1]:.2f} s CPU)"


def sound(source: Path, name: str, hours: float, folder: Path) -> float:
    short, long = folder / f"short {name}", folder / name
    ffmpeg("-i", source, "-vn", "-ac", 1, *FORMATS[name], short)
    # FLAC frames carry their own numbers, so they cannot be repeated as they are.
    codec = ("-compression_level", 0) if name.endswith(".flac") else ("-c", "copy", *FORMATS[name])
    ffmpeg("-v", "error", "-stream_loop", -1, "-i", short, "-t", hours * 3600, *codec, long)
    costs = []
    with closing(Tape(replace(prepare(short, Settings()), duration_s=hours * 3600), None, name)) as tape:
        for share in PLACES:
            with timed(costs):
                heard = tape.read(long, round(share * tape.size))
            assert any(heard[100:]), f"{name} is silent at {share:.0%}"
    long.unlink()
    print(f"{name:13} start {worded(costs[0])}, first jump {worded(costs[1])}, later {worded(max(costs[2:]))}")
    return max(costs)[0]


class Mishearing(HeardShelf):
    def said(self, text):
        chance = random.Random(1)
        return " ".join("thing" if chance.random() < 0.02 else word for word in super().said(text).split())


def text(words: int, folder: Path) -> None:
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(8000)]
    chosen = chance.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=words)
    sentences = [" ".join(chosen[at : at + 14]).capitalize() + "." for at in range(0, words, 14)]
    manuscript = "\n\n".join(" ".join(sentences[at : at + 4]) for at in range(0, len(sentences), 4))
    shelf, costs = Mishearing(Cli(folder)), []
    shelf.add(shelf.read_aloud("long.wav", manuscript))
    for _ in range(2):
        with timed(costs):
            assert sum(len(paragraph["starts_s"]) for paragraph in timed_text(shelf.database, 1).paragraphs) == words
    shelf.database.close()
    print(f"{words:,} words: first {worded(costs[0])}, again {worded(costs[1])}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("audio", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--words", type=int, default=100_000)
    parser.add_argument("--formats", nargs="*", choices=FORMATS, default=FORMATS)
    parser.add_argument("--most-s", type=float, default=5)
    parser.add_argument("--keep", type=Path, help="a new folder for the text's home, to open with `serve`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        waits_s = [sound(arguments.audio, name, arguments.hours, Path(folder)) for name in arguments.formats]
        if arguments.words:
            text(arguments.words, arguments.keep or Path(folder))
    return int(max(waits_s, default=0) > arguments.most_s)


if __name__ == "__main__":
    sys.exit(main())

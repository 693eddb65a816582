"""Make examples/pickups.mp3, the reply to the example book's two pickups. It needs what make_book.py needs."""

import subprocess
from pathlib import Path

import numpy as np
from make_book import BOOK, NARRATOR, RATE, RETAKES, master, narrate

from prooflisten.audio.frames import decibels, runs
from prooflisten.audio.reader import read_mono

FRAME = RATE // 100
SENTENCE_PAUSE, MARGIN = 45, 35  # frames


def sentences(samples: np.ndarray) -> list[np.ndarray]:
    levels_db = decibels(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).var(axis=1))
    spoken = runs(levels_db > -55, bridge=SENTENCE_PAUSE)
    return [samples[(start - MARGIN) * FRAME : (end + MARGIN) * FRAME] for start, end in spoken]


def read(path: Path, number: int) -> np.ndarray:
    return sentences(read_mono(path)[0])[number - 1]


def slate(text: str) -> np.ndarray:
    return np.concatenate(sentences(master(narrate(text, NARRATOR)) / 2))


def main() -> None:
    parts = [
        *(slate("Pickup two."), read(RETAKES / "02.mp3", 4)),
        *(slate("Pickup one."), read(BOOK / "01.mp3", 2)),
        *(slate("Sorry, take two."), read(RETAKES / "01.mp3", 2)),
    ]
    command = ["ffmpeg", "-y", "-v", "error", "-f", "f32le", "-ar", str(RATE), "-i", "-", "-af", "volume=-6dB"]
    command += ["-ar", "48000", "-b:a", "128k", str(Path(__file__).with_name("pickups.mp3"))]
    subprocess.run(command, input=np.concatenate(parts).astype("<f4").tobytes(), check=True)


if __name__ == "__main__":
    main()

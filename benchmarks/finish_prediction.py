"""Do the timings of one Celery batch predict when another will finish?

    python benchmarks/finish_prediction.py FOLDER

FOLDER holds narration, each file with its text beside it: a .txt, or a .tsv with a `text` column. This starts
`prooflisten up`, warms it on the example book, and times one book. It then submits a longer book of other chapters,
and takes the time left that `status` would show at that moment. Run it on an otherwise idle machine.
"""

import argparse
import csv
import os
import random
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import func, select

from prooflisten.audio.reader import open_audio
from prooflisten.settings import load_settings
from prooflisten.store.database import now
from prooflisten.store.tables import Batch, BlockRow, Take
from prooflisten_workers.forecast import time_left_s
from prooflisten_workers.steps.worker import Worker
from prooflisten_workers.submission import Request
from prooflisten_workers.submission.submit import submit_request

EXAMPLE_BOOK = Path(__file__).resolve().parents[1] / "examples" / "book"
TOLERANCE = 0.15
PATIENCE_S = 1800


def make_book(chapters: Iterator[Path], minutes: float, folder: Path) -> Path:
    """Chapters up to about this length, passing over any that would overshoot it by a quarter."""
    folder.mkdir()
    length_s = 0.0
    for audio in chapters:
        with open_audio(audio) as reader:
            chapter_s = reader.declared_s or 0
        if length_s + chapter_s > minutes * 60 * 1.25:
            continue
        shutil.copyfile(audio, folder / audio.name)
        (folder / audio.name).with_suffix(".txt").write_text(text_of(audio), "utf-8")
        if (length_s := length_s + chapter_s) >= minutes * 60 * 0.9:
            return folder
    sys.exit(f"The folder has too little narration for a book of {minutes:g} min.")


def text_of(audio: Path) -> str:
    if audio.with_suffix(".txt").exists():
        return audio.with_suffix(".txt").read_text("utf-8")
    with audio.with_suffix(".tsv").open(encoding="utf-8") as table:
        return "\n".join(row["text"] for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def cluster(home: Path) -> Iterator[subprocess.Popen]:
    command = [sys.executable, "-m", "prooflisten_cli", "up", "--flower-port", str(free_port())]
    with (home / "up.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as up:
        try:
            yield up
        finally:
            up.terminate()


def run_book(worker: Worker, up: subprocess.Popen, book: Path) -> tuple[float | None, float, float]:
    """The predicted and the real time from submission to the end, and the length of the audio."""
    batch_id = submit_request(worker, Request(paths=[book])).id
    with worker.database.read() as session:
        batch = session.get_one(Batch, batch_id)
        passed_s = (now(session) - batch.created_at).total_seconds()
        left_s = time_left_s(session, batch)
    for _ in range(PATIENCE_S):
        time.sleep(1)
        if up.poll() is not None:
            break
        with worker.database.read() as session:
            if not (batch := session.get_one(Batch, batch_id)).is_over:
                continue
            takes = select(func.sum(Take.duration_s), func.max(Take.failure)).where(Take.batch_id == batch_id)
            audio_s, failure = session.execute(takes).one()
            if failure or session.scalar(select(func.count()).where(BlockRow.reused)):
                sys.exit(f"{book.name} did not run in full: {failure or 'blocks were reused'}")
        real_s = (batch.finished_at - batch.created_at).total_seconds()
        print(f"{book.name}: {audio_s / 60:.1f} min of audio in {real_s:.1f} s", file=sys.stderr)
        return None if left_s is None else passed_s + left_s, real_s, audio_s
    sys.exit(f"{book.name} did not finish:\n{(worker.settings.home / 'up.log').read_text()[-2000:]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--timed-minutes", type=float, default=20)
    parser.add_argument("--predicted-minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0, help="chooses the chapters")
    options = parser.parse_args()
    files = sorted(file for file in options.folder.iterdir() if file.suffix not in (".txt", ".tsv", ".md"))
    random.Random(options.seed).shuffle(files)

    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        timed = make_book(iter(files), options.timed_minutes, home / "timed")
        others = (file for file in files if not (timed / file.name).exists())
        predicted = make_book(others, options.predicted_minutes, home / "predicted")
        os.environ.update(
            PROOFLISTEN_HOME=folder,
            PROOFLISTEN_DATABASE_URL=f"sqlite:///{home / 'prooflisten.db'}",
            PROOFLISTEN_MEDIA_URL=str(home / "media"),
            PROOFLISTEN_BROKER_URL=f"redis://127.0.0.1:{free_port()}/0",
        )
        worker = Worker.connect(load_settings())
        with cluster(home) as up:
            run_book(worker, up, EXAMPLE_BOOK)
            _, _, timed_s = run_book(worker, up, timed)
            predicted_s, real_s, audio_s = run_book(worker, up, predicted)
    if predicted_s is None:
        sys.exit("The model gave no prediction.")
    met = abs(predicted_s - real_s) <= TOLERANCE * real_s
    print("| Timed | Then submitted | Predicted finish | Measured | Error | Within 15% |\n|---|---|---|---|---|---|")
    print(
        f"| {timed_s / 60:.1f} min | {audio_s / 60:.1f} min | {predicted_s:.1f} s | {real_s:.1f} s "
        f"| {predicted_s / real_s - 1:+.1%} | {'yes' if met else 'NO'} |"
    )
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

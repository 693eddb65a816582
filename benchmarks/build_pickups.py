"""Build a book that needs pickups, and the narrator's reply, from finished narration.

    python benchmarks/build_pickups.py NARRATION OUT --narrators 260 1320 --minutes 5 --seed 1

NARRATION and what it needs are as for build_raw.py. In OUT/book, sentences are misread or skipped; book.csv lists its
chapters. OUT/reply has the true sentences at another tempo, pitch, level and rate, shuffled, with slates, chatter and
several attempts: one long file for each narrator, but for the last, who sends a file for each pickup. OUT/truth.json
has each pickup's sentence, its place in the book, the `state` that it should come to, and its `good` attempts.
"""

import argparse
import json
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr
from build_raw import RATE, VOICES, Session, Speech, spoken, utterances_of
from scipy.signal import butter, sosfilt

from prooflisten.proofing.places import sentence_span

LONGEST_S, FEWEST_WORDS, FAULTY_SHARE = 8, 6, 0.9
FAULTS = ("misread", "skipped", "misread", "misread", "two_skipped", "misread", "skipped")
# How a pickup is answered, and what should come of it.
ANSWERS = {
    "right": "received",
    "twice": "received",
    "wrong_then_right": "received",
    "right_then_wrong": "received",
    "false_start": "received",
    "with_lead_in": "received",
    "wrong": "wrong",
    "left_out": "missing",
    "other_voice": "unlike",
    "muffled": "unlike",
}
REPLY_RATES = (44_100, 22_050, 48_000)


class Chapter(Session):
    def __init__(self, table: Path, seconds: float, rng: np.random.Generator, faults: cycle) -> None:
        utterances = utterances_of(table)
        waiting = [each for each in utterances[:-3] if len(each.samples) <= LONGEST_S * RATE]
        self.sources = waiting[:], utterances[-3:]
        super().__init__(*self.sources, rng, cycle(()))
        self.name, self.texts, self.pickups = table.stem, [], []
        while len(waiting) > 3 and self.seconds < seconds:
            before = waiting.pop(0)
            self._read(before)
            if can_be_a_pickup(waiting[0]) and rng.random() < FAULTY_SHARE:
                self._plant(next(faults), before, waiting)
        self._read(waiting[0])

    def _read(self, speech: Speech) -> None:
        self.texts.append(speech.text)
        self.keep(speech)

    def _plant(self, fault: str, before: Speech, waiting: list[Speech]) -> None:
        meant = [waiting.pop(0) for _ in range(2 if fault == "two_skipped" else 1)]
        self.texts += [each.text for each in meant]
        start_s, end_s = self._add(self._misread(meant[0])) if fault == "misread" else (self.seconds,) * 2
        speech = Speech(np.concatenate([each.samples for each in meant]), " ".join(each.text for each in meant))
        truth = {"file": f"{self.name}.flac", "sentence": speech.text, "fault": fault}
        self.pickups.append((truth | {"start_s": start_s, "end_s": end_s}, before, speech))


class Reply(Session):
    """One file. Each of ANSWERS is a method that returns the times of its good attempts."""

    def answer(self, how: str, number: int, before: Speech, speech: Speech) -> list[tuple[float, float]]:
        self._before = before
        self._pause()
        if self._rng.random() < 0.85:
            self._slate(f"Pickup {number}." if self._rng.random() < 0.7 else f"Number {number}, take one.")
        good = getattr(self, how)(speech)
        if self._rng.random() < 0.25:
            self._cues = cycle(["chatter" if self._rng.random() < 0.5 else "own_chatter"])
            self._cue()
        return good

    def right(self, speech: Speech) -> list[tuple[float, float]]:
        times = self._add(self._varied(speech))
        self._pause()
        return [times]

    def twice(self, speech: Speech) -> list[tuple[float, float]]:
        return self.right(speech) + self.right(speech)

    def wrong(self, speech: Speech) -> list[tuple[float, float]]:
        self.right(self._misread(speech))
        return []

    def wrong_then_right(self, speech: Speech) -> list[tuple[float, float]]:
        self.wrong(speech)
        self._slate("Take two.")
        return self.right(speech)

    def right_then_wrong(self, speech: Speech) -> list[tuple[float, float]]:
        return self.right(speech) + self.wrong(speech)

    def false_start(self, speech: Speech) -> list[tuple[float, float]]:
        self.right(self._broken_off(speech, self._rng.uniform(0.2, 0.7) * len(speech.text.split())))
        return self.right(speech)

    def with_lead_in(self, speech: Speech) -> list[tuple[float, float]]:
        self._add(self._varied(self._before))
        return self.right(speech)

    def other_voice(self, speech: Speech) -> list[tuple[float, float]]:
        self._slate(speech.text)
        return []

    def muffled(self, speech: Speech) -> list[tuple[float, float]]:
        self.right(Speech(sosfilt(butter(4, 2000, fs=RATE, output="sos"), speech.samples)))
        return []

    def _slate(self, text: str) -> None:
        speech = spoken(text, str(self._rng.choice(VOICES)))
        said = speech.samples * 10 ** ((self._loud_db - np.quantile(speech.levels_db, 0.95)) / 20)
        self.parts.append(said + self._tone(len(said)))
        self._pause()

    def save(self, path: Path) -> None:
        rate, samples = int(self._rng.choice(REPLY_RATES)), np.concatenate(self.parts)
        samples = soxr.resample(samples, RATE, rate) * 10 ** (self._rng.uniform(-12, -1) / 20) / np.abs(samples).max()
        soundfile.write(path, np.tile(samples[:, None], self._rng.integers(1, 3)), rate, "PCM_24")


def can_be_a_pickup(speech: Speech) -> bool:
    """One sentence, so that the pickup is all of it wherever the fault lies."""
    return len(speech.text.split()) >= FEWEST_WORDS and sentence_span(speech.text + "\n\n", 0, 0)[1] > len(speech.text)


def write_reply(
    chapter: Chapter, folder: Path, first: int, rng: np.random.Generator, answers: cycle, *, apart: bool
) -> None:
    files: dict[str, Reply] = {}
    for at in rng.permutation(len(chapter.pickups)):
        truth, before, speech = chapter.pickups[at]
        how, name = next(answers), f"{chapter.name}-{at}.wav" if apart else f"{chapter.name}.wav"
        truth |= {"answer": how, "state": ANSWERS[how], "reply": name, "good": []}
        if how != "left_out":
            reply = files[name] = files.get(name) or Reply(*chapter.sources, rng, cycle(()))
            truth["good"] = reply.answer(how, first + at, before, speech)
    for name, reply in files.items():
        reply.save(folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("narration", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--narrators", nargs="+", required=True, help="each reads its longest chapter")
    parser.add_argument("--minutes", type=float, default=5, help="of the book, in all")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng, narrators = np.random.default_rng(arguments.seed), arguments.narrators
    faults, answers = cycle(FAULTS), cycle(rng.permutation(list(ANSWERS)).tolist())
    book, reply = arguments.out / "book", arguments.out / "reply"
    for folder in (book, reply):
        folder.mkdir(parents=True)
    truth, manifest = [], ["audio,manuscript,character"]
    for narrator in narrators:
        table = max(arguments.narration.rglob(f"{narrator}-*.tsv"), key=lambda path: path.stat().st_size)
        chapter = Chapter(table, arguments.minutes * 60 / len(narrators), rng, faults)
        soundfile.write(book / f"{chapter.name}.flac", np.concatenate(chapter.parts).clip(-1, 1), RATE)
        (book / f"{chapter.name}.txt").write_text("\n\n".join(chapter.texts) + "\n", "utf-8")
        manifest.append(f"{chapter.name}.flac,{chapter.name}.txt,{narrator}")
        write_reply(chapter, reply, len(truth) + 1, rng, answers, apart=narrator == narrators[-1])
        truth += [each for each, _, _ in chapter.pickups]
    (book / "book.csv").write_text("\n".join(manifest) + "\n")
    (arguments.out / "truth.json").write_text(json.dumps(truth, indent=1))
    minutes = [
        sum(soundfile.info(path).duration for path in arguments.out.glob(each)) / 60 for each in ("*/*.flac", "*/*.wav")
    ]
    print(f"{len(truth)} pickups; {minutes[0]:.1f} min of book, {minutes[1]:.1f} min of reply")


if __name__ == "__main__":
    main()

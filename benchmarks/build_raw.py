"""Build raw recordings from finished narration, with retakes at known samples.

    python benchmarks/build_raw.py NARRATION BOOK --narrators 260 1320 --minutes 15 --seed 1

NARRATION holds NARRATOR-CHAPTER.tsv files beside their 16 kHz audio, as plant_words.py reads them. An abandoned attempt
is the narrator's own reading at another tempo, pitch and level, broken off anywhere. Piper speaks the cues, so this
needs `pip install piper-tts`, and ffmpeg. BOOK gets book.csv, and truth.json with the times of all that is `kept` and
of the `retakes`, each from its first sound to its last.
"""

import argparse
import csv
import json
import subprocess
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.ndimage import median_filter

from prooflisten.audio.frames import HOP, decibels, runs

RATE = 16_000
LONGEST_S = 15  # longer utterances are left out, or few retakes would fit
RETAKEN_SHARE = 0.6
VOICES = ("en/en_US/john/medium/en_US-john-medium", "en/en_US/ljspeech/medium/en_US-ljspeech-medium")
WORDS = ("Again.", "Correction.", "Sorry.", "No.", "Take two.", "Ugh.")
CHATTER = ("Sorry, let me try that again.", "Hang on, there is a car outside.", "No, that was awful. One more time.")
CUES = ("none", "clap", "word", "none", "chatter", "own_chatter", "word_and_clap")
KINDS = (
    *("short_start", "long_start", "whole", "several", "short_start", "mid_sentence", "long_start"),
    *("goes_back", "several", "fault_in_earlier", "fault_in_last"),
)


@dataclass(frozen=True, eq=False)
class Speech:
    samples: np.ndarray
    text: str = ""

    @cached_property
    def levels_db(self) -> np.ndarray:
        return decibels(np.mean(self.samples[: len(self.samples) // HOP * HOP].reshape(-1, HOP) ** 2, axis=1))

    @cached_property
    def phrases(self) -> list[tuple[int, int]]:
        """In samples. A breath is too quiet to be one, and the median keeps the room's flicker out."""
        room_db, loud_db = np.quantile(self.levels_db, [0.03, 0.95])
        is_sound = median_filter(self.levels_db, 5) > max(loud_db - 28, min(room_db + 10, loud_db - 18))
        sounds = runs(is_sound, bridge=14)
        return [(a * HOP, b * HOP) for a, b in sounds if self.levels_db[a:b].max() > loud_db - 12]

    @property
    def extent(self) -> tuple[int, int]:
        return self.phrases[0][0], self.phrases[-1][1]

    def after_words(self, count: float) -> int:
        """The quietest sample near where so many words should end."""
        words, (start, end) = self.text.split(), self.extent
        share = len(" ".join(words[: round(count)])) / len(self.text)
        sounding = np.concatenate([np.arange(a // HOP, b // HOP) for a, b in self.phrases])
        near = sounding[max(0, round(share * len(sounding)) - 6) :][:14]
        return min(end, max(start + RATE // 4, int(near[self.levels_db[near].argmin()]) * HOP)) if len(near) else end

    def parted(self, at: int) -> tuple["Speech", "Speech"]:
        words, (start, end) = self.text.split(), self.extent
        count = min(max(1, round(len(words) * (at - start) / (end - start))), len(words) - 1)
        return Speech(self.samples[:at], " ".join(words[:count])), Speech(self.samples[at:], " ".join(words[count:]))


class Session:
    """One raw recording, as it grows. Each of KINDS is a method that reads an utterance in that way."""

    def __init__(self, read: list[Speech], unread: list[Speech], rng: np.random.Generator, cues: cycle) -> None:
        self._unread, self._rng, self._cues = unread, rng, cues
        self._loud_db = float(np.quantile(np.concatenate([each.levels_db for each in read]), 0.95))
        self._room = _room_tone(read)
        self.parts: list[np.ndarray] = []
        self.kept: list[dict] = []
        self.retakes: list[dict] = []

    @property
    def seconds(self) -> float:
        return sum(map(len, self.parts)) / RATE

    def keep(self, speech: Speech) -> None:
        start, end = speech.extent
        self.kept.append({"start_s": self.seconds + start / RATE, "end_s": self.seconds + end / RATE})
        self.kept[-1]["text"] = speech.text
        self.parts.append(speech.samples)

    def short_start(self, speech: Speech, kind: str = "short_start") -> None:
        self._abandon(self._broken_off(speech, self._rng.integers(2, 5)), kind)
        self.keep(speech)

    def long_start(self, speech: Speech) -> None:
        self._abandon(self._broken_off(speech, self._rng.uniform(0.4, 0.9) * len(speech.text.split())), "long_start")
        self.keep(speech)

    def whole(self, speech: Speech) -> None:
        self._abandon(speech, "whole")
        self.keep(speech)

    def several(self, speech: Speech) -> None:
        for _ in range(self._rng.integers(2, 4)):
            self._abandon(self._broken_off(speech, self._rng.integers(2, 12)), "several")
        self.keep(speech)

    def mid_sentence(self, speech: Speech) -> None:
        halves = [speech.parted((a[1] + b[0]) // 2) for a, b in pairwise(speech.phrases)]
        if not (halves := [pair for pair in halves if len(pair[1].text.split()) >= 4]):
            return self.long_start(speech)
        before, after = halves[self._rng.integers(len(halves))]
        self.keep(before)
        return self.short_start(after, "mid_sentence")

    def goes_back(self, speech: Speech, following: Speech) -> None:
        both = np.concatenate([speech.samples, self._broken_off(following, self._rng.integers(3, 8)).samples])
        self._abandon(Speech(both), "goes_back")
        self.keep(speech)
        self.keep(following)

    def fault_in_earlier(self, speech: Speech) -> None:
        self._abandon(self._misread(speech), "fault_in_earlier")
        self.keep(speech)

    def fault_in_last(self, speech: Speech) -> None:
        self.keep(speech)
        self._pause()
        start_s, cue = self.seconds, self._cue()
        first_s, end_s = self._add(self._varied(self._misread(speech)))
        start_s = first_s if cue == "none" else start_s
        self.retakes.append({"start_s": start_s, "end_s": end_s, "kind": "fault_in_last", "cue": cue})

    def _abandon(self, attempt: Speech, kind: str) -> None:
        start_s, end_s = self._add(self._varied(attempt))
        self._pause()
        cue = self._cue()
        end_s = end_s if cue == "none" else self.seconds - len(self.parts[-1]) / RATE
        self.retakes.append({"start_s": start_s, "end_s": end_s, "kind": kind, "cue": cue})

    def _cue(self) -> str:
        """Each of its sounds is followed by a pause."""
        cue = next(self._cues)
        for sound in cue.split("_and_") if cue != "none" else ():
            if sound == "clap":
                self.parts.append(self._clap())
            else:
                speech = self._own_chatter() if sound == "own_chatter" else self._spoken(sound)
                gain_db = self._loud_db - np.quantile(speech.levels_db, 0.95) + self._rng.uniform(-8, 0)
                said = _faded(speech.samples[slice(*speech.extent)]) * 10 ** (gain_db / 20)
                self.parts.append(said + self._tone(len(said)))
            self._pause()
        return cue

    def _spoken(self, sound: str) -> Speech:
        return spoken(str(self._rng.choice(WORDS if sound == "word" else CHATTER)), str(self._rng.choice(VOICES)))

    def _own_chatter(self) -> Speech:
        """The narrator's voice, in words that the manuscript lacks."""
        other = self._unread[self._rng.integers(len(self._unread))]
        return self._broken_off(other, self._rng.integers(3, 8))

    def _clap(self) -> np.ndarray:
        seconds = np.arange(round(0.25 * RATE)) / RATE
        decay = np.exp(-seconds / self._rng.uniform(0.006, 0.035))
        clap = (
            np.convolve(self._rng.standard_normal(len(seconds)), np.hanning(self._rng.integers(3, 9)), "same") * decay
        )
        clap *= self._rng.uniform(0.3, 0.95) / np.abs(clap).max()
        gap = self._tone(round(self._rng.uniform(0.05, 0.2) * RATE))
        clap = clap + self._tone(len(clap))
        return np.concatenate([clap, gap, clap]) if self._rng.random() < 0.3 else clap

    def _broken_off(self, speech: Speech, words: float) -> Speech:
        return Speech(_faded(speech.samples[: speech.after_words(max(2, words))]))

    def _misread(self, speech: Speech) -> Speech:
        """Two words are left out, or others stand in their place."""
        at = self._rng.integers(2, max(3, len(speech.text.split()) - 3))
        other = self._unread[self._rng.integers(len(self._unread))]
        wrong = other.samples[other.after_words(2) : other.after_words(4)] if self._rng.random() < 0.7 else []
        parts = speech.samples[: speech.after_words(at)], wrong, speech.samples[speech.after_words(at + 2) :]
        return Speech(np.concatenate([_faded(part, 0.005) for part in parts if len(part)]))

    def _varied(self, speech: Speech) -> Speech:
        pitch, tempo, gain_db = self._rng.uniform([0.95, 0.9, -3], [1.05, 1.1, 2])
        filters = f"asetrate={round(RATE * pitch)},aresample={RATE},atempo={tempo / pitch},volume={gain_db}dB"
        raw = ["-f", "f32le", "-ar", str(RATE), "-ac", "1"]
        command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", filters, *raw, "-"]
        done = subprocess.run(command, input=speech.samples.astype("<f4").tobytes(), capture_output=True, check=True)
        return replace(speech, samples=np.frombuffer(done.stdout, "<f4"))

    def _add(self, speech: Speech) -> tuple[float, float]:
        start_s, end_s = (self.seconds + at / RATE for at in speech.extent)
        self.parts.append(speech.samples)
        return start_s, end_s

    def _pause(self) -> None:
        self.parts.append(self._tone(round(np.exp(self._rng.uniform(np.log(0.2), np.log(2.0))) * RATE)))

    def _tone(self, length: int) -> np.ndarray:
        """Noise with the spectrum of the room."""
        size = max(length, len(self._room))
        spectrum = np.abs(np.fft.rfft(self._room, size)) * np.sqrt(size / len(self._room))
        return np.fft.irfft(spectrum * np.exp(2j * np.pi * self._rng.random(len(spectrum))), size)[:length]


def spoken(text: str, voice: str) -> Speech:
    chunks = list(_voice(voice).synthesize(text, SynthesisConfig(normalize_audio=False)))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return Speech(soxr.resample(samples, chunks[0].sample_rate, RATE))


@cache
def _voice(name: str) -> PiperVoice:
    model, _ = (hf_hub_download("rhasspy/piper-voices", name + ending) for ending in (".onnx", ".onnx.json"))
    return PiperVoice.load(model)


def _faded(samples: np.ndarray, seconds: float = 0.03) -> np.ndarray:
    edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    return samples * np.minimum(1, edge / (seconds * RATE))


def _room_tone(utterances: list[Speech]) -> np.ndarray:
    """Of each utterance's quietest quarter of a second, the middling one."""
    starts = [np.convolve(each.levels_db, np.ones(25), "valid").argmin() * HOP for each in utterances]
    quiet = [each.samples[start : start + 25 * HOP] for each, start in zip(utterances, starts, strict=True)]
    return sorted(quiet, key=np.std)[len(quiet) // 2]


def utterances_of(table: Path) -> list[Speech]:
    samples, _ = soundfile.read(next(path for path in table.parent.glob(f"{table.stem}.*") if path != table))
    rows = csv.DictReader(table.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [Speech(samples[int(row["start"]) : int(row["end"])], row["text"]) for row in rows]


def record(table: Path, seconds: float, rng: np.random.Generator, kinds: cycle, cues: cycle) -> Session:
    utterances = utterances_of(table)
    waiting = [each for each in utterances[:-3] if len(each.samples) <= LONGEST_S * RATE]
    session = Session(waiting, utterances[-3:], rng, cues)
    while waiting and session.seconds < seconds:
        speech = waiting.pop(0)
        if len(speech.text.split()) < 6 or rng.random() > RETAKEN_SHARE or not waiting:
            session.keep(speech)
        elif (kind := next(kinds)) == "goes_back":
            session.goes_back(speech, waiting.pop(0))
        else:
            getattr(session, kind)(speech)
    return session


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("narration", type=Path)
    parser.add_argument("book", type=Path)
    parser.add_argument("--narrators", nargs="+", required=True, help="each reads its longest chapter")
    parser.add_argument("--minutes", type=float, default=15, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng = np.random.default_rng(arguments.seed)
    kinds, cues = (cycle(rng.permutation(each).tolist()) for each in (KINDS, CUES))
    arguments.book.mkdir(parents=True, exist_ok=True)
    truth, manifest = {}, ["audio,manuscript,character"]
    for narrator in arguments.narrators:
        table = max(arguments.narration.rglob(f"{narrator}-*.tsv"), key=lambda path: path.stat().st_size)
        session = record(table, arguments.minutes * 60 / len(arguments.narrators), rng, kinds, cues)
        name = table.stem
        soundfile.write(arguments.book / f"{name}.flac", np.concatenate(session.parts).clip(-1, 1), RATE)
        text = "".join(each["text"] + ("\n\n" if each["text"][-1] in '.!?"”' else " ") for each in session.kept)
        (arguments.book / f"{name}.txt").write_text(text, "utf-8")
        truth[f"{name}.flac"] = {"seconds": session.seconds, "kept": session.kept, "retakes": session.retakes}
        manifest.append(f"{name}.flac,{name}.txt,{narrator}")
    (arguments.book / "book.csv").write_text("\n".join(manifest) + "\n")
    (arguments.book / "truth.json").write_text(json.dumps(truth, indent=1))
    minutes = sum(chapter["seconds"] for chapter in truth.values()) / 60
    print(f"{minutes:.1f} min, {sum(len(chapter['retakes']) for chapter in truth.values())} retakes")


if __name__ == "__main__":
    main()

"""Build a book whose faults are in the audio: Piper reads altered sentences, and the manuscript stays as it was.

    python benchmarks/synthesise_book.py TEXTS BOOK --seed 1 --minutes 20

TEXTS is a folder of .txt files, or of .tsv files with a `text` column. BOOK gets book.csv and truth.json, as
accuracy.py reads them. Needs `pip install piper-tts`. The seed fixes the faults; Piper's delivery varies.
"""

import argparse
import csv
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from prooflisten.manuscript.sounds import is_familiar, sounds

RATE = 16_000
VOICES = ("en/en_US/john/medium/en_US-john-medium", "en/en_US/ljspeech/medium/en_US-ljspeech-medium")
SENTENCES_PER_CHAPTER = 30
PAUSE_S = 0.45
WORD_REACH_S = 1.5  # a word's time is estimated from its place in the sentence
SMALL_WORDS = (
    ("a", "the", "that", "one"),
    ("he", "she", "they", "we", "you"),
    ("his", "her", "their", "our", "my"),
    ("in", "at", "to", "from", "of", "for", "into"),
    ("was", "is", "were"),
    ("and", "or", "but"),
    ("would", "will", "might", "could"),
)
FILLERS = ("just", "quite", "still", "well", "even", "then", "the", "not")
SHORT_LINES = ("Yes.", "No.", "Why?", "Never.", "Perhaps.", "Wait!")


@dataclass(frozen=True)
class Passage:
    written: str
    audio: np.ndarray
    fault: tuple[str, float, float] | None = None  # kind, and times within the audio
    note: str = ""


class Narrator:
    """Each public method but `say` reads a sentence with one kind of fault, or gives None where that does not fit."""

    def __init__(self, voice: str, rng: random.Random, sentences: list[str]) -> None:
        model, _ = (hf_hub_download("rhasspy/piper-voices", voice + ending) for ending in (".onnx", ".onnx.json"))
        self._voice, self._rng, self._sentences = PiperVoice.load(model), rng, sentences
        words = {word for sentence in sentences for word in re.findall(r"\b[a-z]{3,}\b", sentence)}
        self._vocabulary = sorted(filter(is_familiar, words))

    def say(self, text: str) -> np.ndarray:
        config = SynthesisConfig(length_scale=1.05, noise_scale=0.5, noise_w_scale=0.6, normalize_audio=False)
        chunks = list(self._voice.synthesize(text, config))
        audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
        return soxr.resample(audio, chunks[0].sample_rate, RATE)

    def wrong_word(self, text: str) -> Passage | None:
        """A word that looks like the right one, as in a real misreading."""

        def lookalike(word: str) -> list[str]:
            near = process.extract(word, self._vocabulary, scorer=Levenshtein.distance, score_cutoff=2, limit=6)
            return [other for other, _, _ in near if len(word) > 3 and other not in word and word not in other]

        return self._misread("wrong_word", text, lookalike)

    def wrong_small_word(self, text: str) -> Passage | None:
        return self._misread("wrong_small_word", text, lambda word: [w for s in SMALL_WORDS if word in s for w in s])

    def wrong_ending(self, text: str) -> Passage | None:
        def inflected(word: str) -> list[str]:
            stem = re.sub(r"(?:ing|ed|s)$", "", word)
            return [form for form in (stem, stem + "s", stem + "ed", stem + "ing") if form in self._vocabulary]

        return self._misread("wrong_ending", text, lambda word: inflected(word) if len(word) > 3 else [])

    def missed_word(self, text: str) -> Passage | None:
        return self._misread("missed_word", text, lambda word: [""])

    def added_word(self, text: str) -> Passage | None:
        return self._misread("added_word", text, lambda word: [f"{filler} {word}" for filler in FILLERS])

    def skipped_sentence(self, text: str) -> Passage:
        return Passage(text, np.zeros(0), ("skipped_sentence", 0, 0))

    def skipped_line(self, text: str) -> Passage:
        return Passage(f"“{self._rng.choice(SHORT_LINES)}”\n\n{text}", self.say(text), ("skipped_line", 0, 0))

    def cut_short(self, text: str) -> Passage:
        audio = self.say(text)
        end = max(RATE, len(audio) - round(self._rng.uniform(1.0, 2.0) * RATE))
        return Passage(text, audio[:end], ("cut_short", end / RATE - 0.5, end / RATE))

    def repeated_sentence(self, text: str) -> Passage:
        audio = np.concatenate([self.say(text), _pause(), self.say(text)])
        return Passage(text, audio, ("repeated_sentence", 0, len(audio) / RATE))

    def false_start(self, text: str) -> Passage:
        start = np.concatenate([self.say(" ".join(text.split()[: self._rng.randint(2, 5)])), _pause()])
        return Passage(text, np.concatenate([start, self.say(text)]), ("false_start", 0, 2 * len(start) / RATE))

    def stray_sentence(self, text: str) -> Passage:
        aside = self.say(self._rng.choice(("Sorry, let me take that again.", "Is this still recording?", "Page nine.")))
        audio = np.concatenate([aside, _pause(), self.say(text)])
        return Passage(text, audio, ("stray_sentence", 0, len(aside) / RATE))

    def babble(self, text: str) -> Passage:
        """Nonsense syllables, or speech cut into grains and shuffled."""
        if self._rng.random() < 0.5:
            syllables = [self._rng.choice("bdgklmnrsvz") + self._rng.choice(("a", "ee", "oo", "o")) for _ in range(9)]
            noise, note = self.say(" ".join("".join(syllables[at : at + 3]) for at in (0, 3, 6))), "syllables"
        else:
            source, size = self.say(self._rng.choice(self._sentences)), RATE // 10
            starts = [self._rng.randrange(len(source) - size) for _ in range(self._rng.randint(15, 30))]
            noise, note = np.concatenate([source[at : at + size] * np.hanning(size) ** 0.2 for at in starts]), "grains"
        audio = self.say(text)
        span = len(audio) / RATE, (len(audio) + len(noise)) / RATE
        return Passage(text, np.concatenate([audio, noise]), ("babble", *span), note)

    def _misread(self, kind: str, text: str, options: Callable[[str], list[str]]) -> Passage | None:
        words = list(re.finditer(r"(?<= )[a-z]+(?=[ ,.])", text))
        for match in self._rng.sample(words, len(words)):
            choices = [said for said in options(match[0]) if sounds(said, "en").isdisjoint(sounds(match[0], "en"))]
            if choices:
                said = self._rng.choice(choices)
                audio = self.say(text[: match.start()] + said + text[match.end() :])
                at, length = len(audio) / RATE * match.start() / len(text), len(audio) / RATE
                span = max(0, at - WORD_REACH_S), min(length, at + WORD_REACH_S)
                return Passage(text, audio, (kind, *span), f"written {match[0]!r}, spoken {said!r}")
        return None


WORD_FAULTS = ("wrong_word", "wrong_small_word", "wrong_ending", "missed_word", "added_word")
PASSAGE_FAULTS = (
    *("skipped_sentence", "skipped_line", "cut_short", "repeated_sentence"),
    *("false_start", "stray_sentence", "babble"),
)


def _pause() -> np.ndarray:
    return np.zeros(round(PAUSE_S * RATE))


def read_sentences(folder: Path) -> list[str]:
    texts = [path.read_text("utf-8") for path in sorted(folder.rglob("*.txt"))]
    for path in sorted(folder.rglob("*.tsv")):
        rows = csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        texts += [row["text"] for row in rows]
    sentences = (part for text in texts for part in re.split(r"(?<=[a-z]{3}[.!?]) ", " ".join(text.split())))
    return list(dict.fromkeys(sentence for sentence in sentences if 8 <= len(sentence.split()) <= 24))


def write_chapter(passages: list[Passage], stem: Path) -> dict:
    parts, faults, at = [_pause()], [], PAUSE_S
    for passage in passages:
        if passage.fault:
            kind, start, end = passage.fault
            faults.append({"kind": kind, "start_s": at + start, "end_s": at + end, "note": passage.note})
        if len(passage.audio):
            parts += [passage.audio, _pause()]
            at += len(passage.audio) / RATE + PAUSE_S
    soundfile.write(stem.with_suffix(".flac"), np.concatenate(parts).clip(-1, 1), RATE)
    stem.with_suffix(".txt").write_text("\n\n".join(passage.written for passage in passages) + "\n", "utf-8")
    return {"seconds": at, "faults": faults}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("texts", type=Path)
    parser.add_argument("book", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--voice", action="append", help="a path in rhasspy/piper-voices, without .onnx; repeatable")
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    sentences = read_sentences(arguments.texts)
    unread = rng.sample(sentences, len(sentences))
    narrators = [(Path(voice).name, Narrator(voice, rng, sentences)) for voice in arguments.voice or VOICES]
    kinds = [*WORD_FAULTS * 3, *PASSAGE_FAULTS]
    faults = cycle(rng.sample(kinds, len(kinds)))
    arguments.book.mkdir(parents=True, exist_ok=True)
    truth, manifest = {}, ["audio,manuscript,character"]
    for name, narrator in cycle(narrators):
        texts, unread = unread[:SENTENCES_PER_CHAPTER], unread[SENTENCES_PER_CHAPTER:]
        if not texts or sum(chapter["seconds"] for chapter in truth.values()) >= arguments.minutes * 60:
            break
        passages = [
            (index % 2 and getattr(narrator, next(faults))(text)) or Passage(text, narrator.say(text))
            for index, text in enumerate(texts)
        ]
        stem = f"{len(truth) + 1:02}"
        truth[f"{stem}.flac"] = write_chapter(passages, arguments.book / stem)
        manifest.append(f"{stem}.flac,{stem}.txt,{name}")
    (arguments.book / "book.csv").write_text("\n".join(manifest) + "\n")
    (arguments.book / "truth.json").write_text(json.dumps(truth, indent=1))
    print(f"{len(truth)} chapters, {sum(len(chapter['faults']) for chapter in truth.values())} faults")


if __name__ == "__main__":
    main()

"""Narrate examples/book with Piper, making four mistakes on purpose.

Needs `pip install piper-tts` and ffmpeg. Piper samples at random, so no two runs give the same files.
"""

import argparse
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.ndimage import minimum_filter1d, uniform_filter1d

BOOK = Path(__file__).parent / "book"
NEW_TAKES = Path(__file__).parent / "new-takes"
RAW = Path(__file__).parent / "raw"
RATE = 44_100
NARRATOR = "en/en_US/ljspeech/medium/en_US-ljspeech-medium"
STAND_IN = "en/en_US/john/medium/en_US-john-medium"
HEAD_S, PAUSE_S, TAIL_S = 0.8, 0.45, 1.6
RMS_DB, CEILING_DB, ROOM_TONE_DB = -20.5, -4.5, -74


@dataclass(frozen=True, kw_only=True)
class Performance:
    voice: str = NARRATOR
    gain_db: float = 0.0
    written: str = ""
    spoken: str = ""


PERFORMANCES = {
    "01": Performance(written="basket of bread", spoken="basket of apples"),
    "02": Performance(written="The children counted the waves and tried not to look afraid.", gain_db=-6.5),
    "03": Performance(voice=STAND_IN),
}


# Chapter 1 as it was recorded: what is said, and the seconds of pause after it. None is a clap.
SESSION = (
    ("The ferry left the", 0.7),
    ("The ferry left the island at seven each morning, and Clara was always the first on board.", PAUSE_S),
    ("She carried a basket of apples for the market and a letter for her brother.", PAUSE_S),
    ("The captain knew her well, and he", 0.5),
    (None, 0.7),
    ("The captain knew her well, and he kept a dry seat for her beside the window.", PAUSE_S),
    ("On the last day of winter, a thick fog came down over the water.", PAUSE_S),
    ("Nobody could see the harbor, or the church, or the old house on the hill.", PAUSE_S),
    ("The captain started the engine and asked everyone to be quiet.", 0.5),
    ("Sorry, again.", 0.8),
    ("The captain stopped the engine and asked everyone to be quiet.", PAUSE_S),
    ("Far away, somebody was ringing a small bell.", TAIL_S),
)


@cache
def load_voice(name: str) -> PiperVoice:
    model, _ = (hf_hub_download("rhasspy/piper-voices", name + suffix) for suffix in (".onnx", ".onnx.json"))
    return PiperVoice.load(model)


def narrate(text: str, voice_name: str) -> np.ndarray:
    config = SynthesisConfig(length_scale=1.05, noise_scale=0.5, noise_w_scale=0.6, normalize_audio=False)
    parts = [np.zeros(round(HEAD_S * RATE))]
    for sentence in load_voice(voice_name).synthesize(" ".join(text.split()), config):
        parts += [
            soxr.resample(sentence.audio_float_array, sentence.sample_rate, RATE),
            np.zeros(round(PAUSE_S * RATE)),
        ]
    return np.concatenate([*parts[:-1], np.zeros(round(TAIL_S * RATE))])


def master(speech: np.ndarray) -> np.ndarray:
    """Set the level, ride the gain down around peaks, and lay room tone underneath."""
    speech = speech * 10 ** (RMS_DB / 20) / speech.std()
    allowed = np.minimum(1, 10 ** (CEILING_DB / 20) / np.maximum(np.abs(speech), 1e-9))
    gain = uniform_filter1d(minimum_filter1d(allowed, RATE // 25), RATE // 50)
    return speech * gain + np.random.default_rng(0).standard_normal(len(speech)) * 10 ** (ROOM_TONE_DB / 20)


def raw_session() -> np.ndarray:
    moments = np.arange(RATE // 5) / RATE
    clap = np.random.default_rng(0).uniform(-0.6, 0.6, len(moments)) * np.exp(-moments / 0.015)
    parts = [np.zeros(round(HEAD_S * RATE))]
    for text, pause_s in SESSION:
        parts += [np.trim_zeros(narrate(text, NARRATOR)) if text else clap, np.zeros(round(pause_s * RATE))]
    return master(np.concatenate(parts))


def write(path: Path, audio: np.ndarray, bit_rate: str = "192k") -> None:
    command = ["ffmpeg", "-y", "-v", "error", "-f", "f32le", "-ar", str(RATE), "-i", "-", "-b:a", bit_rate]
    subprocess.run([*command, str(path)], input=audio.astype("<f4").tobytes(), check=True)
    print(f"{path.name}: {len(audio) / RATE:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=list(PERFORMANCES), help="such as 02; default: all")
    parser.add_argument("--new-takes", action="store_true", help="make no mistakes, and write to examples/new-takes")
    parser.add_argument("--raw", action="store_true", help="record chapter 1 with its retakes, in examples/raw")
    arguments = parser.parse_args()
    if arguments.raw:
        write(RAW / "01.mp3", raw_session(), "96k")
        return
    folder = NEW_TAKES if arguments.new_takes else BOOK
    for name in arguments.chapters:
        performance = Performance() if arguments.new_takes else PERFORMANCES[name]
        text = (BOOK / f"{name}.txt").read_text(encoding="utf-8").replace(performance.written, performance.spoken)
        write(folder / f"{name}.mp3", master(narrate(text, performance.voice)) * 10 ** (performance.gain_db / 20))


if __name__ == "__main__":
    main()

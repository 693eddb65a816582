"""Narrate examples/book with Piper, making four mistakes on purpose.

Needs `pip install piper-tts` and ffmpeg. Piper samples at random, so no two runs give the same files.
"""

import argparse
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig
from scipy.ndimage import minimum_filter1d, uniform_filter1d

BOOK = Path(__file__).parent / "book"
RETAKES = Path(__file__).parent / "retakes"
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


def narrate(text: str, voice_name: str) -> np.ndarray:
    model, _ = (hf_hub_download("rhasspy/piper-voices", voice_name + suffix) for suffix in (".onnx", ".onnx.json"))
    config = SynthesisConfig(length_scale=1.05, noise_scale=0.5, noise_w_scale=0.6, normalize_audio=False)
    parts = [np.zeros(round(HEAD_S * RATE))]
    for sentence in PiperVoice.load(model).synthesize(" ".join(text.split()), config):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", default=list(PERFORMANCES), help="such as 02; default: all")
    parser.add_argument("--retakes", action="store_true", help="make no mistakes, and write to examples/retakes")
    arguments = parser.parse_args()
    folder = RETAKES if arguments.retakes else BOOK
    for name in arguments.chapters:
        performance = Performance() if arguments.retakes else PERFORMANCES[name]
        text = (BOOK / f"{name}.txt").read_text(encoding="utf-8").replace(performance.written, performance.spoken)
        audio = master(narrate(text, performance.voice)) * 10 ** (performance.gain_db / 20)
        command = ["ffmpeg", "-y", "-v", "error", "-f", "f32le", "-ar", str(RATE), "-i", "-", "-b:a", "192k"]
        subprocess.run([*command, str(folder / f"{name}.mp3")], input=audio.astype("<f4").tobytes(), check=True)
        print(f"{name}.mp3: {len(audio) / RATE:.1f} s")


if __name__ == "__main__":
    main()

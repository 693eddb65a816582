"""How many signal and voice faults are found when they are made in many ways, and the false alarms beside them.

    python benchmarks/sound_accuracy.py NARRATION... [--rate 44100 --mp3 128]

Each NARRATION is a faultless chapter named NARRATOR-ANYTHING, with two narrators or more among them. A fault is
planted about every 20 s. No recogniser runs.
"""

import argparse
import sys
from collections import Counter
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

import numpy as np
import soxr
from scoring import GROUPS, Score

from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.block import RATE
from prooflisten.audio.cutter import BlockCutter
from prooflisten.audio.prepare import prepare
from prooflisten.audio.reader import read_mono
from prooflisten.scoring.blocks import score_block
from prooflisten.scoring.voice import choose_voice_model, load_voice_encoder
from prooflisten.settings import load_settings

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support import spoil
from tests.support.judging import judged

PIECE_S = 20
WAYS = {
    "dropout": ["zeros", "hiss", "faint", "held"],
    "clipping": ["full scale", "lowered"],
    "click": ["spike", "pulse", "burst", "ring"],
    "noise": ["white", "pink", "brown", "hiss", "hum", "buzz"],
    "long_silence": ["room tone", "zeros"],
    "wrong_voice": ["3 to 5 s", "5 to 12 s"],
}


def read(path: Path, rate: int) -> np.ndarray:
    samples, native = read_mono(path)
    return soxr.resample(samples, native, rate)


def pieces(samples: np.ndarray, rate: int) -> list[np.ndarray]:
    """About PIECE_S each, cut between turns."""
    cutter = BlockCutter(rate, PIECE_S)
    starts = [block.start * rate // RATE for block in cutter.feed(samples) + cutter.finish()]
    return np.split(samples, starts[1:])


def spoilt(piece, rate, kind, way, stranger, rng):
    """The piece with its fault, and the fault's times within it."""
    level, seed, at_s = piece.std(), rng.integers(2**32), rng.uniform(2, len(piece) / rate - 9)
    loudest_s = spoil.loudest_moment(piece, rate, at_s, at_s + 2)
    if kind == "dropout":
        seconds, fade_s = np.exp(rng.uniform(np.log(0.02), np.log(0.4))), rng.choice([0, 0.002])
        return piece, spoil.drop(piece, rate, loudest_s + 0.03, seconds=seconds, fill=way, fade_s=fade_s, seed=seed)
    if kind == "clipping":
        ceiling = 1.0 if way == "full scale" else None
        seconds, overdrive = rng.uniform(0.4, 1.5), rng.uniform(2, 6)
        return piece, spoil.clip(piece, rate, loudest_s - 0.15, seconds=seconds, overdrive=overdrive, ceiling=ceiling)
    if kind == "click":  # anywhere, so mostly inside a word
        return piece, spoil.click(piece, rate, at_s, shape=way, height=min(0.9, level * rng.uniform(4, 12)), seed=seed)
    if kind == "noise":
        seconds, level_db = rng.uniform(3, 8), rng.uniform(-25, -10)
        if way in ("hum", "buzz"):
            tone = {"hertz": rng.choice([50, 60]) + rng.uniform(-0.05, 0.05)}
            tone["harmonics"] = range(1, rng.integers(2, 5)) if way == "hum" else range(2, 30, 2)
            return piece, spoil.add_hum(piece, rate, at_s, seconds=seconds, level_db=level_db, **tone)
        return piece, spoil.add_noise(piece, rate, at_s, seconds=seconds, level_db=level_db, colour=way, seed=seed)
    if kind == "long_silence":
        extra = rng.standard_normal(round(rng.uniform(4.5, 12) * rate)) * level / 200 * (way == "room tone")
    else:
        extra = stranger[: round(rng.uniform(*((3, 5) if way == "3 to 5 s" else (5, 12))) * rate)]
        extra = extra * level / extra.std() * np.minimum(1, np.arange(len(extra), 0, -1) / (0.1 * rate))
    return np.concatenate([extra, piece]).astype(np.float32), (0, len(extra) / rate)


def plant(chapter, strangers, rate, plan, rng):
    parts, planted, position_s = [], [], 0.0
    for index, piece in enumerate(chapter):
        piece = piece.copy()
        if index and len(piece) > 12 * rate:
            kind, way = next(plan)
            piece, (start_s, end_s) = spoilt(piece, rate, kind, way, strangers[rng.integers(len(strangers))], rng)
            planted.append({"kind": kind, "note": way, "start_s": position_s + start_s, "end_s": position_s + end_s})
        parts.append(piece)
        position_s += len(piece) / rate
    return np.clip(np.concatenate(parts), -1, 1), planted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("narration", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=int, default=RATE, help="plant the faults at this sample rate")
    parser.add_argument("--mp3", type=int, metavar="KBPS", help="encode the audio after planting")
    parser.add_argument("--only", choices=["signal", "voice"])
    parser.add_argument("--stride", type=int, help="embed as sparsely as a slower voice encoder does (ECAPA: 3)")
    parser.add_argument("-v", "--verbose", action="store_true", help="list each miss and false alarm")
    args = parser.parse_args()

    settings, rng = load_settings(), np.random.default_rng(args.seed)
    voice_model = None if args.only == "signal" else choose_voice_model(settings).name
    if voice_model and args.stride:
        load_voice_encoder(voice_model, settings).stride = args.stride
    kinds = GROUPS[args.only] if args.only else list(WAYS)
    ways = [(kind, WAYS[kind][turn % len(WAYS[kind])]) for turn in range(12) for kind in kinds]
    plan = cycle(ways)
    chapters = {path.stem: pieces(read(path, args.rate), args.rate) for path in args.narration}

    score, tried = Score(), Counter()
    for name, chapter in chapters.items():
        others = [pieces for other, pieces in chapters.items() if other.split("-")[0] != name.split("-")[0]]
        strangers = [piece for pieces in others for piece in pieces if len(piece) > 12 * args.rate]
        audio, planted = plant(chapter, strangers, args.rate, plan, rng)
        audio = spoil.through_mp3(audio, args.rate, args.mp3) if args.mp3 else audio
        blocks = []
        prepared = prepare(ArrayAudio(audio, args.rate), settings, on_block=blocks.append)
        scores = [score_block(block, settings, voice_model) for block in blocks] if voice_model else []
        defects = judged("signal", "voice_change", prepared=prepared, scores=scores, options=settings).defects
        score.add(name, {"seconds": prepared.duration_s, "faults": planted}, [asdict(defect) for defect in defects])
        tried.update((fault["kind"], fault["note"]) for fault in planted)

    if args.verbose:
        print(*score.mistakes, sep="\n")
    print(f"{score.hours * 60:.0f} min, {args.rate} Hz, {f'MP3 at {args.mp3} kbit/s' if args.mp3 else 'lossless'}")
    for kind in kinds:
        missed = Counter(way for way in WAYS[kind] for line in score.mistakes if line.endswith(f" {kind} {way}"))
        by_way = ", ".join(f"{way} {tried[kind, way] - missed[way]}/{tried[kind, way]}" for way in WAYS[kind])
        print(f"  {kind:13}{score.recall([kind]):18}{by_way}")
    for family in [args.only] if args.only else ["signal", "voice"]:
        print(f"{family}: found {score.recall(GROUPS[family])}; false alarms an hour {score.false_alarms(family)}")


if __name__ == "__main__":
    main()

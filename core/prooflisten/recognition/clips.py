"""Gives what was heard in windows back to the clips that the audio came from, in their own times."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from prooflisten.recognition.hearing import FRAME_S, HeardWord, Stretch
from prooflisten.recognition.recogniser import Speech, Sweep, TimedWord, unworded
from prooflisten.recognition.window import Window


class Source(NamedTuple):
    """A heard word, and where in the recogniser's output it came from."""

    heard: HeardWord
    sweep: Sweep
    timed: TimedWord


class HeardClip(NamedTuple):
    sources: list[Source]
    unworded: list[Stretch]


def by_clip(count: int, windows: Iterable[tuple[Window, Speech, Sequence[Sweep]]]) -> list[HeardClip]:
    clips = [HeardClip([], []) for _ in range(count)]
    for window, speech, sweeps in windows:
        voicing = speech.voicing
        for sweep in sweeps:
            for word in sweep.words:
                clip, start_s, end_s = window.locate(word.start * FRAME_S, word.end * FRAME_S)
                voiced_s = voicing.voiced_s(word.start, word.end)
                heard = HeardWord(word.text, start_s, end_s, round(word.probability, 3), voiced_s)
                clips[clip].sources.append(Source(heard, sweep, word))
        for stretch in unworded(sweeps, voicing):
            for start, end in window.split(*stretch):
                if voiced_s := voicing.voiced_s(start, end):
                    clip, start_s, end_s = window.locate(start * FRAME_S, end * FRAME_S)
                    clips[clip].unworded.append(Stretch(start_s, end_s, voiced_s))
    return clips

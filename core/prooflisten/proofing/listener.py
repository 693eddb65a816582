"""The listening stage: from a block of audio to its words, and the evidence on each doubtful one."""

import math
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from prooflisten.audio.block import Block, Samples
from prooflisten.errors import ModelError
from prooflisten.hashing import key_of
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script, base_language
from prooflisten.models.device import torch_device
from prooflisten.models.failures import failing_as
from prooflisten.models.sources import find_source
from prooflisten.models.threads import LOADING, SecondLane, second_lane, use_threads
from prooflisten.proofing import comparisons as evidence
from prooflisten.proofing.comparisons import Source
from prooflisten.proofing.differences import Comparer
from prooflisten.proofing.placing import place
from prooflisten.proofing.triage import still_in_doubt
from prooflisten.recognition.hearing import FRAME_S, HeardWord, Hearing, Letters, Stretch
from prooflisten.recognition.transcript import Transcript
from prooflisten.recognition.voicing import Voicing
from prooflisten.recognition.whisper import takes
from prooflisten.recognition.whisper.draft import Drafter
from prooflisten.recognition.whisper.files import whisper_folder
from prooflisten.recognition.whisper.word_times import unworded
from prooflisten.recognition.window import CLIP_GAP_S, Window, pack
from prooflisten.settings import Settings
from prooflisten.settings.recognition import RecogniserSettings

if TYPE_CHECKING:
    from prooflisten.recognition.wav2vec2 import Speller
    from prooflisten.recognition.whisper.decoder import Memory
    from prooflisten.recognition.whisper.model import Whisper

__all__ = ["CLIP_GAP_S", "VERSION", "Hearing", "Listener", "Script", "listening_key", "load_listener"]

VERSION = 2  # of what a hearing holds; a stored one of another version is made again

_Unspelt = tuple[Hearing, list[tuple[float, Samples]]]  # with the audio that the second opinion is to spell


class Listener:
    """Whoever calls `hear` or `hear_clips` holds the host's recogniser slot."""

    def __init__(self, models: RecogniserSettings, language: str, cache: Path, device: str, threads: int | None):
        self._models, self._language, self._cache = models, base_language(language), cache
        self._device_setting, self._threads = device, threads
        self._ahead: tuple[Window, Future[Memory]] | None = None

    def load(self, *, second_opinion: bool = False) -> None:
        """Load now what would be loaded on first use. Only a manuscript calls for the second opinion."""
        _ = self._whisper, second_opinion and self._speller

    def load_second_opinion(self) -> None:
        _ = self._speller

    def hear(
        self, block: Block, script: Script | None, previous: Hearing | None, following: Sequence[Block] = ()
    ) -> Hearing:
        """`previous` is the block before, if at hand. The words heard depend on neither it nor the script.

        `following` is what the next call will hear, if that is known. It is encoded meanwhile.
        """
        return self._hear([(block, script)], previous.place if previous and script else None, following)[0]

    def hear_clips(
        self, clips: Sequence[tuple[Block, Script | None]], following: Sequence[Block] = ()
    ) -> list[Hearing]:
        """Several short files, which share windows."""
        return self._hear(clips, None, following)

    def _hear(
        self, clips: Sequence[tuple[Block, Script | None]], previous: int | None, following: Sequence[Block]
    ) -> list[Hearing]:
        sources: list[list[Source]] = [[] for _ in clips]
        stretches: list[list[Stretch]] = [[] for _ in clips]
        windows, whisper = pack([block for block, _ in clips]), self._whisper
        upcoming = [*windows[1:], *pack(following)[:1]] if windows else []
        with second_lane(self._threads, wanted=bool(upcoming or self._ahead)) as lane:
            for window, next_window in zip_longest(windows, upcoming):
                ahead = self._ahead
                self._ahead = (
                    (next_window, lane.start(whisper.encode, next_window.samples)) if lane and next_window else None
                )
                encoded = ahead[1] if ahead and np.array_equal(ahead[0].samples, window.samples) else None
                scripts = [script for clip in window.clips if (script := clips[clip][1])]
                self._transcribe(window, encoded, scripts, previous, sources, stretches)
            found = [
                self._verify(block, script, previous, words, voice)
                for (block, script), words, voice in zip(clips, sources, stretches, strict=True)
            ]
            return self._with_letters(found, lane)

    def _transcribe(
        self,
        window: Window,
        encoded: "Future[Memory] | None",
        scripts: list[Script],
        previous: int | None,
        sources: list[list[Source]],
        stretches: list[list[Stretch]],
    ) -> None:
        if len(scripts) > 1:
            scripts = [Script(Manuscript(" ".join(script.manuscript.text for script in scripts)), self._language)]
        voicing = Voicing.of(window.samples)
        whisper = self._whisper
        with failing_as(f"the recogniser {self._models.model} failed", "check the device and its memory"):
            made = takes.transcribe(
                whisper,
                window.samples,
                voicing,
                lambda: Drafter(scripts[0], previous or 0) if scripts else None,
                encoded.result() if encoded else None,
            )
        for take in made:
            for word in take.words:
                clip, start_s, end_s = window.locate(word.start * FRAME_S, word.end * FRAME_S)
                probability = math.exp(min(take.decoding.log_probabilities[token] for token in word.tokens))
                heard = HeardWord(
                    word.text, start_s, end_s, round(probability, 3), voicing.voiced_s(word.start, word.end)
                )
                sources[clip].append(Source(heard, take, word))
        for stretch in unworded([word for take in made for word in take.words], voicing):
            for start, end in window.split(*stretch):
                if voiced_s := voicing.voiced_s(start, end):
                    clip, start_s, end_s = window.locate(start * FRAME_S, end * FRAME_S)
                    stretches[clip].append(Stretch(start_s, end_s, voiced_s))

    def _verify(
        self, block: Block, script: Script | None, previous: int | None, sources: list[Source], voice: list[Stretch]
    ) -> _Unspelt:
        words = tuple(source.heard for source in sources)
        if script is None:
            return Hearing(words=words, unworded=tuple(voice)), []
        heard = Transcript(words, self._language)
        parts = place(script, heard, previous)
        comparer = Comparer(script.wording, heard)
        differences = [difference for part in parts for difference in comparer.differences(part)]
        comparisons = [evidence.compare(self._whisper, sources, script.wording, heard, one) for one in differences]
        hearing = Hearing(
            words=words,
            unworded=tuple(voice),
            comparisons=tuple(filter(None, comparisons)),
            place=parts[-1].expected.stop if parts else previous,
        )
        return hearing, evidence.to_spell(block, heard, still_in_doubt(script, heard, hearing, differences), voice)

    def _with_letters(self, found: Sequence[_Unspelt], lane: SecondLane | None) -> list[Hearing]:
        doubtful = [samples for _, pieces in found for _, samples in pieces]
        if not (doubtful and (speller := self._speller)):
            return [hearing for hearing, _ in found]
        costs = iter(lane.map(speller.costs, doubtful) if lane else map(speller.costs, doubtful))
        return [
            replace(hearing, letters=tuple(Letters.pack(start_s, next(costs)) for start_s, _ in pieces))
            for hearing, pieces in found
        ]

    @cached_property
    def _device(self) -> str:
        use_threads(self._threads)
        return torch_device(self._device_setting)

    @cached_property
    def _whisper(self) -> "Whisper":
        name = self._models.model
        with LOADING, _failing_to_load_recogniser(name):
            folder = whisper_folder(name, self._cache)

            from prooflisten.recognition.whisper.model import Whisper

            return Whisper(folder, self._language, self._device)

    @cached_property
    def _speller(self) -> "Speller | None":
        name = self._models.second_opinion_for(self._language)
        if name is None:
            return None
        remedy = 'check recogniser.second_opinion, or set it to "none"'
        with LOADING, failing_as(f"cannot load the second opinion {name}", remedy):
            from prooflisten.recognition.wav2vec2 import FILES, Speller

            return Speller(find_source(name).fetch(FILES, self._cache), self._device)


def _failing_to_load_recogniser(name: str) -> AbstractContextManager[None]:
    return failing_as(f"cannot load the recogniser {name}", "check recogniser.model and language")


def listening_key(settings: Settings, *, ask_hub: bool = True) -> str:
    """Stands for the weights that would listen on this host. It loads none, and downloads none.

    Raises ModelError if the recogniser cannot be found.
    """
    models, cache = settings.recogniser, settings.model_cache
    with _failing_to_load_recogniser(models.model):
        recogniser = find_source(models.model, ask_hub=ask_hub).content_key(cache)
    second_opinion = name = models.second_opinion_for(base_language(settings.language))
    # One that cannot be found adds nothing to a hearing: a block that needs it fails.
    with suppress(ModelError, OSError):
        second_opinion = name and find_source(name, ask_hub=ask_hub).content_key(cache)
    return key_of(recogniser, second_opinion, VERSION)


def load_listener(settings: Settings) -> Listener:
    """The process's listener. It loads its models on first use, and new weights get a new listener."""
    key = None
    with suppress(ModelError):  # its first use fetches the model, or says why it cannot
        key = listening_key(settings, ask_hub=False)
    return _listener(
        key, settings.recogniser, settings.language, settings.model_cache, settings.device, settings.threads
    )


@lru_cache(maxsize=1)  # one at a time, since each holds its models in memory
def _listener(
    _key: str | None, models: RecogniserSettings, language: str, cache: Path, device: str, threads: int | None
) -> Listener:
    return Listener(models, language, cache, device, threads)

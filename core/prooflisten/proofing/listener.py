"""From a block of audio to its words, and the evidence on each doubtful one."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain, islice
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

from prooflisten.audio.block import Block, Samples
from prooflisten.errors import ModelError
from prooflisten.hashing import key_of
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script, base_language
from prooflisten.models.device import torch_device
from prooflisten.models.failures import failing_as
from prooflisten.models.threads import LOADING, in_parallel, thread_count, threads_side_by_side
from prooflisten.proofing.alignment import Difference
from prooflisten.proofing.comparisons import compare, to_spell
from prooflisten.proofing.differences import Comparer
from prooflisten.proofing.names.listening import said_names, sounding_jobs
from prooflisten.proofing.placing import place
from prooflisten.proofing.retakes import apart
from prooflisten.proofing.triage import still_in_doubt
from prooflisten.recognition.clips import HeardClip, by_clip
from prooflisten.recognition.engines import find_engine
from prooflisten.recognition.hearing import Hearing, Letters
from prooflisten.recognition.recogniser import Recogniser, Setup, Speech
from prooflisten.recognition.second_opinion import SecondOpinion, load_second_opinion, second_opinion_key
from prooflisten.recognition.transcript import Transcript
from prooflisten.recognition.voicing import Voicing
from prooflisten.recognition.window import CLIP_GAP_S, Window, pack
from prooflisten.settings import Settings
from prooflisten.settings.recognition import RecogniserSettings

__all__ = ["CLIP_GAP_S", "VERSION", "Hearing", "Listener", "Script", "listening_key", "load_listener"]

VERSION = 5  # of what a hearing holds; a stored one of another version is made again

Clip = tuple[Block, Script | None]


class _Placed(NamedTuple):
    block: Block
    script: Script | None
    clip: HeardClip
    hearing: Hearing
    heard: Transcript
    parts: Sequence[Difference]  # the stretches of the manuscript that it reads


class _Unspelt(NamedTuple):
    block: Block
    hearing: Hearing
    doubtful: list[tuple[float, Samples]]  # the audio that the second opinion is to spell, and where each starts


class Listener:
    """Whoever calls it to hear something holds the host's recogniser slot."""

    def __init__(
        self, models: RecogniserSettings, language: str, cache: Path, device: str, threads: int, threads_per_job: int
    ) -> None:
        self._models, self._language, self._cache = models, base_language(language), cache
        self._device_setting, self._threads, self._threads_per_job = device, threads, threads_per_job
        self._second_opinion_model = models.second_opinion_for(self._language)

    def load(self, *, second_opinion: bool = False) -> None:
        """Load now what would be loaded on first use. Only a manuscript calls for the second opinion."""
        _ = self._recogniser, second_opinion and self._second_opinion

    def load_second_opinion(self) -> None:
        _ = self._second_opinion

    @property
    def windows_at_once(self) -> int:
        """How many are worth giving to one call of `hear_together`."""
        return self._recogniser.windows_at_once

    def hear(self, block: Block, script: Script | None, previous: Hearing | None) -> Hearing:
        """`previous` is the block before, if at hand. The words heard depend on neither it nor the script."""
        return self.hear_together([[(block, script)]], previous)[0]

    def hear_together(self, groups: Sequence[Sequence[Clip]], previous: Hearing | None) -> list[Hearing]:
        """A group is a file's next block, or several short files that share windows. Each is heard as if alone."""
        heard = self._transcribe(groups)
        placed: list[_Placed] = []
        for (block, script), clip in zip(chain(*groups), chain(*heard), strict=True):
            placed.append(self._place(block, script, previous if block.index else None, clip))
            previous = placed[-1].hearing
        return self._with_second_opinion(in_parallel(self._verify, placed, self._threads))

    def hear_raw(self, block: Block, script: Script | None, previous: Hearing | None) -> Hearing:
        """For a recording with its retakes left in. It takes two or three times as long."""
        self.load(second_opinion=bool(block.turns))
        letters = self._with_second_opinion([_Unspelt(block, Hearing(), apart.speech_to_spell(block))])[0].letters
        if letters:
            layers = apart.layers_by_letters(block, letters, self._language)
        else:
            whole = self._hear_layers(block, [[block]], script, previous)[0]
            if len(layers := apart.layers_by_voice(block, whole)) == 1:
                return whole
        return apart.together(self._hear_layers(block, layers, script, previous), letters)

    def _hear_layers(
        self, block: Block, layers: Sequence[apart.Layer], script: Script | None, previous: Hearing | None
    ) -> list[Hearing]:
        found = []
        for clips in self._transcribe([[(part, script) for part in layer] for layer in layers]):
            whole = HeardClip(
                [one for clip in clips for one in clip.sources], [v for clip in clips for v in clip.unworded]
            )
            verified = self._verify(self._place(block, script, previous, whole))
            found.append(verified._replace(doubtful=[]))  # all of it is spelt already
        return self._with_second_opinion(found)

    def _transcribe(self, groups: Sequence[Sequence[Clip]]) -> list[list[HeardClip]]:
        packed = [pack([block for block, _ in clips]) for clips in groups]
        owned = [(window, clips) for windows, clips in zip(packed, groups, strict=True) for window in windows]
        speech = in_parallel(lambda one: self._speech(*one), owned, self._threads)
        recogniser = self._recogniser
        with failing_as(f"the recogniser {self._models.model} failed", "check the device and its memory"):
            made = zip(chain(*packed), speech, recogniser.transcribe(speech), strict=True)
        return [by_clip(len(clips), islice(made, len(windows))) for windows, clips in zip(packed, groups, strict=True)]

    def _speech(self, window: Window, clips: Sequence[Clip]) -> Speech:
        scripts = list(dict.fromkeys(script for clip in window.clips if (script := clips[clip][1])))
        if len(scripts) > 1:
            scripts = [Script(Manuscript(" ".join(script.manuscript.text for script in scripts)), self._language)]
        # A later block finds its own place, so that it need not wait for the one before.
        start = None if clips[0][0].index else 0
        return Speech(
            samples=window.samples, voicing=Voicing.of(window.samples), script=next(iter(scripts), None), place=start
        )

    def _place(self, block: Block, script: Script | None, previous: Hearing | None, clip: HeardClip) -> _Placed:
        """The only part that needs the block before."""
        hearing = Hearing(words=tuple(source.heard for source in clip.sources), unworded=tuple(clip.unworded))
        heard, parts = Transcript(hearing.words, self._language), []
        if script is not None:
            before = previous.place if previous else None
            parts = place(script, heard, before)
            hearing = replace(hearing, place=parts[-1].expected.stop if parts else before)
        return _Placed(block, script, clip, hearing, heard, parts)

    def _verify(self, placed: _Placed) -> _Unspelt:
        block, script, clip, hearing, heard, parts = placed
        if script is None:
            return _Unspelt(block, hearing, [])
        comparer = Comparer(script.wording, heard)
        differences = [difference for part in parts for difference in comparer.differences(part)]
        comparisons = [compare(self._recogniser, clip.sources, script.wording, heard, one) for one in differences]
        names = said_names(script.wording, heard, parts)
        hearing = replace(hearing, comparisons=tuple(filter(None, comparisons)), names=names)
        if self._second_opinion_model is None:
            return _Unspelt(block, hearing, [])
        in_doubt = still_in_doubt(script, heard, hearing, differences)
        return _Unspelt(block, hearing, to_spell(block, heard, in_doubt, clip.unworded))

    def _with_second_opinion(self, found: Sequence[_Unspelt]) -> list[Hearing]:
        """The cores share out stretches and names, not blocks: one block may have many, and the next none."""
        if not (any(one.doubtful or one.hearing.names for one in found) and (model := self._second_opinion)):
            return [one.hearing for one in found]

        def spelt(start_s: float, samples: Samples) -> Letters:
            return Letters.pack(start_s, model.costs(samples))

        spellings = [[partial(spelt, *stretch) for stretch in one.doubtful] for one in found]
        soundings = [sounding_jobs(one.hearing.names, one.block, self._language, model) for one in found]
        jobs: list[Callable[[], Any]] = [*chain(*spellings), *chain(*soundings)]  # the longer ones first
        done = iter(in_parallel(call, jobs, self._threads))
        letters = [tuple(islice(done, len(own))) for own in spellings]
        names = [tuple(islice(done, len(own))) for own in soundings]
        return [replace(one.hearing, letters=letters[at], names=names[at]) for at, one in enumerate(found)]

    @cached_property
    def _setup(self) -> Setup:
        with LOADING:
            device = torch_device(self._device_setting)
        return Setup(
            models=self._models,
            language=self._language,
            cache=self._cache,
            device=device,
            threads=self._threads,
            threads_per_job=self._threads_per_job,
        )

    @cached_property
    def _recogniser(self) -> Recogniser:
        with LOADING, _failing_to_load_recogniser(self._models.model):
            return find_engine(self._models.engine).load(self._setup)

    @cached_property
    def _second_opinion(self) -> SecondOpinion | None:
        model, setup = self._second_opinion_model, self._setup
        return None if model is None else load_second_opinion(model, setup.cache, setup.device, setup.threads_per_job)


def _failing_to_load_recogniser(name: str) -> AbstractContextManager[None]:
    return failing_as(f"cannot load the recogniser {name}", "check recogniser.model and language")


def listening_key(settings: Settings, *, ask_hub: bool = True) -> str:
    """Stands for the engine and the weights that would listen on this host. It loads none, and downloads none.

    Raises ModelError if the recogniser cannot be found.
    """
    models, cache = settings.recogniser, settings.model_cache
    with _failing_to_load_recogniser(models.model):
        recogniser = find_engine(models.engine).results_key(models.model, cache, ask_hub=ask_hub)
    name = models.second_opinion_for(base_language(settings.language))
    return key_of(recogniser, name and second_opinion_key(name, cache, ask_hub=ask_hub), VERSION)


def load_listener(settings: Settings, *, side_by_side: bool = False) -> Listener:
    """The process's listener. It loads its models on first use, and new weights get a new listener.

    `side_by_side` makes it faster on many blocks at once, and slower on one. It hears the same.
    """
    key = None
    with suppress(ModelError):  # its first use fetches the model, or says why it cannot
        key = listening_key(settings, ask_hub=False)
    threads = thread_count(settings.threads)
    per_job = threads_side_by_side(threads) if side_by_side else threads
    return _listener(
        key, settings.recogniser, settings.language, settings.model_cache, settings.device, threads, per_job
    )


@lru_cache(maxsize=1)  # one at a time, since each holds its models in memory
def _listener(_key: str | None, *arguments: Any) -> Listener:
    return Listener(*arguments)

"""From a block of audio to its words, and the evidence on each doubtful one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from prooflisten.audio.block import Block, Samples
from prooflisten.errors import ModelError
from prooflisten.hashing import key_of
from prooflisten.manuscript.document import Manuscript
from prooflisten.manuscript.script import Script, base_language
from prooflisten.models.device import torch_device
from prooflisten.models.failures import failing_as
from prooflisten.models.threads import LOADING, SpareThread, spare_thread, use_threads
from prooflisten.proofing.comparisons import compare, to_spell
from prooflisten.proofing.differences import Comparer
from prooflisten.proofing.names.listening import said_names, with_sounds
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

VERSION = 4  # of what a hearing holds; a stored one of another version is made again

_Clip = tuple[Block, Script | None]
_Unspelt = tuple[Hearing, list[tuple[float, Samples]]]  # with the audio that the second opinion is to spell


class Listener:
    """Whoever calls `hear` or `hear_clips` holds the host's recogniser slot."""

    def __init__(self, models: RecogniserSettings, language: str, cache: Path, device: str, threads: int | None):
        self._models, self._language, self._cache = models, base_language(language), cache
        self._device_setting, self._threads = device, threads
        self._second_opinion_model = models.second_opinion_for(self._language)
        self._was_followed = False  # the last call named windows to come

    def load(self, *, second_opinion: bool = False) -> None:
        """Load now what would be loaded on first use. Only a manuscript calls for the second opinion."""
        _ = self._recogniser, second_opinion and self._second_opinion

    def load_second_opinion(self) -> None:
        _ = self._second_opinion

    @property
    def lookahead(self) -> int:
        """How many later calls are worth naming in `following`."""
        return self._recogniser.lookahead

    def hear(
        self, block: Block, script: Script | None, previous: Hearing | None, *following: Sequence[Block]
    ) -> Hearing:
        """`previous` is the block before, if at hand. The words heard depend on neither it nor the script.

        `following` is what each of the next calls will hear, if that is known. The recogniser may start on it.
        """
        return self._hear([(block, script)], previous.place if previous and script else None, following)[0]

    def hear_clips(self, clips: Sequence[_Clip], *following: Sequence[Block]) -> list[Hearing]:
        """Several short files, which share windows."""
        return self._hear(clips, None, following)

    def hear_raw(self, block: Block, script: Script | None, previous: Hearing | None) -> Hearing:
        """For a recording with its retakes left in. It takes two or three times as long."""
        before = previous.place if previous and script else None
        self.load(second_opinion=bool(block.turns))
        with spare_thread(self._threads, wanted=True) as spare:
            letters = self._with_letters([(Hearing(), apart.speech_to_spell(block))], spare)[0].letters
            if letters:
                layers = apart.layers_by_letters(block, letters, self._language)
            else:
                whole = self._hear_layers(block, [[block]], script, before, spare)[0]
                if len(layers := apart.layers_by_voice(block, whole)) == 1:
                    return whole
            return apart.together(self._hear_layers(block, layers, script, before, spare), letters)

    def _hear_layers(
        self,
        block: Block,
        layers: Sequence[apart.Layer],
        script: Script | None,
        previous: int | None,
        spare: SpareThread | None,
    ) -> list[Hearing]:
        packed, hearings = [pack(layer) for layer in layers], []
        for layer, windows, later in zip(layers, packed, [*packed[1:], []], strict=True):
            speech = [_speech(window, script, previous) for window in windows]
            clips = self._transcribe(len(layer), windows, speech, [window.samples for window in later], spare)
            whole = HeardClip(
                [one for clip in clips for one in clip.sources], [v for clip in clips for v in clip.unworded]
            )
            hearings.append(self._with_sounds(self._verify(block, script, previous, whole)[0], block, spare))
        return hearings

    def _hear(
        self, clips: Sequence[_Clip], previous: int | None, following: Sequence[Sequence[Block]]
    ) -> list[Hearing]:
        windows = pack([block for block, _ in clips])
        later = [window.samples for blocks in following for window in pack(blocks)]
        is_one_of_many = len(windows) + len(later) > 1 or self._was_followed
        self._was_followed = bool(later)
        self.load()
        with spare_thread(self._threads, wanted=is_one_of_many) as spare:
            speech = [_speech(window, self._script_of(window, clips), previous) for window in windows]
            heard = self._transcribe(len(clips), windows, speech, later, spare)
            found = [self._verify(*clip, previous, one) for clip, one in zip(clips, heard, strict=True)]
            spelt = zip(self._with_letters(found, spare), clips, strict=True)
            return [self._with_sounds(hearing, block, spare) for hearing, (block, _) in spelt]

    def _transcribe(
        self, clips: int, windows: list[Window], speech: list[Speech], later: list[Samples], spare: SpareThread | None
    ) -> list[HeardClip]:
        with failing_as(f"the recogniser {self._models.model} failed", "check the device and its memory"):
            sweeps = self._recogniser.transcribe(speech, later, spare)
        return by_clip(clips, zip(windows, speech, sweeps, strict=True))

    def _script_of(self, window: Window, clips: Sequence[_Clip]) -> Script | None:
        scripts = [script for clip in window.clips if (script := clips[clip][1])]
        if len(scripts) > 1:
            scripts = [Script(Manuscript(" ".join(script.manuscript.text for script in scripts)), self._language)]
        return scripts[0] if scripts else None

    def _verify(self, block: Block, script: Script | None, previous: int | None, clip: HeardClip) -> _Unspelt:
        hearing = Hearing(words=tuple(source.heard for source in clip.sources), unworded=tuple(clip.unworded))
        if script is None:
            return hearing, []
        heard = Transcript(hearing.words, self._language)
        parts = place(script, heard, previous)
        comparer = Comparer(script.wording, heard)
        differences = [difference for part in parts for difference in comparer.differences(part)]
        comparisons = [compare(self._recogniser, clip.sources, script.wording, heard, one) for one in differences]
        hearing = replace(
            hearing,
            comparisons=tuple(filter(None, comparisons)),
            names=said_names(script.wording, heard, parts),
            place=parts[-1].expected.stop if parts else previous,
        )
        if self._second_opinion_model is None:
            return hearing, []
        return hearing, to_spell(block, heard, still_in_doubt(script, heard, hearing, differences), clip.unworded)

    def _with_letters(self, found: Sequence[_Unspelt], spare: SpareThread | None) -> list[Hearing]:
        doubtful = [samples for _, pieces in found for _, samples in pieces]
        if not (doubtful and (speller := self._second_opinion)):
            return [hearing for hearing, _ in found]
        costs = iter(spare.map(speller.costs, doubtful) if spare else map(speller.costs, doubtful))
        return [
            replace(hearing, letters=tuple(Letters.pack(start_s, next(costs)) for start_s, _ in pieces))
            for hearing, pieces in found
        ]

    def _with_sounds(self, hearing: Hearing, block: Block, spare: SpareThread | None) -> Hearing:
        if not (hearing.names and (model := self._second_opinion)):
            return hearing
        return replace(hearing, names=with_sounds(hearing.names, block, self._language, model, spare))

    @cached_property
    def _setup(self) -> Setup:
        with LOADING:
            threads, device = use_threads(self._threads), torch_device(self._device_setting)
        return Setup(models=self._models, language=self._language, cache=self._cache, device=device, threads=threads)

    @cached_property
    def _recogniser(self) -> Recogniser:
        with LOADING, _failing_to_load_recogniser(self._models.model):
            return find_engine(self._models.engine).load(self._setup)

    @cached_property
    def _second_opinion(self) -> SecondOpinion | None:
        model = self._second_opinion_model
        return None if model is None else load_second_opinion(model, self._cache, self._setup.device)


def _speech(window: Window, script: Script | None, previous: int | None) -> Speech:
    return Speech(samples=window.samples, voicing=Voicing.of(window.samples), script=script, place=previous or 0)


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

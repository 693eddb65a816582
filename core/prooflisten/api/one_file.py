"""`check`: everything that can be said of one file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from prooflisten.api.in_memory import Listening, Scoring, judge_alone, measure
from prooflisten.api.quality import QualityConfig, as_settings
from prooflisten.api.sources import Audio, as_source
from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.prepare import probe
from prooflisten.causes import Item, items_of
from prooflisten.checks.book import ReferenceVoices
from prooflisten.checks.chapter import Lacking
from prooflisten.checks.evidence import InMemory
from prooflisten.checks.pass_rule import UNCHECKED_KINDS, absent_measurements, reasons_to_fail
from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.checks.registry import registry
from prooflisten.errors import AudioError, ModelError, UsageError
from prooflisten.findings import Findings, Measurement
from prooflisten.kinds import PIPELINE, audio_defect
from prooflisten.manuscript.readers import is_text, read_line
from prooflisten.manuscript.script import Script
from prooflisten.proofing.credits.announcement import Announcement, forgiven
from prooflisten.scoring.voice import choose_voice_model
from prooflisten.scoring.voice_print import voice_print
from prooflisten.settings import Mode, Settings, load_settings


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    duration_s: float | None = None  # None if the audio could not be read
    measurements: tuple[Measurement, ...]  # one for each metric
    defects: tuple[Item, ...]  # one for each cause; whole-file ones first, then by time
    transcript: str | None = None  # None if nothing was recognised for want of a model, or in this mode

    @property
    def announcements(self) -> list[Announcement]:
        """The credits at its start and end, which are no defect."""
        return [each for m in self.measurements if m.metric == "wer_score" for each in forgiven(m.settings)]

    @property
    def metrics(self) -> dict[str, float | None]:
        return {measurement.metric: measurement.value for measurement in self.measurements}

    @property
    def reasons(self) -> list[str]:
        """Why it does not pass."""
        places = (place for defect in self.defects for place in defect.places)
        return reasons_to_fail(places, {m.metric: m.status for m in self.measurements})

    @property
    def passed(self) -> bool:
        return not self.reasons


def check(
    audio: Audio | ArrayLike,
    text: str | None = None,
    *,
    sample_rate: int | None = None,
    reference_audio: Audio | None = None,
    profile: str | None = None,
    mode: str | None = None,
    language: str | None = None,
    lexicon: Sequence[str] = (),
    announcements: Sequence[str] | None = None,
    sensitivity: float | None = None,
    raw: bool | None = None,
    config: QualityConfig | None = None,
) -> CheckResult:
    """Check a file, a `(samples, rate)` pair, or an array with its `sample_rate`, against `text` if given.

    Unreadable audio and a model that won't load come back as defects; only a wrong argument raises (UsageError).
    No delivery profile applies unless one is named. While a capture is live on this host, the call waits.
    """
    settings = load_settings(
        profile=profile,
        mode=mode,
        language=language,
        sensitivity=sensitivity,
        announcements=announcements,
        raw=raw,
        **as_settings(config),
    )
    reference = None if reference_audio is None else as_source(reference_audio)
    words = (lexicon,) if isinstance(lexicon, str) else lexicon
    return check_with(settings, as_source(audio, sample_rate), text, reference, words)


def check_with(
    settings: Settings,
    source: Path | ArrayAudio,
    text: str | None,
    reference: Path | ArrayAudio | None,
    lexicon: Sequence[str],
) -> CheckResult:
    if text is not None and not (isinstance(text, str) and is_text(text)):
        raise UsageError("text must be the words to be read, as a string; leave it out to get a transcript only")
    rules = load_profile(settings.profile or "none", settings.profiles)
    script = None if text is None else Script(read_line(text), settings.language, tuple(lexicon))
    checks = registry().stamps(settings)
    duration_s = transcript = None
    try:
        if settings.mode is Mode.GENERATE:
            findings, duration_s = (
                Findings(),
                probe(source, settings, may_be_silent=bool(script and script.manuscript.is_wordless)),
            )
        else:
            recorded, findings = _measure_and_judge(source, script, reference, settings, rules)
            duration_s = recorded.prepared.duration_s if recorded.prepared else None
            if recorded.hearings is not None:
                transcript = " ".join(line.text for hearing in recorded.hearings for line in hearing.lines)
    except AudioError as error:
        findings = Findings(defects=(audio_defect(error),))

    cause = "; ".join(defect.message for defect in findings.defects if defect.kind in UNCHECKED_KINDS)
    absent = absent_measurements((m.metric for m in findings.measurements), checks, settings.mode, cause)
    order = list(registry().metrics)
    return CheckResult(
        duration_s=duration_s,
        measurements=tuple(sorted(findings.measurements + absent, key=lambda m: order.index(m.metric))),
        defects=items_of(sorted(findings.defects, key=lambda d: (-1 if d.start_s is None else d.start_s, d.kind))),
        transcript=transcript,
    )


def _measure_and_judge(
    source: Path | ArrayAudio,
    script: Script | None,
    reference: Path | ArrayAudio | None,
    settings: Settings,
    rules: Profile,
) -> tuple[InMemory, Findings]:
    if not settings.mode.uses_models:
        recorded = measure(source, settings, script=script)
        return recorded, judge_alone(recorded, settings, rules)
    no_encoder = None
    try:
        voice_model = choose_voice_model(settings).name
    except ModelError as error:
        voice_model, no_encoder = None, error
    voices = _reference_voices(reference, settings, voice_model)
    # The word list is applied when judging, as on the workers.
    listening = Listening(settings, script and Script(script.manuscript, script.language))
    scoring = Scoring(settings, voice_model)
    recorded = measure(source, settings, listening, scoring, script)
    failures = [PIPELINE.defect(str(error)) for error in (no_encoder, listening.failure, scoring.failure) if error]
    return recorded, judge_alone(recorded, settings, rules, voices) + Findings.of(failures)


def _reference_voices(
    reference: Path | ArrayAudio | None, settings: Settings, voice_model: str | None
) -> ReferenceVoices | Lacking | None:
    if reference is None:
        return Lacking("no reference audio was given")
    if voice_model is None:
        return None
    try:
        return ReferenceVoices(model=voice_model, clips={None: voice_print(reference, settings, voice_model)})
    except AudioError as error:
        raise UsageError(f"reference_audio: {error}") from error

"""`check`: everything that can be said of one file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike

from prooflisten.api.in_memory import Listening, Scoring, stream
from prooflisten.api.quality import QualityConfig, as_settings
from prooflisten.api.sources import Audio, as_source
from prooflisten.audio.arrays import ArrayAudio
from prooflisten.audio.prepare import judge_prepared, probe
from prooflisten.checks.consistency import ChapterFacts, judge_consistency, voice_print
from prooflisten.checks.pass_rule import UNCHECKED_KINDS, absent_measurements, missed_limits, reasons_to_fail
from prooflisten.checks.profiles import Profile, load_profile
from prooflisten.errors import AudioError, ModelError, UsageError
from prooflisten.findings import METRICS, Defect, Findings, Json, Measurement, audio_defect, pipeline_defect
from prooflisten.manuscript.document import Manuscript
from prooflisten.proofing.listener import Script
from prooflisten.proofing.text import judge_text, with_sentences
from prooflisten.scoring.blocks import judge_sound
from prooflisten.scoring.voice import choose_voice_model
from prooflisten.settings import Mode, Settings, load_settings


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    duration_s: float | None = None  # None if the audio could not be read
    measurements: tuple[Measurement, ...]  # one for each metric
    defects: tuple[Defect, ...]  # whole-file ones first, then by time
    transcript: str | None = None  # None if nothing was recognised for want of a model, or in this mode

    @property
    def metrics(self) -> dict[str, float | None]:
        return {measurement.metric: measurement.value for measurement in self.measurements}

    @property
    def reasons(self) -> list[str]:
        """Why it does not pass."""
        return reasons_to_fail(self.defects, {m.metric: m.status for m in self.measurements})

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
    sensitivity: float | None = None,
    config: QualityConfig | None = None,
) -> CheckResult:
    """Check a file, a `(samples, rate)` pair, or an array with its `sample_rate`, against `text` if given.

    Unreadable audio and a model that won't load come back as defects; only a wrong argument raises (UsageError).
    No delivery profile applies unless one is named. While a capture is live on this host, the call waits.
    """
    if text is not None and not (isinstance(text, str) and any(character.isalnum() for character in text)):
        raise UsageError("text must be the words to be read, as a string; pass None to get a transcript only")
    settings = load_settings(
        profile=profile, mode=mode, language=language, sensitivity=sensitivity, **as_settings(config)
    )
    rules = load_profile(settings.profile or "none", settings.profiles)
    source = as_source(audio, sample_rate)
    reference = None if reference_audio is None else as_source(reference_audio)
    words = (lexicon,) if isinstance(lexicon, str) else tuple(lexicon)
    script = None if text is None else Script(Manuscript(text), settings.language, words)
    try:
        if settings.mode is Mode.GENERATE:
            return _result(Findings(), settings, probe(source, settings))
        if settings.mode is Mode.DELIVERY:
            prepared = stream(source, settings)
            return _result(judge_prepared(prepared, settings, rules), settings, prepared.duration_s)
        return _audit(source, script, reference, settings, rules)
    except AudioError as error:
        return _result(Findings(defects=(audio_defect(error),)), settings, None)


def _audit(
    source: Path | ArrayAudio,
    script: Script | None,
    reference: Path | ArrayAudio | None,
    settings: Settings,
    rules: Profile,
) -> CheckResult:
    failures = []
    try:
        voice_model = choose_voice_model(settings).name
    except ModelError as error:
        voice_model, failures = None, [error]
    references: dict[str | None, Json] = {}
    if reference and voice_model:
        references[None] = _reference_voice(reference, settings, voice_model)
    listening = Listening(settings, script and Script(script.manuscript, script.language))
    scoring = Scoring(settings, voice_model)
    prepared = stream(source, settings, listening, scoring)

    findings, text, transcript = judge_prepared(prepared, settings, rules), None, None
    if not listening.failure:
        text = judge_text(listening.hearings, script, settings, duration_s=prepared.duration_s, whole_book=False)
        findings += text.findings
        transcript = " ".join(line.text for hearing in listening.hearings for line in hearing.lines)
    if not scoring.failure:
        sound = judge_sound(prepared, scoring.scores, settings)
        facts = ChapterFacts(name="the audio", character=None, voice=sound.voice, prepared=prepared)
        findings += (
            with_sentences(sound.findings, text, listening.hearings, settings.language) if text else sound.findings
        )
        findings += judge_consistency([facts], references, settings, rules, voice_model if references else None)[0]
    if reference is None:
        findings += Findings((Measurement.not_applicable("speaker_similarity", "no reference audio was given"),))
    failures += [failure for failure in (listening.failure, scoring.failure) if failure]
    findings += Findings(defects=tuple(pipeline_defect(str(failure)) for failure in failures))
    return _result(findings + missed_limits(findings, settings), settings, prepared.duration_s, transcript)


def _reference_voice(reference: Path | ArrayAudio, settings: Settings, voice_model: str) -> Json:
    try:
        return voice_print(reference, settings, voice_model)
    except AudioError as error:
        raise UsageError(f"reference_audio: {error}") from error


def _result(
    findings: Findings, settings: Settings, duration_s: float | None, transcript: str | None = None
) -> CheckResult:
    cause = "; ".join(defect.message for defect in findings.defects if defect.kind in UNCHECKED_KINDS)
    absent = absent_measurements((m.metric for m in findings.measurements), settings.mode, cause)
    return CheckResult(
        duration_s=duration_s,
        measurements=tuple(sorted(findings.measurements + absent, key=lambda m: METRICS.index(m.metric))),
        defects=tuple(sorted(findings.defects, key=lambda defect: -1 if defect.start_s is None else defect.start_s)),
        transcript=transcript,
    )

"""A chapter's state: for each aspect, the latest result on its current audio and text. This is the rule alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from prooflisten.checks.aspects import Aspect


@dataclass(frozen=True, kw_only=True)
class Submitted:
    """What the rule needs to know of a take."""

    take_id: int
    batch_id: int
    audio: object  # equal for the same audio; None if there was none
    text_key: str | None  # None if no text came with it
    aspects: frozenset[Aspect]  # those that its mode, profile and text let it check
    profile: str
    is_complete: bool
    has_failed: bool
    follows_audit: bool  # the book had been audited before


class Result(NamedTuple):
    take: Submitted
    due: str | None = None  # why the chapter cannot pass until this aspect is checked again


def state_of(history: Sequence[Submitted]) -> tuple[dict[Aspect, Result], Submitted]:
    """From a chapter's takes, oldest first: each aspect's result, and the take with the fullest of them."""
    latest = history[-1]
    text_key = next((take.text_key for take in reversed(history) if take.text_key), None)
    same_audio = [take for take in history if take is latest or (latest.audio and take.audio == latest.audio)]
    results, shown = {Aspect.FILE: Result(latest)}, latest
    for aspect in (Aspect.METERS, Aspect.DELIVERY, Aspect.SOUND, Aspect.TEXT):
        valid = [t for t in same_audio if aspect in t.aspects and (aspect is not Aspect.TEXT or t.text_key == text_key)]
        # A check that is unfinished, or that broke, takes nothing away from an earlier one that ran to its end.
        chosen = [take for take in valid if take.is_complete] or valid
        if not chosen:
            results[aspect] = Result(latest, _why_due(aspect, history, same_audio))
        elif chosen[-1].has_failed and latest.has_failed:  # one cause is listed once
            results[aspect] = Result(latest)
        else:
            results[aspect] = Result(chosen[-1])
            shown = shown if aspect is Aspect.DELIVERY else chosen[-1]
    return results, shown


def _why_due(aspect: Aspect, history: Sequence[Submitted], same_audio: Sequence[Submitted]) -> str | None:
    """A check that a chapter has had applies to it from then on: new audio must not pass on a lesser one."""
    ran = [take for take in history if aspect in take.aspects]
    if aspect is Aspect.SOUND and not ran and history[0].follows_audit:
        return "Not listened to, unlike the rest of the book: check it in audit mode"
    if not ran or aspect is Aspect.METERS:  # the meters matter only to a profile
        return None
    if aspect is Aspect.DELIVERY:
        return f"Not held to the profile {ran[-1].profile} since its audio changed: check it with that profile"
    if aspect is Aspect.SOUND:
        return "Not listened to since its audio changed: check it in audit mode"
    changed = "text" if any(aspect in take.aspects for take in same_audio) else "audio"
    return f"Not proofed since its {changed} changed: check it in audit mode, with its manuscript"

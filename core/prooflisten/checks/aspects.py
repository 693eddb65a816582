"""The aspects of a chapter: the groups of results that one submission can renew while it leaves the others."""

from enum import StrEnum

from prooflisten.settings import Mode


class Aspect(StrEnum):
    """From the cheapest to the dearest."""

    FILE = "file"  # it exists and holds audio: every mode
    METERS = "meters"  # its levels, channels and damage: every mode but generate
    DELIVERY = "delivery"  # likewise, under a profile that has rules
    SOUND = "sound"  # its transcript, MOS, noises and voice: test and audit
    TEXT = "text"  # likewise, with a manuscript

    @property
    def rank(self) -> int:
        return list(Aspect).index(self)


WITHOUT_MODELS = frozenset({Aspect.METERS, Aspect.DELIVERY})
WITH_MODELS = frozenset({Aspect.SOUND, Aspect.TEXT})


def aspects_of(mode: Mode) -> frozenset[Aspect]:
    """Those for which the mode runs checks."""
    if mode is Mode.GENERATE:
        return frozenset()
    return WITHOUT_MODELS | WITH_MODELS if mode.uses_models else WITHOUT_MODELS

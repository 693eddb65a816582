"""What a check in another package may use. Like `prooflisten` itself, these names are public."""

from prooflisten.checks.book import Book, BookChapter
from prooflisten.checks.declaring import check
from prooflisten.checks.evidence import Frames, Words
from prooflisten.checks.metrics import Metric
from prooflisten.checks.profiles import Range
from prooflisten.kinds import DefectKind
from prooflisten.scoring.voice_track import VoiceTrack as Voices
from prooflisten.settings.section import Section as CheckSettings

__all__ = [
    "Book",
    "BookChapter",
    "CheckSettings",
    "DefectKind",
    "Frames",
    "Metric",
    "Range",
    "Voices",
    "Words",
    "check",
]

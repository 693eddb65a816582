"""The tables. `docs/database.md` describes them for people who write their own SQL."""

from prooflisten.store.tables import discards, listening, narrators, pickups, requests, retakes, uploads, webhooks  # noqa: F401
from prooflisten.store.tables.books import Batch, BatchState, Chapter, LexiconWord, ManuscriptRow, Project, Runner, Take
from prooflisten.store.tables.made import Extra, ExtraKind, Making, Production
from prooflisten.store.tables.results import BlockRow, Decision, DefectRow, MeasurementRow, Standing, TranscriptLine
from prooflisten.store.tables.work import WHOLE_BATCH, Host, HostFault, Step, StepKind, StepState

__all__ = [
    "WHOLE_BATCH",
    "Batch",
    "BatchState",
    "BlockRow",
    "Chapter",
    "Decision",
    "DefectRow",
    "Extra",
    "ExtraKind",
    "Host",
    "HostFault",
    "LexiconWord",
    "Making",
    "ManuscriptRow",
    "MeasurementRow",
    "Production",
    "Project",
    "Runner",
    "Standing",
    "Step",
    "StepKind",
    "StepState",
    "Take",
    "TranscriptLine",
]

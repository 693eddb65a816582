"""The tables. `docs/database.md` describes them for people who write their own SQL."""

from prooflisten.store.tables.books import Batch, BatchState, Chapter, LexiconWord, ManuscriptRow, Project, Runner, Take
from prooflisten.store.tables.discards import Discard
from prooflisten.store.tables.listening import Listened
from prooflisten.store.tables.made import Extra, ExtraKind, Making, Production, UndoneJoin
from prooflisten.store.tables.narrators import NarratorRow
from prooflisten.store.tables.pickups import PickupAttempt, PickupRow
from prooflisten.store.tables.requests import IdempotencyKey
from prooflisten.store.tables.results import BlockRow, Decision, DefectRow, MeasurementRow, Standing, TranscriptLine
from prooflisten.store.tables.retakes import ChosenReading
from prooflisten.store.tables.webhooks import Webhook, WebhookCall
from prooflisten.store.tables.work import WHOLE_BATCH, Host, HostFault, Step, StepKind, StepState

__all__ = [
    "WHOLE_BATCH",
    "Batch",
    "BatchState",
    "BlockRow",
    "Chapter",
    "ChosenReading",
    "Decision",
    "DefectRow",
    "Discard",
    "Extra",
    "ExtraKind",
    "Host",
    "HostFault",
    "IdempotencyKey",
    "LexiconWord",
    "Listened",
    "Making",
    "ManuscriptRow",
    "MeasurementRow",
    "NarratorRow",
    "PickupAttempt",
    "PickupRow",
    "Production",
    "Project",
    "Runner",
    "Standing",
    "Step",
    "StepKind",
    "StepState",
    "Take",
    "TranscriptLine",
    "UndoneJoin",
    "Webhook",
    "WebhookCall",
]

"""The step graph: which steps there are, what each waits for, and how it is queued and failed.

Submission, the fan-in, the runners, the scheduler, the failure rules and the forecast all read it. It lies this low
because the fan-in is part of the store's commit.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from graphlib import TopologicalSorter
from typing import Any

from sqlalchemy.orm import InstrumentedAttribute

from prooflisten.store.tables import Batch, BlockRow, Step, StepKind

RECOGNISE = "recognise"  # the queue that stands for every host's own


class Scope(StrEnum):
    """What one step of a kind covers."""

    RUN = "run"  # a run of blocks; such steps are added once their parcel has been cut into blocks
    PARCEL = "parcel"
    BATCH = "batch"


@dataclass(frozen=True, kw_only=True, eq=False)
class StepNode:
    kind: StepKind
    waits_for: tuple[StepKind, ...] = ()  # within its parcel; a step of the whole batch waits for every parcel's
    scope: Scope
    queue: str
    purpose: str  # completes "Could not …"
    stage: str = "quality"  # of the defect that its failure raises
    resumes: bool = False  # it goes on from its last commit; the others start afresh at every attempt
    block_mark: InstrumentedAttribute[Any] | None = None  # for a run: null in each block that it has yet to finish
    slow_import: str | None = None  # what a worker loads before it forks
    makes_audio: bool = False  # then only a batch that makes its own takes has it
    reads_reply: bool = False  # then only a narrator's reply has it

    @property
    def recognises(self) -> bool:
        return self.queue == RECOGNISE


_NODES = (
    StepNode(
        kind=StepKind.PRODUCE,
        scope=Scope.PARCEL,
        queue="prepare",
        purpose="make the audio",
        stage="ingest",
        resumes=True,
        makes_audio=True,
    ),
    StepNode(
        kind=StepKind.PREPARE,
        waits_for=(StepKind.PRODUCE,),
        scope=Scope.PARCEL,
        queue="prepare",
        purpose="read the audio",
        stage="ingest",
        resumes=True,
        slow_import="scipy.signal",
    ),
    StepNode(
        kind=StepKind.DECODE,
        waits_for=(StepKind.PREPARE,),
        scope=Scope.RUN,
        queue=RECOGNISE,
        purpose="recognise the speech",
        resumes=True,
        block_mark=BlockRow.finished_at,
        slow_import="scipy.fft",
    ),
    StepNode(
        kind=StepKind.SCORE,
        waits_for=(StepKind.PREPARE,),
        scope=Scope.RUN,
        queue="score",
        purpose="score the sound",
        resumes=True,
        block_mark=BlockRow.score_s,
        slow_import="torch",  # for ECAPA
    ),
    StepNode(
        kind=StepKind.PROOF,
        waits_for=(StepKind.DECODE, StepKind.SCORE),
        scope=Scope.PARCEL,
        queue="proof",
        purpose="proof the chapter",
    ),
    StepNode(
        kind=StepKind.CONSISTENCY,
        waits_for=(StepKind.PROOF,),
        scope=Scope.BATCH,
        queue="proof",
        purpose="compare the chapters",
    ),
    StepNode(
        kind=StepKind.PACKAGE,
        waits_for=(StepKind.PROOF,),
        scope=Scope.BATCH,
        queue="prepare",
        purpose="make the sample or the M4B",
        resumes=True,
        makes_audio=True,
    ),
    StepNode(
        kind=StepKind.RECEIVE,
        waits_for=(StepKind.PROOF,),
        scope=Scope.BATCH,
        queue="score",
        purpose="find the pickups",
        reads_reply=True,
    ),
    StepNode(
        kind=StepKind.VERDICT,
        waits_for=(StepKind.CONSISTENCY, StepKind.PACKAGE, StepKind.RECEIVE),
        scope=Scope.BATCH,
        queue="proof",
        purpose="reach a verdict",
    ),
)


def _waves() -> Iterator[tuple[StepKind, ...]]:
    sorter = TopologicalSorter({node.kind: node.waits_for for node in _NODES})
    sorter.prepare()
    while wave := sorter.get_ready():
        yield wave
        sorter.done(*wave)


def nodes_of(batch: Batch) -> list[StepNode]:
    nodes = (node for node in GRAPH.values() if batch.makes or not node.makes_audio)
    return [node for node in nodes if batch.is_reply or not node.reads_reply]


GRAPH: Mapping[str, StepNode] = {node.kind: node for node in _NODES}
WAVES = tuple(_waves())  # in order; the kinds of one wave may run at the same time
KINDS_OF_SCOPE = {scope: tuple(node.kind for node in _NODES if node.scope is scope) for scope in Scope}
BLOCK_MARKS = {node.kind: node.block_mark for node in _NODES if node.block_mark is not None}
QUEUES = tuple(dict.fromkeys(node.queue for node in _NODES))
POOL_QUEUES = tuple(queue for queue in QUEUES if queue != RECOGNISE)
KINDS_OF_QUEUE = {queue: tuple(node.kind for node in _NODES if node.queue == queue) for queue in QUEUES}
NEEDS_RECOGNISER = Step.kind.in_(KINDS_OF_QUEUE[RECOGNISE])

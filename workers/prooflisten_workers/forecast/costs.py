"""What each kind of step costs, from the steps that ran lately."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from prooflisten.store.database import now
from prooflisten.store.step_graph import GRAPH, RECOGNISE, Scope, nodes_of
from prooflisten.store.tables import WHOLE_BATCH, Batch, Runner, Step, StepState, Take
from prooflisten_workers.forecast.work import Interval, Rate, Sample, rate_of, shares_of_hosts

RECENT_STEPS = 1000
RECENT_TAKES = 200


@dataclass(frozen=True, kw_only=True)
class Costs:
    rates: Mapping[str, Rate]  # by kind of step
    audio_s_per_byte: float | None  # to size a file that has not been read

    def work_s(self, kind: str, audio_s: float) -> float:
        """A kind that has never been timed counts for nothing."""
        units = 1 if GRAPH[kind].scope is Scope.BATCH else audio_s
        return self.rates[kind].per_unit_s * units if kind in self.rates else 0.0

    @property
    def load_s(self) -> float:
        return sum(rate.load_s for rate in self.rates.values())


class History:
    """The latest steps, or those of one batch."""

    def __init__(self, session: Session, only: Batch | None = None) -> None:
        self._session = session
        moment = now(session)
        wanted: list[ColumnElement[bool]] = [] if only is None else [Step.batch_id == only.id]
        done = select(Step).where(*wanted, Step.state == StepState.DONE, Step.started_at.is_not(None))
        self._done = session.scalars(done.order_by(Step.finished_at.desc()).limit(RECENT_STEPS)).all()
        running = select(Step).where(*wanted, Step.state == StepState.RUNNING, Step.lease_expires_at > moment)
        steps = [*self._done, *session.scalars(running)]
        of_steps = select(Batch).where(Batch.id.in_({step.batch_id for step in steps}))
        batches = {batch.id: batch for batch in session.scalars(of_steps)}
        self.work_s = shares_of_hosts(
            Interval(
                step.id,
                step.host or "",
                (step.ready_at or step.started_at).timestamp(),
                step.started_at.timestamp(),
                (step.finished_at or moment).timestamp(),
                fills_gaps=batches[step.batch_id].runner != Runner.CLUSTER and GRAPH[step.kind].queue != RECOGNISE,
            )
            for step in steps
            if step.started_at
        )
        batch_ids = dict.fromkeys(step.batch_id for step in self._done)
        self._batches = [batches[batch_id] for batch_id in batch_ids]  # the latest to finish a step first
        self._rates: dict[int, dict[str, Rate]] = {}

    def costs_for(self, batch: Batch) -> Costs:
        """From the batch's own steps; for a kind that it has not run yet, from the latest batch like it."""
        alike = [other for other in self._batches if other.id != batch.id and _is_alike(other, batch)]
        rates: dict[str, Rate] = {}
        for source in (batch, *sorted(alike, key=lambda other: other.runner != batch.runner)):
            rates = self._rates_of(source.id) | rates
            if all(node.kind in rates for node in nodes_of(batch)):
                break
        return Costs(rates=rates, audio_s_per_byte=self._audio_s_per_byte(batch))

    def _rates_of(self, batch_id: int) -> dict[str, Rate]:
        if batch_id not in self._rates:
            steps = [step for step in self._done if step.batch_id == batch_id]
            parcel_s = self._parcel_lengths(batch_id, steps)
            samples = defaultdict(list)
            for step in sorted(steps, key=lambda step: step.started_at.timestamp() if step.started_at else 0):
                if units := step.audio_s if GRAPH[step.kind].scope is Scope.RUN else parcel_s.get(step.parcel):
                    samples[step.kind].append(Sample(step.host or "", units, self.work_s[step.id]))
            self._rates[batch_id] = {kind: rate_of(of_kind) for kind, of_kind in samples.items()}
        return self._rates[batch_id]

    def _parcel_lengths(self, batch_id: int, steps: Sequence[Step]) -> dict[int, float | None]:
        lengths = select(Take.parcel, func.sum(Take.duration_s)).group_by(Take.parcel)
        rows = self._session.execute(
            lengths.where(Take.batch_id == batch_id, Take.parcel.in_({s.parcel for s in steps}))
        )
        return dict(rows.all()) | {WHOLE_BATCH: 1}

    def _audio_s_per_byte(self, batch: Batch) -> float | None:
        """From the batch's own files; failing that, from the latest of the same format."""
        read = select(Take.duration_s, Take.audio_stamp).where(Take.duration_s > 0, Take.span_end_s.is_(None))
        path = self._session.scalar(select(Take.audio_path).where(Take.batch_id == batch.id).limit(1)) or ""
        same_format = Take.audio_path.iendswith("." + path.rpartition(".")[2], autoescape=True)
        for source in (Take.batch_id == batch.id, same_format):
            rows = self._session.execute(read.where(source).order_by(Take.id.desc()).limit(RECENT_TAKES)).all()
            if size := sum(size_of(stamp) for _, stamp in rows):
                return sum(duration_s or 0.0 for duration_s, _ in rows) / size
        return None


def size_of(stamp: str | None) -> int:
    return int(stamp.partition(":")[0]) if stamp else 0


def _is_alike(other: Batch, batch: Batch) -> bool:
    # A capture's steps cover only its last blocks, which are short and so cost more by the second.
    same = len({(each.mode, each.recogniser, each.block_seconds) for each in (other.options, batch.options)}) == 1
    return same and other.runner != Runner.LIVE

"""Decode: recognises a run of blocks, committing each as it finishes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import select

from prooflisten.audio.block import RATE, WINDOW_S, Block
from prooflisten.errors import StorageError
from prooflisten.proofing.listener import CLIP_GAP_S, Hearing, Listener, load_listener
from prooflisten.recognition.slot import RecogniserSlot, SlotBusyError, at_low_priority
from prooflisten.store.columns import utc_now
from prooflisten.store.results import save_hearing
from prooflisten.store.tables import BlockRow, Take
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.steps.keys import file_hearings
from prooflisten_workers.steps.worker import Job


def run_decode(job: Job) -> None:
    slot = RecogniserSlot(job.settings)
    if slot.is_live():  # not even the model's loading may compete with a capture
        raise SlotBusyError(f"a capture is live on {job.settings.host}")
    listener = load_listener(job.settings)
    at_low_priority(job.settings, listener.load)
    file_hearings(job)
    takes = {take.id: take for take in job.takes}
    is_last_attempt = job.step.attempts >= job.settings.cluster.max_attempts
    # On the last attempt clips go one at a time, so that the blame falls on the right one.
    groups = list(_windows(job.blocks_of_run(), share=not (is_last_attempt or job.settings.raw)))
    readable = cache(lambda at: _readable(job, groups[at]))
    lookahead = 0 if is_last_attempt or job.settings.raw else listener.lookahead
    for at, group in enumerate(groups):
        job.take_in_hand(takes[group[0].take_id])
        following = [readable(later) for later in range(at + 1, len(groups))[:lookahead]]
        _decode(job, slot, listener, group, [takes[row.take_id] for row in group], following)
    with job.lease.finish():
        pass


def _windows(run: Sequence[BlockRow], *, share: bool) -> Iterator[list[BlockRow]]:
    """The unfinished blocks: each on its own, or as many one-block clips as fill the recogniser's window."""
    blocks_of_take = Counter(row.take_id for row in run)
    share = share and max(blocks_of_take.values(), default=0) == 1
    group: list[BlockRow] = []
    for row in run:
        if row.finished_at is None:
            if group and not (share and sum(_speech_s(clip) + CLIP_GAP_S for clip in [*group, row]) <= WINDOW_S):
                yield group
                group = []
            group.append(row)
    if group:
        yield group


def _readable(job: Job, rows: Sequence[BlockRow]) -> list[Block]:
    """A damaged block is left to be made again in its own turn."""
    try:
        return [job.stored_block(row) for row in rows]
    except StorageError:
        return []


def _decode(
    job: Job,
    slot: RecogniserSlot,
    listener: Listener,
    rows: Sequence[BlockRow],
    takes: Sequence[Take],
    following: Sequence[Sequence[Block]],
) -> None:
    # The word list is applied when proofing, so that adding a name decodes nothing again.
    clips = [(job.load_block(row), job.script(take)) for row, take in zip(rows, takes, strict=True)]
    previous = _hearing_before(job, rows[0])

    def hear() -> list[Hearing]:
        if job.settings.raw:
            return [listener.hear_raw(*clips[0], previous)]
        if len(clips) > 1:
            return listener.hear_clips(clips, *following)
        return [listener.hear(*clips[0], previous, *following)]

    with slot.hold(job.worker.slot_patience_s):
        started_at, stopwatch = utc_now(), Stopwatch(job.worker.clock)
        hearings = at_low_priority(job.settings, hear)
        decode_s, finished_at = stopwatch.elapsed_s, utc_now()
    with job.lease.commit() as session:
        for row, take, hearing in zip(rows, takes, hearings, strict=True):
            # Clips that shared a window get consecutive shares of its time.
            share = (finished_at - started_at) / len(rows)
            before = rows.index(row)
            save_hearing(
                session,
                row.take_id,
                row.index,
                hearing,
                decode_s=decode_s / len(rows),
                with_manuscript=take.manuscript_key is not None,
                host=job.settings.host,
                started_at=started_at + share * before,
                finished_at=started_at + share * (before + 1),
            )


def _hearing_before(job: Job, row: BlockRow) -> Hearing | None:
    """Always read back from the store, so that a resumed run sees exactly what an undisturbed one does."""
    before = BlockRow.take_id == row.take_id, BlockRow.run == row.run, BlockRow.index == row.index - 1
    with job.worker.database.read() as session:
        stored = session.scalar(select(BlockRow.hearing).where(*before))
    return None if stored is None else Hearing.from_json(stored)


def _speech_s(row: BlockRow) -> float:
    return float(sum(end - start for start, end in row.layout["turns"]) / RATE)

"""Decode: recognises a run of blocks, as many at once as the recogniser has room for, and commits as it goes."""

import math
from collections.abc import Iterator, Mapping, Sequence

from sqlalchemy import select

from prooflisten.audio.block import RATE, WINDOW_S
from prooflisten.proofing.listener import CLIP_GAP_S, Hearing, Listener, load_listener
from prooflisten.recognition.slot import RecogniserSlot, SlotBusyError, at_low_priority
from prooflisten.store.columns import utc_now
from prooflisten.store.results import save_hearing
from prooflisten.store.tables import BlockRow, Take
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.steps.keys import file_hearings
from prooflisten_workers.steps.reuse import borrow_from_twins
from prooflisten_workers.steps.worker import Job


def run_decode(job: Job) -> None:
    slot = RecogniserSlot(job.settings)
    if slot.is_live():  # not even the model's loading may compete with a capture
        raise SlotBusyError(f"a capture is live on {job.settings.host}")
    listener = load_listener(job.settings, side_by_side=not (job.settings.raw or job.worker.is_live))
    at_low_priority(job.settings, listener.load)
    file_hearings(job)
    takes = {take.id: take for take in job.takes}
    # On the last attempt clips go one at a time, so that the blame falls on the right one.
    one_at_a_time = job.step.attempts >= job.settings.cluster.max_attempts or job.settings.raw
    while rows := _left_to_decode(job, takes):
        groups = list(_windows(rows, share=not one_at_a_time))
        for together in _evenly(groups, 1 if one_at_a_time else listener.windows_at_once):
            job.take_in_hand(takes[together[0][0].take_id])
            _decode(job, slot, listener, together, takes)
    with job.lease.finish():
        pass


def _left_to_decode(job: Job, takes: Mapping[int, Take]) -> list[BlockRow]:
    """Of the same block in identical files, only the first. The others borrow from it when they are next asked."""
    with job.lease.fenced() as session:
        borrow_from_twins(session, job.takes, job.step.run)
    firsts: dict[object, BlockRow] = {}
    for row in job.blocks_of_run(BlockRow.finished_at.is_(None)):
        take = takes[row.take_id]
        firsts.setdefault((take.audio_key, take.span_s, take.manuscript_key, row.index), row)
    return list(firsts.values())


def _windows(rows: Sequence[BlockRow], *, share: bool) -> Iterator[list[BlockRow]]:
    """Each block on its own, or as many one-block clips as fill the recogniser's window."""
    share = share and not any(row.index for row in rows)
    group: list[BlockRow] = []
    for row in rows:
        if group and not (share and sum(_speech_s(clip) + CLIP_GAP_S for clip in [*group, row]) <= WINDOW_S):
            yield group
            group = []
        group.append(row)
    if group:
        yield group


def _evenly(groups: Sequence[list[BlockRow]], most: int) -> list[Sequence[list[BlockRow]]]:
    """In as few parts as may be: ten for eight cores are five and five."""
    parts = math.ceil(len(groups) / most)
    return [groups[len(groups) * part // parts : len(groups) * (part + 1) // parts] for part in range(parts)]


def _decode(
    job: Job, slot: RecogniserSlot, listener: Listener, groups: Sequence[list[BlockRow]], takes: Mapping[int, Take]
) -> None:
    # The word list is applied when proofing, so that adding a name decodes nothing again.
    clips = [[(job.load_block(row), job.script(takes[row.take_id])) for row in group] for group in groups]
    rows = [row for group in groups for row in group]
    previous = _hearing_before(job, rows[0])

    def hear() -> list[Hearing]:
        if job.settings.raw:
            return [listener.hear_raw(*clips[0][0], previous)]
        return listener.hear_together(clips, previous)

    with slot.hold(job.worker.slot_patience_s):
        started_at, stopwatch = utc_now(), Stopwatch(job.worker.clock)
        hearings = at_low_priority(job.settings, hear)
        decode_s, finished_at = stopwatch.elapsed_s, utc_now()
    with job.lease.commit() as session:
        share = (finished_at - started_at) / len(rows)  # blocks heard together get consecutive shares of the time
        for before, (row, hearing) in enumerate(zip(rows, hearings, strict=True)):
            save_hearing(
                session,
                row.take_id,
                row.index,
                hearing,
                decode_s=decode_s / len(rows),
                with_manuscript=takes[row.take_id].manuscript_key is not None,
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

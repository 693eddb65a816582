"""A capture from start to end: the live pass, then the ordinary steps on what it left."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from threading import Event

from filelock import Timeout
from sqlalchemy import select

from prooflisten.audio.reader import open_audio
from prooflisten.errors import AudioError, ProoflistenError
from prooflisten.hashing import key_of
from prooflisten.proofing.listener import load_listener
from prooflisten.recognition.hearing import Line
from prooflisten.recognition.slot import SlotBusyError, at_low_priority
from prooflisten.store.columns import utc_now
from prooflisten.store.leases import lock_batch
from prooflisten.store.results import block_row, save_hearing
from prooflisten.store.tables import BlockRow, Step, StepKind, StepState, Take, TranscriptLine
from prooflisten.timing.stopwatch import Stopwatch
from prooflisten_workers.control import cancel_batch
from prooflisten_workers.embedded import run_lock
from prooflisten_workers.live import batch as store
from prooflisten_workers.live.batch import StoredCapture
from prooflisten_workers.live.follow import Arrival, follow, wait_for_audio
from prooflisten_workers.live.presence import capture_is_live
from prooflisten_workers.live.recordings import GrowingWav, Replay
from prooflisten_workers.live.track import Track
from prooflisten_workers.live.warm_up import warm_up
from prooflisten_workers.steps.execute import run_step
from prooflisten_workers.steps.worker import Worker


@dataclass(frozen=True, kw_only=True)
class CaptureRequest:
    paths: Sequence[Path]
    project: str | None = None
    replay: bool = False
    idle_s: float = 10.0
    stop: Event = field(default_factory=Event)  # set it to end the capture


class Capture:
    """Use it as a context manager, and call `listen`, then `transcribe_the_rest`, then run its batch."""

    def __init__(
        self, worker: Worker, request: CaptureRequest, show: Callable[[str, Line], None], say: Callable[[str], None]
    ) -> None:
        self._worker, self._request, self._show, self._say = replace(worker, is_live=True), request, show, say
        self._gathered = store.describe(request.paths, request.project, worker.settings)
        self._fingerprint = key_of(self._gathered.fingerprint, request.replay, worker.settings.host)
        self._held = ExitStack()
        self._shown: set[tuple[int, int, int]] = set()

    def __enter__(self) -> "Capture":
        try:
            self._held.enter_context(run_lock(self._worker, self._fingerprint).acquire(1))
        except Timeout as error:
            raise SlotBusyError(f"{self._request.paths[0]} is being transcribed already: end that first") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def listen(self) -> StoredCapture | None:
        """The live pass. None if it was stopped before any audio came."""
        worker, request = self._worker, self._request
        earlier = store.find_unfinished(worker, self._fingerprint)
        if earlier and earlier.is_sealed and store.files_are_as_sealed(earlier):
            self._resume(earlier)
            return earlier
        for track in self._open_tracks():
            track.poll()  # a file that is no audio is refused before the slot is taken
        with capture_is_live(worker):
            self._say("Loading the recogniser")
            at_low_priority(worker.settings, lambda: warm_up(load_listener(worker.settings)))
            tracks = self._catch_up(earlier) if earlier and not earlier.is_sealed else None
            if earlier and tracks:
                self._resume(capture := earlier)
            else:
                tracks = self._open_tracks()
                absent = [str(path) for path in request.paths if not path.exists()]
                self._say((f"Waiting for {' and '.join(absent)}" if absent else "Listening") + "; Ctrl-C ends it")
                if not wait_for_audio(tracks, worker.clock, request.stop.is_set):
                    return None
                if earlier:
                    cancel_batch(worker, earlier.batch.id)
                capture = store.start(worker, self._gathered, self._fingerprint)
            for arrival in follow(tracks, worker.clock, idle_s=request.idle_s, stop=request.stop.is_set):
                self._decode(capture, arrival)
        played_s = [None if track.recording.is_complete else track.arrived_s for track in tracks]
        store.seal(worker, capture, played_s if request.replay else None)
        return capture

    def transcribe_the_rest(self, capture: StoredCapture) -> None:
        """Run these steps ahead of the batch's others, so that the last lines don't wait for the quality checks."""
        for kind in (StepKind.PREPARE, StepKind.DECODE):
            ready = select(Step.id).filter_by(batch_id=capture.batch.id, kind=kind, state=StepState.READY)
            with self._worker.database.read() as session:
                step_ids = session.scalars(ready.order_by(Step.run, Step.id)).all()
            for step_id in step_ids:
                run_step(self._worker, step_id)
                self.show_new_lines(capture)

    def show_new_lines(self, capture: StoredCapture) -> None:
        names = {take.id: take.chapter.file for take in capture.takes}
        for row in self._stored_lines(capture):
            if (key := (row.take_id, row.block_index, row.line)) not in self._shown:
                self._shown.add(key)
                self._show(names[row.take_id], Line(row.start_s, row.end_s, row.text))

    def _stored_lines(self, capture: StoredCapture) -> Sequence[TranscriptLine]:
        lines = select(TranscriptLine).join(Take).where(Take.batch_id == capture.batch.id)
        with self._worker.database.read() as session:
            return session.scalars(lines.order_by(TranscriptLine.block_index, Take.id, TranscriptLine.line)).all()

    def _resume(self, capture: StoredCapture) -> None:
        self._shown = {(row.take_id, row.block_index, row.line) for row in self._stored_lines(capture)}
        self._say(f"Resuming batch {capture.batch.id}; lines stored so far: {len(self._shown)}")

    def _open_tracks(self, skip_s: float = 0.0) -> list[Track]:
        settings, clock = self._worker.settings, self._worker.clock
        tracks = []
        for path in self._request.paths:
            recording: Replay | GrowingWav
            if self._request.replay:
                reader = open_audio(path, name=str(path), max_hours=settings.max_file_hours)
                recording = Replay(self._held.enter_context(reader), clock, skip_s)
            else:
                recording = GrowingWav(path)
            tracks.append(Track(recording, settings.block_seconds, clock))
        return tracks

    def _catch_up(self, earlier: StoredCapture) -> list[Track] | None:
        """Tracks that stand where the stored blocks end; None if the files now hold another recording."""
        stored = [store.stored_blocks(self._worker, take) for take in earlier.takes]
        if not any(stored):
            return None
        tracks = self._open_tracks(skip_s=max(rows[-1].end_s for rows in stored if rows) + 0.01)
        for track, rows in zip(tracks, stored, strict=True):
            track.poll()
            for row in rows:
                block = track.cut()
                if block is None or block_row(row.take_id, block, row.ready_at).layout != row.layout:
                    return None
        return tracks

    def _decode(self, capture: StoredCapture, arrival: Arrival) -> None:
        settings, clock = self._worker.settings, self._worker.clock
        take, block = capture.takes[arrival.track], arrival.block
        if block.end_s > settings.max_file_hours * 3600:
            limit = f"{settings.max_file_hours:g} h a file"
            raise AudioError(f"{take.chapter.file}: longer than the limit of {limit}; raise max_file_hours")
        started_at, watch = utc_now(), Stopwatch(clock)
        row: BlockRow = block_row(take.id, block, started_at - timedelta(seconds=clock.now() - arrival.ready_at))
        hearing = at_low_priority(settings, lambda: load_listener(settings).hear(block, None, None))
        decode_s, finished_at = watch.elapsed_s, utc_now()
        with self._worker.database.write() as session:
            if lock_batch(session, capture.batch.id).is_over:
                raise ProoflistenError(f"batch {capture.batch.id} was cancelled; its lines so far are stored")
            session.add(row)
            session.flush()
            save_hearing(
                session,
                take.id,
                block.index,
                hearing,
                decode_s=decode_s,
                with_manuscript=False,
                host=settings.host,
                started_at=started_at,
                finished_at=finished_at,
            )
        for number, line in enumerate(hearing.lines):
            self._shown.add((take.id, block.index, number))
            self._show(take.chapter.file, line)

"""The takes that are being played, kept open between a browser's requests."""

import threading

from sqlalchemy import select

from prooflisten.audio.prepare import Prepared
from prooflisten.audio.tape import Tape
from prooflisten.errors import AudioError
from prooflisten.store.lineage import Audio, audio_of
from prooflisten.store.tables import Take
from prooflisten_cli.review.context import Context

TAPES_KEPT = 8


class Tapes:
    def __init__(self) -> None:
        self._tapes: dict[Audio, tuple[Tape, threading.Lock]] = {}  # the last used comes last
        self._lock = threading.Lock()

    def read(self, store: Context, take: Take, start: int) -> tuple[bytes, int]:
        """Some of the take's tape from this byte on, and the size of it all."""
        tape, lock = self._tape_of(store, take)
        with lock, store.media.audio_in_place(take) as file:
            return tape.read(file, start) if start < tape.size else b"", tape.size

    def _tape_of(self, store: Context, take: Take) -> tuple[Tape, threading.Lock]:
        with self._lock:
            self._tapes[audio_of(take)] = found = self._tapes.pop(audio_of(take), None) or _new_tape(store, take)
            unused = [self._tapes.pop(audio) for audio in list(self._tapes)[:-TAPES_KEPT]]
        for tape, lock in unused:
            with lock:
                tape.close()
        return found

    def close(self) -> None:
        for tape, lock in self._tapes.values():
            with lock:
                tape.close()


def _new_tape(store: Context, take: Take) -> tuple[Tape, threading.Lock]:
    with store.database.read() as session:
        prepared = session.scalar(select(Take.prepared).where(Take.id == take.id))
    if not prepared:
        raise AudioError(f"{take.file} has not been measured: check it in audit or delivery mode")
    return Tape(Prepared.from_json(prepared), take.span_s, take.file), threading.Lock()

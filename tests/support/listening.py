"""Chapters that can be listened through, written straight into a store."""

from dataclasses import replace

import soundfile
from sqlalchemy import select

from prooflisten.audio.prepare import prepare
from prooflisten.manuscript.words import split_words
from prooflisten.settings import Settings
from prooflisten.store.columns import utc_now
from prooflisten.store.tables import BlockRow, Take
from tests.support.hearings import WORD_S, hearing
from tests.support.review import File, Shelf
from tests.support.sounds import hiss

RATE = 8_000


class HeardShelf(Shelf):
    """Each word of a file's text was heard, and took half a second."""

    def read_aloud(self, name, text, defects=()):
        path, seconds = self.scale.with_name(f"{len(text)} {name}"), WORD_S * len(split_words(text)) + 1
        soundfile.write(path, hiss(seconds, rate=RATE, level_db=-40), RATE)
        prepared = replace(prepare(path, Settings(), span_s=(0, 1)), duration_s=seconds)
        return File(name, list(defects), text, path, take={"prepared": prepared.to_json()})

    def said(self, text):
        return " ".join(text[word.start : word.end] for word in split_words(text))

    def _add_take(self, session, batch, file):
        super()._add_take(session, batch, file)
        take = session.scalars(select(Take).filter_by(batch_id=batch.id, file=file.name)).one()
        block = {"audio_s": take.duration_s, "end_s": take.duration_s, "prep_s": 0, "turns": 1, "layout": {}}
        heard = hearing(self.said(file.text)).to_json()
        session.add(BlockRow(take_id=take.id, index=0, ready_at=utc_now(), hearing=heard, **block))

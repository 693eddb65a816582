"""Makes an archive's rows this home's own: nothing in them may name a file, a model or another project's data."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any
from uuid import uuid4

from sqlalchemy import Table

from prooflisten.causes import cause_of
from prooflisten.findings import Defect, Json
from prooflisten.hashing import key_of
from prooflisten.models.sources import PINNED
from prooflisten.scoring.voice_ge2e import GE2E
from prooflisten.settings import Options
from prooflisten.store.archive.content_keys import ContentKeys
from prooflisten.store.archive.numbering import Numbering
from prooflisten.store.archive.opening import Archive, bare_name
from prooflisten.store.columns import utc_now
from prooflisten.store.file_path import FilePath
from prooflisten.store.leases import NO_LEASE
from prooflisten.store.ownership import AUDIO_KEYS_IN_JSON, KEY
from prooflisten.store.results import REVIEWER
from prooflisten.store.same_fault import fingerprint_of
from prooflisten.store.tables import BatchState, StepState, Take

MODEL_SETTINGS = ("recogniser", "model"), ("recogniser", "second_opinion"), ("speaker", "model")
OUR_MODELS = {*PINNED, GE2E, "ecapa", "auto", "none"}  # any other name may be a folder, or code to download and run
_FOR_FINGERPRINT = "chapter_id", "audio_key", "span_start_s", "span_end_s"


class Adoption:
    """Its tables must come in the order of `archived_tables`."""

    def __init__(self, archive: Archive, name: str, keys: ContentKeys, numbering: Numbering, own: Options) -> None:
        self._archive, self._name, self._keys, self._numbering, self._own = archive, name, keys, numbering, own
        self._takes: dict[int, tuple[Any, ...]] = {}
        self._takes_with_audio: set[int] = set()
        self.project_id = 0
        self.tokens: dict[str, str] = {}  # the new by the old
        self.cancelled: list[int] = []  # the batches that were unfinished
        self.models_replaced: set[str] = set()

    def adopt(self, table: Table, rows: list[Json]) -> None:
        """Changes them in place."""
        paths = [column.name for column in table.columns if isinstance(column.type, FilePath)]
        with_keys = [c.name for c in table.columns if c.name.endswith("audio_key") or str(c) in AUDIO_KEYS_IN_JSON]
        its_own: Callable[[Json], None] | None = getattr(self, f"_adopt_{table.name}", None)
        for row in rows:
            self._numbering.renumber(table, row)
            for name in paths:  # no file can be there, and the name still tells its format
                row[name] = row[name] and f"{os.devnull}/{bare_name(row[name])}"
            for name in with_keys:
                row[name] = _replaced(row[name], self._keys.audio_stand_ins)
            if its_own:
                its_own(row)

    def _adopt_manuscripts(self, row: Json) -> None:
        row["key"] = self._keys.manuscripts[row["key"]]

    def _adopt_projects(self, row: Json) -> None:
        self.project_id = row["id"]
        # A copy under another name must not take the original's next check.
        row.update(name=self._name, named_by_default=row["named_by_default"] and row["name"] == self._name)

    def _adopt_batches(self, row: Json) -> None:
        self.tokens[row["token"]] = token = uuid4().hex
        row.update(token=token, fingerprint=key_of(token))  # each names a file
        if row["state"] not in (BatchState.DONE, BatchState.CANCELLED):
            self.cancelled.append(row["id"])
            row["state"] = BatchState.CANCELLED
        row["finished_at"] = row["finished_at"] or utc_now()
        for section, setting in MODEL_SETTINGS:  # `retry` loads them
            theirs, ours = getattr(row["options"], section), getattr(getattr(self._own, section), setting)
            if (model := getattr(theirs, setting)) not in (*OUR_MODELS, ours):
                self.models_replaced.add(model)
                row["options"] = row["options"].model_copy(update={section: theirs.model_copy(update={setting: ours})})
        if row["voice_model"] not in (*OUR_MODELS, self._own.speaker.model):  # later batches would take it over
            row["voice_model"] = None

    def _adopt_steps(self, row: Json) -> None:
        is_over = row["state"] in (StepState.DONE, StepState.FAILED)
        row.update(NO_LEASE, state=row["state"] if is_over else StepState.CANCELLED)

    def _adopt_takes(self, row: Json) -> None:
        is_here = row["audio_key"] in self._keys.audio
        stamp = f"{self._archive.size_of_audio(row['audio_key'])}:0" if is_here else None
        row.update(audio_in_store=is_here, audio_stamp=stamp)
        row["manuscript_key"] = row["manuscript_key"] and self._keys.manuscripts[row["manuscript_key"]]
        text = row["text_key"]
        row["text_key"] = self._keys.manuscripts.get(text) or self._keys.text_stand_ins.get(text, text)
        self._takes[row["id"]] = tuple(row[name] for name in _FOR_FINGERPRINT)
        if is_here:
            self._takes_with_audio.add(row["id"])

    def _adopt_productions(self, row: Json) -> None:
        if row["take_id"] not in self._takes_with_audio:
            row["key"] = None  # or it would lend whatever the store comes to hold under that take's key

    def _adopt_defects(self, row: Json) -> None:
        """Both hashes cover ids, except that the fingerprint of a reviewer's own defect is random."""
        cause = row["cause_key"] and cause_of(row["kind"], row["context"])
        row["cause_key"] = key_of(row["project_id"], cause) if cause else None
        if row["fingerprint"] and row["step"] != REVIEWER and not self._numbering.keeps_ids:
            found = {name: row[name] for name in ("kind", "severity", "message", "start_s", "expected", "heard")}
            take = row["take_id"] and Take(**dict(zip(_FOR_FINGERPRINT, self._takes[row["take_id"]], strict=True)))
            row["fingerprint"] = fingerprint_of(Defect(**found, context=row["context"]), take)


def _replaced(value: Any, stand_ins: Mapping[str, str]) -> Any:
    if not stand_ins:
        return value
    return json.loads(KEY.sub(lambda key: stand_ins.get(key[0], key[0]), json.dumps(value)))

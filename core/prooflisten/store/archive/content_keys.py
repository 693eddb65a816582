"""A key is enough to get at its audio or text, so an archive keeps only the keys whose content it brings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from sqlalchemy import select
from sqlalchemy.orm import InstrumentedAttribute, Session

from prooflisten.hashing import key_of
from prooflisten.store.archive.opening import Archive, as_damage
from prooflisten.store.database import in_chunks
from prooflisten.store.media import Folder
from prooflisten.store.ownership import TABLES, other_audio
from prooflisten.store.tables import ManuscriptRow, Take
from prooflisten.store.tables.books import WORDLESS


@dataclass(frozen=True, kw_only=True)
class ContentKeys:
    audio: set[str]  # what the archive holds, and its rows name
    new_audio: set[str]  # of its takes, that no take of this home has, whether the archive holds it or not
    audio_stand_ins: dict[str, str]
    manuscripts: dict[str, str]  # each one's key by its content
    text_stand_ins: dict[str, str]


def content_keys(archive: Archive, home: Session) -> ContentKeys:
    """A take may lack its audio or its text. It keeps the key, by which they are known if they come again, unless
    this home has that content: then it gets a stand-in, which names nothing.
    """
    with as_damage(archive.file), archive.database.read() as archived:
        of_takes = set(filter(None, archived.scalars(select(Take.audio_key))))
        of_others = set(other_audio(archived, None))
        texts = set(filter(None, archived.scalars(select(Take.text_key))))
        manuscripts = {
            row["key"]: _marked_like(row["key"], key_of(row["text"], row["pages"], row["sections"]))
            for rows in archive.rows(TABLES["manuscripts"])
            for row in rows
        }
    audio = (of_takes | of_others) & archive.names(Folder.AUDIO)
    known = _known(home, Take.audio_key, of_takes)
    if of_takes - audio:
        known |= of_takes.intersection(other_audio(home, None))
    return ContentKeys(
        audio=audio,
        new_audio=of_takes - known,
        audio_stand_ins=_stand_ins((known | of_others) - audio),
        manuscripts=manuscripts,
        text_stand_ins=_stand_ins(_known(home, ManuscriptRow.key, texts - manuscripts.keys())),
    )


def _known(home: Session, column: InstrumentedAttribute[Any], keys: Iterable[str]) -> set[str]:
    return {key for some in in_chunks(keys) for key in home.scalars(select(column).where(column.in_(some)))}


def _stand_ins(keys: Iterable[str]) -> dict[str, str]:
    return {key: _marked_like(key, key_of(uuid4().hex)) for key in keys}


def _marked_like(old: str, new: str) -> str:
    return WORDLESS + new if old.startswith(WORDLESS) else new

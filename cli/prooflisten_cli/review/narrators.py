"""Who reads which chapter."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from prooflisten.store.tables import Project
from prooflisten_cli.review.context import Id, Store, fetch
from prooflisten_cli.review.records import RowId
from prooflisten_workers.narrators import say_who_reads, voices_of

LONGEST_NAME = 100

router = APIRouter(prefix="/api/projects/{project_id}/narrators", generate_unique_id_function=lambda route: route.name)


class VoicedChapter(BaseModel):
    id: int
    take_id: int
    file: str
    duration_s: float | None


class Voice(BaseModel):
    narrator: Annotated[str | None, Field(description="Null if these chapters sound alike, and nobody has named them")]
    chapters: list[VoicedChapter]


class Voices(BaseModel):
    voices: list[Voice]


class Reads(BaseModel):
    model_config = ConfigDict(extra="forbid")

    narrator: Annotated[str | None, Field(max_length=LONGEST_NAME, description="Null takes the name back")]
    chapter_ids: list[RowId]


class WhoReads(BaseModel):
    model_config = ConfigDict(extra="forbid")

    narrators: list[Reads]


@router.get("")
def list_voices(store: Store, project_id: Id) -> Voices:
    """The book's chapters by narrator, or by how they sound."""
    with store.database.read() as session:
        voices = voices_of(session, fetch(session, Project, project_id).id)
    return Voices(
        voices=[
            Voice(
                narrator=voice.narrator,
                chapters=[
                    VoicedChapter(id=take.chapter_id, take_id=take.id, file=take.file, duration_s=take.duration_s)
                    for take in voice.takes
                ],
            )
            for voice in voices
        ]
    )


@router.put("")
def name_narrators(store: Store, project_id: Id, said: WhoReads) -> Voices:
    """Say who reads these chapters. Each chapter's voice is then compared only with that narrator's other chapters."""
    with store.database.read() as session:
        fetch(session, Project, project_id)
    names = {chapter_id: each.narrator for each in said.narrators for chapter_id in each.chapter_ids}
    say_who_reads(store.worker, project_id, names)
    return list_voices(store, project_id)

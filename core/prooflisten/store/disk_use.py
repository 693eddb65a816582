"""How much room each project takes."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from prooflisten.store.media import Folder
from prooflisten.store.ownership import stored_audio
from prooflisten.store.removal import old_audio
from prooflisten.store.tables import Batch, Project, Take

Sizes = dict[Folder, dict[str, int]]


@dataclass(frozen=True, kw_only=True)
class ProjectUse:
    id: int
    name: str
    created_at: datetime
    last_batch_at: datetime | None
    batches: int
    chapters: int
    takes: int
    disk_bytes: int  # in the media store
    shared_bytes: int  # of those, audio that another project has too
    prunable_bytes: int  # of those, audio that only old takes have
    in_place_bytes: int  # of current takes that are read where they were checked


def disk_use(session: Session, sizes: Sizes) -> list[ProjectUse]:
    """`sizes` is what `MediaStore.sizes` gives for each folder."""
    by_owner: Counter[str] = Counter()  # an audio key, or a batch's token
    for folder in set(Folder) - {Folder.AUDIO}:
        for name, size in sizes[folder].items():
            by_owner[name.partition("/")[0]] += size
    projects = session.scalars(select(Project).order_by(Project.id)).all()
    audio = {project.id: stored_audio(session, project.id) for project in projects}
    users = Counter(key for keys in audio.values() for key in keys)
    uses = []
    for project in projects:
        batches = session.execute(select(Batch.token, Batch.created_at).filter_by(project_id=project.id)).all()
        its_takes = select(Take.audio_key, Take.audio_stamp, Take.is_latest).join(Batch)
        takes = session.execute(its_takes.where(Batch.project_id == project.id)).all()
        stored = {key: sizes[Folder.AUDIO].get(key, 0) for key in audio[project.id]}
        owners = {*(take.audio_key for take in takes), *(batch.token for batch in batches)}
        in_place = {key: stamp for key, stamp, is_latest in takes if stamp and is_latest and key not in stored}
        use = ProjectUse(
            id=project.id,
            name=project.name,
            created_at=project.created_at,
            last_batch_at=max((batch.created_at for batch in batches), default=None),
            batches=len(batches),
            chapters=sum(take.is_latest for take in takes),
            takes=len(takes),
            disk_bytes=sum(stored.values()) + sum(by_owner[owner] for owner in owners),
            shared_bytes=sum(size for key, size in stored.items() if users[key] > 1),
            prunable_bytes=sum(each.size for each in old_audio(session, stored, project)) if stored else 0,
            in_place_bytes=sum(int(stamp.partition(":")[0]) for stamp in in_place.values()),
        )
        uses.append(use)
    return uses

"""Which audio was made from which. It goes by the audio and not the take, so a master that is checked again counts."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, aliased

from prooflisten.audio.time_map import TimeMap
from prooflisten.store.database import in_chunks
from prooflisten.store.tables import Batch, Making, Production, Take

Audio = tuple[str | None, tuple[float, float] | None]
Times = tuple[float, float]


class Parent(NamedTuple):
    take: Take
    making: str | None
    time_map: TimeMap
    made_id: int  # the take whose production this is


def audio_of(take: Take) -> Audio:
    return take.audio_key, take.span_s


class Lineage:
    """Of some chapters' takes."""

    def __init__(self, session: Session, chapter_ids: Iterable[int]) -> None:
        made = aliased(Take)
        columns = made.id, made.audio_key, Take, Batch.makes, Production.time_map
        rows = select(*columns).select_from(Production).join(made, made.id == Production.take_id)
        rows = rows.join(Batch, Batch.id == made.batch_id).join(Take, Take.id == Production.source_take_id)
        self._of_take: dict[int, Parent] = {}
        self._of_audio: dict[tuple[int, Audio], Parent] = {}
        for some in in_chunks(set(chapter_ids)):
            found = session.execute(rows.where(made.chapter_id.in_(some)).order_by(made.id))
            for take_id, key, source, making, kept in found:
                self._of_take[take_id] = parent = Parent(source, making, TimeMap(kept or ()), take_id)
                if key and key != source.audio_key:  # a copy makes no child of the original
                    self._of_audio[source.chapter_id, (key, None)] = parent

    def before(self, take: Take, making: Making) -> Take:
        """The take itself, unless it was made in this way or a later one: then what it was before all of that."""
        undone = list(Making)[list(Making).index(making) :]
        for parent in takewhile(lambda parent: parent.making in undone, self.ancestors(take)):
            take = parent.take
        return take

    def ancestors(self, take: Take) -> Iterator[Parent]:
        """The nearest first."""
        seen = {take.id}
        while (parent := self.parent(take)) and parent.take.id not in seen:
            yield parent
            seen.add((take := parent.take).id)

    def origin(self, take: Take, times: Times | None) -> tuple[Audio, Times | None]:
        """The earliest audio that holds this span of the take as it is, and where. None stands for all of it."""
        for parent in self.ancestors(take):
            earlier = times and parent.time_map.to_old(*times)
            if times and not earlier:
                break
            take, times = parent.take, earlier
        return audio_of(take), times

    def parent(self, take: Take) -> Parent | None:
        return self._of_take.get(take.id) or self._of_audio.get((take.chapter_id, audio_of(take)))

"""From the edits that are asked for to an edit list: where each cut falls, and how long each pause is made."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import NamedTuple

from prooflisten.audio.block import to_samples
from prooflisten.audio.edit_list import Edit, EditList, Item, Join, Role
from prooflisten.audio.pcm_file import PcmFile
from prooflisten.production.editing.contour import Contour, Pause
from prooflisten.production.editing.splicing import PickupFiles

# Linear fades are the only ones whose shape REAPER documents. If they overlap by a third more than their length,
# the power of two unrelated sounds stays within 0.5 dB.
FADE_S, OVERLAP_S = 0.015, 0.02
SHORTEST_FILL_S = 0.05
CHUNK_S = 30


class _Placed(NamedTuple):
    edit: Edit
    before: Pause
    after: Pause


@dataclass
class _Hole:
    """What edits that touch or overlap take out together."""

    before: Pause
    after: Pause
    placed: list[_Placed]

    def touches(self, later: _Placed) -> bool:
        """A faint sound beside a pickup is a breath. Between two retakes it may be a whispered word, and stays."""
        if later.edit.pickup or self.placed[-1].edit.pickup:
            return later.before.gap_s[0] <= self.after.gap_s[1]
        return later.before.earliest_s <= self.after.latest_s


class Assembly:
    def __init__(self, take: PcmFile, edits: Sequence[Edit], pickups: PickupFiles) -> None:
        self._take, self._edits, self._pickups, self._rate = take, edits, pickups, take.form.rate
        size = CHUNK_S * self._rate
        chunks = (take.read(start, start + size) for start in range(0, take.frames, size))
        self._contour = Contour(chunks, self._rate, take.form.channels, [(e.start_s, e.end_s) for e in edits])
        self._short_s, self._usual_s, self._long_s = self._contour.usual_spacings_s()
        self._items: list[Item] = []  # end to end, until they are crossfaded
        self._end = 0

    def edit_list(self) -> EditList:
        joins, kept_from_s = [], 0.0
        for hole in self._holes():
            made = self._close(hole, kept_from_s)
            joins += made
            kept_from_s = made[0].old_s[1]
        self._add_span(Role.PASSAGE, kept_from_s, self._contour.length_s + 1)
        items = tuple(map(self._crossfaded, self._items))
        return EditList(rate=self._rate, channels=self._take.form.channels, items=items, joins=tuple(joins))

    def _holes(self) -> list[_Hole]:
        holes: list[_Hole] = []
        for placed in sorted(map(self._placed, self._edits), key=lambda p: (p.before.earliest_s, p.after)):
            if holes and holes[-1].touches(placed):
                holes[-1].after = max(holes[-1].after, placed.after)
                holes[-1].placed.append(placed)
            else:
                holes.append(_Hole(placed.before, placed.after, [placed]))
        return holes

    def _placed(self, edit: Edit) -> _Placed:
        before, after = sorted(map(self._contour.pause_at, (edit.start_s, edit.end_s), edit.slack_s))
        if before.latest_s > after.earliest_s:  # they are one pause, as where a sentence was skipped
            middle_s = (before.earliest_s + after.latest_s) / 2
            before = before._replace(earliest_s=min(before.earliest_s, middle_s), latest_s=middle_s)
            after = after._replace(earliest_s=middle_s, latest_s=max(after.latest_s, middle_s))
        return _Placed(edit, before, after)

    def _close(self, hole: _Hole, kept_from_s: float) -> list[Join]:
        """Lay the passage before the hole, and what fills it. Room tone makes up what the pauses' own silence lacks."""
        before, after = hole.before, hole.after
        at_s = before.earliest_s
        speech_db = self._contour.speech_db(at_s)
        splices = {p: self._pickups.splice(p.edit.pickup, speech_db) for p in hole.placed if p.edit.pickup}
        # There is a pause before each pickup, and one at the end.
        trails_s = [before.earliest_s - before.gap_s[0], *(splice.trail_s for splice in splices.values())]
        leads_s = [*(splice.lead_s for splice in splices.values()), after.gap_s[1] - after.latest_s]
        spacings_s = self._spacings_s(hole, list(splices))
        lacking_s = [max(0.0, s - trail - lead) for s, trail, lead in zip(spacings_s, trails_s, leads_s, strict=True)]
        # The two sides of a cut share its pause, which keeps it furthest from the sounds on either.
        share_s = lacking_s[0] - (0 if splices else min(lacking_s[0] / 2, after.spare_s))
        lacking_s[0] -= (own_before_s := min(share_s, before.spare_s))
        lacking_s[-1] -= (own_after_s := min(lacking_s[-1], after.spare_s))
        old_s = round(before.earliest_s + own_before_s, 3), round(after.latest_s - own_after_s, 3)

        self._add_span(Role.PASSAGE, kept_from_s, old_s[0])
        cut_at, filled_s, places = self._end, self._fill(lacking_s[0], at_s), {}
        for (placed, splice), then_s in zip(splices.items(), lacking_s[1:], strict=True):
            start = self._end
            self._add(splice.items)
            places[placed] = start, self._end
            filled_s += self._fill(then_s, at_s)
        rough = [
            f"no pause {side} it: cut at the quietest point"
            for side, pause in (("before", before), ("after", after))
            if pause.is_rough
        ]
        return [
            Join(
                edit=placed.edit,
                old_s=old_s,
                new_s=(round(start / self._rate, 6), round(end / self._rate, 6)),
                room_tone_s=round(filled_s, 3),
                gain_db=splices[placed].gain_db if placed in splices else None,
                warnings=(*rough, *(splices[placed].warnings if placed in splices else ())),
            )
            for placed in hole.placed
            for start, end in [places.get(placed, (cut_at, cut_at))]
        ]

    def _spacings_s(self, hole: _Hole, pickups: Sequence[_Placed]) -> list[float]:
        """The pauses that the narrator made at these places in the text. One that follows a retake is not of those."""
        spacings_s = []
        for pause in (hole.before, *(placed.after for placed in pickups)):
            is_shared = any(placed.before.gap_s == placed.after.gap_s == pause.gap_s for placed in pickups)
            own_s = min(max(pause.spacing_s, self._short_s * is_shared), self._long_s)
            spacings_s.append(self._usual_s if pause.is_head or pause.is_tail else own_s)
        if hole.after.is_tail:
            spacings_s[-1] = hole.after.spacing_s
        if hole.before.is_head:
            spacings_s[0] = hole.before.spacing_s
        return spacings_s

    def _fill(self, length_s: float, near_s: float) -> float:
        start, left_s = self._end, length_s
        for start_s, end_s in cycle(self._contour.room_tone(near_s) if length_s >= SHORTEST_FILL_S else ()):
            self._add_span(Role.ROOM_TONE, start_s, min(end_s, start_s + left_s))
            if (left_s := left_s - (end_s - start_s)) < SHORTEST_FILL_S:
                break
        return (self._end - start) / self._rate

    def _add_span(self, role: Role, start_s: float, end_s: float) -> None:
        start, end = (min(to_samples(time_s, self._rate), self._take.frames) for time_s in (start_s, end_s))
        if end > start:
            self._add([Item(role=role, offset=start, length=end - start)])

    def _add(self, together: Sequence[Item]) -> None:
        self._items += [item.model_copy(update={"position": self._end}) for item in together]
        self._end += together[0].length

    def _crossfaded(self, item: Item) -> Item:
        """It grows by half the overlap towards each neighbour, as far as its file goes."""
        half, fade = to_samples(OVERLAP_S / 2, self._rate), min(to_samples(FADE_S, self._rate), item.length // 2)
        rest = half if item.pickup else self._take.frames - item.offset - item.length
        earlier, later = min(half, item.position, item.offset), min(half, self._end - item.end, rest)
        grown = {"offset": item.offset - earlier, "position": item.position - earlier}
        fades = {
            "fade_in": fade * bool(item.position or item.offset),
            "fade_out": fade * bool(rest or item.end < self._end),
        }
        return item.model_copy(update=grown | fades | {"length": item.length + earlier + later})

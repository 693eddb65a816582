"""Where the sound of one take lies in another that was made from it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Kept(NamedTuple):
    """A stretch that is in both takes."""

    old_s: float
    new_s: float
    length_s: float


class TimeMap:
    """What lies between the kept stretches was cut from the old take, or added to the new one."""

    def __init__(self, kept: Iterable[Sequence[float]]) -> None:
        self.kept = sorted(map(Kept._make, kept), key=lambda stretch: stretch.new_s)

    def to_json(self) -> list[list[float]]:
        return [list(stretch) for stretch in self.kept]

    def to_new(self, start_s: float, end_s: float) -> list[tuple[float, float]]:
        """Each kept part of a span of the old take."""
        return [
            (new_s + max(0.0, start_s - old_s), new_s + min(length_s, end_s - old_s))
            for old_s, new_s, length_s in self.kept
            if start_s < old_s + length_s and old_s < end_s
        ]

    def to_old(self, start_s: float, end_s: float) -> tuple[float, float] | None:
        """The kept part of a span of the new take. None if it is all new, or if it runs across a join."""
        first = bisect_left(self.kept, start_s, key=lambda stretch: stretch.new_s + stretch.length_s)
        touched = [stretch for stretch in self.kept[first : first + 2] if stretch.new_s <= end_s]
        if len(touched) != 1:
            return None
        old_s, new_s, length_s = touched[0]
        return old_s + max(0.0, start_s - new_s), old_s + min(length_s, end_s - new_s)


SAME = TimeMap([Kept(0, 0, 1e9)])  # of a copy, however long

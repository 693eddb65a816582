"""Files that do not hold all of their audio."""

from collections.abc import Iterator

from prooflisten.audio.damage import by_cause, describe_damage
from prooflisten.audio.prepare import Prepared
from prooflisten.checks.declaring import check
from prooflisten.findings import Context, Defect
from prooflisten.kinds import MISSING, UNREADABLE


@check(kinds=[UNREADABLE, MISSING], version=1)
def damage(prepared: Prepared) -> Iterator[Defect]:
    """One defect for each cause, however many places it has."""
    for places in by_cause(prepared.damage):
        lost_s = round(sum(place.lost_s or 0 for place in places), 3) or None
        context = Context(cause=places[0].cause, at_s=round(places[0].at_s, 3), lost_s=lost_s)
        yield UNREADABLE.defect(f"The file {describe_damage(places)}", context=context)
    if prepared.silent:
        yield MISSING.defect("The file holds only silence: export or generate it again")

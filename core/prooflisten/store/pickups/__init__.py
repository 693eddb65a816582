"""Which passages the narrator must read again, what came back, and what an edit can splice in."""

from prooflisten.store.pickups.listing import Pickup, State, attempts_at, number_pickups, pickups_of, use_attempts
from prooflisten.store.pickups.outstanding import outstanding_pickups
from prooflisten.store.pickups.splices import Splice, splices_of

__all__ = [
    "Pickup",
    "Splice",
    "State",
    "attempts_at",
    "number_pickups",
    "outstanding_pickups",
    "pickups_of",
    "splices_of",
    "use_attempts",
]
